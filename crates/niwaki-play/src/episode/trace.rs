//! An episode, tick by tick.

use std::ops::Range;

use niwaki_bt::{Call, Status};
use niwaki_sight::Nearby;
use serde::{Deserialize, Serialize};

use super::{Outcome, Scene};
use crate::values::{ActionValues, Situation};

/// What happened in one episode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// The game at its start and after each tick. The last has no visits. Empty if the game cannot
    /// be traced.
    pub ticks: Vec<Tick>,
    /// How it stood at the last of them.
    pub outcome: Outcome,
    /// The names of each tick's measures.
    pub measures: Vec<String>,
    /// The names of each tick's tallies.
    pub tallies: Vec<String>,
    /// How many ticks a replay shows in a second.
    pub rate: u32,
    /// In a game of several agents, the names of those that the tree plays. Each tick is one's turn.
    pub agents: Vec<String>,
    /// The seed of each one's chance, if the driver has played them.
    #[serde(default)]
    pub seeds: Vec<i64>,
    /// The turns of the other side, if they were [asked for](Detail::other_side).
    #[serde(default)]
    pub other_side: OtherSide,
    /// Whether the episode was cut off by a limit on its length, as far as the game tells.
    pub is_truncated: bool,
    /// The names of the outcome's metrics, for a replay to show. A game need not fill them in.
    pub metrics: Vec<String>,
    /// What the game calls the way in which it ended, such as `killed by an arrow`.
    pub ending: Option<String>,
}

/// The opponent's part in a [`Trace`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OtherSide {
    /// The names of its agents.
    pub agents: Vec<String>,
    /// The seed of each one's chance.
    pub seeds: Vec<i64>,
    /// Their turns, each with how many of the trace's ticks came before it.
    pub turns: Vec<(usize, Tick)>,
}

impl Trace {
    /// Names the agents of both sides, given in the order of their first turns, each with its side.
    pub fn name_agents(&mut self, agents: impl IntoIterator<Item = (String, usize)>) {
        for (name, side) in agents {
            if side == 0 {
                &mut self.agents
            } else {
                &mut self.other_side.agents
            }
            .push(name);
        }
    }

    /// A trace with no ticks yet.
    pub fn new(outcome: Outcome) -> Self {
        Self {
            ticks: Vec::new(),
            outcome,
            measures: Vec::new(),
            tallies: Vec::new(),
            rate: 10,
            agents: Vec::new(),
            seeds: Vec::new(),
            other_side: OtherSide::default(),
            is_truncated: false,
            metrics: Vec::new(),
            ending: None,
        }
    }
}

/// The game at one moment, and the tree's answer to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    /// The leaves that ran, in order.
    pub visits: Vec<Visit>,
    /// The score so far.
    pub score: f64,
    /// Events counted so far, such as kills. `explain` charges them to blocks.
    pub tallies: Vec<f64>,
    /// What the game shows the tree, if that was asked for. NaN stands for no value.
    pub measures: Vec<f64>,
    /// A picture, if that was asked for and the game draws one.
    pub frame: Option<Frame>,
    /// Whose turn it is, as an index into [`Trace::agents`].
    pub agent: usize,
    /// The action that the game then took, idle or not, if it tells.
    pub action: Option<TakenAction>,
    /// With a [`Probe`], the things of each kind around the player.
    pub nearby: Vec<Nearby>,
    /// With a probe, what each of its actions would come to: the index of the first of them that is the
    /// same move, or [`Probe::FAILS`].
    pub effects: Vec<u8>,
}

impl Tick {
    /// The index of its action among `actions`.
    pub fn action_among(&self, actions: &[TakenAction]) -> Option<usize> {
        actions
            .iter()
            .position(|it| Some(it) == self.action.as_ref())
    }

    /// What its agent sees, whose tick before it was `last`.
    #[doc(hidden)]
    pub fn situation<'a>(
        &'a self,
        last: Option<&'a Tick>,
        actions: &[TakenAction],
    ) -> Situation<'a> {
        Situation {
            measures: &self.measures,
            last_measures: &last.unwrap_or(self).measures,
            last_action: last.and_then(|it| it.action_among(actions)),
            nearby: &self.nearby,
        }
    }
}

