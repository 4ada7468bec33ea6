//! Ctrl-C, SIGTERM and SIGHUP, for the commands that save their work before they stop.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Once};

/// The exit status after an interruption.
pub(crate) const STATUS: u8 = 130;

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on these signals only set [`requested`]. A Ctrl-C after that ends the process.
pub(crate) fn watch() {
    static WATCHING: Once = Once::new();
    // Where a handler cannot be set, its signal kills the process, which a run survives too.
    WATCHING.call_once(|| {
        let _ = ctrlc::set_handler(|| {
            if REQUESTED.swap(true, Relaxed) {
                niwaki_play::end_programs();
                std::process::exit(STATUS.into());
            }
        });
        #[cfg(unix)]
        for signal in [libc::SIGTERM, libc::SIGHUP] {
            if !is_ignored(signal) {
                let _ = signal_hook::flag::register(signal, Arc::clone(&REQUESTED));
            }
        }
    });
}

/// Whether the process was started to ignore `signal`, as `nohup` does with SIGHUP.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe wrapper reads a signal's action")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Whether one of the signals has come. A command that then fails exits with [`STATUS`].
pub(crate) fn requested() -> bool {
    REQUESTED.load(Relaxed)
}
