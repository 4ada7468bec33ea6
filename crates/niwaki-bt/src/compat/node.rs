//! The node type of version 0.1.0, and its conversions to and from the syntax tree.

use std::fmt::{self, Display, Formatter};

use super::branch::{Branch, REACTIVE, split_mark};
use super::formula::{Formula, Sum};
use crate::syntax;

/// A node of a later kind is viewed as a leaf, whose name is this and then the node as JSON.
const OPAQUE: &str = "<node>";

/// A node of a behaviour tree, with everything below it.
///
/// [`Node::branch`] and [`Node::children`] take any inner node apart, and [`Branch::with`] makes one.
/// A reactive node has no variant of its own, so that matches on this type stay exhaustive: it is a
/// `Sequence` or a `Selector` whose list ends in a mark, which `children` leaves out.
#[derive(Debug, Clone, PartialEq)]
#[deprecated(note = "use `syntax::Node`")]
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

    /// A leaf with its numbers, or an inner node's keyword with its count.
    pub fn label(&self) -> String {
        syntax::Node::from(self).label()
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

impl Display for Node {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        syntax::Node::from(self).fmt(f)
    }
}

impl From<&Node> for syntax::Node {
    fn from(node: &Node) -> Self {
        let all = || node.children().iter().map(Self::from).collect();
        let one = |child: &Node| Box::new(Self::from(child));
        match node {
            Node::Sequence(_) if node.is_reactive() => Self::ReactiveSequence(all()),
            Node::Selector(_) if node.is_reactive() => Self::ReactiveSelector(all()),
            Node::Sequence(_) => Self::Sequence(all()),
            Node::Selector(_) => Self::Selector(all()),
            Node::Loop(times, child) => Self::Loop(*times, one(child)),
            Node::Non(child) => Self::Non(one(child)),
            Node::UntilFails(child) => Self::UntilFails(one(child)),
            Node::UntilFailsLimited(times, child) => Self::UntilFailsLimited(*times, one(child)),
            Node::Named { name, .. } => match name.strip_prefix(OPAQUE).map(serde_json::from_str) {
                Some(Ok(node)) => node,
                _ => Formula::of(node).expect("a name is a formula").into(),
            },
        }
    }
}

impl From<Node> for syntax::Node {
    fn from(node: Node) -> Self {
        Self::from(&node)
    }
}

impl From<&syntax::Node> for Node {
    fn from(node: &syntax::Node) -> Self {
        let children = node.children().iter().map(Self::from);
        let list = children.chain(node.is_reactive().then(|| Self::named(REACTIVE)));
        let one = |child: &syntax::Node| Box::new(Self::from(child));
        let leaf = |name: &str| {
            let sums = node.exprs().iter().map(Sum::from).collect();
            let name = name.to_owned();
            Self::from(Formula { name, sums })
        };
        let mut terms = node.exprs().iter().flat_map(|expr| &expr.terms);
        let is_linear = terms.all(|term| term.measure().is_some());
        match node {
            syntax::Node::Sequence(_) | syntax::Node::ReactiveSequence(_) => {
                Self::Sequence(list.collect())
            }
            syntax::Node::Selector(_) | syntax::Node::ReactiveSelector(_) => {
                Self::Selector(list.collect())
            }
            syntax::Node::Loop(times, child) => Self::Loop(*times, one(child)),
            syntax::Node::Non(child) => Self::Non(one(child)),
            syntax::Node::UntilFails(child) => Self::UntilFails(one(child)),
            syntax::Node::UntilFailsLimited(times, child) => {
                Self::UntilFailsLimited(*times, one(child))
            }
            syntax::Node::Named { name, .. } if is_linear => leaf(name),
            syntax::Node::Comparison { relation, .. } if is_linear && relation.is_strict() => {
                leaf(relation.symbol())
            }
            _ => Self::named(OPAQUE.to_owned() + &serde_json::to_string(node).unwrap_or_default()),
        }
    }
}

impl From<syntax::Node> for Node {
    fn from(node: syntax::Node) -> Self {
        Self::from(&node)
    }
}
