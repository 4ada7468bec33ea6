//! Native work that runs without the GIL, and still hears Ctrl-C.

use std::cell::{Cell, OnceCell};
use std::ops::ControlFlow;
use std::rc::Rc;
use std::time::{Duration, Instant};

use niwaki_lab::Error;
use niwaki_lab::search::Progress;
use niwaki_play::stoppable;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

use crate::error::restore;
use crate::results::result;

/// The least time between two looks at Python's signals, each of which waits for the GIL.
const SIGNALS_EVERY: Duration = Duration::from_millis(50);

/// The work's link to Python.
pub struct Watch {
    progress: Option<Py<PyAny>>,
    looked: Cell<Instant>,
    raised: OnceCell<PyErr>,
}

impl Watch {
    fn call(&self, call: impl FnOnce(Python<'_>) -> PyResult<()>) {
        if self.raised.get().is_none()
            && let Err(error) = Python::attach(call)
        {
            let _ = self.raised.set(error);
        }
    }

    /// Whether `progress` or a signal's handler has raised an exception, as that of Ctrl-C does.
    fn should_stop(&self) -> bool {
        if self.looked.get().elapsed() >= SIGNALS_EVERY {
            self.call(|py| py.check_signals());
            self.looked.set(Instant::now());
        }
        self.raised.get().is_some()
    }

    /// Calls the progress function with `niwaki.results.CLASS(*fields)`, and `finish_early` if that
    /// answers "stop".
    pub fn tell(
        &self,
        class: &str,
        fields: impl for<'py> PyCallArgs<'py>,
        finish_early: impl FnOnce(),
    ) -> ControlFlow<()> {
        if let Some(progress) = &self.progress {
            self.call(|py| {
                let answer = progress.call1(py, (result(py, class, fields)?,))?;
                if answer
                    .extract::<String>(py)
                    .is_ok_and(|word| word == "stop")
                {
                    finish_early();
                }
                Ok(())
            });
        }
        match self.should_stop() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    /// The `report` of a run.
    pub fn report(&self, now: Progress) -> ControlFlow<()> {
        self.tell(
            "Progress",
            (
                now.evaluations,
                now.total,
                now.generations,
                now.best,
                now.steps,
                now.share,
                now.fresh_score.map(|it| it.mean),
                now.fresh_score.and_then(|it| it.standard_error),
            ),
            || now.finish_early(),
        )
    }
}

/// Does `work` with the GIL released. An exception that stopped it is raised again, and any other
/// error is a `NiwakiError`.
pub fn detached<T: Send>(
    py: Python<'_>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&Watch) -> Result<T, Error> + Send,
) -> PyResult<T> {
    py.detach(|| {
        let watch = Rc::new(Watch {
            progress,
            looked: Instant::now().into(),
            raised: OnceCell::new(),
        });
        let signals = watch.clone();
        let outcome = stoppable(move || signals.should_stop(), || work(&watch));
        let raised = Rc::into_inner(watch).and_then(|watch| watch.raised.into_inner());
        raised.map_or_else(|| outcome.map_err(restore), Err)
    })
}
