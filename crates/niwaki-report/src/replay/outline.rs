//! A tree as the lines of a page.

use niwaki_bt::{Node, Tree, Vocabulary};
use serde::Serialize;

/// A node of the tree. Nodes are numbered in pre-order.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    /// Its name and numbers, or its kind.
    pub label: String,
    /// What it means.
    pub meaning: String,
    /// The node above it.
    pub parent: Option<usize>,
    /// The behaviour block that it is part of, from 0.
    pub block: Option<usize>,
}

/// The nodes of a tree, in pre-order. A sub-tree has one line.
pub fn outline(tree: &Tree, vocabulary: &Vocabulary) -> Vec<Line> {
    let mut lines = Vec::new();
    let has_blocks = matches!(tree.root(), Node::Selector(_));
    let mut waiting = vec![(tree.root(), None, (!has_blocks).then_some(0))];
    while let Some((node, parent, block)) = waiting.pop() {
        let children = node.children().iter().enumerate().rev();
        let here = Some(lines.len());
        waiting.extend(children.map(|(place, child)| (child, here, block.or(Some(place)))));
        lines.push(Line {
            label: node.label(),
            meaning: meaning(node, vocabulary).unwrap_or_default().to_owned(),
            parent,
            block,
        });
    }
    lines
}

fn meaning<'a>(node: &Node, vocabulary: &'a Vocabulary) -> Option<&'a str> {
    let Node::Named { name, .. } = node else {
        return None;
    };
    let leaf = (vocabulary.leaf_index(name)).map(|leaf| vocabulary.leaves()[leaf].meaning());
    leaf.or_else(|| Some(vocabulary.subtree(name)?.meaning()))
}
