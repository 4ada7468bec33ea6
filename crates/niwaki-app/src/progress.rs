//! Shows on standard error how far a run has come: a bar in a terminal, and else a line now and then.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use niwaki_lab::search::Progress;

use crate::output::{number, with_error};

const BAR_LENGTH: u64 = 1000;
/// Lines come at least this far apart, and further as the run goes on, up to the most.
const LEAST_PAUSE: Duration = Duration::from_secs(10);
const MOST_PAUSE: Duration = Duration::from_secs(300);

/// The time left is shown once this share of the run has been timed. Its start is no guide to the rest.
const TELLING_SHARE: f64 = 0.05;

pub(crate) struct Meter {
    bar: ProgressBar,
    /// When the first news came, and the share that was spent then. A resumed run starts above 0.
    start: Option<(Instant, f64)>,
    next_line: Instant,
}

impl Meter {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{bar:12} {wide_msg}").expect("the template is valid");
        Self {
            bar: ProgressBar::new(BAR_LENGTH).with_style(style),
            start: None,
            next_line: Instant::now() + LEAST_PAUSE,
        }
    }

    /// How far the run has come, in words.
    pub fn line(&self, progress: &Progress) -> String {
        let (began, first_share) = self.start.unwrap_or((Instant::now(), progress.share));
        describe(progress, began.elapsed(), first_share)
    }

    pub fn show(&mut self, progress: &Progress) {
        let (began, _) = *self.start.get_or_insert((Instant::now(), progress.share));
        if !self.bar.is_hidden() {
            self.bar
                .set_position((progress.share * BAR_LENGTH as f64) as u64);
            self.bar.set_message(self.line(progress));
        } else if Instant::now() >= self.next_line {
            let _ = writeln!(io::stderr(), "{}", self.line(progress));
            self.next_line = Instant::now() + (began.elapsed() / 8).clamp(LEAST_PAUSE, MOST_PAUSE);
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn describe(progress: &Progress, elapsed: Duration, first_share: f64) -> String {
    let Progress {
        share,
        steps,
        evaluations,
        ..
    } = *progress;
    let spent = match steps {
        0 => format!("{evaluations} evaluations"),
        _ => format!("{steps} steps"),
    };
    let left =
        Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - share) / (share - first_share));
    let left = match left {
        _ if share >= 1.0 => ", finishing".to_owned(),
        Ok(left) if share - first_share >= TELLING_SHARE => {
            format!(", {:#} left", HumanDuration(left))
        }
        _ => String::new(),
    };
    let score = progress
        .fresh_score
        .map(|it| format!("; fresh score {}", with_error(it.mean, it.standard_error)));
    let score = score.or(progress
        .best
        .map(|it| format!("; best in training {}", number(it))));
    format!(
        "{:.0}% ({spent}){left}{}",
        100.0 * share,
        score.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_is_shown_once_a_twentieth_of_the_run_is_timed() {
        let line = |share| {
            let mut progress = Progress::new(Default::default());
            progress.share = share;
            describe(&progress, Duration::from_secs(60), 0.0)
        };
        assert!(!line(0.001).contains("left"));
        assert!(line(0.25).contains(", 3m left"), "{}", line(0.25));
    }
}
