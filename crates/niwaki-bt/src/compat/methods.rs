//! Methods and functions of version 0.1.0 that have another name or signature now.

use super::node::Node;
use crate::runtime::{
    BranchId, BranchTarget, BranchTrace, LockstepGroup, Program, Runner, TraceMatcher,
};
use crate::syntax::{Subtree, Tree, with_confusable_hint};

impl From<Node> for Tree {
    fn from(root: Node) -> Self {
        Self::new(root)
    }
}

impl Tree {
    /// A tree with this root. Its names are checked when it is compiled.
    #[deprecated(note = "use `Tree::from` with a `syntax::Node`")]
    pub fn new(root: Node) -> Self {
        crate::syntax::Node::from(root).into()
    }

    /// The top node.
    #[deprecated(note = "use `root_node`")]
    pub fn root(&self) -> &Node {
        self.view.get_or_init(|| Node::from(self.root_node()))
    }

    /// A tree with another root, and those of this tree's definitions that the root leads to.
    #[deprecated(note = "use `with_root_node`")]
    #[must_use]
    pub fn with_root(&self, root: Node) -> Self {
        self.with_root_node(root.into())
    }

    /// The behaviour blocks: the children of a root selector, or else the root alone.
    #[deprecated(note = "use `block_nodes`")]
    pub fn blocks(&self) -> &[Node] {
        match self.root() {
            root @ Node::Selector(_) => root.children(),
            root => std::slice::from_ref(root),
        }
    }

    /// A tree with other [blocks](Self::blocks), under a selector that is reactive if this one's is.
    #[deprecated(note = "use `with_block_nodes`")]
    #[must_use]
    pub fn with_blocks(&self, blocks: Vec<Node>) -> Self {
        self.with_block_nodes(blocks.into_iter().map(Into::into).collect())
    }
}

impl Subtree {
    /// What the name stands for. A definition that is a single name is wrapped in a sequence.
    #[deprecated(note = "use `body`")]
    pub fn definition(&self) -> &Node {
        self.view.get_or_init(|| Node::from(self.body()))
    }
}

impl Runner {
    /// See [`Runner::branches`].
    #[deprecated(note = "use `branches`")]
    pub fn trail<'a>(
        &'a self,
        explorer: &'a mut TraceMatcher,
    ) -> Option<impl Iterator<Item = (BranchId, BranchTarget)> + 'a> {
        self.branches(explorer)
    }

    /// See [`Runner::into_branch_trace`].
    #[deprecated(note = "use `into_branch_trace`")]
    pub fn into_trail(self) -> Option<BranchTrace> {
        self.into_branch_trace()
    }
}

impl TraceMatcher {
    /// See [`TraceMatcher::target`].
    #[deprecated(note = "use `target`")]
    #[inline]
    pub fn answer(&mut self, program: &Program, question: BranchId) -> BranchTarget {
        self.target(program, question)
    }
}

impl LockstepGroup<'_> {
    /// See [`LockstepGroup::indices`].
    #[deprecated(note = "use `indices`")]
    pub fn places(&self) -> impl ExactSizeIterator<Item = usize> {
        self.indices()
    }
}

/// See [`with_confusable_hint`].
#[deprecated(note = "use `with_confusable_hint`")]
pub fn with_look_alike(message: &str, line: &str) -> String {
    with_confusable_hint(message, line)
}
