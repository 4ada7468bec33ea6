//! Learns [`ActionValues`] from any play in which some actions were random, by Peng's Q(λ) (Peng and Williams, 1996).
//!
//! A return follows the play for a few steps and then takes the best action's value. So the values lie between those of the
//! player and those of the best play.

use std::ops::Range;

use niwaki_ge::Random;
use niwaki_play::{ActionValues, Column, Encoding, Inputs, Network, Probe, Situation};
use niwaki_support::statistics::{deviation, mean};
use serde::{Deserialize, Serialize};

use super::actions::Actions;
use super::condition::Observed;
use super::rewards::{Rewards, are_rare};
use super::visited::Step;
use crate::chance::{choose, normal};

/// The longest horizon: usually, and if more than this share of what is won comes with an episode's end.
const MAX_HORIZONS: [f32; 2] = [100.0, 500.0];
const PRIZE_SHARE: f32 = 0.15;
/// A horizon covers so many of the usual intervals between rewards, and at least this share of an episode.
const INTERVALS: f32 = 5.0;
const EPISODE_SHARE: f32 = 0.05;
/// With a shorter horizon, a game that pays in every step would make death look cheap.
const MIN_HORIZON: f32 = 10.0;
/// The shortest one where a rare win is all that there is to gain.
const MIN_WINNING_HORIZON: f32 = 20.0;
/// The λ of Q(λ).
const LAMBDA: f32 = 0.7;
/// The most bins of a measure, and the most measures and changes that are inputs.
const BINS: usize = 16;
const MAX_COLUMNS: usize = 256;
/// A return looks no further than the end of a stretch of so many steps.
const STRETCH: usize = 32;
/// Returns have a standard deviation of this many units, and a larger error counts as four times that.
const SPREAD: f32 = 2.0;
/// How far the mean of the weights moves toward them after each batch.
const AVERAGING: f32 = 0.12;

/// What the network expects of an action in one state.
pub(crate) struct Regret {
    /// How much less than the best it is worth.
    pub loss: f32,
    /// Whether it would probably not fail.
    pub is_possible: bool,
}

/// Steps as the network learns from them.
#[derive(Default)]
pub(crate) struct Replay {
    /// Their inputs and effects, step after step.
    flags: Vec<u16>,
    reals: Vec<f32>,
    effects: Vec<u8>,
    steps: Vec<Transition>,
    /// How many have been learned from.
    learned: usize,
    /// For each input, the sum of its squares in those.
    squares: Vec<f32>,
}

struct Transition {
    flags: Range<usize>,
    /// Its index, unless it is not listed.
    action: Option<u8>,
    /// A bit for each action that was tried, and for each of those that failed.
    tried: u128,
    failed: u128,
    is_random: bool,
    /// Its [net](Rewards::net) reward, and whether that [counts](Rewards::counts).
    reward: f32,
    is_rewarded: bool,
    /// Whether it is the agent's last, and whether the episode was cut off there.
    is_last: bool,
    is_truncated: bool,
}

impl Transition {
    /// The size of its reward, if that counts.
    fn weight(&self) -> f32 {
        self.reward.abs() * f32::from(self.is_rewarded)
    }

    /// Its reward, and `saved` if it ends the episode.
    fn payoff(&self, saved: f32) -> f32 {
        self.reward + saved * f32::from(self.is_last && !self.is_truncated)
    }
}

impl Replay {
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// The inputs and the effects of a step.
    fn state(&self, index: usize) -> (Inputs<'_>, &[u8]) {
        let part = |all: usize| all / self.len() * index..all / self.len() * (index + 1);
        let inputs = Inputs {
            flags: &self.flags[self.steps[index].flags.clone()],
            reals: &self.reals[part(self.reals.len())],
        };
        (inputs, &self.effects[part(self.effects.len())])
    }

    /// How many steps ahead its values look, which is 1 / (1 - discount). The nearer, the easier they are to learn.
    fn horizon(&self) -> f32 {
        let sum = |of: fn(&Transition) -> f32| self.steps.iter().map(of).sum::<f32>();
        let steps = self.len() as f32;
        // By this measure, tiny rewards between the usual ones hardly count, and neither do rare large ones.
        let interval = steps * sum(Transition::weight) / sum(|it| it.weight().sqrt()).powi(2);
        let ended = self
            .steps
            .split_inclusive(|it| it.is_last)
            .filter(|it| !it[0].is_truncated);
        let episode = mean(&Vec::from_iter(ended.map(|it| it.len() as f64))).unwrap_or(0.0) as f32;
        let (prizes, won) = (
            sum(|it| it.reward.max(0.0) * f32::from(it.is_last)),
            sum(|it| it.reward.max(0.0)),
        );
        // A short horizon would make a player hurry to a prize at the end, past other rewards.
        let most = MAX_HORIZONS[usize::from(PRIZE_SHARE * won < prizes && prizes < won)];
        (most / MAX_HORIZONS[0] * INTERVALS * interval)
            .min(most)
            .max((EPISODE_SHARE * episode).clamp(MIN_HORIZON, most))
    }

