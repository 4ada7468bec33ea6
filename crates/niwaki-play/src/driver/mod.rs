//! The loop that plays episodes.
//!
//! A game is a `batch` of slots, which this file keeps full. A `session` is the episode in one slot: it
//! knows whose turn it is, and keeps the trace. An `agent` is one tree with its place and its running action,
//! and its `surroundings` answer its questions.

mod agent;
mod batch;
mod session;
mod surroundings;

use std::any::Any;
use std::sync::Arc;

use niwaki_bt::{BranchTrace, Program};
use serde::{Deserialize, Serialize};

use crate::episode::{Detail, Episode, Outcome, TakenAction, Trace};
use crate::interface::{Interface, Move};
use crate::support::Error;
pub use agent::Agent;
pub use batch::{Answer, Batch, Request, Slot};
use session::Session;

/// How some episodes are to be played.
#[derive(Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// What to trace, if anything.
    pub detail: Option<Detail>,
    /// Cuts each episode short after this many steps.
    pub max_steps: Option<u64>,
    /// Whether trees may share an episode for as long as they act alike.
    pub shares: bool,
    /// Whose choices the trace notes as side 0's actions.
    #[serde(skip)]
    pub teaching: Option<Teaching>,
}

/// A player that is no tree, and its part in an episode.
#[derive(Clone)]
pub struct Teaching {
    /// Chooses an action.
    pub policy: Policy,
    /// Whether it plays side 0. Otherwise it is only asked what it would do where the tree plays.
    pub plays: bool,
}

/// A function from what an agent sees to an action.
pub type Policy = Arc<dyn Fn(Sight<'_>) -> Result<TakenAction, Error> + Send + Sync>;

/// What a [`Policy`] chooses from.
#[non_exhaustive]
pub struct Sight<'a> {
    /// The name of each measure.
    pub names: &'a [String],
    /// The value of each.
    pub measures: &'a [f64],
    /// See [`Batch::observation`].
    pub observation: Option<Box<dyn Any>>,
    /// The slot and the agent, by which a policy can keep a memory for each.
    pub player: (usize, usize),
    /// Whether this is that agent's first turn in the episode.
    pub is_first: bool,
}

/// An episode, with the trees that are to play it.
#[derive(Clone)]
pub struct Match {
    /// The episode. Its seed also decides the trees' chance.
    pub episode: Episode,
    /// The trees of side 0, each with the number under which its result is handed in. Several can share
    /// it only in a game whose [`Batch::act`] answers at once and changes nothing.
    pub trees: Vec<(usize, Program)>,
    /// The tree of side 1. Without one, the first of `trees` plays against itself.
    pub opponent: Option<Program>,
}

/// How one tree did in one episode.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Played {
    /// How it ended.
    pub outcome: Outcome,
    /// The branches that the tree took, if those tell the episode. The outcome then holds for any tree
    /// that has the same branches.
    pub branches: Option<BranchTrace>,
    /// What happened, if the plan asked for that and the game tells.
    pub trace: Option<Box<Trace>>,
}

impl From<Outcome> for Played {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            branches: None,
            trace: None,
        }
    }
}

impl From<Trace> for Played {
    fn from(trace: Trace) -> Self {
        Self {
            outcome: trace.outcome,
            branches: None,
            trace: Some(trace.into()),
        }
    }
}

/// Plays episodes on a [`Batch`]. It owns the agents, their sides, the idle action, halts and traces, so
/// that those work alike in every game.
#[derive(Clone, Copy)]
pub struct Driver<'a> {
    /// The game's measures and actions. Without them, every leaf goes to [`Batch::act`].
    pub interface: Option<&'a Interface>,
    /// How it plays.
    pub plan: &'a Plan,
}

impl Driver<'_> {
    /// Plays the matches that `next` gives, and hands each tree's result to `finish`.
    pub fn run(
        self,
        batch: &mut impl Batch,
        mut next: impl FnMut() -> Option<Match>,
        mut finish: impl FnMut(usize, Played),
    ) -> Result<(), Error> {
        let mut free = Vec::from_iter((0..batch.slots()).rev());
        let (mut slots, mut sessions) = (Vec::new(), Vec::new());
        // The trees that have left an episode which they shared, and need one of their own.
        let mut parted = Vec::new();
        let (mut views, mut has_room) = (vec![Vec::new(); batch.slots()], true);
        loop {
            while has_room
                && let Some(&index) = free.last()
                && let Some(new) = parted.pop().or_else(&mut next)
            {
                free.pop();
                slots.push(Slot {
                    index,
                    tree: new.trees[0].0,
                    episode: new.episode,
                    steps: 0,
                    request: Request::Reset,
                    action: Move::default(),
                    answer: Answer::default(),
                });
                sessions.push(Session::new(self, new));
            }
            if slots.is_empty() {
                return Ok(());
            }
            batch.step(&mut slots)?;
            has_room = false;
            let mut at = 0;
            while at < slots.len() {
                let views = &mut views[slots[at].index];
                if sessions[at].go_on(batch, &mut slots[at], views, &mut parted)? {
                    at += 1;
                    continue;
                }
                let slot = slots.swap_remove(at);
                sessions.swap_remove(at).end(batch, &slot, &mut finish);
                free.push(slot.index);
                has_room = !batch.starts_together();
            }
            if slots.is_empty() {
                free.sort_unstable_by(|a, b| b.cmp(a));
                has_room = true;
            }
        }
    }
}
