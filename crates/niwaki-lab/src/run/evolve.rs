//! A whole run, written to a directory.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use niwaki_play::{Determinism, Evaluator, stoppable};
use niwaki_search::{Individual, Progress};
use niwaki_support::Error;

use super::assessment::{Assessment, assess};
use super::imitate::note_agreement;
use crate::game::{Score, score, test};
use crate::run::{NewRun, Run, Summary, rescoring::check_scores};
use crate::store::{
    Checkpoint, Ending, League, Reference, RunDirectory, SavedRun, SavedScore, SpotCheck,
};
use crate::tools::{PRUNING_TRIALS, Pruning};

/// The least time between two saves.
const SAVE_EVERY: Duration = Duration::from_secs(1);

/// How many times as long as a save took the run works before the next.
const WORK_PER_SAVE: u32 = 30;

/// A run may spend one trial of pruning for this many of its evaluations.
const EVALUATIONS_PER_TRIAL: u64 = 100;

/// The shortest run still gets to try each block of a typical tree.
const MIN_TRIALS: u64 = 16;

/// Does a new run. The fields of `recorded` are written to `settings.toml` beside its settings.
pub(crate) fn start_run(
    new: &NewRun,
    recorded: &toml::Table,
    evaluator: &mut Evaluator,
    directory: &Path,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    let (settings, description) = (&new.settings, evaluator.description().clone());
    RunDirectory::ensure_vacant(directory)?;
    let run = Run::start(new, evaluator)?;
    run.check_search(evaluator)?;
    if let Some(warning) = run.warning() {
        evaluator.warn(&warning)?;
    }
    // A run that is stopped this early can still be resumed, but one whose game fails leaves nothing.
    let verified = match run.verify(evaluator) {
        Err(error) if !matches!(error, Error::Stopped) => return Err(error),
        verified => verified,
    };
    let reference = new.reference.clone().map(|name| {
        let tree = Tree::from(Node::named(&name));
        let test_score = stoppable(|| false, || test(evaluator, &tree, settings))?.mean();
        Ok::<_, Error>(Reference { name, test_score })
    });
    let mut checkpoint = Checkpoint {
        settings: settings.to_toml_with(recorded)?,
        grammar: new.grammar.source().to_owned(),
        reference: reference.transpose()?,
        metrics: description.metrics,
        game: new.game.clone(),
        leaves: Some(evaluator.vocabulary().clone()),
        define: new.define.clone(),
        noisy: evaluator.is_noisy(),
        revision: description.revision,
        imitation: new.imitation.clone(),
        ..Checkpoint::default()
    };
    run.save(&mut checkpoint);
    let (path, directory) = (
        directory,
        Some(RunDirectory::create(directory, &checkpoint)?),
    );
    new.copies.iter().try_for_each(|it| it.write(path))?;
    verified?;
    let writer = RunWriter {
        run,
        checkpoint,
        directory,
        evaluator,
    };
    writer.finish(report)
}

/// Goes on with a stored run, with new values for any of [`Settings::LIMITS`](crate::Settings::LIMITS).
pub(crate) fn resume_run(
    directory: &Path,
    limits: &toml::Table,
    rescores: bool,
    evaluator: &mut Evaluator,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    // The lock is a file, so it is taken only for a sound run that has work left.
    let open = || {
        let mut saved = SavedRun::open(directory)?;
        saved.set_limits(limits.clone())?;
        Ok::<_, Error>(saved)
    };
    let is_settled = |saved: &SavedRun| {
        saved.is_finished() && !saved.has_new_budget && RunDirectory::is_complete(directory)
    };
    let (mut saved, mut lock) = (open()?, None);
    if let Some(stored) = saved.leaves() {
        evaluator.read_trees_as(stored);
    }
    let set_aside = RunDirectory::restore(&saved, Some(evaluator.vocabulary()))?;
    warn_of(set_aside, evaluator)?;

    let is_whole = saved.pruned().is_some() && RunDirectory::has_pruned(directory);
    if !is_settled(&saved) || !is_whole || rescores {
        lock = Some(RunDirectory::open(directory, Some(evaluator.vocabulary()))?);
        saved = open()?;
    }
    if let Some((key, value, spent)) = saved.binding_limit {
        evaluator.warn(&format!("the run stays as it is, since `{key}` is {value}, of which it has spent {spent}; raise that too"))?;
    }
    let is_settled = is_settled(&saved);
    saved.checkpoint.renumber(evaluator.vocabulary());
    let mut run = Run::restore(&saved, evaluator)?;
    if let Some(league) = &run.league {
        league.face_fixed(evaluator)?;
    }
    if !saved.is_deterministic() {
        evaluator.assume(Determinism::Noisy);
    }
    let mut checkpoint = Checkpoint {
        settings: saved.settings().to_toml_with(saved.task_settings())?,
        ..saved.checkpoint
    };
    check_scores(&mut run, &mut checkpoint, evaluator, directory, rescores)?;
    // The last generation is always tested, and a new budget changes which one that is.
    if let [earlier @ .., row] = &mut checkpoint.history[..] {
        let before = earlier.last().map_or(0, |row| row.evaluations);
        if !run.is_finished() && !run.settings.is_test_due(before, row.evaluations) {
            row.set_test(None);
        } else if row.test_score.is_none() || run.forget_choice() {
            run.choose_if_finished(evaluator)?;
            row.set_test(Some(&test(evaluator, result(&run).tree(), &run.settings)?));
        }
    }
    if let Some(directory) = lock.as_mut().filter(|_| !is_settled) {
        (checkpoint.pruned, checkpoint.pruned_test_score) = (None, None);
        checkpoint.fresh_scores.clear();
        checkpoint.final_scores.clear();
        directory.save_inputs(&checkpoint)?;
    }
    let mut writer = RunWriter {
        run,
        checkpoint,
        directory: lock,
        evaluator,
    };
    if !is_settled {
        writer.save()?;
    }
    writer.finish(report)
}

