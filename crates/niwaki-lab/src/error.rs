//! Why a run or a scoring did not finish.

use std::io;
use std::path::PathBuf;

use niwaki_bt::CompileError;
use niwaki_ge::{DepthError, GrammarError};

use crate::{Episode, SettingsError, TaskError};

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
    /// Nothing could be played: there are no episodes, say, or threads cannot be started.
    #[error("{0}")]
    Evaluator(String),
    /// The run directory already holds something.
    #[error("{} already exists and is not an empty directory; choose another", .0.display())]
    Occupied(PathBuf),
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
}
