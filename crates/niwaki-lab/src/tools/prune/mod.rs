//! Makes a tree smaller without lowering its score. `guard` says which edits may be tried, and `judge`
//! which keep the score.

mod guard;
mod judge;

use std::ops::ControlFlow;

use guard::Guard;
use judge::Judge;
use niwaki_bt::Tree;
use niwaki_play::Evaluator;
use niwaki_search::{SeedRange, Verdict, simplify};
use niwaki_support::Error;

use super::comparison::{Comparison, FreshSeeds};
use crate::game::{Score, score};

/// The last comparison has this many fresh seeds for each given one, up to the most.
const FRESH_PER_SEED: usize = 10;
const MAX_FRESH_SEEDS: usize = 2000;
/// How often a result may lose the last comparison before the tree is only folded.
const MAX_COMPARISONS: usize = 3;

/// The limit of trials that suits most trees, and the most that a run spends.
pub const PRUNING_TRIALS: usize = 2000;

/// What [`prune`] made of a tree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pruned {
    /// The smaller tree.
    pub tree: Tree,
    /// How the given tree did on the seeds.
    pub before: Score,
    /// How the smaller tree did. In a deterministic game its mean is at least as high.
    pub after: Score,
    /// How it did against the given tree on fresh seeds, if an edit was kept.
    pub comparison: Option<Comparison>,
    /// The rules that stay because they never ran on the seeds.
    pub never_ran: Vec<String>,
    /// Those that stay because they ran too seldom to be judged.
    pub seldom_ran: Vec<String>,
    /// How many edits were played.
    pub trials: usize,
    /// Whether no single edit is left that keeps the score. If not, the trials ran out.
    pub is_minimal: bool,
}

/// Folds `tree`, then deletes nodes and terms and unwraps filters one at a time, keeping each edit that does
/// not lower the total score on `seeds` or, in a noisy game, not significantly. A part that has hardly been
/// seen at work stays, and the result must be as good as `tree` on fresh seeds. It names
/// every action that it takes. It refuses `seeds` that are among the `test_seeds`.
///
/// At most `max_trials` edits are played. Before each, `report` is given the trials so far and the
/// tree as it stands; if it breaks, the result is [`Error::Stopped`].
pub fn prune(
    test_seeds: &SeedRange,
    evaluator: &mut Evaluator,
    tree: &Tree,
    seeds: &[i64],
    max_trials: usize,
    report: impl FnMut(usize, &Tree) -> ControlFlow<()>,
) -> Result<Pruned, Error> {
    let apart = test_seeds.keep_from("pruning", seeds);
    apart.map_err(|fault| Error::Input(fault.to_string()))?;
    let count = (FRESH_PER_SEED * seeds.len()).min(MAX_FRESH_SEEDS);
    let pruning = Pruning {
        seeds,
        max_trials,
        hand_written: std::slice::from_ref(tree),
        fresh: FreshSeeds::new(Pruning::STREAM, count, test_seeds, evaluator),
    };
    pruning.run(evaluator, tree, report)
}

/// How a tree is to be pruned.
pub(crate) struct Pruning<'a> {
    pub seeds: &'a [i64],
    pub max_trials: usize,
    /// The user's trees. What has come from them stays while it is untested.
    pub hand_written: &'a [Tree],
    pub fresh: FreshSeeds,
}

impl Pruning<'_> {
    /// The stream of its [`FreshSeeds`].
    pub const STREAM: i64 = 1;

    pub fn run(
        mut self,
        evaluator: &mut Evaluator,
        tree: &Tree,
        mut report: impl FnMut(usize, &Tree) -> ControlFlow<()>,
    ) -> Result<Pruned, Error> {
        let vocabulary = evaluator.vocabulary().clone();
        let before = score(evaluator, tree, self.seeds.iter().copied())?;
        let mut judge = Judge::new(evaluator, tree, self.seeds, &before)?;
        let mut steps = vec![judge.folded(tree)?];
        let mut guard = Guard::new(tree, self.hand_written);

        // The bits of `before` are those of the given tree's blocks.
        let outcomes = before.outcomes().iter();
        let mut active = outcomes.fold(0, |all, (_, outcome)| all | outcome.active_blocks());
        if !steps[0].blocks().starts_with(tree.blocks()) {
            active = u64::MAX;
        }
        let (mut trials, mut is_minimal, mut comparison) = (0, false, None);
        for _ in 0..MAX_COMPARISONS {
            let verdict = |candidate: &Tree, best: &Tree| {
                if trials == self.max_trials {
                    return Ok(Verdict::OutOfBudget);
                }
                if report(trials, best).is_break() {
                    return Err(Error::Stopped);
                }
                if !guard.allows(candidate, best, self.seeds, judge.evaluator)? {
                    return Ok(Verdict::Reject);
                }
                trials += 1;
                Ok(match judge.keeps(candidate)? {
                    true => Verdict::Keep,
                    false => Verdict::Reject,
                })
            };
            let start = steps.pop().expect("the folded tree is always there");
            let simplified = simplify(&start, active, &vocabulary, Tree::clone, verdict)?;
            steps.extend(simplified.steps);
            (is_minimal, active) = (simplified.is_minimal, u64::MAX);
            let [_, .., result] = &steps[..] else { break };
            comparison = Some(judge.compare(tree, result, &mut self.fresh)?);
            comparison = comparison.filter(|it| it.is_as_good());
            if comparison.is_some() {
                break;
            }
            is_minimal = false;
            judge.go_back(&mut steps)?;
        }
        let result = &steps[comparison.map_or(0, |_| steps.len() - 1)];
        let [seldom_ran, never_ran] = guard.untested_rules(result, self.seeds, judge.evaluator)?;
        Ok(Pruned {
            after: judge.play(result)?,
            tree: result.completed(&vocabulary).with_comments_of(tree),
            before,
            comparison,
            never_ran,
            seldom_ran,
            trials,
            is_minimal,
        })
    }
}
