//! What `keep` protects from searches and simplification.
//!
//! A kept node stays as it is, and so does its place: the nodes above it, and those that come before
//! it, in which only numbers may change. The name of a sub-tree that holds a `keep` counts as kept.

use std::mem::discriminant;

use super::node::Node;
use super::tree::Tree;

impl Tree {
    /// Whether it has a `keep`.
    pub fn has_keep(&self) -> bool {
        self.holds_keep(self.root_node())
    }

    /// Whether one of its nodes is a `keep`, or has one below it or in its definition.
    pub fn holds_keep(&self, node: &Node) -> bool {
        let names: Vec<_> = self.names_with_keep();
        node.walk().any(|it| is_kept(it, &names))
    }

    /// Whether it has the same `keep`s as `other`, in the same places.
    pub fn keeps_rules_of(&self, other: &Tree) -> bool {
        let (own, theirs) = (self.kept_blocks(), other.kept_blocks());
        let is_reactive = |tree: &Tree| matches!(tree.root_node(), Node::ReactiveSelector(_));
        (own.is_empty() || is_reactive(self) == is_reactive(other))
            && own.len() == theirs.len()
            && std::iter::zip(own, theirs).all(|(a, b)| self.is_same_place(a, other, b))
    }

    /// `other` with this tree's kept rules: this tree's blocks up to the last that holds a `keep`,
    /// and then the blocks of `other`. It is just `other` if that has them already.
    #[must_use]
    pub fn kept_rules_before(&self, other: &Tree) -> Tree {
        if !self.has_keep() || other.keeps_rules_of(self) {
            return other.clone();
        }
        let blocks = [self.kept_blocks(), other.block_nodes()].concat();
        let root = self.with_block_nodes(blocks).root_node().clone();
        let all = || self.definitions().iter().chain(other.definitions());
        Tree::with_definitions(root, |name| all().find(|it| it.name() == name))
    }

    /// The blocks up to the last that holds a `keep`.
    fn kept_blocks(&self) -> &[Node] {
        self.up_to_last_keep(self.block_nodes())
    }

    fn up_to_last_keep<'a>(&self, nodes: &'a [Node]) -> &'a [Node] {
        let last = nodes.iter().rposition(|node| self.holds_keep(node));
        &nodes[..last.map_or(0, |index| index + 1)]
    }

    fn is_same_place(&self, own: &Node, other: &Tree, theirs: &Node) -> bool {
        if !self.holds_keep(own) {
            return has_same_shape(own, theirs);
        }
        if own.is_leaf() || matches!(own, Node::Keep(_)) {
            return own == theirs;
        }
        // In a random selector, every child may come before the kept one.
        let (a, b) = match own {
            Node::RandomSelector(children) => (&children[..], theirs.children()),
            _ => (
                self.up_to_last_keep(own.children()),
                other.up_to_last_keep(theirs.children()),
            ),
        };
        own.label() == theirs.label()
            && a.len() == b.len()
            && std::iter::zip(a, b).all(|(a, b)| self.is_same_place(a, other, b))
    }

    fn names_with_keep(&self) -> Vec<&str> {
        let mut names = Vec::new();
        // Each definition comes after those that it uses.
        for subtree in self.definitions() {
            if subtree.body().walk().any(|it| is_kept(it, &names)) {
                names.push(subtree.name());
            }
        }
        names
    }
}

fn is_kept(node: &Node, names_with_keep: &[&str]) -> bool {
    matches!(node, Node::Keep(_)) || node.name().is_some_and(|it| names_with_keep.contains(&it))
}

/// Whether two nodes differ at most in their expressions and numbers.
fn has_same_shape(a: &Node, b: &Node) -> bool {
    discriminant(a) == discriminant(b)
        && a.name() == b.name()
        && a.children().len() == b.children().len()
        && std::iter::zip(a.children(), b.children()).all(|(a, b)| has_same_shape(a, b))
}
