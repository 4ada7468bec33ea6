//! Errors, a thread pool, and a way to stop work from outside.

mod error;
mod stop;
mod threads;

pub use error::{Error, TaskError};
pub use stop::{check_stop, stoppable};
pub use threads::{MAX_THREADS, Threads};
