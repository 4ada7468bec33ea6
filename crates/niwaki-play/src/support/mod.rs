//! Errors, command lines, a thread pool, and a way to stop work from outside.

mod command_line;
mod error;
mod stop;
mod threads;

pub use command_line::{join_command, split_command};
pub use error::{Error, TaskError};
pub use stop::{check_stop, stoppable};
pub use threads::{MAX_THREADS, Threads};
