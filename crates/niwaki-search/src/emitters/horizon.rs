//! After how many steps the episodes of offspring are cut off.
//!
//! Good play often shows in the first steps, and a short horizon buys many times the iterations. But what happens later has to be
//! learned too. So the horizon follows the ends of episodes, and grows as tuning goes on, unless the score [settles](Settling).

use niwaki_play::Trace;
use serde::{Deserialize, Serialize};

/// The least horizon grows from the first of these to the second, or to the length of an episode.
pub(crate) const HORIZONS: [f64; 2] = [64.0, 600.0];
/// Costs stop if the second halves of episodes have less than the first of these shares of them. A horizon then covers the second.
const NEGLIGIBLE_SHARE: f64 = 0.1;
const COVERED_SHARE: f64 = 0.75;
/// The share of its sums that [`Settling`] keeps when it notes an episode.
const MEMORY: f64 = 0.7;

/// The least horizon at that `progress`, in a game whose episodes have up to `longest` steps.
pub(crate) fn least_horizon(longest: f64, progress: f64) -> f64 {
    let [first, last] = HORIZONS;
    first * libm::pow(longest.clamp(first, last) / first, progress * progress)
}

/// A horizon should cover the ways in which episodes end. So it grows while they end in its second half or all score alike, and
/// shrinks while they end in its first.
pub(crate) fn horizon_factor(
    horizon: f64,
    endings: &[u64],
    episodes: usize,
    has_learned: bool,
) -> f64 {
    let pull = |&it: &u64| [-0.08, 0.4][usize::from(2.0 * it as f64 > horizon)];
    let is_blind = !has_learned && endings.len() < episodes;
    libm::exp(endings.iter().map(pull).sum::<f64>() / episodes as f64)
        * if is_blind && horizon < 1e6 { 1.3 } else { 1.0 }
}

/// When costs stop, in a game whose episodes go on after that, as they do once a controller has reached its goal.
///
/// It holds sums over the latest whole episodes, in which each counts by its cost.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Settling {
    /// Whether an episode has ended early or has paid a reward. A longer horizon might then show more to gain.
    pub is_ruled_out: bool,
    cost: f64,
    /// The step by which most of the cost had come, and the cost of the second half.
    step: f64,
    late: f64,
}

impl Settling {
    pub fn note(&mut self, whole: &Trace) {
        let costs = Vec::from_iter(whole.ticks.iter().map(|it| -it.score));
        let all = costs.last().copied().unwrap_or(0.0);
        self.is_ruled_out |= all <= 0.0 || !costs.is_sorted();
        if !self.is_ruled_out {
            let step = costs.partition_point(|&it| it < COVERED_SHARE * all);
            self.cost = MEMORY * self.cost + all;
            self.step = MEMORY * self.step + all * step as f64;
            self.late = MEMORY * self.late + all - costs[costs.len() / 2];
        }
    }

    /// The horizon that is enough, if costs stop.
    pub fn horizon(&self) -> Option<f64> {
        (!self.is_ruled_out && self.late < NEGLIGIBLE_SHARE * self.cost)
            .then(|| (self.step / self.cost).max(HORIZONS[0] / 2.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use niwaki_play::{Outcome, Tick};

    #[test]
    fn a_horizon_follows_the_endings_and_grows_while_nothing_shows() {
        assert!(horizon_factor(100.0, &[60, 90], 4, true) > 1.0);
        assert!(horizon_factor(100.0, &[10, 40], 4, true) < 1.0);
        assert_eq!(horizon_factor(100.0, &[], 4, true), 1.0);
        assert!(horizon_factor(100.0, &[], 4, false) > 1.0);
    }

    #[test]
    fn only_costs_that_stop_set_the_horizon() {
        let horizon = |score: fn(f64) -> f64| {
            let (mut trace, mut settling) = (Trace::new(Outcome::new(0.0)), Settling::default());
            trace.ticks.extend((0..=200).map(|it| Tick {
                score: score(it.into()),
                ..Tick::default()
            }));
            settling.note(&trace);
            settling.horizon()
        };
        assert_eq!(horizon(|step| -step.min(80.0)), Some(60.0));
        assert_eq!(horizon(|step| -step.min(4.0)), Some(32.0));
        assert_eq!(horizon(|step| -step.min(80.0) - 0.2 * step), None);
        // A tree whose gains stop may only be stuck.
        assert_eq!(horizon(|step| step.min(80.0)), None);
        assert_eq!(horizon(|_| 0.0), None);
    }
}
