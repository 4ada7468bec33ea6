//! Runs a search on a game.

mod evolve;
mod examine;
mod experiment;
mod feasibility;
mod improve;
mod rescoring;
mod start;
mod state;

pub(crate) use evolve::resume_until;
pub use evolve::{Summary, budget, evolve, evolve_from, resume};
pub use examine::{ActionUse, Examination, MeasureRange, examine};
pub(crate) use experiment::load_game;
pub use experiment::{Experiment, Loader, find_preset};
pub(crate) use feasibility::{check_memory, check_seeds};
pub use improve::Improvement;
pub(crate) use rescoring::keep_up;
pub use start::Start;
pub use state::Run;
