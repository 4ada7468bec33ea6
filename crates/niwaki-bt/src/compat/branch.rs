//! The kinds of inner node.

use std::fmt::{self, Display, Formatter};

use super::node::Node;

/// The name of the item that ends a reactive node's list. No leaf can have it.
pub(super) const REACTIVE: &str = "<reactive>";

/// An inner node without its children. It displays as its keyword, with its count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[deprecated(note = "match on `syntax::Node`, or use its `with_children`")]
pub enum Branch {
    /// See [`Node::Sequence`].
    Sequence,
    /// See [`Node::Selector`].
    Selector,
    /// A sequence that runs the earlier children again in every tick, before it goes on with the one
    /// under way. If one of them fails or acts, that one is halted.
    ReactiveSequence,
    /// A selector that does the same, and halts if an earlier child succeeds or acts.
    ReactiveSelector,
    /// See [`Node::Loop`].
    Loop(u32),
    /// See [`Node::Non`].
    Non,
    /// See [`Node::UntilFails`].
    UntilFails,
    /// See [`Node::UntilFailsLimited`].
    UntilFailsLimited(u32),
}

impl Branch {
    /// A sequence, or else a selector.
    pub(super) fn composite(is_sequence: bool, is_reactive: bool) -> Self {
        match (is_sequence, is_reactive) {
            (true, false) => Self::Sequence,
            (false, false) => Self::Selector,
            (true, true) => Self::ReactiveSequence,
            (false, true) => Self::ReactiveSelector,
        }
    }

    /// For a sequence or a selector, the result after which it goes on to its next child.
    fn goes_on(self) -> Option<bool> {
        match self {
            Self::Sequence | Self::ReactiveSequence => Some(true),
            Self::Selector | Self::ReactiveSelector => Some(false),
            Self::Loop(_) | Self::Non | Self::UntilFails | Self::UntilFailsLimited(_) => None,
        }
    }

    /// Whether it runs earlier children again in every tick.
    pub fn is_reactive(self) -> bool {
        matches!(self, Self::ReactiveSequence | Self::ReactiveSelector)
    }

    /// The reactive twin of a sequence or a selector, and the plain twin of a reactive one.
    pub fn twin(self) -> Option<Self> {
        Some(Self::composite(self.goes_on()?, !self.is_reactive()))
    }

    /// The node of this kind. A filter that is not given exactly one child runs them as a sequence.
    pub fn with(self, mut children: Vec<Node>) -> Node {
        let one = |children: Vec<Node>| {
            Box::new(<[Node; 1]>::try_from(children).map_or_else(Node::Sequence, |[only]| only))
        };
        if self.is_reactive() && !children.is_empty() {
            children.push(Node::named(REACTIVE));
        }
        match self {
            Self::Sequence | Self::ReactiveSequence => Node::Sequence(children),
            Self::Selector | Self::ReactiveSelector => Node::Selector(children),
            Self::Loop(times) => Node::Loop(times, one(children)),
            Self::Non => Node::Non(one(children)),
            Self::UntilFails => Node::UntilFails(one(children)),
            Self::UntilFailsLimited(times) => Node::UntilFailsLimited(times, one(children)),
        }
    }
}

impl Display for Branch {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        // A reactive node without children would be a plain one.
        f.write_str(&self.with(vec![Node::Sequence(Vec::new())]).label())
    }
}

/// The children in a sequence's or a selector's list, and whether it is a reactive one.
pub(super) fn split_mark(list: &[Node]) -> (&[Node], bool) {
    match list {
        [children @ .., Node::Named { name, .. }] if name == REACTIVE => (children, true),
        children => (children, false),
    }
}
