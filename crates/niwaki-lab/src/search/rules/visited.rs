//! Random rules whose conditions tell visited states apart.

use std::collections::HashSet;

use niwaki_bt::syntax::{Expr, Node};
use niwaki_bt::{Leaf, Span, Tree, Vocabulary};
use niwaki_ge::Random;
use niwaki_play::Trace;

use super::condition::{Condition, Feature, MeasureKind, Observed, Test, short_number_between};
use crate::search::pick;

/// How often a condition is on a difference, if the game has comparable measures.
const DIFFERENCE_SHARE: f64 = 0.35;
/// How many ticks before an episode's end count as leading up to it.
const LAST_TICKS: usize = 12;
/// How often a rule is made for such a tick, since that is where a tree usually goes wrong.
const LAST_TICKS_SHARE: f64 = 0.3;
const STUMP_THRESHOLDS: usize = 16;
/// How many conditions are drawn for one, since some hold in every state.
const DRAWS: usize = 30;

pub(in crate::search) struct VisitedStates<'a> {
    pub observed: Observed<'a>,
    pub states: Vec<Vec<f64>>,
    /// The index of each episode's first.
    first_states: Vec<usize>,
    /// The indices of those that led up to an episode's end.
    last_states: Vec<usize>,
    /// The numbers of the leaves that were seen to fail.
    failing: HashSet<usize>,
    measures: Vec<Feature>,
    differences: Vec<Feature>,
}

impl<'a> VisitedStates<'a> {
    /// `None` unless the traces have measures.
    pub fn of(traces: &[Trace], vocabulary: &'a Vocabulary) -> Option<Self> {
        let observed = Observed::new(&traces.first()?.measures, vocabulary);
        let (mut states, mut first_states, mut last_states) = (Vec::new(), Vec::new(), Vec::new());
        for trace in traces {
            let (first, played) = (states.len(), trace.ticks.split_last()?.1);
            let whole = played
                .iter()
                .filter(|it| it.measures.len() == observed.names.len());
            states.extend(whole.map(|tick| tick.measures.clone()));
            first_states.extend((first < states.len()).then_some(first));
            last_states.extend(first.max(states.len().saturating_sub(LAST_TICKS))..states.len());
        }
        let visits = traces
            .iter()
            .flat_map(|it| &it.ticks)
            .flat_map(|it| &it.visits);
        let failing = visits.filter(|it| it.failed).map(|it| it.leaf).collect();
        let (measures, differences) = (observed.measures(), observed.differences());
        (!states.is_empty() && !measures.is_empty()).then_some(Self {
            observed,
            states,
            first_states,
            last_states,
            failing,
            measures,
            differences,
        })
    }

    /// The state in which each episode began.
    pub fn starts(&self) -> impl Iterator<Item = &Vec<f64>> {
        self.first_states.iter().map(|&index| &self.states[index])
    }

    /// A condition that holds in `state`, and fails in another visited one.
    fn condition_for(&self, state: &[f64], random: &mut Random) -> Option<Node> {
        let draw = |_| {
            let feature = match !self.differences.is_empty() && random.chance(DIFFERENCE_SHARE) {
                true => *pick(&self.differences, random),
                false => *pick(&self.measures, random),
            };
            let (own, other) = (
                feature.value(state),
                feature.value(pick::<Vec<f64>>(&self.states, random)),
            );
            if own == other || !(own - other).is_finite() {
                return None;
            }
            let is_exact = match self.observed.kind(feature)? {
                MeasureKind::Category => true,
                MeasureKind::Whole => random.chance(0.25),
                _ => false,
            };
            let near_own = own + (other - own) * random.uniform().max(0.02);
            let threshold = short_number_between(own.min(near_own), own.max(near_own));
            let test = match is_exact {
                true if random.chance(0.7) => Test::In(vec![own]),
                true => Test::Not(other),
                false if own > other => Test::Above(threshold),
                false => Test::Below(threshold),
            };
            Some(self.observed.node(&Condition { feature, test }))
        };
        (0..DRAWS).find_map(draw)
    }

    /// Up to `count` conditions that hold together in some visited state.
    pub fn conditions(&self, count: usize, random: &mut Random) -> Vec<Node> {
        let state = match random.chance(LAST_TICKS_SHARE) {
            true => &self.states[*pick(&self.last_states, random)],
            false => pick(&self.states, random),
        };
        (0..count)
            .filter_map(|_| self.condition_for(state, random))
            .collect()
    }

