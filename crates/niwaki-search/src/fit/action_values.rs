//! Learns how much better or worse than a tree's own choice each action is, from play in which some actions were random.
//!
//! The [`Network`] has a head for each action's advantage, and a last one for the state's value under the tree. That learns by
//! TD(λ) from the tree's own steps. A return is cut off at a random action, so the values are those of the tree alone.

use std::ops::Range;

use niwaki_ge::Random;
use niwaki_play::Nearby;
use niwaki_support::statistics::{deviation, mean};
use serde::{Deserialize, Serialize};

use super::actions::Actions;
use super::condition::{Feature, Observed};
use super::network::{Activation, LearningRates, Network};
use super::visited::Step;

/// The discount of rewards, and the λ of TD(λ).
const DISCOUNT: f32 = 0.98;
const LAMBDA: f32 = 0.6;
/// The most bins of a column. Each is an input, as is each cell of each kind.
const BINS: usize = 16;
/// The most columns that are inputs.
const MAX_COLUMNS: usize = 128;
/// A return looks no further than the end of a stretch of so many steps.
const STRETCH: usize = 32;
/// The share of an error that one update takes away, in each pass over the steps.
const LEARNING_RATES: [f32; 3] = [0.15, 0.07, 0.02];

/// A larger error counts as this many units.
const MAX_ERROR: f32 = 8.0;

/// Steps as the network learns from them.
#[derive(Default)]
pub(crate) struct Replay {
    /// The inputs that are 1, step after step.
    inputs: Vec<u16>,
    steps: Vec<Transition>,
}

struct Transition {
    inputs: Range<usize>,
    /// A bit for the action that was taken, and for each that was tried before it and failed.
    actions: u128,
    /// Whether that was a random one.
    is_random: bool,
    reward: f32,
    /// Whether it is the agent's last, and whether the episode was cut off there.
    is_last: bool,
    is_truncated: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ActionValues {
    /// Each feature that is an input, with the upper edge of each of its bins.
    edges: Vec<(Feature, Vec<f64>)>,
    kinds: usize,
    network: Network,
    /// The unit of its values: a typical difference between returns.
    unit: f32,
}

impl ActionValues {
    /// Bins each column by the values that it has in `steps`. An extreme value is often the one that matters, so half
    /// of the edges divide the range evenly.
    pub fn new(steps: &[Step], observed: &Observed) -> Self {
        let edges = |feature: Feature| {
            let mut values = Vec::from_iter(
                steps
                    .iter()
                    .step_by(1 + steps.len() / 2000)
                    .map(|it| feature.value(&it.values))
                    .filter(|it| it.is_finite()),
            );
            values.sort_by(f64::total_cmp);
            let [low, high] = [values.first(), values.last()].map(|it| it.copied().unwrap_or(0.0));
            let is_whole = values.iter().all(|it| it.fract() == 0.0);
            let shares = (0..BINS / 2).map(|it| (2 * it + 1) as f64 / BINS as f64);
            let quantiles = shares
                .clone()
                .filter_map(|it| values.get((it * values.len() as f64) as usize).copied());
            let mut edges = match is_whole && high - low < BINS as f64 {
                true => Vec::from_iter(
                    (0..BINS).map(|it| (low + high - BINS as f64).div_euclid(2.0) + it as f64),
                ),
                false => Vec::from_iter(quantiles.chain(shares.map(|it| low + it * (high - low)))),
            };
            edges.sort_by(f64::total_cmp);
            (feature, edges)
        };
        // The places of things are relative already.
        let differences = observed
            .differences()
            .into_iter()
            .filter(|_| observed.vocabulary.world().is_none());
        let features = [observed.measures(), observed.memories()]
            .concat()
            .into_iter()
            .chain(differences);
        Self {
            edges: features.take(MAX_COLUMNS).map(edges).collect(),
            kinds: steps.first().map_or(0, |it| it.tick.nearby.len()),
            ..Self::default()
        }
    }

    fn count_inputs(&self) -> usize {
        1 + self.edges.len() * (BINS + 1) + self.kinds * Nearby::SIDE * Nearby::SIDE
    }

    fn push_inputs(&self, step: &Step, inputs: &mut Vec<u16>) {
        inputs.push(0);
        for (column, (feature, edges)) in self.edges.iter().enumerate() {
            let value = feature.value(&step.values);
            let bin = (!value.is_nan()).then(|| edges.partition_point(|&it| it < value));
            inputs.extend(bin.map(|it| (1 + column * (BINS + 1) + it) as u16));
        }
        for (kind, things) in step.tick.nearby.iter().enumerate().take(self.kinds) {
            let (side, first) = (
                Nearby::SIDE as i32,
                1 + self.edges.len() * (BINS + 1) + kind * Nearby::SIDE * Nearby::SIDE,
            );
            inputs.extend(things.cells().map(|[x, y]| {
                first as u16 + ((y + Nearby::REACH) * side + x + Nearby::REACH) as u16
            }));
        }
    }

    /// Adds `steps` to `replay`. The first `random_nodes` of their tree took the random actions.
    ///
    /// A failed action counts as taken too: its value is that of trying it first.
    pub fn remember(
        &self,
        steps: &[Step],
        actions: &Actions,
        random_nodes: usize,
        replay: &mut Replay,
    ) {
        for step in steps {
            let first = replay.inputs.len();
            self.push_inputs(step, &mut replay.inputs);
            let taken = actions
                .listed
                .iter()
                .position(|it| Some(it) == step.tick.action.as_ref());
            let tried = step
                .tick
                .visits
                .iter()
                .filter(|it| it.failed || it.acted)
                .filter_map(|it| actions.index_of_leaf(it.leaf));
            replay.steps.push(Transition {
                inputs: first..replay.inputs.len(),
                actions: tried
                    .chain(taken)
                    .filter(|&it| it < actions.direct)
                    .fold(0, |all, it| all | 1 << it),
                is_random: step
                    .tick
                    .visits
                    .iter()
                    .any(|it| it.acted && it.node < random_nodes),
                reward: step.reward as f32,
                is_last: step.after == 0,
                is_truncated: step.is_truncated,
            });
        }
    }