    /// The length of the shortest episode with a reward, unless a reward has come before an episode's end.
    fn fastest_win(&self) -> Option<usize> {
        let episodes = self.steps.split_inclusive(|it| it.is_last);
        let wins = episodes.filter(|it| it[it.len() - 1].is_rewarded);
        let is_all = self.steps.iter().all(|it| it.is_last || !it.is_rewarded);
        wins.map(<[_]>::len).min().filter(|_| is_all)
    }

    /// The discounted return from each step on, the last first.
    fn returns(&self, discount: f32, saved: f32) -> Vec<f64> {
        let returns = self.steps.iter().rev().scan(0.0, |next, it| {
            *next = it.payoff(saved) + discount * *next * f32::from(!it.is_last);
            Some(f64::from(*next))
        });
        returns.collect()
    }

    /// As in AdaGrad, a rare input learns faster. The rates of one step's inputs add up to about 1.
    fn input_rates(&mut self, encoding: &Encoding) -> Vec<f32> {
        let (mut squares, steps) = (std::mem::take(&mut self.squares), self.len() as f32);
        squares.resize(encoding.count_inputs(), 0.0);
        for (inputs, _) in (self.learned..self.len()).map(|it| self.state(it)) {
            inputs
                .flags
                .iter()
                .for_each(|&it| squares[usize::from(it)] += 1.0);
            inputs
                .reals
                .iter()
                .zip(&mut squares)
                .for_each(|(it, sum)| *sum += it * it);
        }
        self.squares = squares;
        let rate = |sum: &f32| 1.0 / (sum / steps + 0.01).sqrt();
        let total: f32 = self.squares.iter().map(|it| it / steps * rate(it)).sum();
        self.squares.iter().map(|it| rate(it) / total).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct QLearner {
    pub values: ActionValues,
    /// How many steps ahead its values look, or 0 before it has learned.
    #[serde(default)]
    pub horizon: f32,
    #[serde(default)]
    pub rewards: Rewards,
    /// The score that a value of 1 stands for, or 0 while nothing has been scored.
    unit: f32,
    /// A running mean of the weights, which has less noise than they have (Polyak and Juditsky, 1992).
    #[serde(skip)]
    average: Option<Network>,
}

fn situation<'s>(steps: &'s [Step], index: usize, actions: &Actions) -> Situation<'s> {
    let last = (steps[index].before > 0).then(|| steps[index - 1].tick);
    steps[index].tick.situation(last, &actions.listed)
}

/// The column that suits the values of a measure, or of its change, unless a change has not varied. An extreme value is often the
/// one that matters, so half of the edges divide the range evenly.
fn column(measure: usize, is_change: bool, situations: &[Situation]) -> Option<Column> {
    let mut column = Column {
        measure,
        is_change,
        edges: Vec::new(),
        standardisation: None,
    };
    let mut values = Vec::from_iter(
        situations
            .iter()
            .map(|it| column.value(it))
            .filter(|it| it.is_finite()),
    );
    values.sort_by(f64::total_cmp);
    let [low, high] = [values.first(), values.last()].map(|it| it.copied().unwrap_or(0.0));
    if values.iter().all(|it| it.fract() == 0.0) && high - low < BINS as f64 {
        let first = (low + high - BINS as f64).div_euclid(2.0);
        column.edges = (0..BINS).map(|it| first + it as f64).collect();
    } else {
        let shares = (0..BINS / 2).map(|it| (2 * it + 1) as f64 / BINS as f64);
        let edges = shares.flat_map(|it| {
            [
                values[(it * values.len() as f64) as usize],
                low + it * (high - low),
            ]
        });
        column.edges = edges.filter(|_| !is_change).collect();
        column.edges.sort_by(f64::total_cmp);
        column.standardisation = mean(&values)
            .zip(deviation(&values).filter(|it| it.is_normal()))
            .map(|(mean, it)| [mean, 1.0 / it]);
    }
    (!is_change || low < high).then_some(column)
}

