//! What Niwaki's searches and runs both need: errors, reading and writing files, statistics, and how settings are declared and
//! laid over each other. Nothing here knows of games, searches or runs.

mod deadline;
mod declare;
mod error;
mod input;
mod layers;
mod output;
mod settings_error;
pub mod statistics;

pub use deadline::Deadline;
pub use declare::{Kind, Setting, list, one_or_more, within};
pub use error::{CHECKPOINT, Error, FORMAT, cannot_write, refusal};
pub use input::{
    explained, read_renamed_tree, read_text, read_tree, renames, with_definitions, words,
};
pub use layers::{Layers, MAX_FILE};
pub use output::{OutputFile, is_partial, replace_file};
pub use settings_error::SettingsError;
pub use statistics::Estimate;
