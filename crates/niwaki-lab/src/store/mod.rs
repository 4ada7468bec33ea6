//! A run on disk.

mod checkpoint;
pub(crate) mod directory;
mod ending;
mod record;
mod restoring;
mod saved;
mod validation;

pub(crate) use checkpoint::{Checkpoint, Witness, any_numbers};
pub(crate) use directory::{DEFINE, GRAMMAR, RunDirectory, SETTINGS};
pub(crate) use ending::{CLOSING_SHARE, reaches_target, take_request};
pub use ending::{Ending, finish_early};
pub use record::{Progress, Record, Row};
pub(crate) use restoring::{is_cut, restore_files};
pub use saved::{BestFigures, Reference, SavedRun};
pub(crate) use validation::{Incumbent, challenge, is_last};
