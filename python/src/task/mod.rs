//! Games written in Python.

mod episode;
mod game;
mod leaves;

use pyo3::prelude::*;

pub use game::{find_task, loader};

/// Adds what `niwaki.GymTask` is built on.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    leaves::register(module)?;
    episode::register(module)
}
