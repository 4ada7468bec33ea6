//! Niwaki's errors as Python's exceptions, and the reverse.

use std::fmt::{self, Display};

use niwaki_lab::Error;
use pyo3::create_exception;
use pyo3::exceptions::{PyException, PyKeyboardInterrupt};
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

/// An exception on its way through native code. It displays with its traceback.
#[derive(Debug)]
struct Raised(PyErr);

impl std::error::Error for Raised {}

impl Display for Raised {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = Python::attach(|py| {
            let error = self.0.clone_ref(py).into_value(py);
            let text = py
                .import("niwaki.faults")?
                .call_method1("describe", (error,))?;
            text.extract::<String>()
        });
        f.write_str(&text.unwrap_or_else(|_| self.0.to_string()))
    }
}

/// Calls into Python from native work. [`restore`] gives an exception back.
pub fn in_python<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Error> {
    Ok(Python::attach(work).map_err(in_play)?)
}

/// An exception as a fault of the game.
pub fn in_play(error: PyErr) -> niwaki_play::Error {
    match Python::attach(|py| error.is_instance_of::<PyKeyboardInterrupt>(py)) {
        true => niwaki_play::Error::Stopped,
        false => niwaki_play::Error::Game(Box::new(Raised(error))),
    }
}

/// The exception that caused an error, or else a `NiwakiError`.
pub fn restore(error: Error) -> PyErr {
    match error {
        Error::Stopped => PyKeyboardInterrupt::new_err(()),
        Error::Game(cause) => cause.downcast::<Raised>().map_or_else(raise, |it| it.0),
        error => raise(error),
    }
}

/// Adds a note to an exception.
pub fn annotate(error: PyErr, note: &str) -> PyErr {
    let _ = Python::attach(|py| {
        let faults = py.import("niwaki.faults")?;
        faults
            .call_method1("annotate", (error.value(py), note))
            .map(drop)
    });
    error
}
