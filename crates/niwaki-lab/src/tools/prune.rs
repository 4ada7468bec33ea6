//! Makes a tree smaller without lowering its score.

use std::ops::ControlFlow;

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;

use crate::game::{Evaluator, Score, is_noisy, score};
use crate::settings::SeedRange;
use crate::support::Error;
use crate::support::statistics::{mean, p_below_zero};
use crate::tools::edit::without_dead_code;
use crate::tools::simplify::{Verdict, simplify};

/// In a noisy game, how often the given tree plays each seed, and a doubtful edit at most.
const ROUNDS: usize = 4;
/// An edit is dropped if chance would so seldom make it look as bad. It is low, because an edit is
/// looked at after each round.
const SIGNIFICANCE: f64 = 0.01;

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
    /// How many edits were played.
    pub trials: usize,
    /// Whether no single edit is left that keeps the score. If not, the trials ran out.
    pub is_minimal: bool,
}

/// Folds `tree`, then deletes nodes and terms and unwraps filters one at a time, keeping each edit that does
/// not lower the total score on `seeds` or, in a noisy game, not significantly. The result names
/// every action that it takes. Seeds of the default test set are refused.
///
/// At most `max_trials` edits are played. Before each, `report` is given the trials so far and the
/// tree as it stands; if it breaks, the result is [`Error::Stopped`].
pub fn prune(
    evaluator: &mut dyn Evaluator,
    tree: &Tree,
    seeds: &[i64],
    max_trials: usize,
    report: impl FnMut(usize, &Tree) -> ControlFlow<()>,
) -> Result<Pruned, Error> {
    let test_seeds = &SeedRange::default();
    prune_apart_from(test_seeds, evaluator, tree, seeds, max_trials, report)
}

/// [`prune`], where the test set is `test_seeds`.
pub fn prune_apart_from(
    test_seeds: &SeedRange,
    evaluator: &mut dyn Evaluator,
    tree: &Tree,
    seeds: &[i64],
    max_trials: usize,
    mut report: impl FnMut(usize, &Tree) -> ControlFlow<()>,
) -> Result<Pruned, Error> {
    let apart = test_seeds.keep_from("pruning", seeds);
    apart.map_err(|fault| Error::Input(fault.to_string()))?;
    let vocabulary = evaluator.vocabulary().clone();
    let before = score(evaluator, tree, seeds.iter().copied())?;
    let mut judge = Judge::new(evaluator, tree, seeds, &before)?;
    let mut best = tree.completed(&vocabulary);
    // Folding can change where a spinning tick is cut off, so it has to prove itself too.
    let folded = without_dead_code(&best.folded(), &vocabulary);
    if judge.keeps(&folded)? {
        best = folded;
    }
    // Where the idle action cannot be written in exactly, it may still do as a last block.
    if let Some(idle) = vocabulary.idle().filter(|_| best.may_idle(&vocabulary)) {
        let blocks = [best.block_nodes(), &[Node::named(idle.name())]].concat();
        let ending = best.with_block_nodes(blocks);
        if !ending.may_idle(&vocabulary) && judge.keeps(&ending)? {
            best = ending;
        }
    }

    // The bits of `before` are those of the given tree's blocks.
    let outcomes = before.outcomes().iter();
    let mut active = outcomes.fold(0, |all, (_, outcome)| all | outcome.active_blocks);
    if !best.block_nodes().starts_with(tree.block_nodes()) {
        active = u64::MAX;
    }
    let mut trials = 0;
    let simplified = simplify(
        &best,
        active,
        &vocabulary,
        Tree::clone,
        |candidate, best| {
            if trials == max_trials {
                return Ok(Verdict::OutOfBudget);
            }
            if report(trials, best).is_break() {
                return Err(Error::Stopped);
            }
            trials += 1;
            Ok(match judge.keeps(candidate)? {
                true => Verdict::Keep,
                false => Verdict::Reject,
            })
        },
    )?;
    Ok(Pruned {
        after: judge.play(simplified.tree())?,
        tree: simplified.tree().completed(&vocabulary),
        before,
        trials,
        is_minimal: simplified.is_minimal,
    })
}

/// Decides whether an edit keeps the score.
struct Judge<'a> {
    evaluator: &'a mut dyn Evaluator,
    seeds: &'a [i64],
    baseline: Baseline,
}

enum Baseline {
    /// The best mean so far.
    Exact(f64),
    /// The given tree's score on each seed, in each round. Every edit is held against these, so
    /// that small losses cannot add up.
    Noisy(Vec<f64>),
}

impl<'a> Judge<'a> {
    fn new(
        evaluator: &'a mut dyn Evaluator,
        tree: &Tree,
        seeds: &'a [i64],
        first: &Score,
    ) -> Result<Self, Error> {
        let mut baseline = Baseline::Exact(first.mean());
        if is_noisy(evaluator) {
            let again = score(evaluator, tree, seeds.repeat(ROUNDS - 1))?;
            baseline = Baseline::Noisy([first.by_seed(), again.by_seed()].concat());
        }
        Ok(Self {
            evaluator,
            seeds,
            baseline,
        })
    }

    fn play(&mut self, tree: &Tree) -> Result<Score, Error> {
        score(self.evaluator, tree, self.seeds.iter().copied())
    }

    fn keeps(&mut self, tree: &Tree) -> Result<bool, Error> {
        let mut differences = Vec::new();
        for _ in 0..ROUNDS {
            let score = self.play(tree)?;
            match &mut self.baseline {
                Baseline::Exact(best) => {
                    *best = best.max(score.mean());
                    return Ok(score.mean() == *best);
                }
                Baseline::Noisy(given) => {
                    let pairs = score.by_seed().into_iter().zip(&given[differences.len()..]);
                    differences.extend(pairs.map(|(own, given)| own - given));
                }
            }
            if p_below_zero(&differences) < SIGNIFICANCE {
                return Ok(false);
            }
            if mean(&differences) >= Some(0.0) {
                break;
            }
        }
        Ok(true)
    }
}
