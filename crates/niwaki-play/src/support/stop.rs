//! Stops work from outside, as Ctrl-C does.

use std::cell::RefCell;
use std::rc::Rc;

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
