//! Games written in Python.

mod code;
mod episode;
mod game;
mod leaves;
mod tally;
mod vector;

use pyo3::prelude::*;

pub use game::{find_task, loader};

/// Adds what `niwaki.GymTask` is built on.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    leaves::register(module)?;
    vector::register(module)?;
    episode::register(module)
}
