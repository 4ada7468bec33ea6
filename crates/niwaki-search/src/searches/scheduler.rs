//! Shares the budget among emitters, by what each has gained of late.
//!
//! An emitter's weight is its optimism times `1 + BOOST * payoff`. Each turn adds its cost over that weight to the emitter's *pass*,
//! and the next turn goes to the least pass, as in stride scheduling (Waldspurger and Weihl, 1995). So shares follow the weights, and
//! no emitter starves.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How many times its usual share an emitter can add by paying in every turn.
const BOOST: f64 = 5.0;
/// A payoff is a mean over about this share of the budget, of the emitter's own turns.
const PAYOFF_MEMORY: f64 = 0.06;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Account {
    /// How far its pass is beyond the least.
    pass: f64,
    /// From 0 to 1.
    payoff: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Scheduler(BTreeMap<String, Account>);

impl Account {
    fn weight(self, optimism: f64) -> f64 {
        optimism * (1.0 + BOOST * self.payoff)
    }
}

impl Scheduler {
    /// The index of the emitter whose turn it is, of these names with their optimism. A turn costs about `cost`.
    pub fn next(&mut self, emitters: &[(&str, f64)], cost: f64) -> Option<usize> {
        let account = |index: usize| self.0.get(emitters[index].0).copied().unwrap_or_default();
        let halfway = |&index: &usize| {
            account(index).pass + cost / 2.0 / account(index).weight(emitters[index].1)
        };
        let hopeful = (0..emitters.len()).filter(|&it| emitters[it].1 > 0.0);
        let (next, least) = (
            hopeful
                .clone()
                .min_by(|a, b| halfway(a).total_cmp(&halfway(b)))?,
            hopeful
                .map(|it| account(it).pass)
                .fold(f64::INFINITY, f64::min),
        );
        // One that has been idle does not get the turns that it has missed.
        self.0
            .values_mut()
            .for_each(|it| it.pass = (it.pass - least).max(0.0));
        Some(next)
    }

    /// Notes a turn. `cost` is a share of the budget, and `gain` a share of all that the run has gained. A turn pays in full
    /// if a whole budget of such turns would double that.
    pub fn charge(&mut self, (name, optimism): (&str, f64), cost: f64, gain: f64) {
        let account = self.0.entry(name.to_owned()).or_default();
        let payoff = if gain > 0.0 {
            (gain / cost).min(1.0)
        } else {
            0.0
        };
        account.payoff += (payoff - account.payoff) * (1.0 - libm::exp(-cost / PAYOFF_MEMORY));
        account.pass += cost / account.weight(optimism);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The turns that each of three emitters gets of 200, when `gain` says what a turn of each gains.
    fn turns(optimism: [f64; 3], gain: impl Fn(usize, usize) -> f64) -> [usize; 3] {
        let (mut scheduler, mut turns) = (Scheduler::default(), [0; 3]);
        let emitters = Vec::from_iter(["a", "b", "c"].into_iter().zip(optimism));
        for _ in 0..200 {
            let next = scheduler.next(&emitters, 0.005).unwrap();
            scheduler.charge(emitters[next], 0.005, gain(next, turns[next]));
            turns[next] += 1;
        }
        turns
    }

    #[test]
    fn without_gains_the_shares_follow_the_optimism() {
        let [a, b, c] = turns([3.0, 1.0, 0.0], |_, _| 0.0);
        assert!((145..=155).contains(&a) && a + b == 200 && c == 0, "{a}");
    }

    #[test]
    fn the_one_that_pays_gets_most_and_none_starves() {
        let [a, b, c] = turns([1.0; 3], |emitter, _| f64::from(emitter == 1));
        assert!(b > 140 && a > 15 && c > 15, "{a} {b} {c}");
    }

    #[test]
    fn one_that_starts_slowly_overtakes_one_that_has_stopped_paying() {
        let gain =
            |emitter, turn| f64::from(emitter == 0 && turn < 10 || emitter == 2 && turn >= 10);
        let [a, _, c] = turns([1.0; 3], gain);
        assert!(c > 2 * a, "{a} {c}");
    }
}
