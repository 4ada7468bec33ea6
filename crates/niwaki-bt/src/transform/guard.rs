//! Builds a *guard*: a block that tests whether the other blocks would act, and takes the idle action
//! if they would not.

use super::outcomes::{FAILS, Outcomes, SUCCEEDS};
use crate::syntax::Node;
use crate::vocabulary::Vocabulary;

/// A guard repeats conditions and nests them, so a tree with longer ticks than this gets none.
const MAX_VISITS: usize = 500;

/// The block to put before `blocks`, unless more than conditions decide whether they act.
pub(super) fn block(blocks: &[Node], idle: &Node, vocabulary: &Vocabulary) -> Option<Node> {
    let root = Node::Selector(blocks.to_vec());
    let outcomes = Outcomes::of(&root, vocabulary);
    (!outcomes.has_effects && outcomes.visits <= MAX_VISITS)
        .then(|| join(true, ends_instantly(&root, vocabulary), idle.clone()))
}

/// Conditions that succeed if `node` would end without acting.
fn ends_instantly(node: &Node, vocabulary: &Vocabulary) -> Node {
    if Outcomes::of(node, vocabulary).always_acts() {
        return Node::constant(false);
    }
    let node = vocabulary.expand(node);
    if let Node::Loop(0, _) | Node::UntilFailsLimited(0, _) = node {
        return Node::constant(true);
    }
    // A round that does not act changes no condition, so a loop acts only if its child does.
    let stops_on = node.is_selector();
    let is_last = |child: &Node| !Outcomes::of(child, vocabulary).instant[usize::from(!stops_on)];
    let reached = node.children().split_inclusive(is_last).next();
    let children = reached.unwrap_or_default().iter().rev();
    children.fold(Node::constant(true), |rest, child| {
        let stops = ends_with(child, stops_on, vocabulary);
        join(
            true,
            ends_instantly(child, vocabulary),
            join(false, stops, rest),
        )
    })
}

/// Conditions that succeed if `node`, which does not act, would end with `result`.
fn ends_with(node: &Node, result: bool, vocabulary: &Vocabulary) -> Node {
    let instant = Outcomes::of(node, vocabulary).instant;
    if !(instant[FAILS] && instant[SUCCEEDS]) {
        return Node::constant(instant[usize::from(result)]);
    }
    match vocabulary.expand(node) {
        Node::Non(child) => ends_with(child, !result, vocabulary),
        leaf if leaf.is_leaf() && result => leaf.clone(),
        leaf if leaf.is_leaf() => Node::Non(leaf.clone().into()),
        // A loop has only one result, so this is a sequence or a selector.
        node => {
            let all = result == node.is_sequence();
            node.children()
                .iter()
                .fold(Node::constant(all), |before, child| {
                    join(all, before, ends_with(child, result, vocabulary))
                })
        }
    }
}

/// The conjunction of two tests if `all`, and else their disjunction, without constants or needless
/// nesting.
fn join(all: bool, first: Node, second: Node) -> Node {
    let decided = Node::constant(!all);
    if first == decided || second == decided {
        return decided;
    }
    super::idle::concatenate(all, first, second)
}
