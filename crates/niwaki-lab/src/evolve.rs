//! A whole run, written to a directory.

use std::ops::ControlFlow;
use std::path::Path;

use niwaki_bt::Tree;
use niwaki_ge::Grammar;
use serde::Serialize;

use crate::directory::RunDirectory;
use crate::{Error, Evaluator, Progress, Run, Score, Settings};

/// How a run ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The tree with the best training fitness in the last generation.
    pub best: Tree,
    /// Its training fitness.
    pub fitness: f64,
    /// How it did on the test set.
    pub test: Score,
    /// How many generations there were.
    pub generations: u64,
    /// How many evaluations they were charged.
    pub evaluations: u64,
}

/// Evolves a tree, and writes the run to `directory`, which must be new or empty. Nothing is created
/// until the settings and the grammar have been checked.
///
/// The fields of `task_settings` are written to `settings.toml` too; pass `&()` if there are none.
/// `report` is called as the work goes on and once at the end. If it breaks before then, the result is
/// [`Error::Stopped`], and the directory holds the finished generations and their best tree.
pub fn evolve(
    settings: &Settings,
    task_settings: &impl Serialize,
    grammar: &Grammar,
    evaluator: &mut dyn Evaluator,
    directory: &Path,
    mut report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    RunDirectory::ensure_vacant(directory)?;
    let mut run = Run::new(settings, grammar, evaluator)?;
    let settings_text = settings.to_toml_with(task_settings)?;
    let mut directory = RunDirectory::create(
        directory,
        &settings_text,
        grammar.source(),
        &evaluator.metrics(),
    )?;
    loop {
        let record = run.step(evaluator, &mut report)?;
        let best = run.population()[0].tree();
        directory.save_best(best, evaluator.vocabulary())?;
        directory.add_generation(&record)?;
        if run.is_finished() {
            let _ = report(run.progress());
            return Ok(Summary {
                best: best.clone(),
                fitness: record.best_fitness,
                test: record.test.expect("the last generation is tested"),
                generations: record.generation,
                evaluations: record.evaluations,
            });
        }
    }
}
