//! The built-in evaluators, which play episodes.

mod local;
mod program;
mod recall;
mod simulation;

pub use local::LocalEvaluator;
pub use program::{command_of, end_programs};
pub(crate) use program::{in_folder, load as load_program};
pub use recall::Recall;
pub use simulation::{Registry, Simulated, Simulation};
