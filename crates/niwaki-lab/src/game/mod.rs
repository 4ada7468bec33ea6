//! A game as users name it, and how trees are scored on one.
//!
//! A [`Game`] has leaves, settings and a grammar, and makes the [`Evaluator`] that plays its episodes.
//! A `simulation` and a `program` are such games. A [`Score`] says how well a tree does.

mod program;
mod score;
mod simulation;

use std::sync::Arc;

use niwaki_bt::Vocabulary;
use niwaki_play::Evaluator;
use niwaki_support::{Error, Setting, SettingsError};
use serde_json::{Map, Value};
use toml::Table;

use crate::settings::Inputs;

pub use program::command_of;
pub(crate) use program::{in_folder, load_program};
pub use score::{Score, score};
pub(crate) use score::{score_with_traits, test};

/// A game, as every command and function sees it. `own` is always a table of its own settings.
///
/// For a game that is one Rust type, [`Simulation`](niwaki_play::Simulation) is less to write.
pub trait Game: Send + Sync {
    /// What messages call it.
    fn name(&self) -> String;

    /// The game that is played in its place, if these settings of its own choose other leaves.
    fn variant(&self, _own: &Table) -> Option<Arc<dyn Game>> {
        None
    }

    /// Its leaves and sub-trees.
    fn vocabulary(&self) -> &Vocabulary;

    /// Where its episodes are played, as made by [`Evaluator::of_batches`] or [`Evaluator::of_task`].
    /// `own` is as [recorded](Game::record).
    fn evaluator(&self, own: &Table, inputs: &Inputs) -> Result<Evaluator, Error>;

    /// Its default grammar, as BNF.
    fn grammar(&self, own: &Table) -> Result<String, Error>;

    /// The name of a built-in tree that evolved ones are compared with.
    fn reference(&self, _own: &Table) -> Option<String> {
        None
    }

    /// Its own settings, from [`settings!`](crate::settings).
    fn settings(&self) -> Vec<Setting> {
        Vec::new()
    }

    /// Checks the settings that were given, and returns all that a run must record to be
    /// repeated. Only a game that records the same can resume that run.
    fn record(&self, _own: Table) -> Result<Table, SettingsError> {
        Ok(Table::new())
    }

    /// Calls each leaf once, to find faults in users' code before a run with the default grammar.
    fn try_leaves(&self, _inputs: &Inputs) -> Result<(), Error> {
        Ok(())
    }

    /// The text of a settings file that lies under everything that a user gives.
    fn defaults(&self) -> String {
        String::new()
    }

    /// The name and text of each preset.
    fn presets(&self) -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }

    /// For each episode of a score, what the game can add to its record, such as why it was lost:
    /// text, whole numbers or null.
    fn describe(&self, _own: &Table, _score: &Score) -> Vec<Map<String, Value>> {
        Vec::new()
    }

    /// 2 if trees play it against [opponents](Evaluator::face). `stated` is the `sides` setting, for a game
    /// that does not say itself how its agents relate.
    fn sides(&self, stated: Option<&str>) -> Result<usize, Error> {
        declared_sides(1, stated, &self.name())
    }

    /// What the user should know of how it was understood, before a run.
    fn notes(&self, _inputs: &Inputs) -> Vec<String> {
        Vec::new()
    }

    /// What messages call a seed and an episode.
    fn units(&self) -> [&'static str; 2] {
        ["seed", "episode"]
    }
}

/// [`Game::sides`], for a game that says how many it has.
pub fn declared_sides(declared: usize, stated: Option<&str>, name: &str) -> Result<usize, Error> {
    match stated.filter(|it| it.trim() != declared.to_string()) {
        None => Ok(declared),
        Some(other) => {
            let fault = format!("is {other}, but {name} says itself that it has {declared}");
            Err(SettingsError::about("sides", fault).into())
        }
    }
}
