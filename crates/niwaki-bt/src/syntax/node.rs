//! The kinds of node, and accessors that work on any kind.

use std::slice;

use serde::{Deserialize, Serialize};

use super::expr::{Category, Expr, Operand, Relation};

/// A node of a behaviour tree, with everything below it.
///
/// A node that is run either succeeds or fails. Only actions take time: one that acts ends the tick,
/// and the next tick goes on from there. *Composites* (sequences and selectors) have any number of
/// children, *decorators* have one, and *leaves* have none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Node {
    /// Runs its children in order.
    ///
    /// - It fails as soon as a child fails, and succeeds once all have succeeded.
    /// - While a child is running, the earlier ones are not run again.
    /// - Without children, it succeeds.
    Sequence(Vec<Node>),
    /// Tries its children in order. Other libraries call it a fallback.
    ///
    /// - It succeeds as soon as a child succeeds, and fails once all have failed.
    /// - While a child is running, the earlier ones are not run again.
    /// - Without children, it fails.
    Selector(Vec<Node>),
    /// A sequence that starts again at its first child in every tick.
    ///
    /// - If the earlier children all succeed without acting, the running child goes on.
    /// - If one of them fails or acts, the running child is halted.
    ReactiveSequence(Vec<Node>),
    /// A selector that starts again at its first child in every tick.
    ///
    /// - If the earlier children all fail without acting, the running child goes on.
    /// - If one of them succeeds or acts, the running child is halted.
    ReactiveSelector(Vec<Node>),
    /// A selector that tries its children in a random order, which is drawn when it starts.
    RandomSelector(Vec<Node>),
    /// Runs its child this many times, whatever it returns, and succeeds.
    Loop(u32, Box<Node>),
    /// Runs its child and returns the opposite. Other libraries call it an inverter.
    Non(Box<Node>),
    /// Runs its child again and again until it fails, and fails.
    UntilFails(Box<Node>),
    /// Runs its child until it fails, at most this many times, and fails either way.
    UntilFailsLimited(u32, Box<Node>),
    /// Runs its child, and returns what that does. Searches and simplification leave it as it is,
    /// and [in its place](super::Tree::keeps_rules_of).
    Keep(Box<Node>),
    /// Runs its child for at most this many ticks.
    ///
    /// - If the child has acted in that many, the next tick halts it and fails.
    /// - Otherwise it returns what the child does.
    Timeout(u32, Box<Node>),
    /// Fails at once until this many ticks after its child last acted, and otherwise runs it.
    Cooldown(u32, Box<Node>),
    /// Runs its child with this probability, which is drawn when it starts, and otherwise fails.
    Chance(f64, Box<Node>),
    /// Runs the condition, action, request or sub-tree that the vocabulary has under this name, and
    /// returns what that does.
    Named {
        /// The name, which the parser spells as the vocabulary does.
        name: String,
        /// A value for each parameter: a plain number, or an expression that the game evaluates
        /// whenever it is called.
        args: Vec<Expr>,
    },
    /// A condition that succeeds if `expr` stands in `relation` to 0. It is written with the
    /// constant on the right: `Health < 20` is held as `Health - 20` and [`Relation::Less`].
    Comparison {
        /// The left side minus the right.
        expr: Expr,
        /// How it must compare with 0.
        relation: Relation,
    },
    /// A condition that succeeds if a category or a whole number has one of some values:
    /// `Stance == Crouching`, or `Cell in {1, 2, 3}`.
    OneOf {
        /// The measure's name.
        measure: String,
        /// The values.
        values: Vec<Category>,
        /// Whether it succeeds for all other values instead, as `!=` and `not in` do.
        is_negated: bool,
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

    /// A plain sequence, or else a plain selector.
    pub(crate) fn composite(is_sequence: bool, children: Vec<Node>) -> Self {
        match is_sequence {
            true => Self::Sequence(children),
            false => Self::Selector(children),
        }
    }

    /// The empty composite that always has this result.
    pub(crate) fn constant(succeeds: bool) -> Self {
        Self::composite(succeeds, Vec::new())
    }

    /// Stands in for a decorator's child until [`Node::with_children`] gives it one.
    pub(crate) fn no_child() -> Box<Self> {
        Box::new(Self::constant(true))
    }

    /// One node that runs `steps` in order: the only one, or else a sequence.
    pub(crate) fn from_steps(steps: Vec<Node>) -> Self {
        <[Node; 1]>::try_from(steps).map_or_else(Self::Sequence, |[only]| only)
    }

    /// The nodes directly below this one. A named sub-tree has none.
    pub fn children(&self) -> &[Node] {
        match self {
            Self::Sequence(children)
            | Self::Selector(children)
            | Self::ReactiveSequence(children)
            | Self::ReactiveSelector(children)
            | Self::RandomSelector(children) => children,
            Self::Loop(_, child)
            | Self::Non(child)
            | Self::UntilFails(child)
            | Self::UntilFailsLimited(_, child)
            | Self::Keep(child)
            | Self::Timeout(_, child)
            | Self::Cooldown(_, child)
            | Self::Chance(_, child) => slice::from_ref(child),
            Self::Named { .. } | Self::Comparison { .. } | Self::OneOf { .. } => &[],
        }
    }

    /// Its [children](Self::children), to change them.
    pub fn children_mut(&mut self) -> &mut [Node] {
        match self {
            Self::Sequence(children)
            | Self::Selector(children)
            | Self::ReactiveSequence(children)
            | Self::ReactiveSelector(children)
            | Self::RandomSelector(children) => children,
            Self::Loop(_, child)
            | Self::Non(child)
            | Self::UntilFails(child)
            | Self::UntilFailsLimited(_, child)
            | Self::Keep(child)
            | Self::Timeout(_, child)
            | Self::Cooldown(_, child)
            | Self::Chance(_, child) => slice::from_mut(child),
            Self::Named { .. } | Self::Comparison { .. } | Self::OneOf { .. } => &mut [],
        }
    }

    /// A node of the same kind with other children.
    ///
    /// A decorator that is not given exactly one child runs them as a sequence. A reactive node that
    /// is given none becomes a plain one. A leaf ignores them.
    #[must_use]
    pub fn with_children(&self, children: Vec<Node>) -> Self {
        let one = |children| Box::new(Self::from_steps(children));
        match *self {
            Self::ReactiveSequence(_) if !children.is_empty() => Self::ReactiveSequence(children),
            Self::ReactiveSelector(_) if !children.is_empty() => Self::ReactiveSelector(children),
            Self::Sequence(_) | Self::ReactiveSequence(_) => Self::Sequence(children),
            Self::Selector(_) | Self::ReactiveSelector(_) => Self::Selector(children),
            Self::Loop(times, _) => Self::Loop(times, one(children)),
            Self::RandomSelector(_) => Self::RandomSelector(children),
            Self::Keep(_) => Self::Keep(one(children)),
            Self::Timeout(ticks, _) => Self::Timeout(ticks, one(children)),
            Self::Cooldown(ticks, _) => Self::Cooldown(ticks, one(children)),
            Self::Chance(probability, _) => Self::Chance(probability, one(children)),
            Self::Non(_) => Self::Non(one(children)),
            Self::UntilFails(_) => Self::UntilFails(one(children)),
            Self::UntilFailsLimited(times, _) => Self::UntilFailsLimited(times, one(children)),
            Self::Named { .. } | Self::Comparison { .. } | Self::OneOf { .. } => self.clone(),
        }
    }

    /// The reactive form of a plain sequence or selector, or the plain form of a reactive one.
    /// Other nodes have none.
    pub fn with_reactivity_toggled(&self) -> Option<Self> {
        let kind = match self {
            Self::Sequence(_) => Self::ReactiveSequence,
            Self::Selector(_) => Self::ReactiveSelector,
            Self::ReactiveSequence(_) => Self::Sequence,
            Self::ReactiveSelector(_) => Self::Selector,
            _ => return None,
        };
        Some(kind(Vec::new()).with_children(self.children().to_vec()))
    }

    /// This node and all below it, in pre-order: the order in which they are written.
    pub fn walk(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children().iter().rev());
            Some(node)
        })
    }

    /// The number of nodes from this one down. A named sub-tree counts as one.
    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Self::size).sum::<usize>()
    }

    /// Whether it is a sequence, plain or reactive.
    pub fn is_sequence(&self) -> bool {
        matches!(self, Self::Sequence(_) | Self::ReactiveSequence(_))
    }

    /// Whether it is a selector that goes in order, plain or reactive.
    pub fn is_selector(&self) -> bool {
        matches!(self, Self::Selector(_) | Self::ReactiveSelector(_))
    }

    /// Whether it is a reactive sequence or selector.
    pub fn is_reactive(&self) -> bool {
        matches!(self, Self::ReactiveSequence(_) | Self::ReactiveSelector(_))
    }

    /// Whether it is a name or a condition on measures, and so cannot have children.
    pub fn is_leaf(&self) -> bool {
        matches!(
            self,
            Self::Named { .. } | Self::Comparison { .. } | Self::OneOf { .. }
        )
    }

    /// Whether it is of a kind that has exactly one child.
    pub fn is_decorator(&self) -> bool {
        !(self.is_leaf()
            || self.is_sequence()
            || self.is_selector()
            || matches!(self, Self::RandomSelector(_)))
    }

    /// Whether it is a timeout or a cooldown.
    pub fn is_timer(&self) -> bool {
        matches!(self, Self::Timeout(..) | Self::Cooldown(..))
    }

    /// Whether it draws random numbers.
    pub fn is_random(&self) -> bool {
        matches!(self, Self::Chance(..) | Self::RandomSelector(_))
    }

    /// Whether it can halt an action below it.
    pub(crate) fn can_halt(&self) -> bool {
        self.is_reactive() || matches!(self, Self::Timeout(..))
    }

    /// Whether it is a [`Node::Comparison`].
    pub fn is_comparison(&self) -> bool {
        matches!(self, Self::Comparison { .. })
    }

    /// The operand of a comparison that is just `any(…)` or `known(…)`.
    pub fn as_test(&self) -> Option<&Operand> {
        match self {
            Self::Comparison {
                expr,
                relation: Relation::Greater,
            } if expr.numbers().eq([1.0, 0.0]) => {
                Some(&expr.terms[0].operand).filter(|it| it.is_test())
            }
            _ => None,
        }
    }

    /// The name of a [`Node::Named`].
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The rounds of a loop, or the ticks of a timer.
    pub fn count(&self) -> Option<u32> {
        match self {
            Self::Loop(times, _)
            | Self::UntilFailsLimited(times, _)
            | Self::Timeout(times, _)
            | Self::Cooldown(times, _) => Some(*times),
            _ => None,
        }
    }

    /// Its [count](Self::count), to change it.
    pub fn count_mut(&mut self) -> Option<&mut u32> {
        match self {
            Self::Loop(times, _)
            | Self::UntilFailsLimited(times, _)
            | Self::Timeout(times, _)
            | Self::Cooldown(times, _) => Some(times),
            _ => None,
        }
    }

    /// A name's arguments, or a comparison's one expression. Other nodes have none.
    pub fn exprs(&self) -> &[Expr] {
        match self {
            Self::Named { args, .. } => args,
            Self::Comparison { expr, .. } => slice::from_ref(expr),
            _ => &[],
        }
    }

    /// Its [expressions](Self::exprs), to change them.
    pub fn exprs_mut(&mut self) -> &mut [Expr] {
        match self {
            Self::Named { args, .. } => args,
            Self::Comparison { expr, .. } => slice::from_mut(expr),
            _ => &mut [],
        }
    }

    /// The real numbers in its own expressions: for each in turn, its weights and then its constant.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.exprs().iter().flat_map(Expr::numbers)
    }
}
