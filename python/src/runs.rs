//! What all native work shares: settings from Python, release of the GIL, and results for Python.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use niwaki_bt::Vocabulary;
use niwaki_lab::{Error, Progress, Pruned, Score, Settings, Summary};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyRange, PyRangeMethods, PyTuple};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::error::raise;
use crate::tree::Tree;

/// The least time between two looks at Python's signals, each of which waits for the GIL.
const SIGNALS_EVERY: Duration = Duration::from_millis(50);

/// Reads keyword arguments as a settings file is read. `task_keys` are read as a `T`; with none,
/// that can be `serde::de::IgnoredAny`. A value of `None` leaves the default.
pub fn settings<T: DeserializeOwned>(
    given: &Bound<'_, PyDict>,
    task_keys: &[&str],
) -> PyResult<(Settings, T)> {
    settings_over("", given, task_keys)
}

/// [`settings`], with the text of a settings file for the keys that are not given.
pub fn settings_over<T: DeserializeOwned>(
    base: &str,
    given: &Bound<'_, PyDict>,
    task_keys: &[&str],
) -> PyResult<(Settings, T)> {
    let mut all: Table = base.parse().map_err(raise)?;
    all.extend(table(given)?);
    let text = toml::to_string(&all).map_err(raise)?;
    Settings::from_toml_with(&text, task_keys).map_err(|error| raise(error.message()))
}

fn table(given: &Bound<'_, PyDict>) -> PyResult<Table> {
    let mut table = Table::new();
    for (key, value) in given.iter().filter(|(_, value)| !value.is_none()) {
        let key: String = key.extract()?;
        let items = value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>();
        let converted = if items {
            let items = value.try_iter()?.map(|item| scalar(&key, &item?));
            Value::Array(items.collect::<PyResult<_>>()?)
        } else {
            scalar(&key, &value)?
        };
        table.insert(key, converted);
    }
    Ok(table)
}

fn scalar(key: &str, value: &Bound<'_, PyAny>) -> PyResult<Value> {
    if let Ok(flag) = value.extract() {
        return Ok(Value::Boolean(flag));
    }
    if let Ok(whole) = value.extract() {
        return Ok(Value::Integer(whole));
    }
    if let Ok(number) = value.extract() {
        return Ok(Value::Float(number));
    }
    if let Ok(range) = value.cast::<PyRange>()
        && range.step()? == 1
        && !range.is_empty()?
    {
        return Ok(format!("{}-{}", range.start()?, range.stop()? - 1).into());
    }
    let path = value.extract::<PathBuf>().ok();
    match path.as_deref().and_then(Path::to_str) {
        Some(text) => Ok(text.into()),
        None => Err(raise(format!("`{key}` cannot be {}", value.repr()?))),
    }
}

/// A table of settings as a dict.
pub fn dict<'py>(py: Python<'py>, table: &Table) -> PyResult<Bound<'py, PyDict>> {
    let text = serde_json::to_string(table).map_err(raise)?;
    Ok(py
        .import("json")?
        .call_method1("loads", (text,))?
        .cast_into()?)
}

/// The link to Python of work that runs without the GIL.
pub struct Watch {
    progress: Option<Py<PyAny>>,
    looked: Instant,
    raised: Option<PyErr>,
}

impl Watch {
    /// Breaks if a signal's handler raised an exception, as that of Ctrl-C does.
    pub fn check(&mut self) -> ControlFlow<()> {
        if self.raised.is_none() && self.looked.elapsed() >= SIGNALS_EVERY {
            self.raised = Python::attach(|py| py.check_signals()).err();
            self.looked = Instant::now();
        }
        match self.raised {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    }

    /// Calls the progress function with `niwaki.results.CLASS(*fields)`, and breaks if that or a
    /// signal's handler raises.
    pub fn tell(&mut self, class: &str, fields: impl for<'py> PyCallArgs<'py>) -> ControlFlow<()> {
        if let (Some(progress), None) = (&self.progress, &self.raised) {
            let call = |py: Python<'_>| progress.call1(py, (result(py, class, fields)?,));
            self.raised = Python::attach(call).err();
        }
        self.check()
    }

    /// The `report` of a run.
    pub fn report(&mut self, now: Progress) -> ControlFlow<()> {
        let fields = (now.evaluations, now.total, now.generations, now.best);
        self.tell("Progress", fields)
    }
}

/// Does `work` with the GIL released, as in
/// `detached(py, progress, |watch| evolve(…, |now| watch.report(now)))`.
///
/// An exception that stopped it is raised again, and any other error is a `NiwakiError`.
pub fn detached<T: Send>(
    py: Python<'_>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&mut Watch) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let mut watch = Watch {
        progress,
        looked: Instant::now(),
        raised: None,
    };
    let outcome = py.detach(|| work(&mut watch));
    watch.raised.map_or_else(|| outcome.map_err(raise), Err)
}

