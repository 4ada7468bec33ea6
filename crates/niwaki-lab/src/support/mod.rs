//! What every other folder needs: errors, reading and writing files, statistics, a thread pool, and
//! a way to stop work from outside. Nothing here knows of games, searches or runs.

mod episode;
mod error;
mod input;
mod settings_error;
pub mod statistics;
mod stop;
mod threads;

pub use episode::{Episode, TaskError};
pub use error::Error;
pub(crate) use error::{CHECKPOINT, FORMAT, cannot_write, refusal};
pub(crate) use input::{explained, with_definitions, words};
pub use input::{read_text, read_tree, write_file};
pub use settings_error::SettingsError;
pub(crate) use stop::Deadline;
pub use stop::{check_stop, stoppable};
pub(crate) use threads::MAX_THREADS;
pub use threads::Threads;
