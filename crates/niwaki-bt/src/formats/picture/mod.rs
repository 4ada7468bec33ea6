//! Pictures of a tree. A [`Figure`] holds the boxes with their labels and roles, which [`svg`] lays out
//! itself and [`dot`] leaves to Graphviz.

pub(super) mod dot;
pub(super) mod svg;

use crate::syntax::{Node, Tree};
use crate::vocabulary::{LeafKind, Vocabulary};

/// A kind of box.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Selector,
    Sequence,
    Decorator,
    Condition,
    Action,
    Request,
    Subtree,
}

impl Role {
    /// The fill and the outline.
    pub(super) fn colours(self) -> (&'static str, &'static str) {
        match self {
            Self::Selector => ("#dbe9fb", "#3b6fb6"),
            Self::Sequence => ("#eceff3", "#667085"),
            Self::Decorator => ("#ffffff", "#667085"),
            Self::Condition => ("#fff3cd", "#a87b00"),
            Self::Action => ("#d9f2e0", "#2e8050"),
            Self::Request => ("#fde3d8", "#b9552d"),
            Self::Subtree => ("#ebe2fa", "#7150b5"),
        }
    }
}

/// A box, with the boxes below it.
pub(crate) struct Figure<'a> {
    pub(super) role: Role,
    pub(super) label: String,
    /// What the vocabulary says of it, if anything.
    pub(super) meaning: &'a str,
    pub(super) children: Vec<Figure<'a>>,
}

impl<'a> Figure<'a> {
    pub(super) fn of(tree: &Tree, vocabulary: &'a Vocabulary, expand: bool) -> Self {
        Self::new(tree.root(), vocabulary, true, expand)
    }

    /// A sub-tree shows its definition if it is `open`. Those further down do if `expand` is set.
    fn new(node: &Node, vocabulary: &'a Vocabulary, open: bool, expand: bool) -> Self {
        let (mut children, mut meaning) = (node.children(), "");
        let role = match node {
            Node::Sequence(_) | Node::ReactiveSequence(_) => Role::Sequence,
            Node::Selector(_) | Node::ReactiveSelector(_) | Node::RandomSelector(_) => {
                Role::Selector
            }
            Node::Named { .. } | Node::Comparison { .. } | Node::OneOf { .. } => {
                let mut role = Role::Action;
                if let Some(subtree) = vocabulary.subtree_of(node) {
                    (role, meaning) = (Role::Subtree, subtree.meaning());
                    if open {
                        children = std::slice::from_ref(subtree.body());
                    }
                } else if let Some(leaf) = vocabulary.leaf_of(node) {
                    meaning = leaf.meaning();
                    role = match leaf.kind() {
                        LeafKind::Condition => Role::Condition,
                        LeafKind::Action => Role::Action,
                        LeafKind::Request => Role::Request,
                    };
                }
                role
            }
            _ => Role::Decorator,
        };
        let child = |child| Self::new(child, vocabulary, expand, expand);
        Self {
            role,
            label: node.label(),
            meaning,
            children: children.iter().map(child).collect(),
        }
    }
}
