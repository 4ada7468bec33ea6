//! Stands in for the game of a recording that has none.

use std::sync::Arc;

use niwaki_bt::Vocabulary;
use toml::Table;

use crate::game::{Description, Evaluator, Game, Interface, Outcome, Player};
use crate::settings::Inputs;
use crate::support::{Episode, Error};
use crate::tools::examples::Examples;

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

    fn evaluator(&self, _: &Table, _: &Inputs) -> Result<Box<dyn Evaluator>, Error> {
        Ok(Box::new(self.clone()))
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(self.interface.grammar())
    }

    fn defaults(&self) -> String {
        "max_numbers = 40".to_owned()
    }
}

impl Evaluator for HeldOutGame {
    fn vocabulary(&self) -> &Vocabulary {
        self.interface.vocabulary()
    }

    fn description(&self) -> Description {
        Description::new(1, &[] as &[&str])
    }

    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        let outcome = |player: &Player, episode: &Episode| {
            let part = &self.parts[episode.seed.rem_euclid(self.parts.len() as i64) as usize];
            Ok(Outcome::new(
                part.likeness(player.tree(), self.interface.vocabulary())?
                    .agreement,
            ))
        };
        players
            .iter()
            .map(|player| episodes.iter().map(|it| outcome(player, it)).collect())
            .collect()
    }
}