    /// That many random rules, and a last action.
    pub fn tree(&self, rules: usize, actions: &[&Leaf], random: &mut Random) -> Tree {
        let vocabulary = self.observed.vocabulary;
        let rule = |_| {
            let action = *pick(actions, random);
            // An action that can fail is a rule on its own.
            let has_failed = vocabulary
                .leaf_index(action.name())
                .is_some_and(|it| self.failing.contains(&it));
            // A program does not say which of its actions can.
            let can_fail = action.can_fail()
                || has_failed
                || vocabulary.binding().is_program() && random.chance(0.25);
            let count = if can_fail && random.chance(0.5) {
                0
            } else {
                *pick(&[1, 1, 1, 2], random)
            };
            Node::Sequence(
                [
                    self.conditions(count, random),
                    vec![with_constants(action, random)],
                ]
                .concat(),
            )
        };
        let mut blocks: Vec<_> = (0..rules).map(rule).collect();
        blocks.push(with_constants(pick::<&Leaf>(actions, random), random));
        Tree::from(Node::Selector(blocks)).folded()
    }

    /// `count` decision stumps: trees of one condition and two actions. Their thresholds divide each
    /// feature's range evenly, since good play keeps to states that random play seldom visits.
    pub fn stumps(&self, count: usize, actions: &[&Leaf], random: &mut Random) -> Vec<Tree> {
        let with_range = |&feature: &Feature| {
            let values = self
                .states
                .iter()
                .map(|it| feature.value(it))
                .filter(|it| it.is_finite());
            let (low, high) = (values.clone().reduce(f64::min)?, values.reduce(f64::max)?);
            (low < high).then_some((feature, low, (high - low) / STUMP_THRESHOLDS as f64))
        };
        let features: Vec<_> = self
            .measures
            .iter()
            .chain(&self.differences)
            .filter_map(with_range)
            .collect();
        let stump = |_| {
            let &(feature, low, step) = pick(&features, random);
            let low = low + step * random.below(STUMP_THRESHOLDS) as f64;
            let test = match self.observed.kind(feature) {
                Some(MeasureKind::Category) => {
                    Test::In(vec![feature.value(pick::<Vec<f64>>(&self.states, random))])
                }
                _ => Test::Above(short_number_between(low, low + step)),
            };
            let [then, otherwise] =
                [(); 2].map(|()| with_constants(pick::<&Leaf>(actions, random), random));
            let is_constant = then == otherwise;
            let rule = Node::Sequence(vec![self.observed.node(&Condition { feature, test }), then]);
            (!is_constant).then(|| Node::Selector(vec![rule, otherwise]).into())
        };
        (0..2 * count * usize::from(!features.is_empty()))
            .filter_map(stump)
            .take(count)
            .collect()
    }

    /// A measure's value in a random state, if that is finite.
    pub fn some_value(&self, name: &str, random: &mut Random) -> Option<f64> {
        let index = self.observed.names.iter().position(|it| it == name)?;
        Some(pick(&self.states, random)[index]).filter(|value| value.is_finite())
    }

    /// The name of another measure that is comparable with this one.
    pub fn similar_measure(&self, name: &str, random: &mut Random) -> Option<&str> {
        let names = &self.observed.names;
        let own = names.iter().position(|it| it == name)?;
        let similar = (0..names.len())
            .filter(|&other| other != own && self.observed.are_comparable(own, other));
        // Measures of one thing differ little, so the nearer of two is taken.
        let (similar, state): (Vec<_>, _) = (similar.collect(), pick(&self.states, random));
        let drawn = (0..2)
            .filter(|_| !similar.is_empty())
            .map(|_| *pick(&similar, random));
        let distance = |&other: &usize| (state[own] - state[other]).abs();
        drawn
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .map(|index| &*names[index])
    }
}

/// The action with plain numbers, which are mostly at the ends of their ranges.
pub(super) fn with_constants(action: &Leaf, random: &mut Random) -> Node {
    let constant = |span: &Span| {
        let share = *pick(&[0.0, 0.0, 0.25, 0.5, 0.75, 1.0, 1.0], random);
        Expr::from(span.nearest(span.low + share * (span.high - span.low)))
    };
    action.node(action.spans().iter().map(constant).collect())
}
