//! Scoring, explaining, pruning and evolving trees on the platformer.

use std::ops::Range;
use std::path::PathBuf;

use niwaki::agent::vocabulary;
use niwaki::platformer::{Keys, Level, LevelSpec, Rules};
use niwaki::{Benchmark, LevelFile, Setup};
use niwaki_bt::{Program, Vocabulary};
use niwaki_lab::{Episode, Error, Evaluator, LocalEvaluator, Outcome, Player, Settings};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::error::raise;
use crate::runs::{self, Watch, detached};
use crate::tree::Tree;

/// Episodes played between two looks at the signals.
const BATCH: usize = 1000;

/// The local evaluator, which Ctrl-C can stop in the middle of a long list of episodes.
struct Watched<'a> {
    inner: LocalEvaluator<Benchmark>,
    watch: &'a mut Watch,
}

impl<'a> Watched<'a> {
    fn new(setup: &Setup, watch: &'a mut Watch) -> Result<Self, Error> {
        let inner = LocalEvaluator::new(setup.benchmark()?, setup.threads)?;
        Ok(Self { inner, watch })
    }
}

impl Evaluator for Watched<'_> {
    fn vocabulary(&self) -> &Vocabulary {
        self.inner.vocabulary()
    }

    fn cases(&self) -> usize {
        self.inner.cases()
    }

    fn test_cases(&self) -> Range<usize> {
        self.inner.test_cases()
    }

    fn metrics(&self) -> Vec<String> {
        self.inner.metrics()
    }

    fn play(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
    ) -> Result<Vec<Vec<Outcome>>, Error> {
        let mut rows = vec![Vec::new(); players.len()];
        for batch in episodes.chunks(BATCH) {
            if self.watch.check().is_break() {
                return Err(Error::Stopped);
            }
            for (row, more) in rows.iter_mut().zip(self.inner.play(players, batch)?) {
                row.extend(more);
            }
        }
        Ok(rows)
    }
}

/// Reads the options that choose the levels.
fn setup(levels: &Bound<'_, PyDict>) -> PyResult<Setup> {
    Ok(runs::settings(levels, Setup::KEYS)?.1)
}

#[pyfunction]
fn score<'py>(
    tree: &Tree,
    seeds: Vec<i64>,
    levels: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, setup) = (levels.py(), setup(levels)?);
    let score = detached(py, None, |watch| {
        niwaki_lab::score(&mut Watched::new(&setup, watch)?, &tree.tree, seeds)
    })?;
    runs::score(py, &score)
}

#[pyfunction]
fn prune<'py>(
    tree: &Tree,
    seeds: Vec<i64>,
    max_trials: Option<usize>,
    levels: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, setup) = (levels.py(), setup(levels)?);
    let trials = max_trials.unwrap_or(niwaki_lab::PRUNING_TRIALS);
    let pruned = detached(py, None, |watch| {
        let evaluator = &mut Watched::new(&setup, watch)?;
        niwaki_lab::prune(evaluator, &tree.tree, &seeds, trials, |_, _| {
            std::ops::ControlFlow::Continue(())
        })
    })?;
    runs::pruned(py, &pruned, vocabulary())
}

/// The explanation as JSON. Nothing can stop it, so the caller gives it few seeds at a time.
#[pyfunction]
fn explain(tree: &Tree, seeds: Vec<i64>, levels: &Bound<'_, PyDict>) -> PyResult<String> {
    let setup = setup(levels)?;
    let found = detached(levels.py(), None, |watch| {
        niwaki::explain(&mut Watched::new(&setup, watch)?.inner, &tree.tree, &seeds)
    })?;
    let blocks = found.blocks.iter().map(|block| {
        json!({
            "tried": block.tried,
            "fired": block.fired,
            "ticks": block.control.ticks,
            "kills": block.control.kills,
            "damage": block.control.damage,
            "score_without": block.score_without,
        })
    });
    let idle = found.idle;
    let whole = json!({
        "score": found.score,
        "levels": found.levels,
        "blocks": blocks.collect::<Vec<_>>(),
        "idle": { "ticks": idle.ticks, "kills": idle.kills, "damage": idle.damage },
    });
    Ok(whole.to_string())
}

