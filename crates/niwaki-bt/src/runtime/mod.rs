//! Compiles trees and runs them. A tick allocates nothing and looks up no string.
//!
//! `program` compiles a tree to a flat list of instructions with jumps. A [`Runner`] holds one
//! episode's position in a [`Program`], and `interpreter` advances it, calling the game's [`Leaves`].
//! `state` has the timers and chance, and `halting` tells the game of an interrupted action.
//! `idle` tells whether a tick can end without an action, and `marker` tells a replay what each node did.
//!
//! The rest lets a search skip work. `coverage` records the branches that an episode took, and `trace`
//! checks whether another program would take the same ones. `lockstep` runs many trees in one game
//! for as long as they act alike, and `answers` holds the results of conditions that are known.

mod answers;
mod coverage;
mod halting;
mod idle;
mod interpreter;
mod lockstep;
mod marker;
mod memory;
mod program;
mod runner;
pub(crate) mod state;
mod trace;

pub use answers::Answers;
pub(crate) use interpreter::visit_limit;
pub use lockstep::{GroupMemory, LockstepGroup, Positions, SharedLeaves};
pub use marker::{Mark, Marker, NodeResult};
pub use memory::Memory;
pub use program::{Program, Sense};
pub use runner::{Call, Leaves, Position, Runner, Status, TickState};
pub use trace::{BranchId, BranchTarget, BranchTrace, TraceMatcher};
