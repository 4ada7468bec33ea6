//! What a game must offer, and the loop that plays an episode.
//!
//! A [`Game`] is what users name: it has leaves, settings and a grammar, and makes an [`Evaluator`],
//! which plays batches of trees and has the game's [`Description`]. A game in Rust writes a [`Task`]
//! in place of that, and `play` spreads it over threads. A [`Playthrough`] is one episode under way,
//! which [`play_through`] plays while an [`Observer`] looks on. An [`Interface`] makes the leaves and
//! the grammar of a game that only shows measures and takes actions. A [`Teacher`] shows trees how to play,
//! and a [`Trait`] says how one does.

mod description;
mod evaluator;
mod grammar;
mod interface;
mod measure;
mod playthrough;
mod score;
mod task;
mod teacher;
mod trace;
mod traits;

use niwaki_bt::Vocabulary;
use serde_json::{Map, Value};
use toml::Table;

pub use description::Description;
pub use evaluator::{Evaluator, Played, Player, Policy, Rollout, opponent_index, play_each};
pub(crate) use evaluator::{
    episodes, face, is_noisy, miscounted, play_checked, roll_out_checked, trace_checked,
};
pub(crate) use interface::Demand;
pub use interface::{Action, Environment, Interface};
pub use measure::Measure;
pub use playthrough::{Observer, Playthrough, play_through};
pub use score::{Score, score};
pub(crate) use score::{score_with_traits, test};
pub use task::{Determinism, MAX_METRICS, Outcome, Task};
pub use teacher::Teacher;
pub use trace::{Detail, Frame, TakenAction, Tick, Trace, Visit};
pub use traits::Trait;
pub(crate) use traits::{Observations, play_with_traits};

use crate::settings::{Inputs, Setting};
use crate::support::{Error, SettingsError};

/// A game, as every command and function sees it. `own` is always a table of its own settings.
///
/// For a game that is one Rust type, [`Simulation`] is less to write.
pub trait Game: Send + Sync {
    /// What messages call it.
    fn name(&self) -> String;

    /// Its leaves and sub-trees.
    fn vocabulary(&self) -> &Vocabulary;

    /// Where its episodes are played. `own` is as [recorded](Game::record).
    fn evaluator(&self, own: &Table, inputs: &Inputs) -> Result<Box<dyn Evaluator>, Error>;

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

    /// 2 if trees play it against [opponents](Evaluator::set_opponents).
    fn sides(&self) -> usize {
        1
    }

    /// What the user should know of how it was understood, before a run.
    fn notes(&self) -> Vec<String> {
        Vec::new()
    }

    /// What messages call a seed and an episode.
    fn units(&self) -> [&'static str; 2] {
        ["seed", "episode"]
    }
}
