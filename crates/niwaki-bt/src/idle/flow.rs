//! How a node can end, judged by its shape alone: any condition may give any answer at any time.

use crate::syntax::Node;
use crate::{Binding, Leaf, LeafKind, Vocabulary};

/// Indices into [`Flow::quiet`] and [`Flow::acted`].
pub(crate) const FAILS: usize = 0;
pub(crate) const SUCCEEDS: usize = 1;

/// What can happen between entering a node and leaving it.
#[derive(Clone, Copy)]
pub(crate) struct Flow {
    /// Whether it can fail, and whether it can succeed, without having acted.
    pub quiet: [bool; 2],
    /// The same after acting.
    pub acted: [bool; 2],
    /// Whether it can reach a request or a fallible action before it has acted.
    pub has_effects: bool,
    /// A bound on the instructions that one tick visits in it; `usize::MAX` if it can spin.
    pub visits: usize,
    /// How many of those would double if a reactive node watched it.
    unwatched: usize,
}

impl Flow {
    /// That of `sequence { }`.
    const EMPTY: Self = Self {
        quiet: [false, true],
        acted: [false; 2],
        has_effects: false,
        visits: 0,
        unwatched: 0,
    };

    /// The flow of a node, if actions keep to what is declared of them.
    pub fn of(node: &Node, vocabulary: &Vocabulary) -> Self {
        Self::with(node, vocabulary, false)
    }

    /// The same, if any action that is not known to take one step can end at any time, either way.
    pub fn at_worst(node: &Node, vocabulary: &Vocabulary) -> Self {
        Self::with(node, vocabulary, true)
    }

    fn with(node: &Node, vocabulary: &Vocabulary, is_wary: bool) -> Self {
        let node = vocabulary.opened(node);
        let (mut all, is_reactive) = (Self::EMPTY, node.is_reactive());
        for child in node.children() {
            // While this child is under way, the earlier ones can stop the node.
            all.acted[FAILS] |= is_reactive && all.quiet[FAILS];
            let next = Self::with(child, vocabulary, is_wary);
            let is_selector = node.is_selector();
            all = all.then(if is_selector { next.inverted() } else { next });
        }
        if is_reactive {
            let more = std::mem::take(&mut all.unwatched).saturating_add(node.children().len() + 3);
            all.visits = all.visits.saturating_add(more);
        }
        match *node {
            Node::Sequence(_) | Node::ReactiveSequence(_) => all,
            Node::Selector(_) | Node::ReactiveSelector(_) | Node::Non(_) => all.inverted(),
            Node::Loop(times, _) => all.succeeding().repeated(times),
            Node::UntilFailsLimited(times, _) => all.repeated(times).succeeding().inverted(),
            Node::UntilFails(_) => all.until_failure(),
            Node::Named { .. } | Node::Comparison { .. } => {
                let leaf = vocabulary.leaf_of(node);
                let kind = leaf.map_or(LeafKind::Action, Leaf::kind);
                let is_action = kind == LeafKind::Action;
                let is_open = is_wary && is_action && !leaf.is_some_and(Leaf::is_one_step);
                // A message that does not fail takes a step.
                let is_message = vocabulary.binding() == &Binding::Program;
                let can_fail = is_open || leaf.is_some_and(Leaf::can_fail);
                Self {
                    quiet: [!is_action || can_fail, !is_action || is_open && !is_message],
                    acted: [can_fail, is_action],
                    has_effects: can_fail || kind == LeafKind::Request,
                    visits: 1,
                    unwatched: 1,
                }
            }
        }
    }

    pub fn always_acts(self) -> bool {
        self.quiet == [false; 2]
    }

    /// This, and `next` if this succeeds.
    fn then(self, next: Self) -> Self {
        let (quiet, acted) = (self.quiet[SUCCEEDS], self.acted[SUCCEEDS]);
        if !quiet && !acted {
            return self;
        }
        let after_acting = |end: usize| next.acted[end] || acted && next.quiet[end];
        Self {
            quiet: [
                self.quiet[FAILS] || quiet && next.quiet[FAILS],
                quiet && next.quiet[SUCCEEDS],
            ],
            acted: [
                self.acted[FAILS] || after_acting(FAILS),
                after_acting(SUCCEEDS),
            ],
            has_effects: self.has_effects || quiet && next.has_effects,
            visits: self.visits.saturating_add(next.visits),
            unwatched: self.unwatched.saturating_add(next.unwatched),
        }
    }

    fn map_ends(mut self, change: fn([bool; 2]) -> [bool; 2]) -> Self {
        (self.quiet, self.acted) = (change(self.quiet), change(self.acted));
        self
    }

    fn inverted(self) -> Self {
        self.map_ends(|[fails, succeeds]| [succeeds, fails])
    }

    fn succeeding(self) -> Self {
        self.map_ends(|[fails, succeeds]| [false, fails || succeeds])
    }

    /// A sequence of this many rounds, with the visits that count them.
    fn repeated(self, times: u32) -> Self {
        // A third round has no way to end that the second lacks, and only quiet ones share a tick.
        let two = times.min(2) as usize;
        let rounds = if self.quiet[SUCCEEDS] {
            times as usize
        } else {
            two
        };
        let visits = self.visits.saturating_add(2).saturating_mul(rounds);
        let ends = std::iter::repeat_n(self, two).fold(Self::EMPTY, Self::then);
        let unwatched = self.unwatched.saturating_mul(rounds);
        Self {
            visits,
            unwatched,
            ..ends
        }
    }

    fn until_failure(self) -> Self {
        let mut rounds = self.then(self);
        if self.quiet[SUCCEEDS] {
            rounds.visits = usize::MAX;
        }
        rounds.map_ends(|[fails, _]| [fails, false])
    }
}
