//! One run of a study, as a unit that can travel.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use niwaki_support::Error;
use serde::{Deserialize, Serialize};

use super::recipe::Recipe;
use crate::game::Game;
use crate::run::{Loader, load_game};

/// The files of a run directory, by name.
pub type RunFiles = BTreeMap<String, Vec<u8>>;

/// One run of a study. It is complete in itself, so it can be serialised and done on another machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub(super) name: String,
    pub(super) evaluations: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) game: Option<NamedGame>,
    #[serde(flatten)]
    pub(super) recipe: Recipe,
}

/// The `game` of a study file, with its `answer_seconds`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct NamedGame {
    pub name: String,
    pub patience: Duration,
}

impl Job {
    pub(super) fn load(&self, load: Loader) -> Result<Arc<dyn Game>, Error> {
        let patience = self.game.as_ref().map(|game| game.patience.as_secs_f64());
        load_game(self.game(), patience.unwrap_or_default(), load)
    }

    /// The `game` that the study file gives it.
    pub fn game(&self) -> Option<&str> {
        self.game.as_ref().map(|game| game.name.as_str())
    }

    /// Its place in the study's directory, such as `planning-slide/seed-3`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the whole run spends: its budget, rounded up to whole generations.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// The text of its settings file, with its own seed.
    pub fn settings(&self) -> &str {
        &self.recipe.settings
    }
}
