//! Finishing a run early without naming it.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use crate::search::FinishRequest;

thread_local!(static CURRENT: RefCell<Weak<FinishRequest>> = const { RefCell::new(Weak::new()) });

/// Notes the run that this thread works on.
pub(crate) fn note_current_run(request: &Arc<FinishRequest>) {
    CURRENT.set(Arc::downgrade(request));
}

/// Ends a run with its current generation, as if its budget were spent: the one that this thread
/// works on or, on any other thread, every run of the process.
#[deprecated(note = "use `Progress::finish_early`, which names the run")]
pub fn finish_early() {
    let current = CURRENT.with_borrow(Weak::upgrade);
    for request in current.map_or_else(FinishRequest::live, |request| vec![request]) {
        request.make();
    }
}
