//! Scores trees by how their episodes begin. Good play often shows in the first few hundred steps,
//! and then a short horizon buys several times the iterations.

use niwaki_play::{Detail, Evaluator, Outcome, Rollout, Trace};
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

pub(crate) const SHORT_STEPS: usize = 400;
const LONG_STEPS: usize = 800;
/// The shares of the budget at which the short and the long horizon end, at the latest.
const SHORT_UNTIL: f64 = 0.3;
const LONG_UNTIL: f64 = 0.72;
/// What counts of the reward for an episode's last step, within the short horizon. Little can be
/// earned there, so a full penalty for falling would make standing still the best policy.
const ENDING_WEIGHT: f64 = 0.25;

/// How much of an episode is played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Horizon {
    /// Just so many steps, with a whole ending.
    Steps(usize),
    Short,
    Long,
    #[default]
    Whole,
}

impl Horizon {
    /// The shortest horizon that is allowed once that share of the budget is spent.
    pub fn shortest_at(share_spent: f64) -> Self {
        match share_spent {
            ..SHORT_UNTIL => Self::Short,
            SHORT_UNTIL..LONG_UNTIL => Self::Long,
            _ => Self::Whole,
        }
    }

    pub fn longer(self) -> Self {
        match self {
            Self::Steps(_) => self,
            Self::Short => Self::Long,
            Self::Long | Self::Whole => Self::Whole,
        }
    }

    /// Plays each rollout up to the horizon.
    pub fn play(
        self,
        evaluator: &mut Evaluator,
        rollouts: &[Rollout],
    ) -> Result<Vec<Outcome>, Error> {
        let limit = match self {
            Self::Steps(steps) => Some(steps),
            Self::Short => Some(SHORT_STEPS),
            Self::Long => Some(LONG_STEPS),
            Self::Whole => return Ok(evaluator.roll_out(rollouts)?),
        };
        let traces = evaluator.trace_each(
            rollouts,
            &Detail {
                limit,
                ..Detail::default()
            },
            None,
        )?;
        Ok(traces.iter().map(|it| self.outcome(it)).collect())
    }

    fn outcome(self, trace: &Trace) -> Outcome {
        let (score, steps) = (trace.outcome.score(), trace.outcome.steps());
        match &trace.ticks[..] {
            [.., before, last] if self == Self::Short && steps < SHORT_STEPS as u64 => {
                let discount = (1.0 - ENDING_WEIGHT) * (last.score - before.score);
                Outcome::new(score - discount).with_steps(steps)
            }
            _ => trace.outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use niwaki_play::Tick;

    /// It earns 1 a step, and its last step costs 100.
    fn fall_after(steps: usize) -> Trace {
        let score = (steps - 1) as f64 - 100.0;
        let scores = (0..steps).map(|it| it as f64).chain([score]);
        let mut trace = Trace::new(Outcome::new(score).with_steps(steps as u64));
        trace.ticks = scores
            .map(|score| Tick {
                score,
                ..Tick::default()
            })
            .collect();
        trace
    }

    #[test]
    fn only_an_early_end_within_the_short_horizon_is_scaled_down() {
        assert_eq!(Horizon::Short.outcome(&fall_after(51)).score(), 25.0);
        assert_eq!(Horizon::Long.outcome(&fall_after(51)).score(), -50.0);
        assert_eq!(
            Horizon::Short.outcome(&fall_after(SHORT_STEPS)).score(),
            299.0
        );
    }
}