    /// Learns from `replay`, and returns how many rows of weights that has read.
    pub fn learn(&mut self, replay: &Replay, actions: usize, random: &mut Random) -> usize {
        let (ending, rates) = (self.adapt_to(replay, actions, random), self.rates(replay));
        let mut activation = Activation::new(actions + 1);
        for rate in LEARNING_RATES {
            let rates = LearningRates {
                overall: rate,
                by_input: &rates,
            };
            // Stretches go backward side by side, so that each update is unlike the one before it.
            let ends = (random.below(STRETCH)..replay.steps.len()).step_by(STRETCH);
            let mut ends = Vec::from_iter(ends.map(|it| (it, 0.0)));
            random.shuffle(&mut ends);
            for group in ends.chunks_mut(256) {
                for back in 0..=STRETCH {
                    for (end, next) in group.iter_mut().filter(|it| it.0 >= back) {
                        let step = &replay.steps[*end - back];
                        let inputs = &replay.inputs[step.inputs.clone()];
                        self.network.activate(inputs, &mut activation);
                        // What follows the end of a stretch, or a cut-off, is not known.
                        let is_known = back > 0 && !(step.is_last && step.is_truncated);
                        let later = if step.is_last {
                            ending
                        } else {
                            DISCOUNT * *next
                        };
                        *next = activation.heads[actions];
                        if is_known {
                            let error = self.update(step, inputs, &activation, later, rates);
                            *next += LAMBDA * error * f32::from(!step.is_random);
                        }
                    }
                }
            }
        }
        2 * LEARNING_RATES.len() * replay.inputs.len()
    }

    /// Learns from one step, which was followed by returns of `later`. Returns by how much that beat the state's value.
    fn update(
        &mut self,
        step: &Transition,
        inputs: &[u16],
        activation: &Activation,
        later: f32,
        rates: LearningRates,
    ) -> f32 {
        let value = activation.heads.len() - 1;
        let error = (step.reward / self.unit + later - activation.heads[value])
            .clamp(-MAX_ERROR, MAX_ERROR);
        // The tree's own choice has no advantage. There are many more of those, so each counts less.
        let (advantage, weight) = if step.is_random {
            (error, 1.0)
        } else {
            (0.0, 0.3)
        };
        let tried = (0..value).filter(|it| step.actions >> it & 1 != 0);
        let errors = tried.map(|it| (it, weight * (advantage - activation.heads[it])));
        self.network.learn(
            inputs,
            activation,
            errors.chain((!step.is_random).then_some((value, error))),
            rates,
        );
        error
    }

    /// Makes the network if there is none, and measures values in the unit that suits these rewards. Returns the value of an
    /// episode's end.
    ///
    /// Discounting alone would make a death cost only the next few rewards. So values are measured from the mean score that is
    /// still to come, and an end loses all of that.
    fn adapt_to(&mut self, replay: &Replay, actions: usize, random: &mut Random) -> f32 {
        let returns = |discount: f64, ending: f64| {
            let returns = replay.steps.iter().rev().scan(0.0, move |next, it| {
                *next = f64::from(it.reward)
                    + if it.is_last {
                        ending * f64::from(!it.is_truncated)
                    } else {
                        discount * *next
                    };
                Some(*next)
            });
            Vec::from_iter(returns)
        };
        let ending = -mean(&returns(1.0, 0.0)).unwrap_or(0.0);
        let unit = deviation(&returns(DISCOUNT.into(), ending)).map_or(0.0, |it| it as f32);
        let unit = [unit, self.unit]
            .into_iter()
            .find(|it| it.is_normal())
            .unwrap_or(1.0);
        match self.network.is_empty() {
            true => {
                self.network = Network::new(
                    self.count_inputs(),
                    replay.inputs.len() as f64 / replay.steps.len() as f64,
                    actions + 1,
                    random,
                )
            }
            false => self.network.rescale(self.unit / unit),
        }
        self.unit = unit;
        ending as f32 / unit
    }

    /// As in AdaGrad, a rare input learns faster. The rates of one step's inputs add up to about 1.
    fn rates(&self, replay: &Replay) -> Vec<f32> {
        let mut shares = vec![0.0; self.count_inputs()];
        replay
            .inputs
            .iter()
            .for_each(|&it| shares[usize::from(it)] += 1.0 / replay.steps.len() as f32);
        let rate = |share: &f32| 1.0 / (share + 0.01).sqrt();
        let total: f32 = shares.iter().map(|it| it * rate(it)).sum();
        shares.iter().map(|it| rate(it) / total).collect()
    }

    /// How much less than the best action each is worth in a step's state.
    pub fn regrets(&self, step: &Step, actions: usize) -> Vec<f64> {
        let (mut inputs, mut activation) = (Vec::new(), Activation::new(actions + 1));
        self.push_inputs(step, &mut inputs);
        self.network.activate(&inputs, &mut activation);
        let best = activation.heads[..actions]
            .iter()
            .copied()
            .fold(f32::MIN, f32::max);
        activation.heads[..actions]
            .iter()
            .map(|it| f64::from(best - it))
            .collect()
    }
}