/// The variant of an enum that `name` spells, in any letter case.
fn named<T: DeserializeOwned>(what: &str, name: &str) -> PyResult<T> {
    serde_json::from_value(name.trim().to_lowercase().into())
        .map_err(|error| raise(error.to_string().replace("variant", what)))
}

/// The end of an episode as JSON. `place` is the level's seed, difficulty and type.
#[pyfunction]
fn play(
    tree: &Tree,
    place: (i64, i64, String),
    mode: &str,
    levels: &Bound<'_, PyDict>,
) -> PyResult<String> {
    let (setup, (seed, difficulty, level_type)) = (setup(levels)?, place);
    // This checks the clock, and that the options fit a level file.
    setup.benchmark().map_err(raise)?;
    let out_of_range = |key, value| raise(format!("`{key}` cannot be {value}"));
    let mut spec = LevelSpec::new(
        seed.try_into().map_err(|_| out_of_range("seed", seed))?,
        (difficulty.try_into()).map_err(|_| out_of_range("difficulty", difficulty))?,
        named("level type", &level_type)?,
    );
    (spec.length, spec.dead_ends, spec.enemies) = (setup.length, setup.dead_ends, setup.enemies);
    let level = match setup.level_file.first().map(LevelFile::read) {
        Some(level) => level.map_err(raise)?,
        None => Level::generate(&spec).map_err(raise)?,
    };
    let rules = Rules::new(setup.time_limit, named("mode", mode)?);
    let program = Program::compile(&tree.tree, vocabulary()).map_err(raise)?;
    let (end, keys) = levels.py().detach(|| niwaki::play(&program, &level, rules));
    let end = serde_json::to_string(&end).map_err(raise)?;
    let keys: String = keys.into_iter().map(Keys::digit).collect();
    Ok(format!("[{end}, {}]", json!(keys)))
}

/// The keys of a settings file, with its paths made to hold from here, as a dict.
fn read_settings<'py>(py: Python<'py>, path: &std::path::Path) -> PyResult<Bound<'py, PyDict>> {
    let text = niwaki_lab::read_text(path).map_err(raise)?;
    let (settings, setup): (_, Setup) = Settings::from_toml_with(&text, Setup::KEYS)
        .map_err(|error| raise(format!("{}: {error}", path.display())))?;
    let setup = setup.relative_to(path);
    let text = settings.to_toml_with(&setup).map_err(raise)?;
    let mut table: toml::Table = text.parse().map_err(raise)?;
    table.insert("threads".to_owned(), (setup.threads as i64).into());
    runs::dict(py, &table)
}

#[pyfunction]
fn evolve<'py>(
    out: PathBuf,
    file: Option<PathBuf>,
    given: &Bound<'py, PyDict>,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = given.py();
    let all = file.map_or_else(|| Ok(PyDict::new(py)), |file| read_settings(py, &file))?;
    for (key, value) in given.iter().filter(|(_, value)| !value.is_none()) {
        all.set_item(key, value)?;
    }
    let name = all.call_method1("pop", ("preset", "papers"))?;
    let preset = niwaki::preset(&name.extract::<String>()?).map_err(raise)?;
    let (settings, setup) = runs::settings_over(preset, &all, Setup::KEYS)?;
    let summary = detached(py, progress, |watch| {
        niwaki::evolve(&settings, &setup, &out, |now| watch.report(now))
    })?;
    runs::summary(py, &summary, vocabulary(), &out)
}

#[pyfunction]
fn resume(
    py: Python<'_>,
    directory: PathBuf,
    evaluations: Option<u64>,
    threads: usize,
    progress: Option<Py<PyAny>>,
) -> PyResult<Bound<'_, PyAny>> {
    let summary = detached(py, progress, |watch| {
        niwaki::resume(&directory, evaluations, threads, |now| watch.report(now))
    })?;
    runs::summary(py, &summary, vocabulary(), &directory)
}

/// Adds the functions behind `niwaki.platformer`.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(score, module)?)?;
    module.add_function(wrap_pyfunction!(prune, module)?)?;
    module.add_function(wrap_pyfunction!(explain, module)?)?;
    module.add_function(wrap_pyfunction!(play, module)?)?;
    module.add_function(wrap_pyfunction!(evolve, module)?)?;
    module.add_function(wrap_pyfunction!(resume, module)?)
}
