//! Resuming a run whose game may no longer score as it did.

use std::ops::ControlFlow::Continue;
use std::path::Path;

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use niwaki_play::Evaluator;
use niwaki_search::{HallOfFame, Individual};
use niwaki_support::statistics::mean;
use niwaki_support::{Error, Estimate};

use super::monitor::fresh_score;
use crate::game::{score, test};
use crate::run::Run;
use crate::store::{Checkpoint, Reference};

/// In a noisy game, a score has changed if it has moved by this many standard errors.
const CLEAR_CHANGE: f64 = 6.0;
/// Stored trees play again on one fresh seed for so many of the run's evaluations, within limits.
const EVALUATIONS_PER_SEED: u64 = 200;
const SEEDS: [u64; 2] = [8, 200];

/// Renews the run's scores if the game has been revised or the user `rescores`. Otherwise it plays
/// some saved scores again, and fails if one has changed.
pub(super) fn check_scores(
    run: &mut Run,
    checkpoint: &mut Checkpoint,
    evaluator: &mut Evaluator,
    directory: &Path,
    rescores: bool,
) -> Result<(), Error> {
    if checkpoint.revision == evaluator.description().revision && !rescores {
        return check(run, checkpoint, evaluator, directory);
    }
    if renew(run, checkpoint, evaluator)? && !rescores {
        evaluator.warn(
            "the game has been mended since this run was saved, and its trees score differently; its \
             population was played again, and earlier generations keep their scores",
        )?;
    }
    Ok(())
}

fn check(
    run: &mut Run,
    checkpoint: &Checkpoint,
    evaluator: &mut Evaluator,
    directory: &Path,
) -> Result<(), Error> {
    let (name, vocabulary) = (directory.display(), evaluator.vocabulary().clone());
    let parse = |text: &str| {
        Tree::parse(text, &vocabulary)
            .map_err(|cause| Error::Input(format!("{name} is a run of another task: {cause}")))
    };
    let compare = |then: Estimate, now: Estimate, seeds: &str, evaluator: &Evaluator| {
        let errors = then.standard_error.zip(now.standard_error);
        let luck = match evaluator.is_noisy() {
            true => errors.map_or(f64::INFINITY, |(a, b)| CLEAR_CHANGE * a.hypot(b)),
            false => 0.0,
        };
        let (then, now) = (then.mean, now.mean);
        // Another machine may round differently.
        if (now - then).abs() <= luck + 1e-6 * then.abs() + 1e-12 {
            return Ok(());
        }
        Err(Error::Input(format!(
            "the task scores differently from the one that {name} was run on: a saved tree had {then} on \
             {seeds}, and now has {now}. To go on all the same, resume with `--rescore` (`rescore=True`)"
        )))
    };
    run.verify(evaluator)?;
    // Releases that stored no given trees never mapped a genome to a reactive root for a `keep`.
    if checkpoint.kept.is_some() && checkpoint.given.is_empty() && run.can_check_population() {
        run.play_again(evaluator)?;
    }
    if let Some(saved) = checkpoint.spot_check.clone().or_else(|| run.spot_check()) {
        let now = score(evaluator, &parse(&saved.tree)?, [saved.seed])?.mean();
        let (then, seed) = (Estimate::of(&[saved.score]), format!("seed {}", saved.seed));
        compare(then, Estimate::of(&[now]), &seed, evaluator)?;
    }
    if let (Some(tree), Some(then)) = (&checkpoint.pruned, checkpoint.pruned_test_score) {
        let saved = checkpoint.final_scores.get("pruned");
        let saved = saved.and_then(|it| it.restore(&checkpoint.metrics));
        let then = Estimate::of(&saved.map_or(vec![then], |it| it.by_seed()));
        let now = Estimate::of(&test(evaluator, &parse(tree)?, &run.settings)?.by_seed());
        compare(then, now, "the test seeds", evaluator)?;
    }
    let rows = checkpoint.history.iter().rev();
    let mut monitored = rows.filter_map(|row| Some((row.evaluations, row.fresh_score?)));
    if let (Some(tree), Some((evaluations, then))) = (&checkpoint.monitored, monitored.next()) {
        let earlier = monitored.next().map_or(0, |it| it.0);
        if let Some(now) = fresh_score(&parse(tree)?, earlier, evaluations, evaluator)? {
            compare(then, now, "fresh seeds", evaluator)?;
        }
    }
    Ok(())
}

/// Replaces or drops each score that the run would show or build on, but for those of earlier
/// generations. Returns whether it has seen one change.
fn renew(
    run: &mut Run,
    checkpoint: &mut Checkpoint,
    evaluator: &mut Evaluator,
) -> Result<bool, Error> {
    let has_changed = run.play_again(evaluator)?;
    run.play_stored_trees(evaluator)?;
    if let Some((mut league, best)) = run.league.clone().zip(run.best()) {
        league.measure(best.tree(), &run.settings, evaluator)?;
        run.league = Some(league);
    }
    if let Some(Reference { name, test_score }) = &mut checkpoint.reference {
        *test_score = test(evaluator, &Node::named(&*name).into(), &run.settings)?.mean();
    }
    if let Some(imitation) = &mut checkpoint.imitation {
        imitation.teacher_score = None;
    }
    for row in &mut checkpoint.history {
        row.fresh_score = None;
    }
    if let Some(row) = checkpoint.history.last_mut().filter(|_| run.is_finished()) {
        let fitness = Vec::from_iter(run.population.iter().map(Individual::fitness));
        (row.best_fitness, row.mean_fitness) = (fitness[0], mean(&fitness).unwrap_or(0.0));
    }
    (run.fresh_score, checkpoint.monitored, checkpoint.spot_check) = (None, None, None);
    checkpoint.revision = evaluator.description().revision;
    checkpoint.aim_results.clear();
    checkpoint.final_scores.clear();
    run.save(checkpoint);
    Ok(has_changed)
}

impl Run {
    /// Plays on fresh seeds, free of charge, the trees whose scores follow no schedule.
    fn play_stored_trees(&mut self, evaluator: &mut Evaluator) -> Result<(), Error> {
        let count = (self.evaluations / EVALUATIONS_PER_SEED).clamp(SEEDS[0], SEEDS[1]);
        let is_scheduled = self.settings.follows_schedule() || self.generations == 0;
        let population = self.population.iter().filter(|_| !is_scheduled);
        let chosen = self.choice.iter().map(|it| &it.result);
        let mut played = Vec::from_iter(population.chain(chosen).map(Individual::unscored));
        let renewed = self.in_training(evaluator, |evaluator| {
            let report = &mut |_| Continue(());
            let mut context = self.context(evaluator, report);
            context.budget.cut_off = None;
            let seeds = context.fresh_seeds(count as usize);
            let entries = self.hall_of_fame.entries().iter();
            let trees = entries.map(|it| context.parse(&it.tree));
            let mut entries = context.individuals(trees.collect::<Result<Vec<_>, _>>()?)?;
            context.play(&mut entries, &seeds)?;
            context.play(&mut played, &seeds)?;
            let state = (self.search.rescore)(&self.search_state, &mut context, &seeds)?;
            Ok((entries, state, context.cast, context.used_seeds))
        })?;
        let entries;
        (entries, self.search_state, self.cast, self.used_seeds) = renewed;
        self.hall_of_fame = HallOfFame::default();
        self.hall_of_fame.offer_all(&entries);
        if let Some(choice) = &mut self.choice {
            choice.result = played.pop().expect("it has played");
            choice.conclusion.comparison = None;
        }
        if !is_scheduled {
            self.population = played;
        }
        Ok(())
    }
}
