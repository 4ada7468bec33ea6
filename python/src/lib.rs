//! `niwaki._native`, the native part of the Python package.

mod custom;
pub mod env;
pub mod error;
pub mod jobs;
mod platformer;
pub mod runs;
mod saved;
pub mod tree;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    env::register(module)?;
    custom::register(module)?;
    error::register(module)?;
    jobs::register(module)?;
    platformer::register(module)?;
    runs::register(module)?;
    saved::register(module)?;
    tree::register(module)?;
    Ok(())
}
