//! Makes a tree smaller without lowering its score.

use std::collections::{HashSet, VecDeque};
use std::ops::ControlFlow;

use niwaki_bt::{Node, Tree};

use crate::{Error, Evaluator, Score, TEST_SEEDS, score};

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
    /// How the smaller tree did. Its mean is at least as high.
    pub after: Score,
    /// How many edits were played.
    pub trials: usize,
    /// Whether no single edit is left that keeps the score. If not, the trials ran out.
    pub is_minimal: bool,
}

/// Folds `tree`, then deletes nodes and unwraps filters one at a time, keeping each edit that does
/// not lower the total score on `seeds`. Seeds of the test set are refused.
///
/// At most `max_trials` edits are played. Before each, `report` is given the trials so far and the
/// tree as it stands; if it breaks, the result is [`Error::Stopped`].
pub fn prune(
    evaluator: &mut dyn Evaluator,
    tree: &Tree,
    seeds: &[i64],
    max_trials: usize,
    mut report: impl FnMut(usize, &Tree) -> ControlFlow<()>,
) -> Result<Pruned, Error> {
    if let Some(seed) = seeds.iter().find(|seed| TEST_SEEDS.contains(seed)) {
        let (first, last) = TEST_SEEDS.into_inner();
        return Err(Error::Input(format!(
            "seed {seed} is in the test set ({first}-{last}); \
             pruning selects by score, so it needs other seeds"
        )));
    }
    let mut play = |tree: &Tree| score(evaluator, tree, seeds.iter().copied());
    let before = play(tree)?;
    let mut best = Pruned {
        tree: tree.clone(),
        after: before.clone(),
        before,
        trials: 0,
        is_minimal: false,
    };
    let mut adopt = |best: &mut Pruned, tree: Tree| {
        let score = play(&tree)?;
        let is_kept = score.mean() >= best.after.mean();
        if is_kept {
            (best.tree, best.after) = (tree, score);
        }
        Ok::<_, Error>(is_kept)
    };
    // Folding can change where a spinning tick is cut off, so it has to prove itself too.
    adopt(&mut best, tree.folded())?;

    // The score never falls, so a tree that was rejected once stays rejected.
    let mut tried = HashSet::new();
    let mut edits = edits_of(best.tree.root());
    let (mut next, mut rejected) = (0, 0);
    while rejected < edits.len() {
        next %= edits.len();
        let candidate = edits[next].apply(&best.tree).folded();
        if tried.insert(candidate.to_string()) {
            if best.trials == max_trials {
                return Ok(best);
            }
            if report(best.trials, &best.tree).is_break() {
                return Err(Error::Stopped);
            }
            best.trials += 1;
            if adopt(&mut best, candidate)? {
                (edits, rejected) = (edits_of(best.tree.root()), 0);
                continue;
            }
        }
        (next, rejected) = (next + 1, rejected + 1);
    }
    best.is_minimal = true;
    Ok(best)
}

/// A change that makes a tree smaller.
struct Edit {
    /// The child to take at each level, from the root to the node that changes.
    path: Vec<usize>,
    /// The child that the node loses. With `None`, the node is a filter that gives way to its child.
    deletes: Option<usize>,
}

/// Every edit, from the top down so that whole blocks go first, and later children before the
/// earlier ones that may hide them.
fn edits_of(root: &Node) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut queue = VecDeque::from([(root, Vec::new())]);
    while let Some((node, path)) = queue.pop_front() {
        let children = node.children();
        for (place, child) in children.iter().enumerate().rev() {
            edits.push(Edit {
                path: path.clone(),
                deletes: (children.len() > 1).then_some(place),
            });
            queue.push_back((child, [&path[..], &[place]].concat()));
        }
    }
    edits
}

impl Edit {
    fn apply(&self, tree: &Tree) -> Tree {
        let mut root = tree.root().clone();
        let descend = |node, &place: &usize| child_mut(node, place);
        match (self.path.iter().fold(&mut root, descend), self.deletes) {
            (Node::Sequence(children) | Node::Selector(children), Some(place)) => {
                children.remove(place);
            }
            (node, _) => *node = node.children()[0].clone(),
        }
        root.into()
    }
}

fn child_mut(node: &mut Node, place: usize) -> &mut Node {
    match node {
        Node::Sequence(children) | Node::Selector(children) => &mut children[place],
        Node::Loop(_, child)
        | Node::Non(child)
        | Node::UntilFails(child)
        | Node::UntilFailsLimited(_, child) => child,
        Node::Named { .. } => unreachable!("a path leads through inner nodes"),
    }
}