/// An instance of a class of `niwaki.results`.
pub fn result<'py>(
    py: Python<'py>,
    class: &str,
    fields: impl PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("niwaki.results")?.getattr(class)?.call1(fields)
}

/// A `niwaki.Score`.
pub fn score<'py>(py: Python<'py>, score: &Score) -> PyResult<Bound<'py, PyAny>> {
    let (totals, episodes) = (PyDict::new(py), PyList::empty(py));
    for (name, total) in score.totals() {
        totals.set_item(name, total)?;
    }
    for (episode, outcome) in score.outcomes() {
        let row = PyDict::new(py);
        row.set_item("seed", episode.seed)?;
        row.set_item("case", episode.case)?;
        row.set_item("score", outcome.score())?;
        for (name, value) in totals.keys().iter().zip(outcome.metrics()) {
            row.set_item(name, value)?;
        }
        episodes.append(row)?;
    }
    result(py, "Score", (score.mean(), totals, episodes))
}

/// A `niwaki.Pruned`.
pub fn pruned<'py>(
    py: Python<'py>,
    pruned: &Pruned,
    vocabulary: &Vocabulary,
) -> PyResult<Bound<'py, PyAny>> {
    let fields = (
        Tree::new(&pruned.tree, vocabulary),
        score(py, &pruned.before)?,
        score(py, &pruned.after)?,
        pruned.trials,
        pruned.is_minimal,
    );
    result(py, "Pruned", fields)
}

/// A `niwaki.Result`, for the run that ended in `directory`.
pub fn summary<'py>(
    py: Python<'py>,
    summary: &Summary,
    vocabulary: &Vocabulary,
    directory: &Path,
) -> PyResult<Bound<'py, PyAny>> {
    let reference = summary.reference.as_ref();
    let saved = niwaki_lab::SavedRun::open(directory).map_err(raise)?;
    let fields = (
        Tree::new(&summary.best, vocabulary),
        summary.fitness,
        summary.test.mean(),
        Tree::new(&summary.pruned, vocabulary),
        summary.pruned_test.mean(),
        reference.map(|reference| &reference.name),
        reference.map(|reference| reference.test_score),
        summary.generations,
        summary.evaluations,
        directory,
        history(py, &saved)?,
    );
    result(py, "Result", fields)
}

/// The rows of `generations.csv`, as dicts.
pub fn history<'py>(py: Python<'py>, run: &niwaki_lab::SavedRun) -> PyResult<Bound<'py, PyList>> {
    let rows = PyList::empty(py);
    for row in run.history() {
        let record = PyDict::new(py);
        record.set_item("generation", row.generation)?;
        record.set_item("evaluations", row.evaluations)?;
        record.set_item("best_fitness", row.best_fitness)?;
        record.set_item("mean_fitness", row.mean_fitness)?;
        record.set_item("best_length", row.best_length)?;
        record.set_item("mean_length", row.mean_length)?;
        record.set_item("best_blocks", row.best_blocks)?;
        record.set_item("mean_blocks", row.mean_blocks)?;
        record.set_item("test_score", row.test_score)?;
        for (index, name) in run.metrics().iter().enumerate() {
            record.set_item(format!("test_{name}"), row.test_metrics.get(index))?;
        }
        rows.append(record)?;
    }
    Ok(rows)
}

/// Runs a command line, whose first item is the program's name, and returns the exit status.
#[pyfunction]
fn main(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| niwaki::cli::main(args))
}

/// Adds `main`.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(main, module)?)
}
