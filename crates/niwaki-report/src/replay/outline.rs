//! A tree as the lines of a page.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Tree, Vocabulary};
use serde::Serialize;

/// A node of the tree. Nodes are numbered in pre-order.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    /// Its name and numbers, or its kind.
    pub label: String,
    /// Whether it is a `leaf`, a `subtree`, a `composite` or a `filter`.
    pub kind: &'static str,
    /// What it means.
    pub meaning: String,
    /// The node above it.
    pub parent: Option<usize>,
    /// The behaviour block that it is part of, from 0.
    pub block: Option<usize>,
}

/// A tree that plays as `tree` does with its sub-trees written out, and a line for each of its
/// nodes. A sub-tree keeps the line with its name, and its definition follows.
pub fn unfold(tree: &Tree, vocabulary: &Vocabulary) -> (Tree, Vec<Line>) {
    fn unfolded(node: &Node, vocabulary: &Vocabulary) -> Node {
        let children = children(node, vocabulary)
            .iter()
            .map(|child| unfolded(child, vocabulary));
        match node.is_leaf() && children.len() > 0 {
            true => Node::Sequence(children.collect()),
            false => node.with_children(children.collect()),
        }
    }
    let lines = lines(tree, vocabulary).into_iter().map(|(line, _)| line);
    (
        tree.with_root(unfolded(tree.root(), vocabulary)),
        lines.collect(),
    )
}

fn children<'a>(node: &'a Node, vocabulary: &'a Vocabulary) -> &'a [Node] {
    match node {
        Node::Named { name, .. } => vocabulary
            .subtree(name)
            .map_or(&[], |it| std::slice::from_ref(it.body())),
        node => node.children(),
    }
}

pub(super) fn lines<'a>(tree: &'a Tree, vocabulary: &'a Vocabulary) -> Vec<(Line, &'a Node)> {
    let mut lines = Vec::new();
    let has_blocks = tree.root().is_selector();
    let mut waiting = vec![(tree.root(), None, (!has_blocks).then_some(0))];
    while let Some((node, parent, block)) = waiting.pop() {
        let children = children(node, vocabulary).iter().enumerate().rev();
        let here = Some(lines.len());
        waiting.extend(children.map(|(place, child)| (child, here, block.or(Some(place)))));
        let kind = match node.is_leaf() {
            true if vocabulary.subtree_of(node).is_some() => "subtree",
            true => "leaf",
            false if node.is_decorator() => "filter",
            false => "composite",
        };
        let (label, meaning) = (
            match node.is_leaf() && node.name().is_none() && node.as_test().is_none() {
                true => format!("({})", node.label()),
                false => node.label(),
            },
            meaning(node, vocabulary).unwrap_or_default().to_owned(),
        );
        lines.push((
            Line {
                label,
                kind,
                meaning,
                parent,
                block,
            },
            node,
        ));
    }
    lines
}

fn meaning<'a>(node: &Node, vocabulary: &'a Vocabulary) -> Option<&'a str> {
    let leaf = vocabulary.leaf_of(node).map(|leaf| leaf.meaning());
    leaf.or_else(|| Some(vocabulary.subtree_of(node)?.meaning()))
}
