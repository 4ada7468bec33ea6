//! What every other folder needs: errors, reading and writing files, and statistics.
//! Nothing here knows of games, searches or runs.

mod deadline;
mod error;
mod input;
mod output;
mod settings_error;
pub mod statistics;

pub(crate) use deadline::Deadline;
pub(crate) use error::{CHECKPOINT, FORMAT, refusal};
pub use error::{Error, cannot_write};
pub(crate) use input::{explained, with_definitions, words};
pub use input::{read_text, read_tree};
pub(crate) use output::is_partial;
pub use output::{OutputFile, replace_file};
pub use settings_error::SettingsError;
