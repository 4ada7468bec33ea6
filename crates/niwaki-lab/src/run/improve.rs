//! Makes a given tree better, or leaves it as it is.

use std::ops::ControlFlow;

use niwaki_bt::Tree;
use niwaki_search::{AimResult, Progress};
use niwaki_support::{Error, Layers};

use super::with_search;
use crate::game::Score;
use crate::run::{Experiment, Loader, Run, SingleEdit};

/// The budget, unless the user or the game sets one.
const EVALUATIONS: u64 = 10_000;
/// The share of `total_steps` that is kept back for the last comparison.
const COMPARISON_SHARE: f64 = 0.1;

/// A tree may gain this many blocks, unless the user sets `max_blocks`.
const ROOM_TO_GROW: usize = 5;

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
    /// The given rules that never ran. Nothing is known of their worth, so they stay.
    pub never_ran: Vec<String>,
    /// What the search spent.
    pub progress: Progress,
    /// Each aim, beside what `tree` gave on fresh seeds. With aims, a tree is better if its score less
    /// the penalties for missing them is, and `gain` and `p` are of that.
    pub aims: Vec<AimResult>,
    /// In a game of measures, the single edits of the given tree that looked best, with their gains on other seeds.
    pub single_edits: Vec<SingleEdit>,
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

    /// Searches from `tree` alone, in memory, and compares the result with it on fresh seeds.
    pub fn improve(
        &self,
        tree: &Tree,
        mut report: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Improvement, Error> {
        let facing = self.clone().with_self_as(tree);
        let (evaluator, mut new) = (&mut facing.evaluator()?, facing.new_run()?);
        // A game's own sub-tree can be edited inside, and a user's cannot.
        let given = match self.game.vocabulary().subtree_of(tree.root()) {
            Some(_) => tree.opened(evaluator.vocabulary()),
            None => tree.clone(),
        };
        new.original = Some(given.clone());
        if new.settings.max_blocks > 0 && !self.chosen_keys.iter().any(|it| it == "max_blocks") {
            new.settings.max_blocks = new
                .settings
                .max_blocks
                .max(given.blocks().len() + ROOM_TO_GROW);
        }
        new.settings.total_steps -= (COMPARISON_SHARE * new.settings.total_steps as f64) as u64;
        new.start_from.insert(0, format!("{given}\n").into());
        let mut run = Run::start(&new, evaluator).map_err(|error| self.in_grammar(error))?;
        run.given.truncate(1);
        while !run.is_finished() {
            run.step(evaluator, &mut report)?;
        }
        let choice = run.choice.take().expect("the given tree is a rival");
        let (comparison, [before, after]) = (choice.conclusion.comparison)
            .zip(choice.scores)
            .expect("there is no league");
        let is_better = *choice.result.tree() != given;
        let (tree, after) = match is_better {
            true => (choice.result.tree().clone().with_comments_of(&given), after),
            false => (tree.clone(), before.clone()),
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
            gain: comparison.gain,
            gain_error: comparison.gain_error,
            p: comparison.p,
            never_ran: choice.conclusion.never_ran,
            progress: run.progress(),
            single_edits: run.single_edits(&given, evaluator)?,
            aims: run.aim_results(&tree, evaluator)?,
            tree,
            is_better,
            before,
            after,
        })
    }
}