/// Saves a checkpoint, unless the run's files are in order.
fn write(
    directory: &mut Option<RunDirectory>,
    checkpoint: &Checkpoint,
    evaluator: &mut Evaluator,
) -> Result<(), Error> {
    let Some(directory) = directory else {
        return Ok(());
    };
    directory.save(checkpoint, Some(evaluator.vocabulary()))?;
    warn_of(std::mem::take(&mut directory.set_aside), evaluator)
}

/// Says where the user's files that were in the way have gone.
fn warn_of(set_aside: Vec<PathBuf>, evaluator: &mut Evaluator) -> Result<(), Error> {
    for path in set_aside {
        evaluator.warn(&format!(
            "a file differed from the run's own, which took its name; yours is kept as {}",
            path.display()
        ))?;
    }
    Ok(())
}

fn result(run: &Run) -> &Individual {
    run.best().expect("a generation has finished")
}

/// Steps a run, and keeps its directory up to date.
struct RunWriter<'a> {
    run: Run,
    checkpoint: Checkpoint,
    /// `None` if the run is finished and its files are in order.
    directory: Option<RunDirectory>,
    evaluator: &'a mut Evaluator,
}

impl RunWriter<'_> {
    fn finish(
        mut self,
        mut report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Summary, Error> {
        let mut last_test = None;
        let mut due = Instant::now() + SAVE_EVERY;
        while !self.run.is_finished() {
            let mut row = match self.run.step(self.evaluator, &mut report) {
                Ok(row) => row,
                Err(Error::Stopped) => return self.save().and(Err(Error::Stopped)),
                Err(error) => {
                    // The first fault is the one to tell, and an earlier checkpoint is still there.
                    let _ = self.save();
                    return Err(error);
                }
            };
            last_test = row.test.take();
            if row.fresh_score.is_some() {
                // New opponents can reorder a population that follows a schedule.
                let is_known = self.run.league.is_none() || !self.run.settings.follows_schedule();
                self.checkpoint.monitored = is_known.then(|| result(&self.run).tree().to_string());
            }
            self.checkpoint.history.push(row);
            let is_checked = !self.evaluator.is_noisy();
            if self.checkpoint.spot_check.is_none()
                && is_checked
                && !self.run.can_check_population()
            {
                let (tree, seed) = (result(&self.run).tree(), self.run.settings.training_seed(0));
                let score = stoppable(|| false, || score(self.evaluator, tree, [seed]))?.mean();
                self.checkpoint.spot_check = Some(SpotCheck {
                    tree: tree.to_string(),
                    seed,
                    score,
                });
            }
            let now = Instant::now();
            if now >= due || self.run.is_finished() {
                self.save()?;
                due = Instant::now() + SAVE_EVERY.max(now.elapsed() * WORK_PER_SAVE);
            }
        }
        let pruned = self.pruned(&mut report)?;
        let (best, settings) = (result(&self.run), &self.run.settings);
        // In a noisy game, each tree has one test score, which is the first that it got.
        let shown = |name: &str| {
            let saved = self.checkpoint.final_scores.get(name)?;
            saved.restore(&self.checkpoint.metrics)
        };
        let (shown_pruned, shown_fresh) = (shown("pruned"), shown("fresh"));
        let best_test = last_test.or_else(|| shown("best"));
        let best_test =
            best_test.map_or_else(|| test(self.evaluator, best.tree(), settings), Ok)?;
        let whole = best.tree().completed(self.evaluator.vocabulary());
        let is_uncut = pruned.root() == whole.root();
        let pruned_test = shown_pruned.or_else(|| is_uncut.then(|| best_test.clone()));
        let pruned_test =
            pruned_test.map_or_else(|| test(self.evaluator, &pruned, settings), Ok)?;
        if self.checkpoint.aim_results.is_empty() || self.directory.is_some() {
            self.checkpoint.aim_results = self.run.aim_results(&pruned, self.evaluator)?;
        }
        let Assessment {
            fresh,
            advice,
            scores,
        } = assess(&pruned, &pruned_test, &self.run, self.evaluator)?;
        let fresh = shown_fresh.or(fresh);
        self.checkpoint.fresh_scores = scores;
        if self.evaluator.is_noisy() {
            let tests = [("best", &best_test), ("pruned", &pruned_test)].into_iter();
            let all = tests.chain(fresh.iter().map(|it| ("fresh", it)));
            let saved = all.map(|(name, it)| (name.to_owned(), SavedScore::of(it)));
            self.checkpoint.final_scores = saved.collect();
        }
        note_agreement(&mut self.checkpoint, &pruned, self.evaluator.vocabulary())?;
        if self.directory.is_some() {
            if let Some(league) = &mut self.checkpoint.league {
                let fresh = &mut self.run.fresh_seeds(League::STREAM, 0, 1.0, self.evaluator);
                league.rank(&pruned, fresh, self.evaluator)?;
            }
            self.checkpoint.pruned = Some(pruned.to_string());
            self.checkpoint.pruned_test_score = Some(pruned_test.mean());
            if let Some(row) = self.checkpoint.history.last_mut() {
                row.set_test(Some(&best_test));
            }
            write(&mut self.directory, &self.checkpoint, self.evaluator)?;
        }
        let seeds = self.evaluator.is_noisy().then(|| settings.first_seeds());
        let replayed = seeds.map(|seeds| score(self.evaluator, best.tree(), seeds));
        let (replayed, progress) = (replayed.transpose()?, self.run.progress());
        let _ = report(progress);
        Ok(Summary {
            best: whole,
            fitness: replayed.as_ref().map_or(best.fitness(), Score::mean),
            replayed,
            test: best_test,
            pruned,
            pruned_test,
            fresh,
            // A tree that was held to aims may well score less than a constant action.
            advice: advice.filter(|_| self.run.aims.is_empty()),
            reference: self.checkpoint.reference,
            counts_wins: self.checkpoint.league.is_some_and(|it| it.counts_wins),
            conclusion: self.checkpoint.choice.map(|it| it.1),
            imitation: self.checkpoint.imitation,
            aims: self.checkpoint.aim_results,
            cast: self.checkpoint.cast,
            generations: progress.generations,
            evaluations: progress.evaluations,
            steps: progress.steps,
            ending: self.run.ending().unwrap_or(Ending::Evaluations),
            hall_of_fame: self.checkpoint.hall_of_fame.entries().to_vec(),
        })
    }

    /// The pruned form of the best tree, from the checkpoint if it is there.
    fn pruned(
        &mut self,
        mut report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Tree, Error> {
        let (saved, leaves) = (
            self.checkpoint.pruned.as_deref(),
            self.evaluator.vocabulary(),
        );
        if let Some(Ok(tree)) = saved.map(|text| Tree::parse(text, leaves)) {
            return Ok(tree.completed(leaves));
        }
        let (best, progress) = (result(&self.run).tree(), self.run.progress());
        if self.run.settings.has_final_generation() {
            return Ok(best.completed(leaves));
        }
        let trials = progress.evaluations / EVALUATIONS_PER_TRIAL;
        let trials = trials.clamp(MIN_TRIALS, PRUNING_TRIALS as u64) as usize;
        let fresh =
            self.run
                .fresh_seeds(Pruning::STREAM, progress.evaluations, 0.0, self.evaluator);
        let pruning = Pruning {
            seeds: &self.run.settings.first_seeds(),
            max_trials: trials,
            hand_written: &self.run.hand_written(),
            fresh,
        };
        let prune = |it: &mut Evaluator| pruning.run(it, best, |_, _| report(progress));
        Ok(self.run.in_training(self.evaluator, prune)?.tree)
    }

    /// Saves a run that has work left, if only the pruning.
    fn save(&mut self) -> Result<(), Error> {
        let leaves = self.evaluator.vocabulary();
        let best = self.run.best().map(|best| best.tree().completed(leaves));
        self.run.save(&mut self.checkpoint);
        self.checkpoint.noisy = self.evaluator.is_noisy();
        self.checkpoint.best = best.as_ref().map(Tree::to_string);
        if !self.run.is_finished() {
            return write(&mut self.directory, &self.checkpoint, self.evaluator);
        }
        // The last test marks a run as finished, so it is saved only with the pruned tree.
        let mut untested = self.checkpoint.clone();
        if let Some(row) = untested.history.last_mut() {
            row.set_test(None);
        }
        write(&mut self.directory, &untested, self.evaluator)
    }
}
