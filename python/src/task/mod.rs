//! Games written in Python.
//!
//! `code` runs a user's functions as leaves, and `leaves` shows them to Python. `batch` is an environment
//! as the driver sees it, which `play` drives in whichever process has one. `game` sends jobs there.

mod batch;
mod code;
mod game;
mod leaves;
mod play;
mod teacher;

use pyo3::prelude::*;

pub use game::{find_task, loader};
pub use teacher::teacher_of;

/// Adds what `niwaki.GymTask` is built on.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    leaves::register(module)?;
    play::register(module)
}
