//! *Corrections*: rules that take another action in the states from which play went badly.
//!
//! A correction's conditions are grown to cover states of a low [advantage](super::advantage) and to
//! spare the rest, as in subgroup discovery. They are then pruned and ranked on other episodes.
//! Whether its action is any better in those states is left to a race.

use std::collections::BTreeMap;

use niwaki_bt::Leaf;
use niwaki_bt::syntax::Node;
use niwaki_ge::Random;
use niwaki_play::{TakenAction, Trace};

use super::advantage::{ADVANTAGES, Sample, samples};
use super::condition::{Condition, Feature, MeasureKind, Observed, Test};
use super::conjunction::{Grower, OPTIMISM};
use super::visited::with_constants;
use crate::search::pick;
use crate::support::statistics::deviation;
use crate::tools::edit::with_rounded_numbers;

/// What it costs to change the action in a usual state, in standard deviations of the advantage.
const COSTS_OF_CHANGE: [f64; 4] = [0.1, 0.25, 0.5, 1.0];
/// The share of the episodes that a rule is not grown on.
const HELD_OUT_SHARE: f64 = 0.35;
/// A condition stays only if the rule loses more than this share of its saving without it.
const LEAST_WORTH: f64 = 0.1;
/// How often a rule has a [`precondition`].
const PRECONDITION_SHARE: f64 = 0.3;
/// How many rules are grown for each that is wanted.
const DRAWS: usize = 2;
/// The most measures, and the most differences, that are looked at in one call.
const MAX_FEATURES: usize = 100;

/// The index of a sample, and what a rule would save there.
type Saving = (usize, f64);

/// Up to `count` different rules for the tree that played `traces`, the most promising first.
pub(in crate::search) fn corrections(
    traces: &[Trace],
    observed: &Observed,
    actions: &[&Leaf],
    count: usize,
    random: &mut Random,
) -> Vec<Node> {
    let samples = samples(traces, observed.names.len(), random);
    let grower = Grower::new(
        samples.iter().map(|it| it.state).collect(),
        some_features(observed, random),
        observed,
    );
    let mut rules: Vec<(f64, Node)> = Vec::new();
    for _ in 0..DRAWS * count {
        let action = *pick(actions, random);
        let precondition =
            precondition(observed, &samples, random).filter(|_| random.chance(PRECONDITION_SHARE));
        let mut savings = savings(
            &samples,
            observed.vocabulary.leaf_index(action.name()),
            random,
        );
        savings.retain(|it| all_hold(precondition.as_slice(), &samples[it.0]));
        let is_held_out: Vec<_> = traces
            .iter()
            .map(|_| random.chance(HELD_OUT_SHARE))
            .collect();
        let (held_out, savings): (Vec<_>, _) = savings
            .into_iter()
            .partition(|it| is_held_out[samples[it.0].episode]);
        let Some((_, mut conditions)) = grower.grow(savings, *pick(&OPTIMISM, random), 0.0) else {
            continue;
        };
        prune(&mut conditions, &held_out, &samples);
        conditions.extend(precondition);
        let tests = conditions.iter().map(|it| observed.node(it));
        let rule = Node::Sequence(tests.chain([with_constants(action, random)]).collect());
        let rule = with_rounded_numbers(&rule.into(), 3, observed.vocabulary);
        if !conditions.is_empty() && rules.iter().all(|it| it.1 != *rule.root()) {
            rules.push((
                z_score(&conditions, &held_out, &samples),
                rule.root().clone(),
            ));
        }
    }
    rules.sort_by(|a, b| b.0.total_cmp(&a.0));
    rules.into_iter().take(count).map(|it| it.1).collect()
}

fn some_features(observed: &Observed, random: &mut Random) -> Vec<Feature> {
    let limited = |mut features: Vec<Feature>| {
        random.shuffle(&mut features);
        features.truncate(MAX_FEATURES);
        features
    };
    [observed.measures(), observed.differences()]
        .map(limited)
        .concat()
}

/// The savings of the samples in which the action of that `leaf` would be a change. They come from
/// a random one of the advantages, and a random cost of change.
fn savings(samples: &[Sample], leaf: Option<usize>, random: &mut Random) -> Vec<Saving> {
    let kind = random.below(ADVANTAGES);
    let advantages: Vec<_> = samples.iter().map(|it| it.advantages[kind]).collect();
    let cost = pick(&COSTS_OF_CHANGE, random) * deviation(&advantages).unwrap_or(0.0);
    let is_same = |taken: &TakenAction| Some(taken.leaf) == leaf && taken.numbers.is_empty();
    let changed = samples
        .iter()
        .enumerate()
        .filter(|(_, it)| !it.action.is_some_and(is_same));
    changed
        .map(|(index, it)| (index, it.weight * (-advantages[index] - cost)))
        .collect()
}

