//! The platformer as the benchmark shows it: two grids, a few flags, and keys. No leaf is hand-written.
//!
//! `leaves` declares those, and `senses` answers a tree's questions. Searches play in `lockstep`, and
//! the driver traces a `level`.

mod leaves;
mod level;
mod lockstep;
mod senses;

use std::sync::Arc;

use niwaki_bt::Vocabulary;
use niwaki_lab::{Error, Game, Inputs, Score, Setting, SettingsError};
use niwaki_play::{Evaluator, Task};
use serde_json::{Map, Value};
use toml::Table;

use crate::game::setup;
use crate::{Benchmark, Platformer};
pub(crate) use leaves::{INTERFACE, keys_of};
pub(crate) use level::evaluator_of;
use level::{Start, driven};
use lockstep::RawBenchmark;
pub(crate) use senses::{count, measure, show};

/// The papers' search and budget suit their hand-written sub-trees, and find little without them.
const DEFAULTS: &str = "
search = 'memetic'
total_steps = 200_000_000
evaluations = 1_000_000
max_blocks = 13
";

/// Whether trees with this vocabulary are those of `--controller raw`.
pub(crate) fn is_raw(vocabulary: &Vocabulary) -> bool {
    vocabulary.world().is_some()
}

/// The game of `--controller raw`. It has the platformer's settings and levels.
pub(crate) struct RawPlatformer;

impl Game for RawPlatformer {
    fn name(&self) -> String {
        "the platformer of `--controller raw`".to_owned()
    }

    fn vocabulary(&self) -> &Vocabulary {
        INTERFACE.vocabulary()
    }

    fn evaluator(&self, own: &Table, inputs: &Inputs) -> Result<Evaluator, Error> {
        let benchmark = Arc::new(Benchmark::new(&setup(own)?)?);
        let task = RawBenchmark {
            benchmark: benchmark.clone(),
            skips: inputs.shortcuts && inputs.deterministic,
        };
        let start = move |episode| Start::of(&benchmark, episode);
        let tracer = driven(task.description(), inputs.threads, start)?;
        Ok(Evaluator::of_task(task, inputs.threads)?.with_tracer(tracer))
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(INTERFACE.grammar())
    }

    fn settings(&self) -> Vec<Setting> {
        Platformer.settings()
    }

    fn record(&self, own: Table) -> Result<Table, SettingsError> {
        Platformer.record(own)
    }

    fn defaults(&self) -> String {
        DEFAULTS.to_owned()
    }

    fn describe(&self, own: &Table, score: &Score) -> Vec<Map<String, Value>> {
        Platformer.describe(own, score)
    }

    fn units(&self) -> [&'static str; 2] {
        Platformer.units()
    }
}

#[cfg(test)]
mod tests;
