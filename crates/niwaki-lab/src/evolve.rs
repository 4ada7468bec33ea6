//! A whole run, written to a directory.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use niwaki_bt::{Node, Tree};
use niwaki_ge::Grammar;
use serde::Serialize;

use crate::checkpoint::Checkpoint;
use crate::directory::RunDirectory;
use crate::score::test;
use crate::{
    Error, Evaluator, Individual, Progress, Reference, Row, Run, SavedRun, Score, Settings, Start,
};

/// The least time between two saves.
const SAVE_EVERY: Duration = Duration::from_secs(1);

/// How many times as long as a save took the run works before the next.
const WORK_PER_SAVE: u32 = 30;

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
    /// How the reference behaviour did there, if the run has one.
    pub reference: Option<Reference>,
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
/// [`Error::Stopped`]. After that or any other interruption, [`resume`] goes on.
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
pub fn evolve_from(
    start: &Start,
    settings: &Settings,
    task_settings: &impl Serialize,
    grammar: &Grammar,
    evaluator: &mut dyn Evaluator,
    directory: &Path,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    RunDirectory::ensure_vacant(directory)?;
    let mut run = Run::new(settings, grammar, evaluator)?;
    let given = start.individuals(settings, grammar, evaluator.vocabulary())?;
    for (place, individual) in run.population.iter_mut().zip(given) {
        *place = individual;
    }
    let reference = start.reference.clone().map(|name| {
        let test_score = test(evaluator, &Node::named(&name).into())?.mean();
        Ok::<_, Error>(Reference { name, test_score })
    });
    let checkpoint = Checkpoint {
        settings: settings.to_toml_with(task_settings)?,
        grammar: grammar.source().to_owned(),
        metrics: evaluator.metrics(),
        reference: reference.transpose()?,
        best: None,
        history: Vec::new(),
        population: run.population.iter().map(Individual::saved).collect(),
    };
    let directory = Some(RunDirectory::create(directory, &checkpoint)?);
    let keeper = Keeper {
        run,
        checkpoint,
        directory,
        evaluator,
    };
    keeper.finish(report)
}

/// Goes on with the run in `directory`, and ends with the files of a run that was never stopped.
/// `evaluator` must play the task that the run began with, and `report` is as for [`evolve`].
///
/// `evaluations` is a new budget for the whole run. Without one, a finished run is left as it is, and
/// only its best tree is played again for the summary.
pub fn resume(
    directory: &Path,
    evaluations: Option<u64>,
    evaluator: &mut dyn Evaluator,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    // The lock is a file, so it is taken only for a sound run that has work left.
    let open = || {
        let mut saved = SavedRun::open(directory)?;
        saved.set_budget(evaluations.unwrap_or(saved.settings().evaluations))?;
        Ok::<_, Error>(saved)
    };
    let (mut saved, mut lock) = (open()?, None);
    if !saved.is_finished() || saved.has_new_budget || !RunDirectory::is_complete(directory) {
        lock = Some(RunDirectory::lock(directory)?);
        saved = open()?;
    }
    let run = Run::restore(&saved, evaluator)?;
    let settings = saved.settings().to_toml_with(saved.task_settings())?;
    let mut checkpoint = Checkpoint {
        settings,
        ..saved.checkpoint
    };
    // The last generation is always tested, and a new budget changes which one that is.
    if let Some(row) = checkpoint.history.last_mut() {
        if !run.is_tested(row.generation) {
            row.set_test(None);
        } else if row.test_score.is_none() {
            row.set_test(Some(&test(evaluator, run.population[0].tree())?));
        }
    }
    if let Some(directory) = &lock {
        directory.save_inputs(&checkpoint)?;
    }
    let mut keeper = Keeper {
        run,
        checkpoint,
        directory: lock,
        evaluator,
    };
    keeper.save()?;
    keeper.finish(report)
}

/// Steps a run, and keeps its directory up to date.
struct Keeper<'a> {
    run: Run,
    checkpoint: Checkpoint,
    /// `None` if the run is finished and its files are in order.
    directory: Option<RunDirectory>,
    evaluator: &'a mut dyn Evaluator,
}

impl Keeper<'_> {
    fn finish(
        mut self,
        mut report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        let mut last_test = None;
        let mut due = Instant::now() + SAVE_EVERY;
        while !self.run.is_finished() {
            let record = match self.run.step(self.evaluator, &mut report) {
                Ok(record) => record,
                Err(Error::Stopped) => return self.save().and(Err(Error::Stopped)),
                Err(error) => {
                    // The first fault is the one to tell, and an earlier checkpoint is still there.
                    let _ = self.save();
                    return Err(error);
                }
            };
            self.checkpoint.history.push(Row::of(&record));
            last_test = record.test;
            let now = Instant::now();
            if now >= due || self.run.is_finished() {
                self.save()?;
                due = Instant::now() + SAVE_EVERY.max(now.elapsed() * WORK_PER_SAVE);
            }
        }
        let (best, progress) = (&self.run.population[0], self.run.progress());
        let test = last_test.map_or_else(|| test(self.evaluator, best.tree()), Ok)?;
        let _ = report(progress);
        Ok(Summary {
            best: best.tree().clone(),
            fitness: best.fitness(),
            test,
            reference: self.checkpoint.reference,
            generations: progress.generations,
            evaluations: progress.evaluations,
        })
    }

    fn save(&mut self) -> Result<(), Error> {
        let Some(directory) = &self.directory else {
            return Ok(());
        };
        let best = self.run.population().first().map(Individual::tree);
        self.checkpoint.best = best.map(Tree::to_string);
        self.checkpoint.population = self.run.population.iter().map(Individual::saved).collect();
        let xml = best.map(|tree| tree.to_xml(self.evaluator.vocabulary()));
        directory.save(&self.checkpoint, xml.as_deref())
    }
}