/// An action as a game of measures takes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TakenAction {
    /// Its leaf's number in the vocabulary.
    pub leaf: usize,
    /// A number for each of its parameters, within their ranges.
    pub numbers: Vec<f64>,
}

impl TakenAction {
    /// The action of that leaf, with these numbers.
    pub fn new(leaf: usize, numbers: Vec<f64>) -> Self {
        Self { leaf, numbers }
    }
}

/// A leaf that ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Visit {
    /// The pre-order index of the node that called it: the leaf, or the sub-tree that it is in.
    pub node: usize,
    /// The leaf's number in the vocabulary.
    pub leaf: usize,
    /// Whether it acted, and so ended the tick.
    pub acted: bool,
    /// Whether it failed.
    pub failed: bool,
    /// Whether it acted, and had more to do.
    #[serde(default)]
    pub is_running: bool,
    /// Whether it is the first since the root started.
    pub is_first: bool,
}

impl Visit {
    /// The visit in which `call` returned `status`.
    pub fn new(call: Call<'_>, status: Status) -> Self {
        Self {
            node: call.node(),
            leaf: call.leaf(),
            acted: matches!(status, Status::Acted | Status::Running),
            failed: status == Status::Failure,
            is_running: status == Status::Running,
            is_first: call.is_first(),
        }
    }

    /// What the leaf returned.
    pub fn status(&self) -> Status {
        match self.acted {
            true if self.is_running => Status::Running,
            true => Status::Acted,
            false => (!self.failed).into(),
        }
    }
}

/// A picture of a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Frame {
    /// Rows of characters.
    Text(String),
    /// The bytes of a PNG file.
    Png(Vec<u8>),
    /// The map and the things, in a game that has those and draws nothing itself.
    Scene(Box<Scene>),
}

/// How much of an episode is traced. The default is every tick's visits, score and tallies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    /// Whether to take the measures.
    pub measures: bool,
    /// The ticks to draw, counted from 0.
    pub frames: Range<usize>,
    /// Gives the episode up after this many ticks.
    pub limit: Option<usize>,
    /// Whether to note the turns of the other side too.
    #[serde(default)]
    pub other_side: bool,
    /// What else to note of each tick.
    pub probe: Option<Probe>,
}

/// What a search notes of each tick, so that it can work out later what other trees would have done there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// The numbers of the measures to take, in place of all.
    pub measures: Vec<usize>,
    /// The width and the height of a cell of [`Tick::nearby`].
    pub cell: [f64; 2],
    /// Fewer than 255 actions, for [`Tick::effects`].
    pub actions: Vec<TakenAction>,
    /// What chooses for the tree, if anything does.
    pub adviser: Option<Adviser>,
}

/// Lets learned values play through a tree. That has a leaf for each of the game's own actions, in a row. In each tick all
/// of those fail but the one that is worth most.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adviser {
    /// Their actions are the first of the probe's.
    pub values: ActionValues,
    /// The pre-order index of the first of those leaves.
    pub first_node: usize,
}

impl Probe {
    /// The effect of an action that is known to fail without trying it.
    pub const FAILS: u8 = u8::MAX;

    /// The nodes that its adviser bars in the last of `ticks`: those before its choice, and those after. Without ticks, it bars all.
    pub(crate) fn barred_nodes(&self, ticks: &[Tick]) -> Option<[Range<usize>; 2]> {
        let Adviser { values, first_node } = self.adviser.as_ref()?;
        let best = ticks.split_last().and_then(|(now, earlier)| {
            let last = earlier.iter().rfind(|it| it.agent == now.agent);
            values.best(&now.situation(last, &self.actions), &now.effects)
        });
        let end = first_node + values.can_fail.len();
        let best = best.map_or(end, |it| first_node + it);
        Some([*first_node..best, best + 1..end])
    }
}

impl Detail {
    /// The numbers of the measures that it takes, in a game that has so many.
    pub(crate) fn measures_among(&self, count: usize) -> Vec<usize> {
        let all = || Vec::from_iter(0..count * usize::from(self.measures));
        self.probe
            .as_ref()
            .map_or_else(all, |it| it.measures.clone())
    }
}
