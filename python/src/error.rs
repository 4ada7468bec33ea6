//! Niwaki's errors as a Python exception.

use std::fmt::Display;

use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

create_exception!(
    niwaki,
    NiwakiError,
    PyException,
    "Niwaki could not do what was asked. The message gives the cause and the place."
);

/// A `NiwakiError` with the message of any error, as in `result.map_err(raise)`.
pub fn raise(error: impl Display) -> PyErr {
    NiwakiError::new_err(error.to_string())
}

/// Adds `NiwakiError`.
pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("NiwakiError", module.py().get_type::<NiwakiError>())
}
