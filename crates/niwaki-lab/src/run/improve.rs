//! Makes a given tree better, or leaves it as it is.

use std::ops::ControlFlow;

use niwaki_bt::Tree;
use toml::Table;

use crate::game::{Score, score};
use crate::run::{Experiment, Loader, Run};
use crate::search::Progress;
use crate::settings::{FIRST_VALIDATION_SEED, Layers};
use crate::support::Error;
use crate::support::statistics::{p_below_zero, standard_error};

/// The budget, unless the user or the game sets one.
const EVALUATIONS: u64 = 10_000;
/// The seeds on which the result is compared with the given tree. No search plays them.
const SEEDS: std::ops::Range<i64> =
    FIRST_VALIDATION_SEED + 100_000_000..FIRST_VALIDATION_SEED + 100_000_200;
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
}

impl Experiment {
    /// [`Experiment::new`], with the search and the default budget of [`Experiment::improve`].
    pub fn for_improving(given: Layers, load: Loader) -> Result<Self, Error> {
        let has_budget = ["evaluations", "total_steps", "max_seconds"]
            .iter()
            .any(|it| given.has(it));
        let search = Table::from_iter([("search".to_owned(), "memetic".into())]);
        let mut experiment = Self::new(given.clone().over(Layers::of(search)), load)?;
        let settings = &mut experiment.settings;
        settings.restarts &= given.has("restarts");
        if !has_budget && settings.total_steps == 0 {
            settings.evaluations = settings.evaluations.min(EVALUATIONS);
        }
        Ok(experiment)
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
        new.start_from.insert(0, format!("{given}\n").into());
        let mut run = Run::start(&new, evaluator).map_err(|error| self.in_grammar(error))?;
        while !run.is_finished() {
            run.step(evaluator, &mut report)?;
        }
        let found = run.best().map_or(given.clone(), |best| best.tree().clone());
        let (before, after) = (
            score(evaluator, &given, SEEDS)?,
            score(evaluator, &found, SEEDS)?,
        );
        let pairs = before.by_seed().into_iter().zip(after.by_seed());
        let losses: Vec<_> = pairs.map(|(before, after)| before - after).collect();
        let (p, gain) = (p_below_zero(&losses), after.mean() - before.mean());
        let is_better = p < SIGNIFICANCE && found != given;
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
            before,
            after,
            gain,
            p,
        })
    }
}
