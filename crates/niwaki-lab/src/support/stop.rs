//! Stops work from outside, as Ctrl-C does.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::support::Error;

type Request = Rc<dyn Fn() -> bool>;

thread_local! {
    static REQUEST: RefCell<Option<Request>> = const { RefCell::new(None) };
}

/// Does `work`. Whatever it plays on this thread asks `should_stop` between batches of episodes,
/// and ends with [`Error::Stopped`] once that is true.
pub fn stoppable<T>(should_stop: impl Fn() -> bool + 'static, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Request>);
    impl Drop for Restore {
        fn drop(&mut self) {
            REQUEST.set(self.0.take());
        }
    }
    let _outer = Restore(REQUEST.replace(Some(Rc::new(should_stop))));
    work()
}

/// Fails if the work should [stop](stoppable). An evaluator that waits for long calls this.
pub fn check_stop() -> Result<(), Error> {
    match REQUEST.with_borrow(Option::clone) {
        Some(should_stop) if should_stop() => Err(Error::Stopped),
        _ => Ok(()),
    }
}

/// When a long calculation has to end with what it has found. By default it ends only if the work is
/// [stopped](stoppable), which its caller learns from [`check_stop`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Deadline(Option<Instant>);

impl Deadline {
    /// So many seconds after `start`, or never for 0.
    pub fn after(start: Instant, seconds: f64) -> Self {
        let length = Duration::try_from_secs_f64(seconds)
            .ok()
            .filter(|_| seconds > 0.0);
        Self(length.and_then(|it| start.checked_add(it)))
    }

    /// The one that leaves half of the remaining time for other work.
    pub fn halved(self) -> Self {
        Self(
            self.0
                .map(|end| end - end.saturating_duration_since(Instant::now()) / 2),
        )
    }

    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|end| Instant::now() >= end) || check_stop().is_err()
    }
}
