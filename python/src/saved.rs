//! What is read from the directories of runs and studies.

use std::path::PathBuf;

use niwaki::Setup;
use niwaki_lab::{SavedRun, SavedStudy};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::error::raise;
use crate::tree::Tree;
use crate::{results, settings};

fn describe<'py>(py: Python<'py>, run: &SavedRun) -> PyResult<Bound<'py, PyDict>> {
    let settings = run.settings().to_toml_with(run.task_settings());
    let settings = settings.map_err(raise)?.parse().map_err(raise)?;
    let record = PyDict::new(py);
    record.set_item("settings", settings::dict(py, &settings)?)?;
    record.set_item("finished", run.is_finished())?;
    record.set_item("history", results::history(py, run)?)?;
    record.set_item("best", run.best())?;
    record.set_item("pruned", run.pruned())?;
    Ok(record)
}

#[pyfunction]
pub fn read_run(py: Python<'_>, directory: PathBuf) -> PyResult<Bound<'_, PyDict>> {
    let run = py.detach(|| SavedRun::open(directory)).map_err(raise)?;
    let leaves = Setup::of(&run).map_or(run.leaves(), |_| Some(niwaki_agent::vocabulary()));
    let parse = |text: Option<&str>| {
        let completed = |it: Tree| Tree::new(&it.tree.completed(&it.vocabulary), &it.vocabulary);
        Some(Tree::parse_with(text?, leaves?).map(completed))
    };
    let record = describe(py, &run)?;
    record.set_item("tree", parse(run.best()).transpose()?)?;
    record.set_item("pruned_tree", parse(run.pruned()).transpose()?)?;
    Ok(record)
}

/// The title, and each system's name, planned runs and begun runs.
#[pyfunction]
pub fn read_study(
    py: Python<'_>,
    directory: PathBuf,
) -> PyResult<(Option<String>, Bound<'_, PyList>)> {
    let study = py.detach(|| SavedStudy::open(directory)).map_err(raise)?;
    let systems = PyList::empty(py);
    for system in study.systems() {
        let begun = PyList::empty(py);
        for run in system.runs() {
            let record = describe(py, run)?;
            let finished = system.finished().any(|other| std::ptr::eq(other, run));
            record.set_item("finished", finished)?;
            begun.append(record)?;
            py.check_signals()?;
        }
        systems.append((system.name(), system.planned(), begun))?;
    }
    Ok((study.title().map(str::to_owned), systems))
}

#[pyfunction]
pub fn report(
    py: Python<'_>,
    directory: PathBuf,
    out: Option<PathBuf>,
    force: bool,
) -> PyResult<PathBuf> {
    let out = out.unwrap_or(directory.join("report"));
    let written = py.detach(|| niwaki_report::report(&directory, &out, &niwaki::Platformer, force));
    Ok(written.map_err(raise)?.page)
}
