//! A limit on the time of a calculation.

use std::time::{Duration, Instant};

use niwaki_play::check_stop;

/// When a long calculation has to end with what it has found. By default it ends only if the work is
/// [stopped](niwaki_play::stoppable), which its caller learns from [`check_stop`].
#[derive(Clone, Copy, Default)]
pub struct Deadline(Option<Instant>);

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

    /// Infinity if there is no limit.
    pub fn seconds_left(self) -> f64 {
        let left = |end: Instant| end.saturating_duration_since(Instant::now()).as_secs_f64();
        self.0.map_or(f64::INFINITY, left)
    }

    /// Whether the time is up, or the work has been stopped.
    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|end| Instant::now() >= end) || check_stop().is_err()
    }
}
