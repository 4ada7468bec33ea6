//! Results as the classes of `niwaki.results`.

use std::path::Path;

use niwaki_bt::Vocabulary;
use niwaki_lab::search::HallOfFameEntry;
use niwaki_lab::{Experiment, Improvement, Pruned, Score, Summary};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::error::raise;
use crate::settings::from_json;
use crate::tree::Tree;

/// An instance of a class of `niwaki.results`.
pub fn result<'py>(
    py: Python<'py>,
    class: &str,
    fields: impl PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("niwaki.results")?.getattr(class)?.call1(fields)
}

/// A `niwaki.Score`.
pub fn score<'py>(
    py: Python<'py>,
    score: &Score,
    experiment: &Experiment,
) -> PyResult<Bound<'py, PyAny>> {
    let (totals, episodes) = (PyDict::new(py), PyList::empty(py));
    for (name, total) in score.totals() {
        totals.set_item(name, total)?;
    }
    let metrics = Vec::from_iter(score.totals().map(|it| it.0.to_owned()));
    let names = niwaki_lab::free_names(&metrics, &["seed", "case", "score"]);
    let mut notes = experiment.game.describe(&experiment.own, score).into_iter();
    for (episode, outcome) in score.outcomes() {
        let row = PyDict::new(py);
        row.set_item("seed", episode.seed)?;
        row.set_item("case", episode.case)?;
        row.set_item("score", outcome.score())?;
        for (name, value) in names.iter().zip(outcome.metrics()) {
            row.set_item(name, value)?;
        }
        for (name, value) in notes.next().into_iter().flatten() {
            match value.as_i64() {
                Some(number) => row.set_item(name, number)?,
                None => row.set_item(name, value.as_str())?,
            }
        }
        episodes.append(row)?;
    }
    result(
        py,
        "Score",
        (score.mean(), totals, episodes, score.standard_error()),
    )
}

/// A `niwaki.Pruned`.
pub fn pruned<'py>(
    py: Python<'py>,
    pruned: &Pruned,
    vocabulary: &Vocabulary,
    experiment: &Experiment,
) -> PyResult<Bound<'py, PyAny>> {
    let fields = (
        Tree::new(&pruned.tree, vocabulary),
        score(py, &pruned.before, experiment)?,
        score(py, &pruned.after, experiment)?,
        pruned.trials,
        pruned.is_minimal,
        &pruned.never_ran,
        &pruned.seldom_ran,
    );
    result(py, "Pruned", fields)
}

/// A `niwaki.Improvement`.
pub fn improvement<'py>(
    py: Python<'py>,
    found: &Improvement,
    vocabulary: &Vocabulary,
    experiment: &Experiment,
) -> PyResult<Bound<'py, PyAny>> {
    let fields = (
        Tree::new(&found.tree, vocabulary),
        found.is_better,
        &found.diff,
        score(py, &found.before, experiment)?,
        score(py, &found.after, experiment)?,
        found.gain,
        found.gain_error,
        found.p,
        found.progress.evaluations,
        found.progress.steps,
        from_json(py, &found.aims)?,
        &found.never_ran,
    );
    let improvement = result(py, "Improvement", fields)?;
    improvement
        .getattr("single_edits")?
        .call_method1("extend", (from_json(py, &found.single_edits)?,))?;
    Ok(improvement)
}

/// A `niwaki.Result`, for the run that ended in `directory`.
pub fn summary<'py>(
    py: Python<'py>,
    summary: &Summary,
    vocabulary: &Vocabulary,
    directory: &Path,
) -> PyResult<Bound<'py, PyAny>> {
    let saved = niwaki_lab::SavedRun::open(directory).map_err(raise)?;
    let fields = from_json(py, &summary.to_json(directory))?.cast_into::<PyDict>()?;
    let entry = |it: &HallOfFameEntry| {
        let tree = Tree::parse_with(&it.tree, vocabulary)?;
        let fields = (it.size, it.score, tree, it.standard_error, it.agreement);
        result(py, "HallOfFameEntry", fields)
    };
    let ladder: PyResult<Vec<_>> = summary.hall_of_fame.iter().map(entry).collect();
    fields.set_item("ladder", ladder?)?;
    fields.set_item("tree", Tree::new(&summary.best, vocabulary))?;
    fields.set_item("pruned_tree", Tree::new(&summary.pruned, vocabulary))?;
    fields.set_item("directory", directory)?;
    fields.set_item("history", history(py, &saved)?)?;
    py.import("niwaki.results")?
        .call_method("Result", (), Some(&fields))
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
        for (index, name) in run.metric_columns().iter().enumerate() {
            record.set_item(name, row.test_metrics.get(index).filter(|it| !it.is_nan()))?;
        }
        if run.settings().validation > 0 {
            record.set_item("validation_score", row.validation_score)?;
        }
        if run.settings().counts_steps() {
            record.set_item("steps", row.steps)?;
        }
        rows.append(record)?;
    }
    Ok(rows)
}
