//! Decision stumps: trees of one rule and two actions.

use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;

use super::condition::{Condition, Feature, MeasureKind, Test, short_number_between};
use super::moments::Moments;
use super::visited::{Response, VisitedStates};
use crate::chance::choose;
use crate::edit::rule;

/// Thresholds divide a feature's range evenly into so many parts, since good play keeps to states that random play seldom visits.
const THRESHOLDS: usize = 16;
/// Two actions steer a feature if their effects on it are this many standard deviations of its changes apart.
const LEAST_EFFECT: f64 = 0.5;
/// So many flags are asked about in pairs.
const MAX_PAIRED_FLAGS: usize = 12;

fn flag_test(feature: Feature, is_set: bool) -> Condition {
    let test = if is_set { Test::Above } else { Test::Below };
    Condition {
        feature,
        test: test(0.5),
    }
}

impl VisitedStates<'_> {
    fn stump_of(&self, feature: Feature, test: Test, actions: [Node; 2]) -> Option<Tree> {
        self.stump_with(&[Condition { feature, test }], actions)
    }

    fn stump_with(&self, guard: &[Condition], [then, otherwise]: [Node; 2]) -> Option<Tree> {
        let guard = guard.iter().map(|it| self.observed.node(it)).collect();
        (then != otherwise).then(|| Node::Selector(vec![rule(guard, then), otherwise]).into())
    }

    fn values(&self, feature: Feature) -> impl Iterator<Item = f64> + Clone {
        self.states
            .iter()
            .map(move |it| feature.value(&it.values))
            .filter(|it| it.is_finite())
    }

    fn range(&self, feature: Feature) -> Option<(f64, f64)> {
        self.values(feature)
            .reduce(f64::min)
            .zip(self.values(feature).reduce(f64::max))
            .filter(|(low, high)| low < high)
    }

    /// Games put their zeros where they mean something, so the sign of a feature that has both is worth asking about.
    fn is_signed(&self, feature: Feature) -> bool {
        self.range(feature)
            .is_some_and(|(low, high)| low < 0.0 && high > 0.0)
    }

    /// A random one.
    pub fn stump(&self, random: &mut Random) -> Option<Tree> {
        let feature = self.feature(random);
        let (low, high) = self.range(feature)?;
        let step = (high - low) / THRESHOLDS as f64;
        let from = low + step * random.below(THRESHOLDS) as f64;
        let test = match self.observed.kind(feature) {
            Some(MeasureKind::Category) => Test::In(vec![choose(self.values(feature), random)?]),
            _ if self.is_signed(feature) && random.chance(0.25) => Test::Above(0.0),
            _ => Test::Above(short_number_between(from, from + step)),
        };
        self.stump_of(feature, test, [(); 2].map(|()| self.action(random).0))
    }

    /// All that ask about a flag, and all that ask about two. Of either kind, at most its count of random ones are taken.
    pub fn flag_stumps(&self, counts: [usize; 2], random: &mut Random) -> Vec<Tree> {
        let is_flag = |it: &&Feature| self.observed.kind(**it) == Some(MeasureKind::Flag);
        let flags = Vec::from_iter(self.features[0].iter().filter(is_flag).copied());
        let alone = Vec::from_iter(flags.iter().map(|&it| vec![flag_test(it, true)]));
        let actions = &self.actions.nodes[..self.actions.direct];
        let mut stumps = Vec::new();
        for (guards, count) in [alone, self.flag_pairs(&flags)].into_iter().zip(counts) {
            let mut numbers = Vec::from_iter(0..guards.len() * actions.len() * actions.len());
            random.shuffle(&mut numbers);
            let stump = |number: usize| {
                let pair =
                    [number, number / actions.len()].map(|it| actions[it % actions.len()].clone());
                self.stump_with(&guards[number / actions.len() / actions.len()], pair)
            };
            stumps.extend(numbers.into_iter().filter_map(stump).take(count));
        }
        stumps
    }

    /// Each two tests of flags that hold together in some states, and in fewer than either does alone.
    fn flag_pairs(&self, flags: &[Feature]) -> Vec<Vec<Condition>> {
        let tests = flags.iter().take(MAX_PAIRED_FLAGS);
        let tests =
            Vec::from_iter(tests.flat_map(|&it| [true, false].map(|is_set| flag_test(it, is_set))));
        let count = |all: &[Condition]| {
            let states = self.states.iter();
            states
                .filter(|state| all.iter().all(|it| it.holds(&state.values)))
                .count()
        };
        let pairs = (0..tests.len()).flat_map(|last| (0..last).map(move |first| [first, last]));
        pairs
            .map(|it| it.map(|at| tests[at].clone()).to_vec())
            .filter(|it| (1..count(&it[..1]).min(count(&it[1..]))).contains(&count(it)))
            .collect()
    }

    /// For actions with real numbers, up to `count` that take their least or their greatest by the sign of a measure.
    pub fn sign_stumps(&self, count: usize) -> Vec<Tree> {
        let signed = self.features[0].iter().filter(|&&it| self.is_signed(it));
        let stumps = signed.flat_map(|&feature| {
            self.actions.unlisted.iter().flat_map(move |action| {
                let [least, greatest] = [0, 1].map(|end| {
                    action.node(
                        action
                            .spans()
                            .iter()
                            .map(|it| [it.low, it.high][end].into())
                            .collect(),
                    )
                });
                [[least.clone(), greatest.clone()], [greatest, least]]
                    .map(|pair| self.stump_of(feature, Test::Above(0.0), pair))
            })
        });
        stumps.flatten().take(count).collect()
    }

    /// Up to `count` that steer a measure or a difference toward 0, as a paddle follows a ball. Each takes the action that lowers
    /// it most or the one that raises it most. Those with the clearest effect come first.
    pub fn feedback_stumps(&self, count: usize) -> Vec<Tree> {
        let steering = |&feature: &Feature| {
            let (mut all, mut by_action) = (
                Moments::default(),
                vec![Moments::default(); self.actions.direct],
            );
            for Response {
                action, changes, ..
            } in &self.responses
            {
                all.add(feature.value(changes));
                by_action[*action].add(feature.value(changes));
            }
            let by_effect =
                |a: &usize, b: &usize| by_action[*a].mean.total_cmp(&by_action[*b].mean);
            let pair = [
                (0..by_action.len()).min_by(by_effect)?,
                (0..by_action.len()).max_by(by_effect)?,
            ];
            let effect = (by_action[pair[1]].mean - by_action[pair[0]].mean) * all.scale();
            (effect > LEAST_EFFECT).then_some((effect, feature, pair))
        };
        let mut steered = Vec::from_iter(
            self.features[..2]
                .iter()
                .flatten()
                .filter(|&&it| self.is_signed(it))
                .filter_map(steering),
        );
        steered.sort_by(|a, b| b.0.total_cmp(&a.0));
        let stump = |(_, feature, pair): (f64, Feature, [usize; 2])| {
            self.stump_of(
                feature,
                Test::Above(0.0),
                pair.map(|it| self.actions.nodes[it].clone()),
            )
        };
        steered.into_iter().filter_map(stump).take(count).collect()
    }
}
