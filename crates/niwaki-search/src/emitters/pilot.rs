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
    /// The first horizon: twice the usual length of the episodes that end by themselves.
    pub horizon: Option<f64>,
    /// Whether none has.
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
        let mut lengths = Vec::from_iter(endings.map(|it| it.before + 1));
        lengths.sort_unstable();
        let usual = lengths.get(lengths.len() / 2).map_or(0.0, |&it| it as f64);

        Ok(Self {
            moments,
            is_endless: lengths.is_empty(),
            longest: steps.first().map_or(0.0, |it| it.after as f64),
            horizon: (!steps.is_empty()).then_some(HORIZONS[0].max(2.0 * usual)),
        })
    }
}
