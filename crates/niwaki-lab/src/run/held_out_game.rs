//! Stands in for the game of a recording that has none.

use std::sync::Arc;

use niwaki_bt::Vocabulary;
use niwaki_play::{Description, Determinism, Evaluator, Interface, Job, Outcome};
use niwaki_search::Examples;
use niwaki_support::Error;
use toml::Table;

use crate::game::Game;
use crate::settings::Inputs;

/// As many as the default test set has seeds, so that a test sees every row.
const PARTS: usize = 20;
const MAX_ROWS: usize = 20_000;

/// An episode is a part of the held-out rows, and its score is a tree's agreement with them.
#[derive(Clone)]
pub(super) struct HeldOutGame {
    interface: Interface,
    parts: Arc<[Examples]>,
}

impl HeldOutGame {
    pub const NAME: &str = "a recording";

    pub fn new(interface: Interface, held_out: &Examples) -> Self {
        let rows = held_out.thinned(MAX_ROWS).rows;
        let parts = rows
            .chunks(rows.len().div_ceil(PARTS).max(1))
            .map(|it| held_out.with_rows(it.to_vec()));
        Self {
            interface,
            parts: parts.collect(),
        }
    }
}

impl Game for HeldOutGame {
    fn name(&self) -> String {
        Self::NAME.to_owned()
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.interface.vocabulary()
    }

    fn evaluator(&self, _: &Table, _: &Inputs) -> Result<Evaluator, Error> {
        let (game, vocabulary) = (self.clone(), self.vocabulary().clone());
        let agreement = move |job: &Job| {
            let part = &game.parts[job.episode.seed.rem_euclid(game.parts.len() as i64) as usize];
            let likeness = part.likeness(job.player.tree(), game.vocabulary());
            let likeness = likeness.map_err(|cause| niwaki_play::Error::Game(cause.into()))?;
            Ok(Outcome::new(likeness.agreement).into())
        };
        let work = move |jobs: &[Job], _: &_| jobs.iter().map(&agreement).collect();
        let mut evaluator = Evaluator::new(vocabulary, Description::new(1, &[""; 0]), work);
        evaluator.assume(Determinism::Certain);
        Ok(evaluator)
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(self.interface.grammar())
    }

    fn defaults(&self) -> String {
        "max_numbers = 40".to_owned()
    }
}
