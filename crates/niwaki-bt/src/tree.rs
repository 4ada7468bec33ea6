//! Trees as plain data.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::branch::split_mark;
use crate::vocabulary::{dependencies_first, key};
use crate::{Branch, CompileError, ParseError, Subtree, Vocabulary, notation, xml};

/// A node of a behaviour tree, with everything below it.
///
/// [`Node::branch`] and [`Node::children`] take any inner node apart, and [`Branch::with`] makes one.
/// A reactive node has no variant of its own, so that matches on this type stay exhaustive: it is a
/// `Sequence` or a `Selector` whose list ends in a mark, which `children` leaves out.
#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    /// Runs its children in order until one fails, and fails if one did.
    Sequence(Vec<Node>),
    /// Runs its children in order until one succeeds, and succeeds if one did.
    Selector(Vec<Node>),
    /// Runs its child this many times, whatever it returns, and succeeds.
    Loop(u32, Box<Node>),
    /// Runs its child and returns the opposite.
    Non(Box<Node>),
    /// Runs its child until it fails, and fails.
    UntilFails(Box<Node>),
    /// Runs its child until it fails, at most this many times, and fails either way.
    UntilFailsLimited(u32, Box<Node>),
    /// A leaf or a sub-tree of the vocabulary. [`Formula`](crate::Formula) reads and makes those
    /// with arithmetic.
    Named {
        /// The name, which the parser spells as the vocabulary does.
        name: String,
        /// A number for each of the leaf's parameters.
        args: Vec<f64>,
    },
}

impl Node {
    /// A leaf or sub-tree without arguments.
    pub fn named(name: impl Into<String>) -> Self {
        Self::Named {
            name: name.into(),
            args: Vec::new(),
        }
    }

    /// The nodes directly below this one. A named sub-tree has none.
    pub fn children(&self) -> &[Node] {
        match self {
            Self::Sequence(list) | Self::Selector(list) => split_mark(list).0,
            Self::Loop(_, child)
            | Self::Non(child)
            | Self::UntilFails(child)
            | Self::UntilFailsLimited(_, child) => std::slice::from_ref(child),
            Self::Named { .. } => &[],
        }
    }

    /// The number of nodes from this one down. A named sub-tree counts as one.
    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Self::size).sum::<usize>()
    }

    /// The names from this node down, in the order in which they are written.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Self::Named { name, .. } => return Some(name.as_str()),
                    node => pending.extend(node.children().iter().rev()),
                }
            }
        })
    }

    /// Whether it is a reactive sequence or selector.
    pub fn is_reactive(&self) -> bool {
        self.branch().is_some_and(Branch::is_reactive)
    }

    /// What a node is apart from its children, or `None` for a name.
    pub fn branch(&self) -> Option<Branch> {
        Some(match *self {
            Self::Sequence(ref list) => Branch::composite(true, split_mark(list).1),
            Self::Selector(ref list) => Branch::composite(false, split_mark(list).1),
            Self::Loop(times, _) => Branch::Loop(times),
            Self::Non(_) => Branch::Non,
            Self::UntilFails(_) => Branch::UntilFails,
            Self::UntilFailsLimited(times, _) => Branch::UntilFailsLimited(times),
            Self::Named { .. } => return None,
        })
    }
}

/// A behaviour tree. It displays in the notation that [`Tree::parse`] reads.
///
/// It carries the definitions of the sub-trees that it uses and that are not the game's.
#[derive(Debug, Clone)]
pub struct Tree {
    root: Node,
    /// Those that the root uses, each after those that it uses itself.
    definitions: Vec<Subtree>,
    /// A line that is written in front, as a comment.
    pub(crate) note: Option<String>,
}

impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root && self.definitions == other.definitions
    }
}

impl Tree {
    /// A tree with this root. Its names are checked when it is compiled.
    pub fn new(root: Node) -> Self {
        Self {
            root,
            definitions: Vec::new(),
            note: None,
        }
    }

    /// A tree with copies of the user's definitions in `vocabulary` that `root` uses.
    pub(crate) fn within(root: Node, vocabulary: &Vocabulary) -> Self {
        if vocabulary.user_subtrees().is_empty() {
            return Self::new(root);
        }
        Self::using(root, |name| vocabulary.user_subtree(name))
    }

