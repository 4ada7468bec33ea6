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
use crate::validation::Champion;
use crate::{
    Error, Evaluator, Individual, PRUNING_TRIALS, Progress, Reference, Row, Run, SavedRun,
    Schedule, Score, Settings, Start, prune,
};

/// The least time between two saves.
const SAVE_EVERY: Duration = Duration::from_secs(1);

/// How many times as long as a save took the run works before the next.
const WORK_PER_SAVE: u32 = 30;

/// How many seeds the best tree is pruned on.
const PRUNING_SEEDS: u64 = 20;

/// A run may spend one trial of pruning for this many of its evaluations.
const EVALUATIONS_PER_TRIAL: u64 = 100;

/// The shortest run still gets to try each block of a typical tree.
const MIN_TRIALS: u64 = 16;

/// How a run ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The tree with the best validation score or, without validation, the best of the last generation.
    pub best: Tree,
    /// Its training fitness.
    pub fitness: f64,
    /// How it did on the test set.
    pub test: Score,
    /// The best tree after [`prune`], on the first 20 seeds that training can use.
    pub pruned: Tree,
    /// How the pruned tree did on the test set.
    pub pruned_test: Score,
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
        pruned: None,
        champion: None,
        front: Vec::new(),
        history: Vec::new(),
        population: run.population.iter().map(Individual::saved).collect(),
    };
    let directory = Some(RunDirectory::create(directory, &checkpoint)?);
    let keeper = Keeper {
        run,
        checkpoint,
        directory,
        evaluator,
        first_seed: settings.first_seed,
    };
    keeper.finish(report)
}

/// Goes on with the run in `directory`, and ends with the files of a run that was never stopped.
/// `evaluator` must play the task that the run began with, and `report` is as for [`evolve`].
///
/// `evaluations` is a new budget for the whole run. Without one, a finished run is left as it is, and
/// only its best and pruned trees are played again for the summary. One that has no pruned tree gains it.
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
    let is_settled = |saved: &SavedRun| {
        saved.is_finished() && !saved.has_new_budget && RunDirectory::is_complete(directory)
    };
    let (mut saved, mut lock) = (open()?, None);
    if !is_settled(&saved) || saved.pruned().is_none() || !RunDirectory::has_pruned(directory) {
        lock = Some(RunDirectory::lock(directory)?);
        saved = open()?;
    }
    let (is_settled, first_seed) = (is_settled(&saved), saved.settings().first_seed);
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
            row.set_test(Some(&test(evaluator, result(&run).tree())?));
        }
    }
    if let Some(directory) = lock.as_ref().filter(|_| !is_settled) {
        checkpoint.pruned = None;
        directory.save_inputs(&checkpoint)?;
    }
    let mut keeper = Keeper {
        run,
        checkpoint,
        directory: lock,
        evaluator,
        first_seed,
    };
    if !is_settled {
        keeper.save()?;
    }
    keeper.finish(report)
}

fn result(run: &Run) -> &Individual {
    run.best().expect("a generation has finished")
}

/// Steps a run, and keeps its directory up to date.
struct Keeper<'a> {
    run: Run,
    checkpoint: Checkpoint,
    /// `None` if the run is finished and its files are in order.
    directory: Option<RunDirectory>,
    evaluator: &'a mut dyn Evaluator,
    first_seed: i64,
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
        let pruned = self.pruned(&mut report)?;
        let pruned_test = test(self.evaluator, &pruned)?;
        if let Some(directory) = &self.directory {
            self.checkpoint.pruned = Some(pruned.to_string());
            let xml = pruned.to_xml(self.evaluator.vocabulary());
            directory.save_pruned(&self.checkpoint, Some(&xml))?;
        }
        let (best, progress) = (result(&self.run), self.run.progress());
        let test = last_test.map_or_else(|| test(self.evaluator, best.tree()), Ok)?;
        let _ = report(progress);
        Ok(Summary {
            best: best.tree().clone(),
            fitness: best.fitness(),
            test,
            pruned,
            pruned_test,
            reference: self.checkpoint.reference,
            generations: progress.generations,
            evaluations: progress.evaluations,
        })
    }

    /// The pruned form of the best tree, from the checkpoint if it is there.
    fn pruned(
        &mut self,
        mut report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Tree, Error> {
        let saved = self.checkpoint.pruned.as_deref();
        if let Some(Ok(tree)) = saved.map(|text| Tree::parse(text, self.evaluator.vocabulary())) {
            return Ok(tree);
        }
        let (best, progress) = (result(&self.run).tree(), self.run.progress());
        let seeds: Vec<_> = (0..PRUNING_SEEDS)
            .flat_map(|place| Schedule::Change1.seeds(self.first_seed, place))
            .collect();
        let trials = progress.evaluations / EVALUATIONS_PER_TRIAL;
        let trials = trials.clamp(MIN_TRIALS, PRUNING_TRIALS as u64) as usize;
        let pruned = prune(self.evaluator, best, &seeds, trials, |_, _| {
            report(progress)
        })?;
        Ok(pruned.tree)
    }

    /// Saves a run that has work left, if only the pruning.
    fn save(&mut self) -> Result<(), Error> {
        let Some(directory) = &self.directory else {
            return Ok(());
        };
        let best = self.run.best().map(Individual::tree);
        self.checkpoint.champion = self.run.champion.as_ref().map(Champion::saved);
        self.checkpoint.front = self.run.ranking.front(self.run.population());
        self.checkpoint.best = best.map(Tree::to_string);
        self.checkpoint.population = self.run.population.iter().map(Individual::saved).collect();
        let xml = best.map(|tree| tree.to_xml(self.evaluator.vocabulary()));
        if !self.run.is_finished() {
            return directory.save(&self.checkpoint, xml.as_deref());
        }
        // The last test marks a run as finished, so it is saved only with the pruned tree.
        let mut untested = self.checkpoint.clone();
        if let Some(row) = untested.history.last_mut() {
            row.set_test(None);
        }
        directory.save(&untested, xml.as_deref())
    }
}
