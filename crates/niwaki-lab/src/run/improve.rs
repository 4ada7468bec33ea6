//! Makes a given tree better, or leaves it as it is.

use std::ops::ControlFlow;
use std::time::Instant;

use niwaki_bt::Tree;

use super::assessment::fulfilment;
use super::with_search;
use crate::game::{Evaluator, Score, score};
use crate::run::{Experiment, Loader, Run};
use crate::search::{AimResult, Progress};
use crate::settings::{FIRST_VALIDATION_SEED, Layers};
use crate::support::Error;
use crate::support::statistics::{p_below_zero, standard_error};

/// The budget, unless the user or the game sets one.
const EVALUATIONS: u64 = 10_000;
/// The seeds on which the result is compared with the given tree. No search plays them.
const SEEDS: std::ops::Range<i64> =
    FIRST_VALIDATION_SEED + 100_000_000..FIRST_VALIDATION_SEED + 100_000_200;
/// The comparison has this share of the limits on steps and time, and plays that many seeds at once.
const COMPARISON_SHARE: f64 = 0.2;
const SEEDS_AT_ONCE: usize = 8;
const SIGNIFICANCE: f64 = 0.05;

/// What [`Experiment::improve`] made of a tree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Improvement {
    /// The better tree or, if none was significantly better, the given one.
    pub tree: Tree,
    /// Whether it is a better one.
    pub is_better: bool,
    /// The changed lines, as a unified diff.
    pub diff: String,
    /// How the given tree did on fresh seeds.
    pub before: Score,
    /// How `tree` did on the same seeds.
    pub after: Score,
    /// By how much the search's best tree led on them, better or not.
    pub gain: f64,
    /// The standard error of that.
    pub gain_error: f64,
    /// The one-sided p-value of Student's paired test of that.
    pub p: f64,
    /// What the search spent.
    pub progress: Progress,
    /// Each aim, beside what `tree` gave on fresh seeds. With aims, a tree is better if its score less
    /// the penalties for missing them is, and `gain` and `p` are of that.
    pub aims: Vec<AimResult>,
}

impl Experiment {
    /// [`Experiment::new`], with the search and the default budget of [`Experiment::improve`].
    pub fn for_improving(given: Layers, load: Loader) -> Result<Self, Error> {
        let has_budget = ["evaluations", "total_steps", "max_seconds"]
            .iter()
            .any(|it| given.has(it));
        let mut experiment = Self::new(
            given
                .clone()
                .over(with_search(Layers::default(), "memetic")),
            load,
        )?;
        let settings = &mut experiment.settings;
        settings.restarts &= given.has("restarts");
        if !has_budget && settings.total_steps == 0 {
            settings.evaluations = settings.evaluations.min(EVALUATIONS);
        }
        Ok(experiment)
    }

    /// Plays both trees on the same fresh seeds: all, or as many as the limits allow.
    fn compare(
        &self,
        trees: [&Tree; 2],
        evaluator: &mut dyn Evaluator,
    ) -> Result<[Score; 2], Error> {
        let (start, mut seeds) = (Instant::now(), SEEDS);
        let mut play = |count| {
            let seeds: Vec<_> = seeds.by_ref().take(count).collect();
            Ok::<_, Error>([
                score(evaluator, trees[0], seeds.clone())?,
                score(evaluator, trees[1], seeds)?,
            ])
        };
        let mut scores = play(SEEDS_AT_ONCE)?;
        let steps: u64 = scores
            .iter()
            .flat_map(Score::outcomes)
            .map(|(_, it)| it.steps())
            .sum();
        let limits = [
            (self.settings.max_seconds, start.elapsed().as_secs_f64()),
            (self.settings.total_steps as f64, steps as f64),
        ];
        let batches = limits
            .iter()
            .filter(|it| it.0 > 0.0)
            .map(|(limit, cost)| COMPARISON_SHARE * limit / cost);
        let count = (SEEDS_AT_ONCE as f64 * batches.fold(f64::INFINITY, f64::min)) as usize;
        if count > SEEDS_AT_ONCE {
            let more = play(count - SEEDS_AT_ONCE)?;
            scores
                .iter_mut()
                .zip(more)
                .for_each(|(score, more)| score.extend(more));
        }
        Ok(scores)
    }

    /// Searches from `tree` alone, in memory, and compares the result with it on fresh seeds.
    pub fn improve(
        &self,
        tree: &Tree,
        mut report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Improvement, Error> {
        let facing = self.clone().with_self_as(tree);
        let (evaluator, mut new) = (&mut *facing.evaluator()?, facing.new_run()?);
        // A game's own sub-tree can be edited inside, and a user's cannot.
        let given = match self.game.vocabulary().subtree_of(tree.root_node()) {
            Some(_) => tree.opened(evaluator.vocabulary()),
            None => tree.clone(),
        };
        new.original = Some(given.clone());
        new.settings.max_seconds *= 1.0 - COMPARISON_SHARE;
        new.settings.total_steps -= (COMPARISON_SHARE * new.settings.total_steps as f64) as u64 / 2;
        new.start_from.insert(0, format!("{given}\n").into());
        let mut run = Run::start(&new, evaluator).map_err(|error| self.in_grammar(error))?;
        while !run.is_finished() {
            run.step(evaluator, &mut report)?;
        }
        let found = run.best().map_or(given.clone(), |best| best.tree().clone());
        let [before, after] = self.compare([&given, &found], evaluator)?;
        let mut meets_aims = |tree| fulfilment(&run.aims, tree, run.evaluations, evaluator);
        let (old, new) = (meets_aims(&given)?, meets_aims(&found)?);
        let merits = match run.aims.is_empty() {
            true => [before.by_seed(), after.by_seed()],
            false => [old.merits, new.merits],
        };
        let losses: Vec<_> = merits[0]
            .iter()
            .zip(&merits[1])
            .map(|(before, after)| before - after)
            .collect();
        let (p, gain) = (
            p_below_zero(&losses),
            0.0 - losses.iter().sum::<f64>() / losses.len() as f64,
        );
        let is_better = p < SIGNIFICANCE && found != given;
        let aims = if is_better { new.results } else { old.results };
        let (tree, after) = if is_better {
            (found, after)
        } else {
            (tree.clone(), before.clone())
        };
        let [old, new] =
            [&given, if is_better { &tree } else { &given }].map(|it| format!("{it}\n"));
        let diff = similar::TextDiff::from_lines(&old, &new);
        Ok(Improvement {
            diff: diff
                .unified_diff()
                .context_radius(20)
                .header("before", "after")
                .to_string(),
            gain_error: standard_error(&losses).unwrap_or(0.0),
            progress: run.progress(),
            tree,
            is_better,
            aims,
            before,
            after,
            gain,
            p,
        })
    }
}
