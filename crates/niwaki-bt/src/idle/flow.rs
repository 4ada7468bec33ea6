//! How a node can end, judged by its shape alone: any condition may give any answer at any time.

use crate::{LeafKind, Node, Vocabulary};

/// Indices into [`Flow::quiet`] and [`Flow::acted`].
pub(super) const FAILS: usize = 0;
pub(super) const SUCCEEDS: usize = 1;

/// What can happen between entering a node and leaving it.
#[derive(Clone, Copy)]
pub(super) struct Flow {
    /// Whether it can fail, and whether it can succeed, without having acted.
    pub quiet: [bool; 2],
    /// The same after acting.
    pub acted: [bool; 2],
    /// Whether it can reach a request or a fallible action before it has acted.
    pub has_effects: bool,
    /// A bound on the instructions that one tick visits in it; `usize::MAX` if it can spin.
    pub visits: usize,
}

impl Flow {
    /// That of `sequence { }`.
    const EMPTY: Self = Self {
        quiet: [false, true],
        acted: [false; 2],
        has_effects: false,
        visits: 0,
    };

    /// The flow of a node that compiles with this vocabulary.
    pub fn of(node: &Node, vocabulary: &Vocabulary) -> Self {
        let node = vocabulary.opened(node);
        let mut all = Self::EMPTY;
        for child in node.children() {
            let next = Self::of(child, vocabulary);
            let is_selector = matches!(node, Node::Selector(_));
            all = all.then(if is_selector { next.inverted() } else { next });
        }
        match *node {
            Node::Sequence(_) => all,
            Node::Selector(_) | Node::Non(_) => all.inverted(),
            Node::Loop(times, _) => all.succeeding().repeated(times),
            Node::UntilFailsLimited(times, _) => all.repeated(times).succeeding().inverted(),
            Node::UntilFails(_) => all.until_failure(),
            Node::Named { ref name, .. } => {
                let index = vocabulary.leaf_index(name).expect("the node compiles");
                let leaf = &vocabulary.leaves()[index];
                let is_action = leaf.kind() == LeafKind::Action;
                Self {
                    quiet: [!is_action || leaf.can_fail(), !is_action],
                    acted: [leaf.can_fail(), is_action],
                    has_effects: leaf.can_fail() || leaf.kind() == LeafKind::Request,
                    visits: 1,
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
        Self { visits, ..ends }
    }

    fn until_failure(self) -> Self {
        let mut rounds = self.then(self);
        if self.quiet[SUCCEEDS] {
            rounds.visits = usize::MAX;
        }
        rounds.map_ends(|[fails, _]| [fails, false])
    }
}
