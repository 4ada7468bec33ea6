//! What a run has spent of its evaluations, steps and time, and what is left.

use std::time::Instant;

use niwaki_support::Deadline;

use super::progress::Progress;

/// For how many evaluations the running mean of their steps counts, against those of a new batch.
const MEAN_WEIGHT: f64 = 200.0;

/// A race may go on for this many steps, however few seeds are usual.
const STEPS_OF_A_RACE: f64 = 12_000.0;
/// Fewer seeds than these often miss a failure that comes in one episode of twenty.
const RELIABLE_SEEDS: usize = 64;
/// A small run makes do with fewer, so that it has room for this many samples.
const RELIABLE_SAMPLES: usize = 64;
/// How many evaluations a batch has at least, while the limits allow twice as many.
const SMALLEST_BATCH: usize = 4;
/// A batch has at most this many evaluations for each whose cost is known.
const GROWTH: usize = 8;

/// A run is played in at most about this many batches, unless they would be wider than the most.
const BATCHES_OF_A_RUN: usize = 350;
const WIDE_BATCH: usize = 256;

/// Where a run should end.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most evaluations.
    pub evaluations: u64,
    /// The most steps.
    pub steps: u64,
    /// The most seconds.
    pub seconds: Option<f64>,
}

/// A run's limits on evaluations, steps and time, as one budget. One evaluation is one tree on one seed.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// What is spent.
    pub progress: Progress,
    /// Where the run ends.
    #[doc(hidden)]
    pub limits: Limits,
    /// The share of each limit that is kept back for the last generation.
    pub final_share: f64,
    /// When this process took the run up, and how many evaluations it had then.
    #[doc(hidden)]
    pub start: (Instant, u64),
    /// How many evaluations have been played to their end, and so tell what one costs.
    #[doc(hidden)]
    pub whole_evaluations: usize,
    /// A running mean.
    #[doc(hidden)]
    pub steps_per_evaluation: f64,
    /// How many evaluations the test at the end takes time for.
    #[doc(hidden)]
    pub closing_evaluations: u64,
    /// Whether the game gains from [wide](Self::widened) batches, as a game of measures can.
    #[doc(hidden)]
    pub has_wide_batches: bool,
    /// The share at which play is cut off, if it is held to the limits on steps and time.
    #[doc(hidden)]
    pub cut_off: Option<f64>,
}

impl Budget {
    /// About how many more evaluations the limits allow, at the recent cost of one.
    pub fn remaining_evaluations(&self) -> usize {
        let Progress {
            evaluations, steps, ..
        } = self.progress;
        let by_count = self.limits.evaluations.saturating_sub(evaluations) as usize;
        let by_steps =
            self.limits.steps.saturating_sub(steps) as f64 / self.steps_per_evaluation.max(1.0);
        let by_time = match (self.limits.seconds, evaluations - self.start.1) {
            (None, _) | (_, 0) => f64::INFINITY,
            (Some(limit), done) => {
                (done + self.closing_evaluations) as f64 * (limit / self.seconds() - 1.0)
            }
        };
        by_count.min(by_steps.min(by_time) as usize)
    }

    /// About how many evaluations the whole run has.
    pub fn total_evaluations(&self) -> usize {
        self.remaining_evaluations()
            .saturating_add(self.progress.evaluations as usize)
    }

    /// The same, if all were as long as the latest.
    pub(crate) fn total_like_the_latest(&self) -> usize {
        match (self.total_steps() / self.steps_per_evaluation.max(1.0)) as usize {
            0 => self.total_evaluations(),
            by_steps => by_steps.min(self.total_evaluations()),
        }
    }

    /// The fewest seeds on which one tree may take another's place without a clear lead.
    pub(crate) fn reliable_seeds(&self) -> usize {
        RELIABLE_SEEDS.min(self.total_like_the_latest() / RELIABLE_SAMPLES)
    }

    /// About how many steps the whole run has.
    pub(crate) fn total_steps(&self) -> f64 {
        self.progress.steps as f64 + self.remaining_evaluations() as f64 * self.steps_per_evaluation
    }

    /// The share that is spent of the limit that is nearest.
    pub fn share_spent(&self) -> f64 {
        let evaluations = self.progress.evaluations as f64 / self.limits.evaluations as f64;
        let steps = self.progress.steps as f64 / self.limits.steps as f64;
        let time = self.limits.seconds.map_or(0.0, |it| self.seconds() / it);
        evaluations.max(steps).max(time)
    }

    /// Whether the search should end its generation, because only the
    /// [final share](crate::Search::FINAL_SHARE) is left.
    pub fn is_spent(&self) -> bool {
        self.share_spent() >= 1.0 - self.final_share
    }

    /// The seconds so far, and about those of the test at the end.
    #[doc(hidden)]
    pub fn seconds(&self) -> f64 {
        let done = (self.progress.evaluations - self.start.1)
            .max(self.closing_evaluations)
            .max(1);
        self.start.0.elapsed().as_secs_f64() * (1.0 + self.closing_evaluations as f64 / done as f64)
    }

    /// When the time is up.
    pub(crate) fn deadline(&self) -> Deadline {
        Deadline::after(self.start.0, self.limits.seconds.unwrap_or(0.0))
    }

    /// `usual` seeds, or more if episodes are so short that luck decides each.
    pub(crate) fn enough_seeds(&self, usual: usize) -> usize {
        match self.steps_per_evaluation {
            0.0 => usual,
            steps => usual.max((STEPS_OF_A_RACE / steps.max(1.0)) as usize),
        }
    }

    /// `seeds`, or more if that many `trees` would make a needlessly narrow batch. Wide ones keep a
    /// game's slots full, and a large budget can afford them.
    pub(crate) fn widened(&self, seeds: usize, trees: usize) -> usize {
        let is_cost_known = self.progress.evaluations > 0;
        let width = (self.total_evaluations() / BATCHES_OF_A_RUN).min(WIDE_BATCH);
        seeds.max(usize::from(is_cost_known && self.has_wide_batches) * width / trees.max(1))
    }

    /// How many evaluations can be played at once without going far past a limit.
    pub(crate) fn batch_size(&self) -> usize {
        let is_speed_known =
            self.limits.seconds.is_none() || self.progress.evaluations > self.start.1;
        let remaining = self.remaining_evaluations();
        let usual = (remaining / 8).max(self.total_evaluations() / 50);
        match self.cut_off {
            None => usize::MAX,
            Some(_) if !is_speed_known => 1,
            Some(_) => usual
                .max(SMALLEST_BATCH.min(remaining / 2))
                .min(GROWTH * self.whole_evaluations)
                .max(1),
        }
    }

    /// Reckons with at least so many steps for each of the next evaluations.
    pub(crate) fn expect_steps(&mut self, steps: f64) {
        self.steps_per_evaluation = self.steps_per_evaluation.max(steps);
    }

    pub(crate) fn is_cut_off(&self) -> bool {
        self.cut_off
            .is_some_and(|share| self.share_spent() >= share)
    }

    pub(crate) fn charge(&mut self, evaluations: usize, steps: u64) {
        let mean = &mut self.steps_per_evaluation;
        let weight = match *mean > 0.0 {
            true => MEAN_WEIGHT.min(self.whole_evaluations as f64),
            false => 0.0,
        };
        *mean = (weight * *mean + steps as f64) / (weight + evaluations as f64);
        self.progress.steps += steps;
        self.progress.evaluations += evaluations as u64;
        self.progress.share = self.share_spent().min(1.0);
    }
}
