//! A run on disk.
//!
//! `checkpoint` is the one file that holds a whole run; `record`, `validation`, `ending`, `conclusion`,
//! `league` and `imitation` are parts of it. `contents` and `cast_files` make the files that repeat it
//! for people, and `directory` writes them all. `saved` and `opponents` read a run, with no game at hand,
//! `limits` gives it another budget, and `renumbering` fits it to a game whose leaves are in another order.

mod cast_files;
mod checkpoint;
mod conclusion;
mod contents;
mod directory;
mod ending;
mod imitation;
mod league;
mod limits;
mod lock;
mod opponents;
mod record;
mod renumbering;
mod saved;
mod validation;

pub(crate) use checkpoint::{Checkpoint, SpotCheck, any_numbers};
pub use conclusion::Conclusion;
pub(crate) use conclusion::GivenTree;
pub(crate) use contents::{DEFINE, GRAMMAR, SETTINGS, is_cut};
pub(crate) use directory::RunDirectory;
pub use ending::Ending;
pub use imitation::Imitation;
pub(crate) use league::{Champion, League};
pub(crate) use lock::Lock;
pub use opponents::Opponents;
pub use record::Row;
pub(crate) use record::SavedScore;
pub use saved::{BestFigures, FreshScore, Reference, SavedRun};
pub(crate) use validation::{BestValidated, is_last};