/// That a random flag is set, or a random count is above its least value. An action may work only
/// then, as shooting needs ammunition, and play without that action cannot show it.
fn precondition(observed: &Observed, samples: &[Sample], random: &mut Random) -> Option<Condition> {
    let mut features = observed.measures();
    features.retain(|&it| {
        matches!(
            observed.kind(it),
            Some(MeasureKind::Flag | MeasureKind::Whole)
        )
    });
    random.shuffle(&mut features);
    let feature = features.pop()?;
    let least = samples
        .iter()
        .map(|it| feature.value(it.state))
        .reduce(f64::min)?;
    Some(Condition {
        feature,
        test: Test::Above(least + 0.5),
    })
}

fn all_hold(conditions: &[Condition], sample: &Sample) -> bool {
    conditions.iter().all(|it| it.holds(sample.state))
}

/// Reduced-error pruning: drops the conditions that add little to the `held_out` savings.
fn prune(conditions: &mut Vec<Condition>, held_out: &[Saving], samples: &[Sample]) {
    let total = |conditions: &[Condition]| -> f64 {
        let covered = held_out
            .iter()
            .filter(|it| all_hold(conditions, &samples[it.0]));
        covered.map(|it| it.1).sum()
    };
    for index in (0..conditions.len()).rev() {
        let (saving, mut fewer) = (total(conditions), conditions.clone());
        fewer.remove(index);
        if !fewer.is_empty() && total(&fewer) >= saving - LEAST_WORTH * saving.abs() {
            *conditions = fewer;
        }
    }
}

/// The rule's saving in standard errors. Ticks of one episode are not independent, and count as one.
fn z_score(conditions: &[Condition], held_out: &[Saving], samples: &[Sample]) -> f64 {
    let mut by_episode = BTreeMap::new();
    for &(index, saving) in held_out
        .iter()
        .filter(|it| all_hold(conditions, &samples[it.0]))
    {
        *by_episode.entry(samples[index].episode).or_insert(0.0) += saving;
    }
    let squares: f64 = by_episode.values().map(|it| it * it).sum();
    by_episode.values().sum::<f64>() / squares.sqrt().max(f64::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use niwaki_play::{Action, Interface, Measure};
    use niwaki_play::{Outcome, Tick};

    const NAMES: [&str; 6] = ["A", "B", "C", "D", "E", "F"];

    /// Work on random gauges, which pays 1 a tick and ends early when B, D and E are all high.
    fn working(work: usize, random: &mut Random) -> Trace {
        let (mut ticks, mut has_burst) = (Vec::new(), false);
        while !has_burst && ticks.len() < 60 {
            let measures = NAMES.map(|_| random.uniform()).to_vec();
            has_burst = [1, 3, 4].iter().all(|&at| measures[at] > 0.6);
            ticks.push(Tick {
                score: ticks.len() as f64,
                measures,
                action: Some(TakenAction::new(work, Vec::new())),
                ..Tick::default()
            });
        }
        let score = ticks.len() as f64;
        ticks.push(Tick {
            score,
            ..Tick::default()
        });
        Trace {
            ticks,
            ..Trace::new(Outcome::new(score))
        }
    }

    #[test]
    fn the_first_correction_names_the_states_that_end_episodes() {
        let measures = NAMES.map(|name| Measure::number(name, "a gauge", 0.0..=1.0));
        let actions = ["Vent", "Work"].map(|name| Action::new(name, "it"));
        let interface = Interface::new(measures.into(), actions.into(), None, None).unwrap();
        let (vocabulary, random) = (interface.vocabulary(), &mut Random::new(1, 0));
        let [vent, work] = ["Vent", "Work"].map(|it| vocabulary.leaf_index(it).unwrap());
        let traces: Vec<_> = (0..200).map(|_| working(work, random)).collect();
        let observed = Observed::new(&NAMES.map(str::to_owned), vocabulary);

        let rules = corrections(
            &traces,
            &observed,
            &[&vocabulary.leaves()[vent]],
            16,
            random,
        );
        let exprs: Vec<_> = rules[0].walk().flat_map(Node::exprs).collect();
        let mut asked: Vec<_> = exprs.iter().flat_map(|it| it.measures()).collect();
        asked.sort_unstable();
        assert_eq!(asked, ["B", "D", "E"], "{:?}", rules[0]);
        assert!(
            exprs
                .iter()
                .all(|it| (it.constant.abs() - 0.6).abs() < 0.15),
            "{:?}",
            rules[0]
        );
    }
}
