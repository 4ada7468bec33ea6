//! A block that asks the conditions whether a pass would act, and takes the idle action if not.

use super::flow::{FAILS, Flow, SUCCEEDS};
use crate::Vocabulary;
use crate::syntax::Node;

/// A guard repeats conditions and nests them, so a tree with longer ticks than this gets none.
const MAX_VISITS: usize = 500;

/// The block to put before `blocks`, unless more than conditions decide whether they act.
pub(super) fn block(blocks: &[Node], idle: &Node, vocabulary: &Vocabulary) -> Option<Node> {
    let root = Node::Selector(blocks.to_vec());
    let flow = Flow::of(&root, vocabulary);
    (!flow.has_effects && flow.visits <= MAX_VISITS)
        .then(|| join(true, is_quiet(&root, vocabulary), idle.clone()))
}

/// Conditions that succeed if `node` would end without acting.
fn is_quiet(node: &Node, vocabulary: &Vocabulary) -> Node {
    if Flow::of(node, vocabulary).always_acts() {
        return Node::constant(false);
    }
    let node = vocabulary.opened(node);
    if let Node::Loop(0, _) | Node::UntilFailsLimited(0, _) = node {
        return Node::constant(true);
    }
    // A round that does not act changes no answer, so a loop is as quiet as its child.
    let stops_on = node.is_selector();
    let is_last = |child: &Node| !Flow::of(child, vocabulary).quiet[usize::from(!stops_on)];
    let reached = node.children().split_inclusive(is_last).next();
    let children = reached.unwrap_or_default().iter().rev();
    children.fold(Node::constant(true), |rest, child| {
        let stops = gives(child, stops_on, vocabulary);
        join(true, is_quiet(child, vocabulary), join(false, stops, rest))
    })
}

/// Conditions that succeed if `node`, which does not act, would end with `result`.
fn gives(node: &Node, result: bool, vocabulary: &Vocabulary) -> Node {
    let quiet = Flow::of(node, vocabulary).quiet;
    if !(quiet[FAILS] && quiet[SUCCEEDS]) {
        return Node::constant(quiet[usize::from(result)]);
    }
    match vocabulary.opened(node) {
        Node::Non(child) => gives(child, !result, vocabulary),
        leaf if leaf.is_leaf() && result => leaf.clone(),
        leaf if leaf.is_leaf() => Node::Non(leaf.clone().into()),
        // A loop has only one result, so this is a sequence or a selector.
        node => {
            let all = result == node.is_sequence();
            node.children()
                .iter()
                .fold(Node::constant(all), |before, child| {
                    join(all, before, gives(child, result, vocabulary))
                })
        }
    }
}

/// Both tests if `all`, and else either, without constants or needless nesting.
fn join(all: bool, first: Node, second: Node) -> Node {
    let decided = Node::constant(!all);
    if first == decided || second == decided {
        return decided;
    }
    super::concatenate(all, first, second)
}
