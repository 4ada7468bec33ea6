//! The states that play has visited, with what each action would have come to there.

use niwaki_bt::{Node, Vocabulary};
use niwaki_ge::Random;
use niwaki_play::{Probe, TakenAction, Tick, Trace};

use super::actions::{Actions, is_path};
use super::clause::State;
use super::condition::{Feature, Observed};

/// How many ticks before an episode's end count as leading up to it.
const LAST_TICKS: usize = 8;
const MAX_RESPONSES: usize = 1500;
/// Set in the effect of an action that may yet fail when it is tried.
pub(crate) const UNSURE: u8 = 0x80;

/// One agent's turn in a trace.
pub(crate) struct Step<'t> {
    pub tick: &'t Tick,
    /// Its [columns](Observed::columns).
    pub values: Vec<f64>,
    /// What the score gained until the agent's next turn.
    pub reward: f64,
    /// How many turns the agent had before it.
    pub before: usize,
    /// How many it has after it.
    pub after: usize,
    /// Whether the episode was then cut off, and did not end by itself.
    pub is_truncated: bool,
}

impl Step<'_> {
    /// Whether the episode then ended by itself.
    pub fn ends_episode(&self) -> bool {
        self.after == 0 && !self.is_truncated
    }
}

/// The turns of each agent in each trace, in order.
pub(crate) fn steps_of<'t>(traces: &'t [Trace], observed: &Observed) -> Vec<Step<'t>> {
    let mut steps: Vec<Step> = Vec::new();
    // Episodes that share the greatest length have met a time limit, whether or not the game says so.
    let longest = traces
        .iter()
        .map(|it| it.ticks.len())
        .max()
        .filter(|&most| traces.iter().filter(|it| it.ticks.len() == most).count() > 1);
    for trace in traces {
        let Some((end, turns)) = trace.ticks.split_last() else {
            continue;
        };
        for agent in 0..trace.agents.len().max(1) {
            let is_own =
                |it: &&Tick| it.agent == agent && it.measures.len() == observed.names.len();
            let own = Vec::from_iter(turns.iter().filter(is_own));
            for (turn, &tick) in own.iter().enumerate() {
                let last = steps.last().filter(|_| turn > 0).map(|it| &it.values[..]);
                steps.push(Step {
                    tick,
                    values: observed.columns(&tick.measures, last),
                    reward: own.get(turn + 1).unwrap_or(&end).score - tick.score,
                    before: turn,
                    after: own.len() - turn - 1,
                    is_truncated: trace.is_truncated || Some(trace.ticks.len()) == longest,
                });
            }
        }
    }
    steps
}

/// How the game answered an action.
pub(crate) struct Response {
    /// The index of the state, and of the action that was taken there.
    pub state: usize,
    pub action: usize,
    /// How the columns changed in the next two turns. An action may take that long to show.
    pub changes: Vec<f64>,
    /// What the score gained in those.
    pub reward: f64,
}

/// A sample of the states in which a tree chose an action.
pub(crate) struct VisitedStates<'a> {
    pub observed: Observed<'a>,
    pub actions: Actions<'a>,
    pub states: Vec<State>,
    /// For each listed action and each state, its [effect](Tick::effects), perhaps with [`UNSURE`].
    pub effects: Vec<Vec<u8>>,

    /// The indices of the states that led up to an episode's end.
    pub last_states: Vec<usize>,
    /// What followed some of the states.
    pub responses: Vec<Response>,
    /// The indices of the listed actions that were not impossible in every state.
    pub possible: Vec<usize>,
    /// Its measures, their differences, and what is remembered of them.
    pub features: [Vec<Feature>; 3],
}

