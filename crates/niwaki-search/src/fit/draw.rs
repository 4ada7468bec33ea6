//! Random rules whose conditions tell visited states apart.

use niwaki_bt::syntax::Expr;
use niwaki_bt::{Leaf, Node, Span, Tree};
use niwaki_ge::Random;
use niwaki_play::Nearby;

use super::best_box::near_cell;
use super::clause::{Clause, State};
use super::condition::{Condition, Feature, MeasureKind, Test, short_number_between};
use super::visited::{UNSURE, VisitedStates};
use crate::chance::{choose, choose_weighted, pick};
use crate::edit::rule;

/// How likely a condition is to be on a measure, a difference or a memory. In a game of things, a box is as
/// likely as all of those.
const FEATURE_WEIGHTS: [usize; 3] = [5, 2, 1];
/// How often a rule is made for one of an episode's last ticks, since that is where a tree usually goes wrong.
const LAST_TICKS_SHARE: f64 = 0.3;

/// How many conditions or edits are drawn for each that is wanted, since many come to nothing.
pub(crate) const DRAWS: usize = 20;

impl VisitedStates<'_> {
    pub(super) fn feature(&self, random: &mut Random) -> Feature {
        let groups = self
            .features
            .iter()
            .zip(FEATURE_WEIGHTS)
            .filter(|it| !it.0.is_empty());
        *pick(
            choose_weighted(groups, random).unwrap_or(&self.features[0]),
            random,
        )
    }

    /// A condition that holds in `state`, and fails in `other`.
    fn condition_between(
        &self,
        state: &State,
        other: &State,
        random: &mut Random,
    ) -> Option<Condition> {
        let feature = self.feature(random);
        let [own, other] = [state, other].map(|it| feature.value(&it.values));
        // A thing that is not known differs from any that is.
        let other = if other.is_nan() {
            own + (own.abs() + 1.0) * pick(&[-1.0, 1.0], random)
        } else {
            other
        };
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
            true if random.chance(0.7)
                || !self
                    .states
                    .iter()
                    .any(|it| feature.value(&it.values) == other) =>
            {
                Test::In(vec![own])
            }
            true => Test::Not(other),
            false if own > other => Test::Above(threshold),
            false => Test::Below(threshold),
        };
        Some(Condition { feature, test })
    }

    /// A box that holds in `state`, and fails in `other`. It is grown around a thing in one of them.
    fn box_between(state: &State, other: &State, random: &mut Random) -> Option<Clause> {
        let (is_negated, reach) = (random.chance(0.2), Nearby::REACH);
        let things = &if is_negated { other } else { state }.nearby;
        let drawn = (0..2).filter_map(|_| {
            let kind = random.below(things.len());
            Some((kind, near_cell(&things[kind], random)?))
        });
        let (kind, cell) = drawn.min_by_key(|(_, [x, y])| x.abs() + y.abs())?;
        let sides = cell.map(|at| {
            let (at, near) = (at.clamp(1 - reach, reach - 1), at.signum());
            let toward = [at.min(near), at.max(near)];
            let outward = if at < 0 || at == 0 && random.chance(0.5) {
                [-reach, near]
            } else {
                [near, reach]
            };
            *pick(
                &[
                    [at; 2],
                    [at; 2],
                    toward,
                    toward,
                    [at.min(0), at.max(0)],
                    [-at.abs(), at.abs()],
                    [at - 1, at + 1],
                    outward,
                    [-reach, reach],
                ],
                random,
            )
        });
        Some(Clause::of_box(kind, sides, is_negated))
            .filter(|it| it.holds(state) && !it.holds(other))
    }

    /// Up to `count` conditions that hold together in some visited state.
    pub fn conditions(&self, count: usize, random: &mut Random) -> Vec<Node> {
        let last =
            choose(&self.last_states[..], random).filter(|_| random.chance(LAST_TICKS_SHARE));
        let state = last.map_or_else(|| pick(&self.states, random), |&it| &self.states[it]);
        let condition = |_| {
            let is_box = !state.nearby.is_empty() && random.chance(0.6);
            (0..DRAWS).find_map(|_| match (is_box, pick(&self.states, random)) {
                (true, other) => Self::box_between(state, other, random),
                (false, other) => self
                    .condition_between(state, other, random)
                    .map(Clause::Measure),
            })
        };
        (0..count)
            .filter_map(condition)
            .map(|it| it.node(&self.observed))
            .collect()
    }

    /// A random action, and whether it can fail. Paths and the game's own actions are equally likely.
    pub fn action(&self, random: &mut Random) -> (Node, bool) {
        let (direct, paths) = self.possible.split_at(self.actions.direct);
        let listed = if !paths.is_empty() && random.chance(0.5) {
            paths
        } else {
            direct
        };
        let index = random.below(listed.len() + self.actions.unlisted.len());
        match listed.get(index) {
            Some(&at) => (
                self.actions.nodes[at].clone(),
                self.effects[at].iter().any(|&it| it >= UNSURE),
            ),
            None => {
                let leaf = self.actions.unlisted[index - listed.len()];
                (with_constants(leaf, random), leaf.can_fail())
            }
        }
    }

    /// Some conditions and an action. One that can fail may be a rule on its own.
    pub fn rule(&self, random: &mut Random) -> Node {
        let (action, can_fail) = self.action(random);
        let count = if can_fail && random.chance(0.35) {
            0
        } else {
            *pick(&[1, 1, 1, 2], random)
        };
        rule(self.conditions(count, random), action)
    }

    /// That many random rules, and a last action.
    pub fn tree(&self, rules: usize, random: &mut Random) -> Tree {
        let mut blocks = Vec::from_iter((0..rules).map(|_| self.rule(random)));
        blocks.push(self.action(random).0);
        Tree::from(Node::Selector(blocks)).folded()
    }

    /// A measure's value in a random state, if that is finite.
    pub fn some_value(&self, name: &str, random: &mut Random) -> Option<f64> {
        let index = self.observed.names.iter().position(|it| it == name)?;
        Some(pick(&self.states, random).values[index]).filter(|value| value.is_finite())
    }

    /// The name of another measure that is comparable with this one.
    pub fn similar_measure(&self, name: &str, random: &mut Random) -> Option<&str> {
        let names = &self.observed.names;
        let own = names.iter().position(|it| it == name)?;
        let similar = Vec::from_iter(
            (0..names.len())
                .filter(|&other| other != own && self.observed.are_comparable(own, other)),
        );
        // Measures of one thing differ little, so the nearer of two is taken.
        let values = &pick(&self.states, random).values;
        let distance = |&other: &usize| (values[own] - values[other]).abs();
        let drawn = (0..2).filter_map(|_| choose(&similar[..], random).copied());
        drawn
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .map(|index| &*names[index])
    }
}

/// The action with plain numbers, which are mostly at the ends of their ranges.
fn with_constants(action: &Leaf, random: &mut Random) -> Node {
    let constant = |span: &Span| {
        let share = *pick(&[0.0, 0.0, 0.25, 0.5, 0.75, 1.0, 1.0], random);
        Expr::from(span.nearest(span.low + share * (span.high - span.low)))
    };
    action.node(action.spans().iter().map(constant).collect())
}
