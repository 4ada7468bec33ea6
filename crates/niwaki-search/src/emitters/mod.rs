//! The ways to propose trees. Each is an [`Emitter`], and `operators` lends their parts to other searches.

mod annealer;
mod critic;
mod dense;
mod drafting;
mod emitter;
mod handicaps;
mod horizon;
mod lookup;
mod mutation;
mod operators;
mod pilot;
mod planning;
mod priorities;
mod proposer;
mod random_edits;
mod random_trees;
mod rule_parts;
mod single_edits;
mod state_mutation;
mod survival;
mod training;
mod tuned_tree;
mod tuner;
mod tuning;
mod turn;

pub(crate) use critic::Critic;
pub(crate) use emitter::{AnyEmitter, EmitterType};
pub use emitter::{Emitter, register_emitter};
pub(crate) use proposer::Proposer;
pub use single_edits::best_single_edits;
pub use turn::Turn;