    fn using<'a>(root: Node, find: impl Fn(&str) -> Option<&'a Subtree>) -> Self {
        let used = dependencies_first(root.names().filter_map(&find).collect(), &find)
            .expect("definitions are checked for cycles when they are read");
        Self {
            root,
            definitions: used.into_iter().cloned().collect(),
            note: None,
        }
    }

    /// Reads a tree: the papers' or BehaviorTree.CPP's XML if the text starts with `<`, and the
    /// notation otherwise.
    pub fn parse(text: &str, vocabulary: &Vocabulary) -> Result<Self, ParseError> {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_start().starts_with('<') {
            xml::read(text, vocabulary)
        } else {
            notation::read_tree(text, vocabulary)
        }
    }

    /// A tree with another root, and those of this tree's definitions that the root leads to.
    #[must_use]
    pub fn with_root(&self, root: Node) -> Self {
        if self.definitions.is_empty() {
            return Self::new(root);
        }
        let by_key: HashMap<_, _> = self
            .definitions
            .iter()
            .map(|own| (key(own.name()), own))
            .collect();
        Self::using(root, |name| by_key.get(&key(name)).copied())
    }

    /// `base` with the tree's own definitions, which replace a user's of the same name.
    ///
    /// If they do not fit `base`, it is returned as it is, and compiling the tree says why.
    pub fn vocabulary(&self, base: &Vocabulary) -> Vocabulary {
        self.try_vocabulary(base)
            .map_or_else(|_| base.clone(), Cow::into_owned)
    }

    pub(crate) fn try_vocabulary<'a>(
        &self,
        base: &'a Vocabulary,
    ) -> Result<Cow<'a, Vocabulary>, CompileError> {
        let is_known = |own: &Subtree| base.user_subtree(own.name()) == Some(own);
        if self.definitions.iter().all(is_known) {
            return Ok(Cow::Borrowed(base));
        }
        let extended = base.with_user_subtrees(&self.definitions);
        extended.map(Cow::Owned).map_err(|(_, cause)| cause)
    }

    pub(crate) fn definitions(&self) -> &[Subtree] {
        &self.definitions
    }

    /// The tree in the papers' XML, with each sub-tree written out under its name.
    pub fn to_xml(&self, vocabulary: &Vocabulary) -> String {
        xml::write(
            &self.root,
            self.note.as_deref(),
            &self.vocabulary(vocabulary),
        )
    }

    /// The definition of the sub-tree that the root names, or else the tree as it is.
    #[must_use]
    pub fn opened(&self, vocabulary: &Vocabulary) -> Self {
        let vocabulary = self.vocabulary(vocabulary);
        match vocabulary.subtree_at(&self.root) {
            Some(subtree) => Self::within(subtree.definition().clone(), &vocabulary),
            None => self.clone(),
        }
    }

    /// The top node.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// The number of nodes. A named sub-tree counts as one.
    pub fn size(&self) -> usize {
        self.root.size()
    }

    /// The place among [`Tree::blocks`] of the one that holds the node with this pre-order index.
    pub fn block_of(&self, node: usize) -> usize {
        let sizes = self.blocks().iter().map(Node::size);
        let first = self.size() - sizes.clone().sum::<usize>();
        let ends = sizes.scan(first, |end, size| {
            *end += size;
            Some(*end)
        });
        ends.take_while(|&end| end <= node).count()
    }

    /// The behaviour blocks: the children of a root selector, or else the root alone.
    pub fn blocks(&self) -> &[Node] {
        match &self.root {
            Node::Selector(_) => self.root.children(),
            root => std::slice::from_ref(root),
        }
    }

    /// A tree with other [blocks](Self::blocks), under a selector that is reactive if this one's is.
    #[must_use]
    pub fn with_blocks(&self, blocks: Vec<Node>) -> Self {
        let is_reactive = self.root.branch() == Some(Branch::ReactiveSelector);
        self.with_root(Branch::composite(false, is_reactive).with(blocks))
    }
}

impl From<Node> for Tree {
    fn from(root: Node) -> Self {
        Self::new(root)
    }
}
