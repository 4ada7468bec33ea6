//! `niwaki._native`, the native part of the Python package.

mod commands;
mod detached;
mod env;
mod error;
mod platformer;
mod results;
mod saved;
mod settings;
mod studies;
mod task;
mod tree;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    commands::register(module)?;
    env::register(module)?;
    error::register(module)?;
    platformer::register(module)?;
    saved::register(module)?;
    studies::register(module)?;
    task::register(module)?;
    tree::register(module)
}
