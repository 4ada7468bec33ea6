//! What a run of self-play keeps of its opponents.

use serde::{Deserialize, Serialize};

use crate::tools::Standing;

/// A tree that later ones have to beat: the run's best at some point, or an exploiter of that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Champion {
    pub generation: u64,
    pub tree: String,
    pub is_exploiter: bool,
    /// How many places it has in the pool.
    pub weight: usize,
    /// Its mean score against each earlier member.
    #[serde(default)]
    pub leads: Vec<f64>,
}

impl Champion {
    /// The name of its file, without the extension.
    pub fn name(&self) -> String {
        format!(
            "{}-{}",
            if self.is_exploiter {
                "exploiter"
            } else {
                "champion"
            },
            self.generation
        )
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct League {
    /// The opponents that progress and tests are measured against: given trees, or else random ones.
    pub fixed: Vec<String>,
    /// Whether they were given, and so stay in the pool.
    pub are_given: bool,
    /// Whether trees are chosen by their wins, and not by the game's score.
    #[serde(default)]
    pub counts_wins: bool,
    /// Oldest first.
    pub champions: Vec<Champion>,
    /// The best tree's mean score against the fixed opponents.
    pub score: Option<f64>,
    /// How some champions and the result did against each other, once the run has ended.
    pub standings: Vec<Standing>,
}
