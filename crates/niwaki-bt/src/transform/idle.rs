//! Writes a game's idle action into a tree, so that the tree acts in every tick.
//!
//! A *pass* runs the root from its start to its end. A tick idles if it starts a pass that ends
//! without acting. After a pass that has acted the next one starts at once, so the idle action may
//! only be put where no such pass can reach it. If there is no such place, a [`guard`] block is put
//! in front instead.

use std::slice::from_ref;

use super::guard;
use super::outcomes::{FAILS, Outcomes, SUCCEEDS};
use crate::syntax::{Node, Tree};
use crate::vocabulary::Vocabulary;

/// A root that runs `idle` in the ticks in which `tree` would not act, if there is an exact one.
pub(crate) fn with_idle_action(tree: &Tree, idle: &Node, vocabulary: &Vocabulary) -> Option<Node> {
    in_place(tree.root(), idle, vocabulary).or_else(|| {
        let blocks = guardable_blocks(tree);
        let guard = guard::block(blocks, idle, vocabulary)?;
        Some(Node::Selector([&[guard], blocks].concat()))
    })
}

/// Whether the tree's first block is the guard that [`with_idle_action`] puts before the others.
pub(crate) fn has_idle_guard(tree: &Tree, idle: &Node, vocabulary: &Vocabulary) -> bool {
    let is_guard = |(first, rest)| guard::block(rest, idle, vocabulary).as_ref() == Some(first);
    guardable_blocks(tree).split_first().is_some_and(is_guard)
}

/// The blocks that follow a guard. A reactive root stays whole, or it would run the guard again.
fn guardable_blocks(tree: &Tree) -> &[Node] {
    match tree.root().is_reactive() {
        true => from_ref(tree.root()),
        false => tree.blocks(),
    }
}

/// Adds `idle` wherever a pass ends without having acted.
fn in_place(root: &Node, idle: &Node, vocabulary: &Vocabulary) -> Option<Node> {
    let outcomes = Outcomes::of(root, vocabulary);
    let root = after_instant_success(root, idle, vocabulary)?;
    match (outcomes.instant[FAILS], outcomes.acted[FAILS]) {
        (false, _) => Some(root),
        // Asking the conditions again after the idle action is as good as a new pass.
        (true, false) if matches!(root, Node::ReactiveSelector(_)) && !outcomes.has_effects => {
            Some(root.with_children([root.children(), from_ref(idle)].concat()))
        }
        (true, false) => Some(concatenate(false, root, idle.clone())),
        (true, true) => None,
    }
}

/// Puts `idle` after each instant success of a node that is entered before the pass has acted, and
/// whose success ends the pass. `None` if a pass that has acted could come the same way.
fn after_instant_success(node: &Node, idle: &Node, vocabulary: &Vocabulary) -> Option<Node> {
    let outcomes = |node| Outcomes::of(node, vocabulary);
    let Outcomes { instant, acted, .. } = outcomes(node);
    if !instant[SUCCEEDS] {
        return Some(node.clone());
    }
    if !acted[SUCCEEDS] {
        return Some(concatenate(true, node.clone(), idle.clone()));
    }
    let (children, is_sequence) = match vocabulary.expand(node) {
        Node::Sequence(children) => (children, true),
        Node::Selector(children) => (children, false),
        _ => return None,
    };
    let (mut rewritten, mut has_acted) = (Vec::new(), false);
    for (index, child) in children.iter().enumerate() {
        let Outcomes { instant, acted, .. } = outcomes(child);
        let ends_instantly = instant[SUCCEEDS] && (!is_sequence || index + 1 == children.len());
        rewritten.push(match (ends_instantly, has_acted) {
            (false, _) => child.clone(),
            (true, false) => after_instant_success(child, idle, vocabulary)?,
            (true, true) => return None,
        });
        has_acted |= acted[usize::from(is_sequence)];
    }
    Some(Node::composite(is_sequence, rewritten))
}

/// A sequence, or else a selector, of two nodes, without needless nesting.
pub(super) fn concatenate(is_sequence: bool, first: Node, second: Node) -> Node {
    let parts = |node| match node {
        Node::Sequence(children) if is_sequence => children,
        Node::Selector(children) if !is_sequence => children,
        node => vec![node],
    };
    let mut children = parts(first);
    children.extend(parts(second));
    <[Node; 1]>::try_from(children)
        .map_or_else(|all| Node::composite(is_sequence, all), |[only]| only)
}
