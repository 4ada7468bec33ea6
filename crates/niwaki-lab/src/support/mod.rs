//! What every other folder needs: errors, reading and writing files, and statistics.
//! Nothing here knows of games, searches or runs.

mod deadline;
mod error;
mod input;
mod settings_error;
pub mod statistics;

pub(crate) use deadline::Deadline;
pub use error::Error;
pub(crate) use error::{CHECKPOINT, FORMAT, cannot_write, refusal};
pub(crate) use input::{explained, with_definitions, words};
pub use input::{read_text, read_tree, write_file};
pub use settings_error::SettingsError;
