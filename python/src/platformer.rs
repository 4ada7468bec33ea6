//! One level of the platformer, played or watched.

use niwaki::{Benchmark, LevelFile, Setup};
use niwaki_agent::vocabulary;
use niwaki_bt::Program;
use niwaki_platformer::{Keys, Level, Rules};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::commands::{Stretch, save_clip};
use crate::error::raise;
use crate::settings::layers;
use crate::tree::Tree;

/// The variant of an enum that `name` spells, in any letter case.
fn named<T: DeserializeOwned>(what: &str, name: &str) -> PyResult<T> {
    serde_json::from_value(name.trim().to_lowercase().into())
        .map_err(|error| raise(error.to_string().replace("variant", what)))
}

/// A level's seed, difficulty and type, the player's mode, and the level's other options.
type Choice<'py> = (i64, i64, String, String, Bound<'py, PyDict>);

fn level((seed, difficulty, level_type, mode, options): Choice) -> PyResult<(Level, Rules)> {
    let setup: Setup = layers(&options)?.get(Setup::KEYS).map_err(raise)?;
    // This checks the clock, and that the options fit a level file.
    Benchmark::new(&setup).map_err(raise)?;
    let out_of_range = |key, value| raise(format!("`{key}` cannot be {value}"));
    let spec = setup.spec(
        seed.try_into().map_err(|_| out_of_range("seed", seed))?,
        (difficulty.try_into()).map_err(|_| out_of_range("difficulty", difficulty))?,
        named("level type", &level_type)?,
    );
    let level = match setup.level_file.first().map(LevelFile::read) {
        Some(level) => level.map_err(raise)?,
        None => Level::generate(&spec).map_err(raise)?,
    };
    Ok((level, Rules::new(setup.time_limit, named("mode", &mode)?)))
}

/// The end of an episode as JSON.
#[pyfunction]
pub fn play(py: Python<'_>, tree: &Tree, choice: Choice) -> PyResult<String> {
    let (level, rules) = level(choice)?;
    let program = Program::compile(&tree.tree, vocabulary()).map_err(raise)?;
    let (end, keys) = py.detach(|| niwaki::play(&program, &level, rules));
    let end = serde_json::to_string(&end).map_err(raise)?;
    let keys: String = keys.into_iter().map(Keys::digit).collect();
    Ok(format!("[{end}, {}]", json!(keys)))
}

#[pyfunction]
pub fn watch_level(py: Python<'_>, tree: &Tree, choice: Choice, stretch: Stretch) -> PyResult<()> {
    let (level, rules) = level(choice)?;
    save_clip(py, stretch, |name, clip| {
        niwaki::watch(&tree.tree, name, &level, rules, clip)
    })
}
