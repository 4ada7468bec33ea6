//! Lets behaviour trees play any game.
//!
//! A game offers a [`Batch`] of slots, and the [`Driver`] plays episodes in them. A [`Simulation`] is
//! such a game in Rust, and a [`ProgramGame`] is one in another process. A game that runs its own loop,
//! for speed, is a [`Task`]. Searches see any of them as an [`Evaluator`].
//!
//! # Layout
//!
//! Each folder uses only those above it.
//!
//! | folder | job |
//! |---|---|
//! | `support` | errors, threads, and stopping from outside |
//! | `values` | a network that tells what actions are worth, and can play |
//! | `episode` | what is played, and how it went |
//! | `interface` | a game's measures and actions, with the leaves and the grammar that follow |
//! | `driver` | the loop that plays episodes |
//! | `evaluator` | many trees on many episodes, without those whose outcome is known |
//! | `simulation` | a game that is one Rust type |
//! | `program` | a game that is another process |

mod driver;
mod episode;
mod evaluator;
mod interface;
mod program;
mod simulation;
mod support;
mod values;

pub use driver::{
    Agent, Answer, Batch, Driver, Match, Plan, Played, Policy, Request, Sight, Slot, Teaching,
};
pub use episode::{
    Adviser, Description, Detail, Determinism, Episode, Frame, MAX_METRICS, OtherSide, Outcome,
    Probe, Scene, TakenAction, Tick, Trace, Visit,
};
pub use evaluator::{Evaluator, Job, Player, Rollout, Task};
pub use interface::{Action, Interface, Kind, Measure, Move, WorldBuilder};
pub use niwaki_sight::{Area, MapSighting, Nearby, Property, Sighting, Thing, View};
pub use program::{ProgramGame, end_programs};
pub use simulation::{Registry, Simulated, Simulation};
pub use support::{
    Error, MAX_THREADS, TaskError, Threads, check_stop, join_command, split_command, stoppable,
};

#[doc(hidden)]
pub use values::{ActionValues, Column, Encoding, Inputs, Layer, Network, Situation};
