//! A root node with the sub-trees that it defines.

use std::collections::HashMap;

use super::comments::Comments;
use super::names::key;
use super::node::Node;
use super::subtree::{Subtree, dependencies_first};

/// A behaviour tree. It displays in the notation that [`Tree::parse`] reads.
///
/// It carries the definitions of the sub-trees that it uses and that are not the game's. A tree that
/// is made [from](From) a [`Node`] has its names checked when it is compiled.
///
/// It keeps the comments of its text, which take no part in equality. A tree that is derived from it
/// has none until it is [given them](Tree::with_comments_of).
#[derive(Debug, Clone)]
pub struct Tree {
    root: Node,
    /// The sub-trees that the root leads to, each after those that it uses itself.
    definitions: Vec<Subtree>,
    /// A line that is written in front, as a comment.
    pub(crate) note: Option<String>,
    pub(crate) comments: Comments,
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root && self.definitions == other.definitions
    }
}

impl From<Node> for Tree {
    fn from(root: Node) -> Self {
        Self {
            root,
            definitions: Vec::new(),
            note: None,
            comments: Comments::default(),
        }
    }
}

impl Tree {
    /// A tree with copies of the definitions that `root` leads to, as far as `find` knows them.
    pub(crate) fn with_definitions<'a>(
        root: Node,
        find: impl Fn(&str) -> Option<&'a Subtree>,
    ) -> Self {
        let names = root.walk().filter_map(Node::name);
        let used = dependencies_first(names.filter_map(&find).collect(), &find)
            .expect("definitions are checked for cycles when they are read");
        Self {
            definitions: used.into_iter().cloned().collect(),
            ..root.into()
        }
    }

    pub(crate) fn definitions(&self) -> &[Subtree] {
        &self.definitions
    }

    /// The top node.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// The top node, for changes that leave the tree's shape and names as they are.
    pub(crate) fn root_mut(&mut self) -> &mut Node {
        &mut self.root
    }

    /// A tree with another root, and those of this tree's definitions that the root leads to.
    #[must_use]
    pub fn with_root(&self, root: Node) -> Self {
        if self.definitions.is_empty() {
            return root.into();
        }
        let by_key: HashMap<_, _> = self
            .definitions
            .iter()
            .map(|own| (key(own.name()), own))
            .collect();
        Self::with_definitions(root, |name| by_key.get(&key(name)).copied())
    }

    /// The number of nodes. A named sub-tree counts as one.
    pub fn size(&self) -> usize {
        self.root.size()
    }

    /// The behaviour blocks: the children of a root selector, or else the root alone.
    pub fn blocks(&self) -> &[Node] {
        match self.root.is_selector() {
            true => self.root.children(),
            false => std::slice::from_ref(&self.root),
        }
    }

    /// A tree with other [blocks](Self::blocks), under a selector that is reactive if this
    /// one's is.
    #[must_use]
    pub fn with_blocks(&self, blocks: Vec<Node>) -> Self {
        self.with_root(match self.root.is_selector() {
            true => self.root.with_children(blocks),
            false => Node::Selector(blocks),
        })
    }

    /// The index of the [block](Self::blocks) that holds the node with this pre-order index.
    pub fn block_of(&self, node: usize) -> usize {
        self.block_ends().take_while(|&end| end <= node).count()
    }

    /// For each block, the pre-order index that follows its last node.
    pub(crate) fn block_ends(&self) -> impl Iterator<Item = usize> {
        let first = usize::from(self.root.is_selector());
        self.blocks().iter().scan(first, |end, block| {
            *end += block.size();
            Some(*end)
        })
    }
}
