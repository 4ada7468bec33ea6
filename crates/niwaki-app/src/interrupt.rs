//! Ctrl-C, SIGTERM and SIGHUP, for the commands that save their work before they stop.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Once};

use signal_hook::consts::SIGINT;
use signal_hook::flag;

/// The exit status after an interruption.
pub(crate) const STATUS: u8 = 130;

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on Ctrl-C and its like only ask the work to stop. A second Ctrl-C ends the process.
pub fn watch() {
    static WATCHING: Once = Once::new();
    // Where a handler cannot be set, its signal kills the process, which a run survives too.
    WATCHING.call_once(|| drop(set_handlers()));
}

#[cfg(unix)]
fn set_handlers() -> io::Result<()> {
    for signal in [libc::SIGTERM, libc::SIGHUP]
        .into_iter()
        .filter(|&it| !is_ignored(it))
    {
        flag::register(signal, Arc::clone(&REQUESTED))?;
    }
    let mut presses = signal_hook::iterator::Signals::new([SIGINT])?;
    let listen = move || {
        if presses.forever().any(|_| REQUESTED.swap(true, Relaxed)) {
            niwaki_play::end_programs();
            std::process::exit(STATUS.into());
        }
    };
    std::thread::Builder::new().spawn(listen).map(drop)
}

/// Here the games' programs end with this process.
#[cfg(not(unix))]
fn set_handlers() -> io::Result<()> {
    flag::register_conditional_shutdown(SIGINT, STATUS.into(), Arc::clone(&REQUESTED))?;
    flag::register(SIGINT, Arc::clone(&REQUESTED)).map(drop)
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
