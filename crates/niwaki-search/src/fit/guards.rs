//! Conditions that hold a rule back in some of the states in which it acts.
//!
//! An action that can fail is often a rule on its own, and is then taken whenever it can be: a potion is drunk at full health.
//! Learned values do not show that, since putting it off for one step changes nothing.

use niwaki_bt::{Node, Tree};
use niwaki_play::Probe;

use super::condition::{Condition, Feature, MeasureKind, Test, short_number_between};
use super::moments::Moments;
use super::preview::Preview;
use super::visited::VisitedStates;
use crate::edit::{rule, spliced};

/// How many measures a rule's guards ask about.
const MEASURES: usize = 2;

impl VisitedStates<'_> {
    /// `tree`, whose states these are, with each guard of each rule whose action can fail: first for the game's own actions,
    /// and then for paths. A guard asks about a measure that the rule changes.
    pub fn guarded(&self, tree: &Tree) -> [Vec<Tree>; 2] {
        let (blocks, mut preview) = (tree.blocks(), Preview::new(self));
        let outcomes = Vec::from_iter(blocks.iter().map(|it| preview.block(it)));
        let acting = |state: usize| {
            outcomes
                .iter()
                .position(|it| it.by_state[state] != Probe::FAILS)
        };
        let acting = Vec::from_iter((0..self.states.len()).map(acting));
        let listed = self.listed_actions();
        let can_fail = |node: &Node| listed.iter().any(|it| it.1 && it.0 == *node);
        let own = &self.actions.nodes[..self.actions.direct];
        let mut trees = <[Vec<_>; 2]>::default();
        for (index, block) in blocks
            .iter()
            .enumerate()
            .filter(|it| it.1.walk().any(can_fail))
        {
            let is_path = !block.walk().any(|it| own.contains(it));
            let acts = |state: usize| acting[state] == Some(index);
            let mut measures = self.changed_measures(&acts);
            // The nearest thing often changes at the same time, as when a potion is drunk on being picked up.
            measures.sort_by_key(|&it| !is_path && self.is_of_things(it));
            let guards = measures.into_iter().map(|it| self.splits(it, &acts));
            for guard in guards.filter(|it| !it.is_empty()).take(MEASURES).flatten() {
                trees[usize::from(is_path)].push(spliced(
                    tree,
                    index..index + 1,
                    [rule(vec![guard], block.clone())],
                ));
            }
        }
        trees
    }

    /// Whether a measure tells of the things around the player, as `Potion.X` does.
    fn is_of_things(&self, feature: Feature) -> bool {
        matches!(feature, Feature::Measure(it) if self.observed.names[it].contains('.'))
    }

    /// The numbers among the measures. First are those that change most unusually after the states in which a rule `acts`.
    fn changed_measures(&self, acts: &dyn Fn(usize) -> bool) -> Vec<Feature> {
        let effect = |&feature: &Feature| {
            let (mut all, mut own) = (Moments::default(), Moments::default());
            for response in &self.responses {
                all.add(feature.value(&response.changes));
                if acts(response.state) {
                    own.add(feature.value(&response.changes));
                }
            }
            ((own.mean - all.mean).abs() * all.scale(), feature)
        };
        let is_number = |it: &&Feature| {
            !matches!(
                self.observed.kind(**it),
                Some(MeasureKind::Flag | MeasureKind::Category)
            )
        };
        let mut effects = Vec::from_iter(self.features[0].iter().filter(is_number).map(effect));
        effects.sort_by(|a, b| b.0.total_cmp(&a.0));
        effects.into_iter().map(|it| it.1).collect()
    }

    /// The conditions that cut off the lowest or the highest of a feature's values in those states: one third of them, or two.
    fn splits(&self, feature: Feature, acts: &dyn Fn(usize) -> bool) -> Vec<Node> {
        let own = (0..self.states.len()).filter(|&it| acts(it));
        let mut values = Vec::from_iter(
            own.map(|it| feature.value(&self.states[it].values))
                .filter(|it| it.is_finite()),
        );
        values.sort_by(f64::total_cmp);
        values.dedup();
        let places = [1, 2]
            .map(|thirds| values.len() * thirds / 3)
            .into_iter()
            .filter(|&it| it > 0);
        let thresholds = places.map(|it| short_number_between(values[it - 1], values[it]));
        let tests = thresholds.flat_map(|it| [Test::Below(it), Test::Above(it)]);
        tests
            .map(|test| self.observed.node(&Condition { feature, test }))
            .collect()
    }
}