impl QLearner {
    /// One that knows nothing yet. `steps` show which values the measures have.
    pub fn new(
        steps: &[Step],
        rewards: Rewards,
        observed: &Observed,
        actions: &Actions,
        random: &mut Random,
    ) -> Self {
        let sample = (0..steps.len()).step_by(1 + steps.len() / 2000);
        let situations = Vec::from_iter(sample.map(|it| situation(steps, it, actions)));
        let all = 0..observed.names.len();

        let sources = all.clone().map(|it| (it, false)).chain(
            all.filter(|&it| observed.has_change(it))
                .map(|it| (it, true)),
        );
        let columns =
            sources.filter_map(|(measure, is_change)| column(measure, is_change, &situations));
        let encoding = Encoding {
            columns: columns.take(MAX_COLUMNS).collect(),
            actions: actions.direct,
            kinds: steps.first().map_or(0, |it| it.tick.nearby.len()),
        };
        let heads = actions.valued + 1 + actions.direct;
        let network = Network::new(encoding.count_inputs(), heads, || normal(random) as f32);
        let values = ActionValues {
            encoding,
            network,
            listed: actions.valued,
            can_fail: vec![false; actions.direct],
        };
        Self {
            values,
            horizon: 0.0,
            rewards,
            unit: 0.0,
            average: None,
        }
    }

    /// Adds `steps` to `replay`. The first `random_nodes` of their tree took the random actions.
    pub fn remember(
        &mut self,
        steps: &[Step],
        actions: &Actions,
        random_nodes: usize,
        replay: &mut Replay,
    ) {
        for (index, step) in steps.iter().enumerate() {
            let (tick, first) = (step.tick, replay.flags.len());
            let situation = situation(steps, index, actions);
            self.values
                .encoding
                .encode(&situation, &mut replay.flags, &mut replay.reals);
            replay.effects.extend(&tick.effects[..actions.valued]);
            let (mut tried, mut failed) = (0, 0);
            for visit in tick.visits.iter().filter(|it| it.failed || it.acted) {
                let action = actions.index_of_leaf(visit.leaf);
                if let Some(action) =
                    action.filter(|&it| it < actions.direct && tick.effects[it] != Probe::FAILS)
                {
                    self.values.can_fail[action] |= visit.failed;
                    tried |= u128::from(self.values.can_fail[action]) << action;
                    failed |= u128::from(visit.failed) << action;
                }
            }
            replay.steps.push(Transition {
                flags: first..replay.flags.len(),
                action: tick
                    .action_among(&actions.listed[..actions.direct])
                    .map(|it| it as u8),
                tried,
                failed,
                is_random: tick
                    .visits
                    .iter()
                    .any(|it| it.acted && it.node < random_nodes),
                reward: self.rewards.net(step) as f32,
                is_rewarded: self.rewards.counts(step),
                is_last: step.after == 0,
                is_truncated: step.is_truncated,
            });
        }
    }

    /// Learns from the new steps of `replay`, and from `repeats` times as many of any. `rate` is about the share of an error that
    /// one step takes away. Returns how many layers of weights it has read.
    pub fn learn(
        &mut self,
        replay: &mut Replay,
        repeats: usize,
        rate: f32,
        random: &mut Random,
    ) -> usize {
        self.horizon = replay.horizon();
        // A far horizon would make a step toward the win worth hardly more than a step away from it.
        if let Some(steps) = replay
            .fastest_win()
            .filter(|_| self.rewards.only_gains_count)
        {
            self.horizon = self.horizon.min(MIN_WINNING_HORIZON.max(steps as f32));
        }
        let discount = 1.0 - 1.0 / self.horizon;
        let saved = self.rewards.saved_by_end(self.horizon);
        let returns = replay.returns(discount, saved);
        self.adapt_to(&returns);
        // The best of several guesses is too high. Unless values are held near the returns that were seen, that can feed on itself.
        let [least, most] = [f64::min, f64::max].map(|end| {
            (returns.iter().copied().fold(0.0, end) as f32) / self.unit.max(f32::MIN_POSITIVE)
        });
        let input_rates = replay.input_rates(&self.values.encoding);
        let mut ends = Vec::from_iter((replay.learned..replay.len()).rev().step_by(STRETCH));
        ends.extend((0..repeats * ends.len()).map(|_| random.below(replay.len())));
        let rewarded = Vec::from_iter((0..replay.len()).filter(|&it| replay.steps[it].is_rewarded));
        // Rare rewards are learned from more often than their share.
        if are_rare(rewarded.len(), replay.len()) {
            ends.extend((0..ends.len() / 4).filter_map(|_| choose(&rewarded[..], random).copied()));
        }
        random.shuffle(&mut ends);
        let (mut values, mut errors) = (Vec::new(), Vec::new());
        // Stretches go backward side by side, so that each update is unlike the one before it.
        for ends in ends.chunks(128) {
            let mut returns = vec![0.0; ends.len()];
            for back in 0..=STRETCH {
                for (end, next) in ends.iter().zip(&mut returns).filter(|it| *it.0 >= back) {
                    let (step, (inputs, effects)) =
                        (&replay.steps[end - back], replay.state(end - back));
                    let hidden = self.values.network.hidden(inputs);
                    let head = |head| self.values.network.head(head, &hidden);
                    let best = self.values.evaluate(&hidden, effects, &mut values);
                    let value_of = |action: Option<usize>| {
                        action.map_or_else(|| head(self.values.listed), |it| values[it])
                    };
                    let later = if step.is_last { 0.0 } else { discount * *next };
                    let target = step.payoff(saved) / self.unit.max(f32::MIN_POSITIVE) + later;
                    *next = value_of(best).clamp(least, most);
                    // What follows the end of a stretch, or a cut-off, is not known.
                    if step.is_last && step.is_truncated || !step.is_last && back == 0 {
                        continue;
                    }
                    *next += LAMBDA * f32::from(!step.is_random) * (target - *next);
                    let error = (target - value_of(step.action.map(usize::from)))
                        .clamp(-4.0 * SPREAD, 4.0 * SPREAD);
                    errors.clear();
                    let heads = self
                        .values
                        .heads(step.action.unwrap_or(Probe::FAILS - 1), effects);
                    errors.extend(heads.map(|it| (it, error)));
                    for action in (0..values.len()).filter(|it| step.tried >> it & 1 != 0) {
                        let failure = self.values.failure_head(action);
                        errors.push((failure, (step.failed >> action & 1) as f32 - head(failure)));
                    }
                    self.values
                        .network
                        .learn(inputs, &hidden, &errors, rate, &input_rates);
                }
            }
        }
        replay.learned = replay.len();
        self.average
            .get_or_insert_with(|| self.values.network.clone())
            .move_toward(&self.values.network, AVERAGING);
        2 * ends.len() * STRETCH * (replay.flags.len() + replay.reals.len() + replay.effects.len())
            / replay.len().max(1)
    }

