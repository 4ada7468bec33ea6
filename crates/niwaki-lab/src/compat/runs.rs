//! Runs without an [`Experiment`](crate::Experiment), and the hall of fame under its earlier name.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use niwaki_ge::Grammar;
use serde::Serialize;

use super::Rung;
use crate::game::Evaluator;
use crate::run::{self, NewRun, Run, Summary};
use crate::search::Progress;
use crate::settings::Settings;
use crate::store::SavedRun;
use crate::support::Error;

/// What a new run is given besides its settings and grammar. The default is nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[deprecated(note = "use `Experiment` and its `inputs`")]
pub struct Start {
    /// Tree files, names in the vocabulary, and run directories.
    pub from: Vec<PathBuf>,
    /// The name of a behaviour whose test score is recorded, to compare evolved trees with.
    pub reference: Option<String>,
    /// A text of `define`s, whose sub-trees the grammar and the given trees can use.
    pub define: Option<String>,
    /// What messages about the stored run will call its game.
    pub game: Option<String>,
}

/// Evolves a tree, and writes the run to `directory`. The fields of `task_settings` are written to
/// `settings.toml` too; pass `&()` if there are none.
#[deprecated(note = "use `Experiment::evolve`")]
pub fn evolve(
    settings: &Settings,
    task_settings: &impl Serialize,
    grammar: &Grammar,
    evaluator: &mut dyn Evaluator,
    directory: &Path,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    let start = &Start::default();
    evolve_from(
        start,
        settings,
        task_settings,
        grammar,
        evaluator,
        directory,
        report,
    )
}

/// [`evolve`], with trees to start from or a reference behaviour.
#[deprecated(note = "use `Experiment::evolve`")]
pub fn evolve_from(
    start: &Start,
    settings: &Settings,
    task_settings: &impl Serialize,
    grammar: &Grammar,
    evaluator: &mut dyn Evaluator,
    directory: &Path,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    let new = NewRun {
        start_from: start.from.clone(),
        reference: start.reference.clone(),
        define: start.define.clone(),
        game: start.game.clone(),
        ..NewRun::new(settings, grammar)
    };
    run::start_run(&new, task_settings, evaluator, directory, report)
}

/// Goes on with the run in `directory`, with a new budget for the whole run if one is given.
/// `evaluator` must play the task that the run began with.
#[deprecated(note = "use `Experiment::resume`")]
pub fn resume(
    directory: &Path,
    evaluations: Option<u64>,
    evaluator: &mut dyn Evaluator,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    run::resume_run(directory, &budget(evaluations), evaluator, report)
}

/// A budget as the limits of [`Experiment::resume`](crate::Experiment::resume).
#[deprecated(note = "write the table, as in `toml! { evaluations = 1000 }`")]
pub fn budget(evaluations: Option<u64>) -> toml::Table {
    let value = |budget: u64| i64::try_from(budget).unwrap_or(i64::MAX).into();
    let entry = evaluations.map(|it| ("evaluations".to_owned(), value(it)));
    entry.into_iter().collect()
}

impl Run {
    /// The best tree at each size, smallest first, if its search keeps them.
    #[deprecated(note = "use `hall_of_fame`")]
    pub fn ladder(&self) -> &[Rung] {
        self.hall_of_fame()
    }
}

impl SavedRun {
    /// The best tree at each size, smallest first, if its search keeps them.
    #[deprecated(note = "use `hall_of_fame`")]
    pub fn ladder(&self) -> &[Rung] {
        self.hall_of_fame()
    }
}
