//! Games written in Python.

mod code;
mod episode;
mod game;
mod leaves;
mod tally;
mod teacher;
mod vector;

use pyo3::prelude::*;

pub use game::{find_task, loader};
pub use teacher::teacher_of;

/// Adds what `niwaki.GymTask` is built on.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    leaves::register(module)?;
    vector::register(module)?;
    episode::register(module)
}
