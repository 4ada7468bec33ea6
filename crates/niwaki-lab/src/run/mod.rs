//! Runs a search on a game.
//!
//! `experiment` joins a game with all that a user has set, and `start` makes the first population of
//! a new run once `feasibility` has found no fault. `state` steps a run in memory, one `generation` at a
//! time, with the rules of `stopping` and `validation`. `evolve` does that to the end and keeps the
//! run's directory up to date; on resuming, `rescoring` checks that the game scores as it did, and
//! `carrying` fits a run to a game that has changed.
//! `conclusion` holds the search's best tree against those that the run began with, once it has the user's
//! `untested_rules` back, and `assessment` scores the result on fresh seeds.
//! `limits` gives each generation its budget, and `saving` makes its checkpoint. `imitate` begins with trees that were fitted to a teacher,
//! on a `held_out_game` if there is no other.
//! `improve` runs from one given tree and reports its best `single_edits`, and `examine` tries a game out before any run. In a game of
//! two sides, `opponents` reads the other side's trees, and `self_play` takes them from the run itself.

mod assessment;
mod carrying;
mod conclusion;
mod equilibrium;
mod evolve;
mod examine;
mod experiment;
mod feasibility;
mod generation;
mod held_out_game;
mod imitate;
mod improve;
mod limits;
mod monitor;
mod opponents;
mod rescoring;
mod saving;
mod self_play;
mod single_edits;
mod start;
mod state;
mod stopping;
mod summary;
mod untested_rules;
mod validation;

use niwaki_support::Layers;
use toml::Table;

pub(crate) use evolve::{resume_run, start_run};
pub use examine::{ActionUse, Examination, MeasureRange, examine};
pub(crate) use experiment::load_game;
pub use experiment::{Experiment, Loader};
pub use imitate::Source;
pub use improve::Improvement;
pub use single_edits::SingleEdit;
pub(crate) use start::NewRun;
pub use state::Run;
pub use summary::Summary;

/// `layers`, with that value of `search`.
fn with_search(layers: Layers, search: &str) -> Layers {
    Layers::of(Table::from_iter([("search".to_owned(), search.into())])).over(layers)
}
