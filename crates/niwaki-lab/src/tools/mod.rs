//! Tools that work on one tree or grammar.

mod check;
pub(crate) mod edit;
mod explain;
mod prune;

pub use check::check_grammar;
pub use explain::{Block, Explanation, Share, explain, json_number};
pub use prune::{PRUNING_TRIALS, Pruned, prune, prune_apart_from};
