//! The last comparison: before a command returns a tree in place of another, the two play the same
//! seeds, on which nothing was chosen.

use std::ops::ControlFlow;
use std::time::Instant;

use niwaki_play::Evaluator;
use niwaki_search::{FIRST_VALIDATION_SEED, SeedRange, is_game_of_measures};
use niwaki_support::statistics::{mean, p_below_zero, standard_error};
use niwaki_support::{Deadline, Error};
use serde::{Deserialize, Serialize};

/// No search plays the seeds from this one on.
const FIRST_SEED: i64 = FIRST_VALIDATION_SEED + 100_000_000;
const FIRST_BATCH: usize = 8;
/// A run's comparison has this many seeds, if that is at most a tenth of its evaluations.
const USUAL_SEEDS: u64 = 200;
/// In a game of measures, whose episodes may be mostly luck, a long run has more: one for so many of
/// its evaluations, up to the most.
const EVALUATIONS_PER_SEED: u64 = 50;
const MAX_SEEDS: u64 = 10_000;
const SIGNIFICANCE: f64 = 0.05;
/// A tree that loses in a single episode, and ties in all others, is one standard error behind.
const TOLERATED_ERRORS: f64 = 0.9;

/// How a new tree did against an old one, on the same fresh seeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// By how much the new one led, on average.
    pub gain: f64,
    /// The standard error of that.
    pub gain_error: f64,
    /// The one-sided p-value of Student's paired test that it is better.
    pub p: f64,
    /// How many seeds there were.
    pub seeds: usize,
}

impl Comparison {
    /// That of two trees' scores, seed by seed.
    pub(crate) fn of(old: &[f64], new: &[f64]) -> Self {
        let losses: Vec<_> = old.iter().zip(new).map(|(old, new)| old - new).collect();
        Self {
            gain: 0.0 - mean(&losses).unwrap_or(0.0),
            gain_error: standard_error(&losses).unwrap_or(0.0),
            p: p_below_zero(&losses),
            seeds: losses.len(),
        }
    }

    /// Whether the new tree is significantly better.
    pub(crate) fn is_better(self) -> bool {
        self.p < SIGNIFICANCE
    }

    /// Whether nothing speaks against the new tree, not even one rare disaster.
    pub(crate) fn is_as_good(self) -> bool {
        self.gain >= -TOLERATED_ERRORS * self.gain_error
    }
}

/// Hands out seeds that no search plays, each once, within a limit on time.
pub(crate) struct FreshSeeds {
    seeds: Box<dyn Iterator<Item = i64>>,
    /// How many seeds a comparison has, if there is time.
    pub count: usize,
    pub deadline: Deadline,
}

impl FreshSeeds {
    /// Each `stream` has seeds of its own.
    pub fn new(stream: i64, count: usize, test_set: &SeedRange, evaluator: &Evaluator) -> Self {
        const STREAM_LENGTH: i64 = 1_000_000;
        let (first, known) = (
            FIRST_SEED + stream * STREAM_LENGTH,
            evaluator.description().seeds.clone(),
        );
        let test_set = test_set.seeds();
        // A game with few seeds gets its last, which training reaches last.
        let seeds: Box<dyn Iterator<Item = i64>> = match known.contains(&(first + STREAM_LENGTH)) {
            true => Box::new(first..),
            false => Box::new(known.rev().cycle()),
        };
        Self {
            seeds: Box::new(seeds.filter(move |it| !test_set.contains(it))),
            count,
            deadline: Deadline::default(),
        }
    }

    /// How many seeds a comparison has after a run of that many `evaluations`.
    pub fn count_after(evaluations: u64, evaluator: &Evaluator) -> usize {
        let usual = (evaluations / 10).clamp(evaluations.min(FIRST_BATCH as u64), USUAL_SEEDS);
        let long = (evaluations / EVALUATIONS_PER_SEED).min(MAX_SEEDS);
        usual.max(long * u64::from(is_game_of_measures(evaluator.vocabulary()))) as usize
    }

    /// The next `count` seeds.
    pub fn take(&mut self, count: usize) -> Vec<i64> {
        self.seeds.by_ref().take(count).collect()
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.seconds_left() == 0.0
    }

    /// Gives `play` growing batches of seeds until it has had `count`, it breaks, or that `share` of
    /// the time that is left is over.
    pub fn play(
        &mut self,
        count: usize,
        share: f64,
        mut play: impl FnMut(&[i64]) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let (start, mut done, mut batch) = (Instant::now(), 0, count.clamp(1, FIRST_BATCH));
        let seconds = share * self.deadline.seconds_left();
        while batch > 0 && play(&self.take(batch))?.is_continue() {
            done += batch;
            let affordable = done as f64 * (seconds / start.elapsed().as_secs_f64() - 1.0);
            batch = count.saturating_sub(done).min(affordable as usize);
            batch = batch.min(2 * done);
        }
        Ok(())
    }
}
