//! Trees as plain data.

use crate::{ParseError, Vocabulary, notation, xml};

/// A node of a behaviour tree, with everything below it.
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
    /// A leaf or a sub-tree of the vocabulary.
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
            Self::Sequence(children) | Self::Selector(children) => children,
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

    /// What a node is apart from its children, or `None` for a name.
    pub(crate) fn branch(&self) -> Option<Branch> {
        Some(match *self {
            Self::Sequence(_) => Branch::Sequence,
            Self::Selector(_) => Branch::Selector,
            Self::Loop(times, _) => Branch::Loop(times),
            Self::Non(_) => Branch::Non,
            Self::UntilFails(_) => Branch::UntilFails,
            Self::UntilFailsLimited(times, _) => Branch::UntilFailsLimited(times),
            Self::Named { .. } => return None,
        })
    }
}

/// An inner node without its children.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Branch {
    Sequence,
    Selector,
    Loop(u32),
    Non,
    UntilFails,
    UntilFailsLimited(u32),
}

impl Branch {
    pub(crate) fn is_filter(self) -> bool {
        !matches!(self, Self::Sequence | Self::Selector)
    }

    /// A filter that is not given exactly one child runs its children as a sequence.
    pub(crate) fn with(self, children: Vec<Node>) -> Node {
        let one = |children: Vec<Node>| {
            Box::new(<[Node; 1]>::try_from(children).map_or_else(Node::Sequence, |[only]| only))
        };
        match self {
            Self::Sequence => Node::Sequence(children),
            Self::Selector => Node::Selector(children),
            Self::Loop(times) => Node::Loop(times, one(children)),
            Self::Non => Node::Non(one(children)),
            Self::UntilFails => Node::UntilFails(one(children)),
            Self::UntilFailsLimited(times) => Node::UntilFailsLimited(times, one(children)),
        }
    }
}

/// A behaviour tree. It displays in the notation that [`Tree::parse`] reads.
#[derive(Debug, Clone, PartialEq)]
pub struct Tree {
    root: Node,
}

impl Tree {
    /// A tree with this root. Its names are checked when it is compiled.
    pub fn new(root: Node) -> Self {
        Self { root }
    }

    /// Reads a tree: XML if the text starts with `<`, and the notation otherwise.
    pub fn parse(text: &str, vocabulary: &Vocabulary) -> Result<Self, ParseError> {
        let text = text.trim_start_matches('\u{feff}');
        let root = if text.trim_start().starts_with('<') {
            xml::read(text, vocabulary)?
        } else {
            notation::read_tree(text, vocabulary)?
        };
        Ok(Self { root })
    }

    /// The tree in the papers' XML, with each sub-tree written out under its name.
    pub fn to_xml(&self, vocabulary: &Vocabulary) -> String {
        xml::write(&self.root, vocabulary)
    }

    /// The definition of the sub-tree that the root names, or else the tree as it is.
    #[must_use]
    pub fn opened(&self, vocabulary: &Vocabulary) -> Self {
        let subtree = match self.root() {
            Node::Named { name, .. } => vocabulary.subtree(name),
            _ => None,
        };
        subtree.map_or_else(|| self.clone(), |it| it.definition().clone().into())
    }

    /// The top node.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// The number of nodes. A named sub-tree counts as one.
    pub fn size(&self) -> usize {
        self.root.size()
    }

    /// The behaviour blocks: the children of a root selector, or else the root alone.
    pub fn blocks(&self) -> &[Node] {
        match &self.root {
            Node::Selector(children) => children,
            root => std::slice::from_ref(root),
        }
    }
}

impl From<Node> for Tree {
    fn from(root: Node) -> Self {
        Self { root }
    }
}