impl<'a> VisitedStates<'a> {
    /// The `steps` at the `chosen` indices. `None` if there are none, or they show nothing to ask about.
    pub fn of(
        steps: &[Step],
        chosen: &[usize],
        mut observed: Observed<'a>,
        actions: Actions<'a>,
    ) -> Option<Self> {
        let sample = Vec::from_iter(chosen.iter().map(|&index| &steps[index]));
        let state = |it: &&Step| State {
            values: it
                .values
                .iter()
                .map(|&it| if it.is_finite() { it } else { f64::NAN })
                .collect(),
            nearby: it.tick.nearby.clone(),
        };
        let states = Vec::from_iter(sample.iter().map(state));
        observed.adapt_to(&states);
        let indices = |test: fn(&Step) -> bool| {
            Vec::from_iter((0..sample.len()).filter(|&it| test(sample[it])))
        };
        let of_action = |action| effects_of(action, steps, &sample, &actions, observed.vocabulary);
        let effects = Vec::from_iter((0..actions.listed.len()).map(of_action));
        let is_possible = |&action: &usize| {
            action < actions.direct || effects[action].iter().any(|&it| it != Probe::FAILS)
        };
        let response = |(state, &index): (usize, &usize)| {
            let (now, later) = (
                &steps[index],
                steps.get(index + 2).filter(|_| steps[index].after >= 2)?,
            );
            let changes = later
                .values
                .iter()
                .zip(&now.values)
                .map(|(later, now)| later - now);
            Some(Response {
                state,
                action: now.tick.action_among(&actions.listed[..actions.direct])?,
                changes: changes.collect(),
                reward: now.reward + steps[index + 1].reward,
            })
        };
        let features = [
            observed.measures(),
            observed.differences(),
            observed.memories(),
        ];
        (!states.is_empty() && !features[0].is_empty()).then(|| Self {
            last_states: indices(|it| it.after < LAST_TICKS && !it.is_truncated),
            responses: chosen
                .iter()
                .enumerate()
                .filter_map(response)
                .take(MAX_RESPONSES)
                .collect(),
            possible: (0..effects.len()).filter(is_possible).collect(),
            observed,
            states,
            features,
            effects: effects.clone(),
            actions: actions.clone(),
        })
    }

    /// The indices of about `count` steps in which the tree started from its root. Those near either end of an
    /// episode are likelier.
    pub fn sample(steps: &[Step], count: usize, random: &mut Random) -> Vec<usize> {
        let share = count as f64 / steps.len() as f64;
        let is_taken = |&index: &usize| {
            let step = &steps[index];
            let is_special = step.before == 0 || step.after < LAST_TICKS;
            step.is_choice() && random.chance(share * if is_special { 3.0 } else { 1.0 })
        };
        (0..steps.len()).filter(is_taken).collect()
    }

    /// The node of each possible action, and whether it can fail.
    pub fn listed_actions(&self) -> Vec<(Node, bool)> {
        let listed = |&at: &usize| {
            (
                self.actions.nodes[at].clone(),
                self.effects[at].iter().any(|&it| it >= UNSURE),
            )
        };
        self.possible.iter().map(listed).collect()
    }

    /// The measures of each state, without what is remembered.
    pub fn measures(&self) -> Vec<Vec<f64>> {
        self.states
            .iter()
            .map(|it| it.values[..self.observed.names.len()].to_vec())
            .collect()
    }
}

impl Step<'_> {
    /// Whether the tree chose anew, and did not go on with an action.
    pub fn is_choice(&self) -> bool {
        self.tick.visits.is_empty() || self.tick.visits.iter().any(|it| it.is_first)
    }
}

/// The effect of a listed action in each of the `sample`. It is sure where the action was tried, and everywhere if
/// all the `steps` show that it fails only when that can be foreseen.
fn effects_of(
    action: usize,
    steps: &[Step],
    sample: &[&Step],
    actions: &Actions,
    vocabulary: &Vocabulary,
) -> Vec<u8> {
    let TakenAction { leaf, numbers } = &actions.listed[action];
    let foreseen = |step: &Step| {
        step.tick
            .effects
            .get(action)
            .copied()
            .unwrap_or(action as u8)
    };
    let has_failed = |step: &Step| {
        step.tick
            .visits
            .iter()
            .find(|it| it.leaf == *leaf && (it.failed || it.acted))
            .map(|it| it.failed)
    };
    let mut tries = steps
        .iter()
        .filter(|it| foreseen(it) != Probe::FAILS)
        .filter_map(has_failed)
        .peekable();
    let declared = &vocabulary.leaves()[*leaf];
    let may_fail = declared.can_fail() || vocabulary.binding().is_program();
    let is_sure = is_path(declared)
        || declared.is_one_step() && !may_fail
        || (!may_fail || tries.peek().is_some()) && tries.all(|it| !it);
    let effect = |step: &&Step| match (
        foreseen(step),
        has_failed(step).filter(|_| numbers.is_empty()),
    ) {
        (Probe::FAILS, _) | (_, Some(true)) => Probe::FAILS,
        (effect, None) if !is_sure => effect | UNSURE,
        (effect, _) => effect,
    };
    sample.iter().map(effect).collect()
}
