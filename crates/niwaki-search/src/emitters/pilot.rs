//! What a few whole episodes of a tree tell about how to tune it.

use niwaki_bt::Tree;

use niwaki_support::Error;

use super::horizon::HORIZONS;
use super::tuned_tree::note_states;
use crate::context::Context;
use crate::fit::{Moments, Step, steps_of};

const EPISODES: usize = 4;

#[derive(Default)]
pub(crate) struct Pilot {
    /// Those of each column of the states.
    pub moments: Vec<Moments>,
    /// After how many steps the first offspring are cut off.
    pub horizon: Option<f64>,
    /// Whether no episode has ended by itself.
    pub is_endless: bool,
    /// The steps of the longest episode.
    pub longest: f64,
}

impl Pilot {
    pub fn of(tree: &Tree, context: &mut Context) -> Result<Self, Error> {
        let (probe, observed) = (context.probe(&[])?, context.observed()?);
        let traces = context.trace_fresh(tree, EPISODES, Some(probe))?;
        let steps = steps_of(&traces, &observed);
        let mut moments = vec![Moments::default(); observed.operands.len()];
        note_states(
            &mut moments,
            &Vec::from_iter(steps.iter().map(|it| &it.values[..])),
        );

        Ok(Self {
            moments,
            is_endless: shortest_episode(&steps).is_none(),
            longest: steps.first().map_or(0.0, |it| it.after as f64),
            horizon: (!steps.is_empty()).then(|| first_horizon(&steps)),
        })
    }
}

/// The length of the shortest episode that has ended by itself.
fn shortest_episode(steps: &[Step]) -> Option<usize> {
    let endings = steps.iter().filter(|it| it.after == 0 && !it.is_truncated);
    endings.map(|it| it.before + 1).min()
}

/// A few times the shortest episode or the usual wait for a reward, whichever is longer. Offspring that stop sooner all tie.
fn first_horizon(steps: &[Step]) -> f64 {
    let wait = steps.len() / (1 + steps.iter().filter(|it| it.reward != 0.0).count());
    HORIZONS[0].max(2.5 * wait.max(shortest_episode(steps).unwrap_or(0)) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_horizon_is_short_unless_rewards_are_far_apart() {
        let tick = Default::default();
        let horizon = |interval: usize| {
            let step = |before: usize| Step {
                tick: &tick,
                values: Vec::new(),
                reward: f64::from(before > 0 && before.is_multiple_of(interval)),
                before,
                after: 2999 - before,
                is_truncated: true,
            };
            first_horizon(&Vec::from_iter((0..3000).map(step)))
        };
        assert_eq!([1, 600].map(horizon), [64.0, 1500.0]);
    }
}
