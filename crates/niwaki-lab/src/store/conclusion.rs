//! What a run keeps of the trees that it began with, and of its last comparison with them.

use serde::{Deserialize, Serialize};

use crate::tools::Comparison;

/// A tree from `start_from`, or the result of a run there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GivenTree {
    pub tree: String,
    pub is_hand_written: bool,
}

/// How a run's result stands to the trees that the run began with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Conclusion {
    /// How the search's best tree did against the best of those. In self-play a tournament decides instead.
    pub comparison: Option<Comparison>,
    /// Whether the search's tree was no better, so that the result is the one that the run began with.
    pub is_given_tree: bool,
    /// The user's rules that never ran. Nothing is known of their worth, so they stay.
    pub never_ran: Vec<String>,
}
