//! A run on disk.
//!
//! `checkpoint` is the one file that holds a whole run; `record`, `validation`, `ending`, `conclusion`,
//! `league` and `imitation` are parts of it. `directory` writes it with the files that repeat it for people and the `cast_files`, and `restoring` puts those
//! back if they are lost. `saved` reads a run, with no game at hand.

mod cast_files;
mod checkpoint;
mod conclusion;
pub(crate) mod directory;
mod ending;
mod imitation;
mod league;
mod record;
mod restoring;
mod saved;
mod validation;

pub(crate) use checkpoint::{Checkpoint, SpotCheck, any_numbers};
pub use conclusion::Conclusion;
pub(crate) use conclusion::GivenTree;
pub(crate) use directory::{DEFINE, GRAMMAR, RunDirectory, SETTINGS};
pub use ending::Ending;
pub use imitation::Imitation;
pub(crate) use league::{Champion, League};
pub use record::{Record, Row};
pub(crate) use restoring::{is_cut, restore_files};
pub use saved::{BestFigures, FreshScore, Reference, SavedRun};
pub(crate) use validation::{BestValidated, is_last};