    /// Moves its unit toward the one that suits these rewards.
    fn adapt_to(&mut self, returns: &[f64]) {
        let Some(spread) = deviation(returns)
            .map(|it| it as f32)
            .filter(|it| it.is_normal())
        else {
            return;
        };
        let old = if self.unit > 0.0 {
            self.unit
        } else {
            spread / SPREAD
        };
        self.unit = 0.8 * old + 0.2 * spread / SPREAD;
        self.values
            .network
            .rescale(self.values.listed + 1, old / self.unit);
    }

    /// Goes on from the mean of its weights.
    pub fn settle(&mut self) {
        if let Some(average) = self.average.take() {
            self.values.network = average;
        }
    }

    /// That of each of the game's own actions in a step of `replay`.
    pub fn regrets(&self, replay: &Replay, index: usize) -> Vec<Regret> {
        let ((inputs, effects), mut values) = (replay.state(index), Vec::new());
        let hidden = self.values.network.hidden(inputs);
        let best = self
            .values
            .evaluate(&hidden, effects, &mut values)
            .map_or(0.0, |it| values[it]);
        let regret = |(action, value): (usize, &f32)| Regret {
            loss: (best - value).max(0.0),
            is_possible: self.values.is_possible(action, &hidden, effects),
        };
        values.iter().enumerate().map(regret).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Five episodes of 200 steps, in which `reward` says what each step pays.
    fn replay(reward: impl Fn(usize) -> f32) -> Replay {
        let step = |index: usize| Transition {
            flags: 0..0,
            action: None,
            tried: 0,
            failed: 0,
            is_random: false,
            reward: reward(index % 200 + 1),
            is_rewarded: reward(index % 200 + 1) != 0.0,
            is_last: index % 200 == 199,
            is_truncated: false,
        };
        Replay {
            steps: (0..1000).map(step).collect(),
            ..Replay::default()
        }
    }

    fn horizon(reward: impl Fn(usize) -> f32) -> f32 {
        replay(reward).horizon().round()
    }

    #[test]
    fn a_win_is_a_reward_that_comes_only_at_the_end() {
        let mut wins = replay(|step| f32::from(step == 200));
        wins.steps.drain(..170);
        assert_eq!(wins.fastest_win(), Some(30));
        assert_eq!(replay(|it| f32::from(it % 100 == 0)).fastest_win(), None);
        assert_eq!(replay(|_| 0.0).fastest_win(), None);
    }

    #[test]
    fn the_horizon_follows_the_interval_between_rewards() {
        assert_eq!(horizon(|_| 1.0), 10.0);
        assert_eq!(horizon(|step| f32::from(step % 10 == 5)), 50.0);
        assert_eq!(horizon(|step| f32::from(step == 200)), 100.0);
        assert_eq!(horizon(|_| 0.0), 100.0);
    }

    #[test]
    fn a_prize_at_the_end_lengthens_it_only_beside_other_rewards() {
        let with_prize = |step| f32::from(step % 40 == 5) + 5.0 * f32::from(step == 200);
        assert_eq!(horizon(with_prize), 500.0);
    }
}
