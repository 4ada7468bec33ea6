//! Why something could not be played.

use niwaki_bt::CompileError;

/// Why something could not be played. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A tree does not fit the game's vocabulary.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// An episode failed, or gave an outcome that cannot be used.
    #[error("seed {seed}, case {case}: {cause}")]
    Episode {
        /// Its seed.
        seed: i64,
        /// Its case.
        case: usize,
        /// What went wrong.
        cause: TaskError,
    },
    /// The game cannot be set up, or does not keep to the rules.
    #[error("{0}")]
    Setup(String),
    /// The game's own code failed, as with an exception in Python.
    #[error(transparent)]
    Game(Box<dyn std::error::Error + Send + Sync>),
    /// The work was asked to [stop](crate::stoppable).
    #[error("the run was stopped")]
    Stopped,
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
