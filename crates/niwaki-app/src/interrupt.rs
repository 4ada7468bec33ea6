//! Ctrl-C, for the commands that save their work before they stop.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The exit status after Ctrl-C.
pub(crate) const STATUS: u8 = 130;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C only sets [`requested`], and a second one ends the process.
pub(crate) fn watch() {
    // This fails if the handler is there already, or cannot be. In the second case Ctrl-C kills
    // the process, which a run survives too.
    let _ = ctrlc::set_handler(|| {
        if REQUESTED.swap(true, Relaxed) {
            niwaki_lab::end_programs();
            std::process::exit(STATUS.into());
        }
    });
}

/// Whether Ctrl-C has been pressed. A command that then fails exits with [`STATUS`].
pub(crate) fn requested() -> bool {
    REQUESTED.load(Relaxed)
}
