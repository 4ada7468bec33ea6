//! What a run keeps of the teacher that its first trees were fitted to.

use niwaki_search::Examples;
use niwaki_support::Estimate;
use serde::{Deserialize, Serialize};

/// What a run that began by imitating knows of its teacher.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Imitation {
    /// The teacher's mean score, unless it is a recording without rewards.
    pub teacher_score: Option<Estimate>,
    /// How many examples the first trees were fitted to.
    pub examples: usize,
    /// The share of the held-out examples in which the finished run's result acts as the teacher did.
    pub agreement: Option<f64>,
    /// Whether the tree was to be improved, but too little of the budget was left for more than a choice among the fitted trees.
    pub lacked_budget: bool,
    /// Whether there was no game, so that every score is an agreement with held-out examples.
    pub is_without_game: bool,
    pub(crate) held_out: Examples,
    /// The evaluations and the steps that the teacher took.
    pub(crate) spent: (u64, u64),
}

impl Imitation {
    /// How many examples were held out, to measure agreement on.
    pub fn held_out_examples(&self) -> usize {
        self.held_out.rows.len()
    }
}
