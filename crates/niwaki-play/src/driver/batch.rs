//! What a game offers the driver: some slots, each of which holds one episode at a time.

use std::any::Any;

use niwaki_bt::{Call, Status};
use niwaki_sight::{Area, View};

use crate::episode::{Episode, Frame, Outcome, Trace};
use crate::interface::Move;
use crate::support::Error;

/// Episodes of one game that are under way together. It only translates; the [`Driver`](crate::Driver)
/// decides who acts and how.
///
/// Measures and actions are numbered as in the game's [`Interface`](crate::Interface), and `slot` is
/// a [`Slot::index`].
pub trait Batch {
    /// Whether its agents remember nothing of the world, so that it need [show](Batch::show) that only when a
    /// tree asks.
    const SHOWS_ON_DEMAND: bool = false;

    /// How many episodes it can hold.
    fn slots(&self) -> usize {
        1
    }

    /// Whether it can begin episodes only when all its others have ended.
    fn starts_together(&self) -> bool {
        false
    }

    /// Does what each slot asks for, and fills in its answer.
    fn step(&mut self, slots: &mut [Slot]) -> Result<(), Error>;

    /// What the agent whose turn it is sees; 1 or 0 for a measure that is true or false.
    fn measure(&mut self, _slot: usize, _measure: usize) -> Result<f64, Error> {
        Ok(f64::NAN)
    }

    /// In a game with a world, lets the agent whose turn begins [look](View::look) at it.
    fn show(&mut self, _slot: usize, _view: &mut View) -> Result<(), Error> {
        Ok(())
    }

    /// How many things of a kind are in an area, if it can tell that sooner than a [`View`].
    fn count(&mut self, _slot: usize, _kind: usize, _area: &Area) -> Option<f64> {
        None
    }

    /// Whether an action can begin now. If not, its leaf fails and the game hears nothing.
    fn allows(&self, _slot: usize, _action: &Move) -> bool {
        true
    }

    /// Hears of the action that a tree's `call` or a teacher has chosen, and may fit its numbers to a
    /// mask. Returns its status or, if only [`Batch::step`] can tell that, `None`.
    fn act(
        &mut self,
        slot: usize,
        action: &mut Move,
        call: Option<Call<'_>>,
    ) -> Result<Option<Status>, Error>;

    /// Hears that a running action will not be resumed.
    fn halt(&mut self, _slot: usize, _action: usize) -> Result<(), Error> {
        Ok(())
    }

    /// The score and the metrics so far. Unless it has a count of steps, it gets the driver's.
    fn outcome(&self, slot: usize) -> Outcome;

    /// See [`Tick::tallies`](crate::Tick::tallies).
    fn tallies(&self, _slot: usize) -> Vec<f64> {
        Vec::new()
    }

    /// A picture, if the game can draw one.
    fn frame(&mut self, _slot: usize) -> Result<Option<Frame>, Error> {
        Ok(None)
    }

    /// What the agent whose turn it is sees, in the game's own form, for a teacher that knows that.
    fn observation(&mut self, _slot: usize) -> Result<Option<Box<dyn Any>>, Error> {
        Ok(None)
    }

    /// Fills in what only the game knows of a trace, such as the names of its agents.
    fn label(&self, _slot: usize, _trace: &mut Trace) {}
}

/// One episode's part in a [step](Batch::step).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Slot {
    /// Which of the batch's slots it is.
    pub index: usize,
    /// The number of the tree that plays it, as its [`Match`](crate::Match) has that.
    pub tree: usize,
    /// Its episode.
    pub episode: Episode,
    /// How many steps that has taken.
    pub steps: u64,
    /// What the game is to do.
    pub request: Request,
    /// The action, unless that is a reset.
    pub action: Move,
    /// What the game says to that.
    pub answer: Answer,
}

/// What a slot is to do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Begin its episode.
    Reset,
    /// Take the action that [`Batch::act`] has heard of.
    Act,
    /// Let a step pass in which the tree has not acted. The action is the idle one, if the game has one.
    Idle,
}

/// How an episode stands after a step.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    /// The action's status, if [`Batch::act`] has not told it. After a failure the same agent goes on,
    /// and no time has passed.
    pub status: Status,
    /// Whether the episode has ended.
    pub is_over: bool,
    /// Whether a limit on its length has ended it.
    pub is_truncated: bool,
    /// Whose turn is next. Agents are numbered from 0, in the order of their first turns.
    pub agent: usize,
    /// That agent's side. The tree that is scored plays side 0.
    pub side: usize,
}

impl Default for Answer {
    fn default() -> Self {
        Self {
            status: Status::Acted,
            is_over: false,
            is_truncated: false,
            agent: 0,
            side: 0,
        }
    }
}
