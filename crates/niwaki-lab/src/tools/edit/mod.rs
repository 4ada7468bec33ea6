//! Changes to trees, for pruning and for searches.

mod cuts;
mod numbers;

use std::collections::VecDeque;

use niwaki_bt::{Binding, Formula, LeafKind, Node, Tree, Vocabulary};

pub(crate) use cuts::{Cut, cuts_of};
pub(crate) use numbers::{Knobs, Scale, rounded, span_of};

/// The child to take at each level, from the root to a node.
pub(crate) type Path = Vec<usize>;

/// Every node with its path, from the top down, and later children before earlier ones.
pub(crate) fn nodes(root: &Node) -> Vec<(&Node, Path)> {
    let (mut all, mut queue) = (Vec::new(), VecDeque::from([(root, Vec::new())]));
    while let Some((node, path)) = queue.pop_front() {
        let children = node.children().iter().enumerate().rev();
        queue.extend(children.map(|(place, child)| (child, [&path[..], &[place]].concat())));
        all.push((node, path));
    }
    all
}

/// Every leaf and sub-tree's name, with its path.
pub(crate) fn leaves(root: &Node) -> Vec<(Formula, Path)> {
    let leaf = |(node, path)| Some((Formula::of(node)?, path));
    nodes(root).into_iter().filter_map(leaf).collect()
}

pub(crate) fn node_at<'a>(root: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter().fold(root, |node, &place| match node {
        Node::Sequence(children) | Node::Selector(children) => &mut children[place],
        Node::Loop(_, child)
        | Node::Non(child)
        | Node::UntilFails(child)
        | Node::UntilFailsLimited(_, child) => child,
        Node::Named { .. } => unreachable!("a path leads through inner nodes"),
    })
}

/// `tree` with another node at `path`.
pub(crate) fn replaced(tree: &Tree, path: &[usize], node: impl Into<Node>) -> Tree {
    let mut root = tree.root().clone();
    *node_at(&mut root, path) = node.into();
    tree.with_root(root)
}

/// How much there is to read in a tree: its nodes, and the terms of its sums. A comparison's first
/// term is its node, and a reactive node counts twice.
pub(crate) fn size(tree: &Tree) -> usize {
    let terms = |(leaf, _): (Formula, _)| {
        let terms: usize = leaf.sums.iter().map(|sum| sum.terms.len()).sum();
        terms.saturating_sub(leaf.is_comparison().into())
    };
    let reactive = nodes(tree.root())
        .iter()
        .filter(|(node, _)| node.is_reactive())
        .count();
    tree.size() + reactive + leaves(tree.root()).into_iter().map(terms).sum::<usize>()
}

/// The most numbers that a tree of this shape shows, once its comparisons are [rounded].
pub(crate) fn count_numbers(tree: &Tree) -> usize {
    let count = |(node, _): (&Node, _)| match node {
        Node::Named { args, .. } => {
            args.len() - usize::from(Formula::of(node).is_some_and(|leaf| leaf.is_comparison()))
        }
        Node::Loop(..) | Node::UntilFailsLimited(..) => 1,
        _ => 0,
    };
    nodes(tree.root()).into_iter().map(count).sum()
}

/// The tree without the blocks behind one that always acts and succeeds. Only a game with an idle
/// action declares which of its actions can fail, and a program does not.
pub(crate) fn live(tree: &Tree, vocabulary: &Vocabulary) -> Tree {
    let is_sure = |node: &Node| {
        let leaf = Formula::of(node).and_then(|leaf| vocabulary.leaf_index(&leaf.name));
        let leaf = leaf.map(|at| &vocabulary.leaves()[at]);
        leaf.is_some_and(|leaf| leaf.kind() == LeafKind::Action && !leaf.can_fail())
    };
    let is_last = |block: &Node| match block {
        Node::Sequence(steps) => !steps.is_empty() && steps.iter().all(is_sure),
        block => is_sure(block),
    };
    match tree
        .blocks()
        .iter()
        .position(is_last)
        .filter(|_| vocabulary.idle().is_some() && vocabulary.binding() != &Binding::Program)
    {
        Some(last) => tree.with_blocks(tree.blocks()[..=last].to_vec()).folded(),
        None => tree.clone(),
    }
}
