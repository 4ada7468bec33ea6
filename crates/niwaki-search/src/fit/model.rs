//! A Markov decision process, estimated by counting the steps between distinct states.

use std::collections::HashMap;

use niwaki_play::{Tick, Trace};
use serde::{Deserialize, Serialize};

/// Value iteration ends after this many sweeps, or when values move by less than this share.
const MAX_SWEEPS: usize = 600;
const TOLERANCE: f64 = 1e-7;

/// What has come of one action in one state.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Transitions {
    /// How often it was taken.
    pub count: u32,
    /// Whether it has ever failed there.
    has_failed: bool,
    total_reward: f64,
    /// Each state that followed, and how often. The other times, the episode ended.
    successors: Vec<(usize, u32)>,
}

impl Transitions {
    pub fn always_fails(&self) -> bool {
        self.has_failed && self.count == 0
    }

    pub fn reward(&self) -> f64 {
        self.total_reward / f64::from(self.count.max(1))
    }

    /// Each next state with its probability.
    pub fn successors(&self) -> impl Iterator<Item = (usize, f64)> {
        self.successors
            .iter()
            .map(|&(next, count)| (next, f64::from(count) / f64::from(self.count)))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Model {
    pub states: Vec<Vec<f64>>,
    /// For each state and action.
    pub transitions: Vec<Vec<Transitions>>,
    /// How often an agent began in each state.
    pub starts: Vec<u32>,
    /// How many steps were counted.
    pub steps: u64,
}

fn key(state: &[f64]) -> Vec<u64> {
    state.iter().map(|value| (value + 0.0).to_bits()).collect()
}

impl Model {
    /// Counts the steps of each agent. `actions` has the number of each action's leaf.
    pub fn observe(&mut self, traces: &[Trace], actions: &[usize]) {
        let mut known: HashMap<_, _> = self.states.iter().map(|it| key(it)).zip(0..).collect();
        for trace in traces {
            let Some((end, turns)) = trace.ticks.split_last() else {
                continue;
            };
            for agent in 0..trace.agents.len().max(1) {
                let own: Vec<_> = turns.iter().filter(|tick| tick.agent == agent).collect();
                for (turn, &tick) in own.iter().enumerate() {
                    let Some(state) = self.index_of(tick, &mut known, actions.len()) else {
                        continue;
                    };
                    self.starts[state] += u32::from(turn == 0);
                    let after = own.get(turn + 1).copied().unwrap_or(end);
                    let goes_on = turn + 1 < own.len() || trace.is_truncated;
                    let next = goes_on
                        .then(|| self.index_of(after, &mut known, actions.len()))
                        .flatten();
                    self.count(state, tick, after.score - tick.score, next, actions);
                }
            }
        }
    }

    /// `None` for a tick in which a measure has no value.
    fn index_of(
        &mut self,
        tick: &Tick,
        known: &mut HashMap<Vec<u64>, usize>,
        actions: usize,
    ) -> Option<usize> {
        let state = Some(&tick.measures).filter(|it| it.iter().all(|value| value.is_finite()))?;
        Some(*known.entry(key(state)).or_insert_with(|| {
            self.states.push(state.clone());
            self.transitions.push(vec![Transitions::default(); actions]);
            self.starts.push(0);
            self.states.len() - 1
        }))
    }

    fn count(
        &mut self,
        state: usize,
        tick: &Tick,
        reward: f64,
        next: Option<usize>,
        actions: &[usize],
    ) {
        self.steps += 1;
        for visit in &tick.visits {
            let Some(action) = actions.iter().position(|&leaf| leaf == visit.leaf) else {
                continue;
            };
            let transitions = &mut self.transitions[state][action];
            transitions.has_failed |= !visit.acted;
            if visit.acted {
                transitions.count += 1;
                transitions.total_reward += reward;
                match transitions
                    .successors
                    .iter_mut()
                    .find(|it| Some(it.0) == next)
                {
                    Some((_, count)) => *count += 1,
                    None => transitions.successors.extend(next.map(|next| (next, 1))),
                }
            }
        }
    }

    /// Value iteration. Returns the value of each action in each state, which is `untried` for one that
    /// was never taken there, and `None` for one that fails.
    pub fn action_values(
        &self,
        reward: impl Fn(&Transitions) -> f64,
        untried: f64,
        discount: f64,
    ) -> Vec<Vec<Option<f64>>> {
        let mut values = vec![0.0; self.states.len()];
        let action_value = |it: &Transitions, values: &[f64]| match it.count {
            0 => (!it.has_failed).then_some(untried),
            _ => Some(
                reward(it)
                    + discount
                        * it.successors()
                            .map(|(next, p)| p * values[next])
                            .sum::<f64>(),
            ),
        };
        for _ in 0..MAX_SWEEPS {
            let (mut change, mut largest) = (0.0, 0.0);
            for (state, actions) in self.transitions.iter().enumerate().rev() {
                let best = actions
                    .iter()
                    .filter_map(|it| action_value(it, &values))
                    .reduce(f64::max);
                let best = best.unwrap_or(untried);
                (change, largest) = (
                    f64::max(change, (best - values[state]).abs()),
                    f64::max(largest, best.abs()),
                );
                values[state] = best;
            }
            if change <= TOLERANCE * largest {
                break;
            }
        }
        let of_state = |actions: &Vec<Transitions>| {
            actions.iter().map(|it| action_value(it, &values)).collect()
        };
        self.transitions.iter().map(of_state).collect()
    }

    /// The discounted number of visits to each state in an episode, under a policy. Where that has no
    /// action, or one that was never taken, the agent is taken to stay.
    pub fn occupancy(&self, policy: &[Option<usize>], discount: f64) -> Vec<f64> {
        let episodes = f64::from(self.starts.iter().sum::<u32>().max(1));
        let mut arriving: Vec<_> = self
            .starts
            .iter()
            .map(|&it| f64::from(it) / episodes)
            .collect();
        let mut visits = vec![0.0; arriving.len()];
        for _ in 0..MAX_SWEEPS {
            for state in 0..arriving.len() {
                let mass = std::mem::take(&mut arriving[state]);
                match policy[state].map(|action| &self.transitions[state][action]) {
                    _ if mass == 0.0 => {}
                    Some(taken) if taken.count > 0 => {
                        visits[state] += mass;
                        taken
                            .successors()
                            .for_each(|(next, p)| arriving[next] += discount * mass * p);
                    }
                    _ => visits[state] += mass / (1.0 - discount),
                }
            }
            if arriving.iter().sum::<f64>() < 1e-4 {
                break;
            }
        }
        visits
    }
}
