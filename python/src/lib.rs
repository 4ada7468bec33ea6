//! `niwaki._native`, the native part of the Python package.

pub mod error;
pub mod runs;
pub mod tree;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    error::register(module)?;
    runs::register(module)?;
    tree::register(module)?;
    Ok(())
}
