//! Names an episode, and says why one failed.

use std::fmt;

/// One game to play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Episode {
    /// The set that it belongs to.
    pub seed: i64,
    /// Its place in the set: below the number of training cases, or among the test cases.
    pub case: usize,
}

impl fmt::Display for Episode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "seed {}, case {}", self.seed, self.case)
    }
}

/// Why a task could not play an episode.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct TaskError {
    message: String,
}

impl TaskError {
    /// An error with this message. The episode is named for you.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
        }
    }
}
