//! How a node can end, judged by its shape alone: any condition may give any answer at any time.

use crate::syntax::Node;
use crate::vocabulary::{Leaf, LeafKind, Vocabulary};

/// Indices into [`Outcomes::instant`] and [`Outcomes::acted`].
pub(crate) const FAILS: usize = 0;
pub(crate) const SUCCEEDS: usize = 1;

/// What can happen between entering a node and leaving it.
#[derive(Clone, Copy)]
pub(crate) struct Outcomes {
    /// Whether it can fail, and whether it can succeed, instantly: without having acted.
    pub instant: [bool; 2],
    /// The same after acting.
    pub acted: [bool; 2],
    /// Whether it can reach a request, a fallible action, a timer or chance before it has acted.
    pub has_effects: bool,
    /// A bound on the instructions that one tick visits in it; `usize::MAX` if it can spin.
    pub visits: usize,
    /// How many of those visits are of leaves that a reactive node above would make interruptible,
    /// which doubles them.
    leaf_visits: usize,
}

impl Outcomes {
    /// The outcomes of `sequence { }`.
    const EMPTY: Self = Self {
        instant: [false, true],
        acted: [false; 2],
        has_effects: false,
        visits: 0,
        leaf_visits: 0,
    };

    /// The outcomes of a node, if actions keep to what is declared of them.
    pub fn of(node: &Node, vocabulary: &Vocabulary) -> Self {
        Self::with(node, vocabulary, false)
    }

    /// The same, if any action that is not known to take one step can end at any time, either way.
    pub fn at_worst(node: &Node, vocabulary: &Vocabulary) -> Self {
        Self::with(node, vocabulary, true)
    }

    fn with(node: &Node, vocabulary: &Vocabulary, is_worst_case: bool) -> Self {
        let node = vocabulary.expand(node);
        if let Node::RandomSelector(children) = node {
            let each = children
                .iter()
                .map(|it| Self::with(it, vocabulary, is_worst_case));
            return Self::in_any_order(&each.collect::<Vec<_>>());
        }
        let (mut all, is_reactive) = (Self::EMPTY, node.is_reactive());
        for child in node.children() {
            // While this child is under way, the earlier ones can stop the node.
            all.acted[FAILS] |= is_reactive && all.instant[FAILS];
            let next = Self::with(child, vocabulary, is_worst_case);
            let is_selector = node.is_selector();
            all = all.then(if is_selector { next.inverted() } else { next });
        }
        if is_reactive || node.is_timer() {
            let more =
                std::mem::take(&mut all.leaf_visits).saturating_add(node.children().len() + 3);
            all.visits = all.visits.saturating_add(more);
        }
        match *node {
            Node::Sequence(_) | Node::ReactiveSequence(_) => all,
            Node::Selector(_) | Node::ReactiveSelector(_) | Node::Non(_) => all.inverted(),
            Node::Loop(times, _) => all.succeeding().repeated(times),
            Node::UntilFailsLimited(times, _) => all.repeated(times).succeeding().inverted(),
            Node::UntilFails(_) => all.until_failure(),
            Node::Keep(_) => all,
            Node::Timeout(ticks, _) => all.may_also_fail(ticks == 0, true),
            Node::Cooldown(..) | Node::Chance(..) => all.may_also_fail(true, false),
            Node::RandomSelector(_) => unreachable!("it is handled above"),
            Node::Named { .. } | Node::Comparison { .. } | Node::OneOf { .. } => {
                let leaf = vocabulary.leaf_of(node);
                let kind = leaf.map_or(LeafKind::Action, Leaf::kind);
                let is_action = kind == LeafKind::Action;
                let is_unrestricted =
                    is_worst_case && is_action && !leaf.is_some_and(Leaf::is_one_step);
                // An action that is sent to a program takes a step unless it fails.
                let is_message = vocabulary.binding().is_program();
                let can_fail = is_unrestricted || leaf.is_some_and(Leaf::can_fail);
                Self {
                    instant: [
                        !is_action || can_fail,
                        !is_action || is_unrestricted && !is_message,
                    ],
                    acted: [can_fail, is_action],
                    has_effects: can_fail || kind == LeafKind::Request,
                    visits: 1,
                    leaf_visits: 1,
                }
            }
        }
    }

    pub fn always_acts(self) -> bool {
        self.instant == [false; 2]
    }

    /// The outcomes of a sequence of this node and `next`.
    fn then(self, next: Self) -> Self {
        let (instant, acted) = (self.instant[SUCCEEDS], self.acted[SUCCEEDS]);
        if !instant && !acted {
            return self;
        }
        let after_acting = |end: usize| next.acted[end] || acted && next.instant[end];
        Self {
            instant: [
                self.instant[FAILS] || instant && next.instant[FAILS],
                instant && next.instant[SUCCEEDS],
            ],
            acted: [
                self.acted[FAILS] || after_acting(FAILS),
                after_acting(SUCCEEDS),
            ],
            has_effects: self.has_effects || instant && next.has_effects,
            visits: self.visits.saturating_add(next.visits),
            leaf_visits: self.leaf_visits.saturating_add(next.leaf_visits),
        }
    }

    /// The outcomes of a timer or a chance around this node.
    fn may_also_fail(mut self, instantly: bool, after_acting: bool) -> Self {
        self.instant[FAILS] |= instantly;
        self.acted[FAILS] |= after_acting;
        (self.has_effects, self.visits) = (true, self.visits.saturating_add(1));
        self
    }

    /// The outcomes of a random selector of `children`.
    fn in_any_order(children: &[Self]) -> Self {
        let any = |test: fn(&Self) -> bool| children.iter().any(test);
        let all = |test: fn(&Self) -> bool| children.iter().all(test);
        let total = |of: fn(&Self) -> usize| children.iter().map(of).fold(0, usize::saturating_add);
        let (succeeds_at_once, fails_late) =
            (any(|it| it.instant[SUCCEEDS]), any(|it| it.acted[FAILS]));
        Self {
            instant: [all(|it| it.instant[FAILS]), succeeds_at_once],
            acted: [
                fails_late && all(|it| it.instant[FAILS] || it.acted[FAILS]),
                any(|it| it.acted[SUCCEEDS]) || fails_late && succeeds_at_once,
            ],
            has_effects: true,
            visits: total(|it| it.visits).saturating_add(children.len() + 2),
            leaf_visits: total(|it| it.leaf_visits),
        }
    }

    fn map_ends(mut self, change: fn([bool; 2]) -> [bool; 2]) -> Self {
        (self.instant, self.acted) = (change(self.instant), change(self.acted));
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
        // A third round cannot end in a way that the second cannot. Only instant rounds share a
        // tick.
        let two = times.min(2) as usize;
        let rounds = if self.instant[SUCCEEDS] {
            times as usize
        } else {
            two
        };
        let visits = self.visits.saturating_add(2).saturating_mul(rounds);
        let ends = std::iter::repeat_n(self, two).fold(Self::EMPTY, Self::then);
        let leaf_visits = self.leaf_visits.saturating_mul(rounds);
        Self {
            visits,
            leaf_visits,
            ..ends
        }
    }

    fn until_failure(self) -> Self {
        let mut rounds = self.then(self);
        if self.instant[SUCCEEDS] {
            rounds.visits = usize::MAX;
        }
        rounds.map_ends(|[fails, _]| [fails, false])
    }
}
