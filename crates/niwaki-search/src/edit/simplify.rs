//! Makes a tree smaller by greedy cuts, for `prune` and for a search's final selection.
//!
//! The caller decides whether a smaller tree is good enough, and when the budget is spent.

use std::collections::HashSet;

use niwaki_bt::{Tree, Vocabulary};
use niwaki_support::Error;

use super::cuts::{cuts_of, if_smaller};
use super::dead_code::without_dead_code;

/// How many terms are dropped at once, until that fails.
const TERMS_AT_ONCE: usize = 4;

/// The caller's answer to a smaller tree.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// It takes the place of the larger tree.
    Keep,
    /// It is not good enough.
    Reject,
    /// It cannot be judged, and the work ends.
    OutOfBudget,
}

/// What [`simplify`] made of a tree.
pub struct Simplified {
    /// The given tree, and each smaller one that was kept.
    pub steps: Vec<Tree>,
    /// Whether every cut of the last was rejected.
    pub is_minimal: bool,
}

impl Simplified {
    /// The smallest.
    pub fn tree(&self) -> &Tree {
        &self.steps[self.steps.len() - 1]
    }
}

/// Goes round the cuts of `tree` until `judge` has rejected all that are left.
///
/// `active_blocks` has a bit for each block that was seen to act; the others are tried first, all at
/// once. Each candidate passes through `tidy`, and `judge` gets it with the tree that it would replace.
/// No tree is judged twice.
pub fn simplify(
    tree: &Tree,
    active_blocks: u64,
    vocabulary: &Vocabulary,
    tidy: impl Fn(&Tree) -> Tree,
    mut judge: impl FnMut(&Tree, &Tree) -> Result<Verdict, Error>,
) -> Result<Simplified, Error> {
    let mut result = Simplified {
        steps: vec![tree.clone()],
        is_minimal: false,
    };
    let mut judged = HashSet::new();
    let mut offer = |result: &mut Simplified, candidate: Option<Tree>| {
        let candidate = candidate.map(|it| without_dead_code(&tidy(&it), vocabulary));
        let Some(candidate) = candidate.filter(|it| judged.insert(it.to_string())) else {
            return Ok(Verdict::Reject);
        };
        let verdict = judge(&candidate, result.tree())?;
        if verdict == Verdict::Keep {
            result.steps.push(candidate);
        }
        Ok::<_, Error>(verdict)
    };
    let active = without_inactive_blocks(tree, active_blocks, vocabulary);
    if offer(&mut result, active)? == Verdict::OutOfBudget {
        return Ok(result);
    }

    let mut cuts = cuts_of(result.tree(), vocabulary);
    let (mut next, mut rejected, mut terms_at_once) = (0, 0, TERMS_AT_ONCE);
    while rejected < cuts.len() {
        next %= cuts.len();
        let count = if cuts[next].drops_term {
            terms_at_once
        } else {
            1
        };
        let cut_again = |tree: Tree, _| {
            cuts_of(&tree, vocabulary)
                .get(next)?
                .apply(&tree, vocabulary)
        };
        let first = cuts[next].apply(result.tree(), vocabulary);
        let candidate = first.and_then(|tree| (1..count).try_fold(tree, cut_again));
        match offer(&mut result, candidate)? {
            Verdict::Keep => (cuts, rejected) = (cuts_of(result.tree(), vocabulary), 0),
            Verdict::Reject if count > 1 => terms_at_once /= 2,
            Verdict::Reject => (next, rejected) = (next + 1, rejected + 1),
            Verdict::OutOfBudget => return Ok(result),
        }
    }
    result.is_minimal = true;
    Ok(result)
}

/// `tree` with only its `active` blocks, if that is smaller. The last block stays, since it is the default.
pub(crate) fn without_inactive_blocks(
    tree: &Tree,
    active: u64,
    vocabulary: &Vocabulary,
) -> Option<Tree> {
    let blocks = tree.blocks();
    let stays = |index: usize| active >> index.min(63) & 1 != 0 || index + 1 == blocks.len();
    let kept = (0..blocks.len()).filter(|&index| stays(index));
    let kept = kept.map(|index| blocks[index].clone()).collect();
    if_smaller(tree.with_blocks(kept), tree, vocabulary)
}
