//! What `keep` protects from searches and simplification.
//!
//! The block that holds a `keep` stays as it is, and so do the blocks before it, since they decide
//! when it is asked. The name of a sub-tree that holds a `keep` counts as one.

use super::node::Node;
use super::tree::Tree;

impl Tree {
    /// Whether it has a `keep`.
    pub fn has_keep(&self) -> bool {
        !self.kept_blocks().is_empty()
    }

    /// The blocks up to the last that holds a `keep`.
    pub fn kept_blocks(&self) -> &[Node] {
        let (blocks, names) = (self.blocks(), self.names_with_keep());
        let last = blocks.iter().rposition(|it| holds_keep(it, &names));
        &blocks[..last.map_or(0, |index| index + 1)]
    }

    /// Whether it has the same [kept blocks](Self::kept_blocks) as `other`, under the same kind of root.
    pub fn keeps_rules_of(&self, other: &Tree) -> bool {
        let is_reactive = |tree: &Tree| matches!(tree.root(), Node::ReactiveSelector(_));
        let own = self.kept_blocks();
        own == other.kept_blocks() && (own.is_empty() || is_reactive(self) == is_reactive(other))
    }

    /// `other` with this tree's kept rules: this tree's blocks up to the last that holds a `keep`,
    /// and then the blocks of `other`. It is just `other` if that has them already.
    #[must_use]
    pub fn kept_rules_before(&self, other: &Tree) -> Tree {
        let own = self.kept_blocks();
        let has_them = match other.kept_blocks() {
            _ if other.keeps_rules_of(self) => true,
            // These are the forms that `asking_kept_rules` gives.
            [Node::Selector(group)] if group == own => other.root().is_reactive(),
            theirs => theirs == own && other.root().is_reactive(),
        };
        if own.is_empty() || has_them {
            return other.clone();
        }
        self.with_blocks_from([own, other.blocks()].concat(), other)
    }

    /// [`Tree::with_blocks`], where some of the blocks are from `other` and use its definitions.
    #[must_use]
    pub fn with_blocks_from(&self, blocks: Vec<Node>, other: &Tree) -> Tree {
        let root = self.with_blocks(blocks).root().clone();
        let all = || self.definitions().iter().chain(other.definitions());
        Tree::with_definitions(root, |name| all().find(|it| it.name() == name))
    }

    /// The tree with each block after the kept ones changed.
    #[must_use]
    pub fn with_free_blocks_changed(&self, change: impl Fn(&Node) -> Node) -> Tree {
        match self.blocks().split_at(self.kept_blocks().len()) {
            (_, []) => self.clone(),
            (kept, free) => {
                let blocks = kept.iter().cloned().chain(free.iter().map(change));
                self.with_blocks(blocks.collect())
            }
        }
    }

    fn names_with_keep(&self) -> Vec<&str> {
        let mut names = Vec::new();
        // Each definition comes after those that it uses.
        for subtree in self.definitions() {
            if holds_keep(subtree.body(), &names) {
                names.push(subtree.name());
            }
        }
        names
    }
}

fn holds_keep(node: &Node, names_with_keep: &[&str]) -> bool {
    node.walk().any(|it| {
        matches!(it, Node::Keep(_)) || it.name().is_some_and(|it| names_with_keep.contains(&it))
    })
}
