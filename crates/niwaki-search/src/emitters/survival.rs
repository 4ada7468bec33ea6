//! Doing nothing is often a local optimum, since it ends no episode. So while a tree that starts from nothing is tuned,
//! most of what mere survival earns does not count at first.

use serde::{Deserialize, Serialize};

use crate::individual::Individual;

/// The share that does not count: while every episode ends before its horizon, and while none does. Over 1, lasting costs something.
const DISCOUNTS: [f64; 2] = [0.8, 1.15];
/// The discount falls to 0 by this progress.
const DISCOUNTED_UNTIL: f64 = 0.6;
/// Survival is discounted only while length explains this share of the variance in scores. Otherwise it may be a mere sign of good play.
const MOSTLY_SURVIVAL: f64 = 0.6;
/// A game pays only for survival if length always explains this share of the variance in its scores. Nothing is discounted then.
const ONLY_SURVIVAL: f64 = 0.99;
/// The share of its sums that an iteration keeps.
const MEMORY: f64 = 0.8;

/// A running regression of scores on the lengths of episodes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Survival {
    /// Sums of products of differences within pairs: of length and length, length and score, and score and score.
    sums: [f64; 3],
    /// The share of episodes that have reached their horizon.
    lasting: f64,
    pays_for_more: bool,
}

impl Survival {
    /// Takes how much longer the first of each pair of an iteration has lasted, and how much more it has scored. `lasting` is
    /// the share of the episodes that have reached the horizon.
    pub fn note(&mut self, pairs: impl Iterator<Item = [f64; 2]>, lasting: f64) {
        self.sums = self.sums.map(|it| MEMORY * it);
        self.lasting = MEMORY * self.lasting + (1.0 - MEMORY) * lasting;
        for [longer, more] in pairs {
            self.sums
                .iter_mut()
                .zip([longer * longer, longer * more, more * more])
                .for_each(|(sum, it)| *sum += it);
        }
        let [lengths, both, scores] = self.sums;
        self.pays_for_more |= both * both < ONLY_SURVIVAL * lengths * scores;
    }

    /// What is taken off a score for so many steps.
    fn discount(self, steps: f64, progress: f64) -> f64 {
        let ([lengths, both, scores], [first, last]) = (self.sums, DISCOUNTS);
        if !self.pays_for_more || both * both <= MOSTLY_SURVIVAL * lengths * scores {
            return 0.0;
        }
        let left = (1.0 - libm::pow(progress / DISCOUNTED_UNTIL, 4.0)).max(0.0);
        left * (first + (last - first) * self.lasting) * ((both / lengths).max(0.0) * steps)
    }

    /// A tree's fitness, less the discount.
    pub fn merit(self, one: &Individual, progress: f64) -> f64 {
        one.guide() - self.discount(one.steps as f64 / one.scores.len() as f64, progress)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// After pairs in which a step has paid `reward`, and something else has made a difference of `rest`.
    fn after(reward: f64, rest: f64) -> Survival {
        let mut survival = Survival::default();
        survival.note(
            [[10.0, 10.0 * reward + rest], [10.0, 10.0 * reward - rest]].into_iter(),
            0.0,
        );
        survival
    }

    #[test]
    fn most_of_a_reward_for_survival_is_discounted_at_first() {
        let discounts = [0.0, 0.55, 0.6].map(|it| after(2.0, 5.0).discount(1.0, it));
        assert!(
            discounts[0] == 1.6 && discounts[1] < 0.5 && discounts[2] == 0.0,
            "{discounts:?}"
        );
    }

    #[test]
    fn nothing_is_discounted_if_survival_is_everything_or_little_or_costs() {
        for (reward, rest) in [(2.0, 0.0), (2.0, 50.0), (-2.0, 5.0)] {
            assert_eq!(
                after(reward, rest).discount(1.0, 0.0),
                0.0,
                "{reward} {rest}"
            );
        }
    }
}
