//! Why a run or a scoring did not finish.

use std::io;
use std::path::{Path, PathBuf};

use niwaki_bt::CompileError;
use niwaki_ge::{DepthError, GrammarError};
use niwaki_play::{Episode, TaskError};

use crate::SettingsError;

/// The name of the file that holds a whole run.
pub const CHECKPOINT: &str = "checkpoint.json";

/// The format of that file that is written, and the newest that can be read.
pub const FORMAT: u64 = 1;

/// Why a run or a scoring did not finish. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The settings are impossible.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The grammar writes something that is not a tree of the task's vocabulary.
    #[error(transparent)]
    Grammar(#[from] GrammarError),
    /// The grammar has no derivation in the depth range of the settings.
    #[error(transparent)]
    Depth(#[from] DepthError),
    /// A tree does not fit the task's vocabulary.
    #[error(transparent)]
    Compile(#[from] CompileError),
    /// Initialisation kept making texts that were not trees. Holds the last one's fault.
    #[error("the grammar keeps writing invalid trees; a lower `max_depth` may help: {0}")]
    NoValidTree(String),
    /// An episode failed, or gave an outcome that cannot be used.
    #[error("{episode}: {cause}")]
    Episode {
        /// Which one.
        episode: Episode,
        /// What went wrong.
        cause: TaskError,
    },
    /// The run directory already holds something.
    #[error("{} already exists and is not an empty directory; choose another", .0.display())]
    Occupied(PathBuf),
    /// The directory for a new run already holds one.
    #[error("{} already exists and holds a run; choose another directory, or resume it", .0.display())]
    AlreadyARun(PathBuf),
    /// The directory holds no run.
    #[error(
        "{} is not a run directory, for it has no {CHECKPOINT}; a run that was stopped before its \
         first save has to be started again",
        .0.display()
    )]
    NotARun(PathBuf),
    /// Another process is writing the run.
    #[error("{} is being written by another process; wait for that to end, or stop it", .0.display())]
    Locked(PathBuf),
    /// The checkpoint is not as it was written.
    #[error("{} is damaged: {cause}; restore it from a copy, or repeat the run from its settings.toml", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The run's copy of its settings or grammar is not what the run used.
    #[error("{} has changed since the run began: {what}; undo the change, or delete the file and resume to have it restored", path.display())]
    Changed {
        /// The file.
        path: PathBuf,
        /// How it differs.
        what: String,
    },
    /// A later release wrote the run.
    #[error("{} has run format {format}, and this release of Niwaki reads up to {FORMAT}; use a newer one", path.display())]
    NewerFormat {
        /// The directory.
        path: PathBuf,
        /// Its format.
        format: u64,
    },
    /// Something that the user gave cannot be read or used. The message names the place.
    #[error("{0}")]
    Input(String),
    /// A file or directory could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Io {
        /// Which one.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// The progress callback asked to stop.
    #[error("the run was stopped")]
    Stopped,
    /// A search asked for more play than the limits allow. It should pass this on: its run then goes
    /// on from the generation before.
    #[error("the budget is spent")]
    BudgetSpent,
    /// The game's own code failed, as with an exception in Python.
    #[error(transparent)]
    Game(Box<dyn std::error::Error + Send + Sync>),
}

impl From<niwaki_play::Error> for Error {
    fn from(error: niwaki_play::Error) -> Self {
        use niwaki_play::Error::*;
        match error {
            Compile(cause) => Self::Compile(cause),
            Episode { seed, case, cause } => Self::Episode {
                episode: niwaki_play::Episode { seed, case },
                cause,
            },
            Setup(message) => Self::Input(message),
            Game(cause) => Self::Game(cause),
            Stopped => Self::Stopped,
        }
    }
}

impl Error {
    /// The file at `path` cannot be read.
    pub fn unreadable(path: &Path, cause: io::Error) -> Self {
        Self::Input(format!("cannot read {}: {cause}", path.display()))
    }

    /// The file at `path` is not as Niwaki wrote it.
    pub fn damaged(path: &Path, cause: impl ToString) -> Self {
        Self::Damaged {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}

/// For `map_err`, where `path` was being written.
pub fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io {
        path: path.to_owned(),
        cause,
    }
}

/// An [`Error::Input`] about a file or directory.
pub fn refusal(path: &Path, cause: impl Into<String>) -> Error {
    Error::Input(format!("{}: {}", path.display(), cause.into()))
}
