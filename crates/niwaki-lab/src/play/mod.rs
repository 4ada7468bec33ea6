//! The built-in evaluators, which play episodes.
//!
//! `local` plays a Rust [`Task`](crate::Task) on a pool of threads, and `simulation` makes such a task
//! of one Rust type. `program` plays a game that is another process. `cache` wraps any evaluator, and
//! spares it the episodes whose outcome is known.

mod cache;
mod local;
mod program;
mod simulation;

pub use cache::EpisodeCache;
pub use local::LocalEvaluator;
pub(crate) use program::in_folder;
pub use program::{command_of, end_programs, load_program};
pub use simulation::{Registry, Simulated, Simulation};
