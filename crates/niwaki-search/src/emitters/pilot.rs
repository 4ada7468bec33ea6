//! What a few whole episodes of a tree tell about how to tune it.

use niwaki_bt::Tree;

use niwaki_support::Error;

use super::tuned_tree::note_states;
use super::tuning::HORIZONS;
use crate::context::Context;
use crate::fit::{Moments, steps_of};

const EPISODES: usize = 4;

#[derive(Default)]
pub(crate) struct Pilot {
    /// Those of each column of the states.
    pub moments: Vec<Moments>,
    /// The first horizon: a few times the length of the shortest episode that has ended by itself.
    pub horizon: Option<f64>,
    /// Whether no episode has.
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

        let endings = steps.iter().filter(|it| it.after == 0 && !it.is_truncated);
        let shortest = endings.map(|it| it.before + 1).min();

        Ok(Self {
            moments,
            is_endless: shortest.is_none(),
            longest: steps.first().map_or(0.0, |it| it.after as f64),
            horizon: (!steps.is_empty())
                .then_some(HORIZONS[0].max(2.5 * shortest.unwrap_or(0) as f64)),
        })
    }
}
