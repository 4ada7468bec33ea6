//! The rules that end a run, besides its budget of evaluations.

use std::cell::Cell;

use serde::{Deserialize, Serialize};

use crate::search::{Individual, Trainer};
use crate::settings::{FIRST_VALIDATION_SEED, Settings};
use crate::support::Error;
use crate::support::statistics::mean;

/// The share of each limit that is left to a search with a last generation of its own.
pub(crate) const CLOSING_SHARE: f64 = 0.14;

/// A target is confirmed on this many seeds, of which the first fifth must reach it too.
const CONFIRMATIONS: i64 = 100;
/// Far from those of training and validation.
const FIRST_CONFIRMATION_SEED: i64 = FIRST_VALIDATION_SEED + 200_000_000;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// It spent its `evaluations`, or its `patience`.
    Evaluations,
    /// It spent its `total_steps`.
    TotalSteps,
    /// It spent its `max_seconds`.
    MaxSeconds,
    /// It reached its `target_score`.
    TargetScore,
    /// [`finish_early`] was called.
    Callback,
}

thread_local!(static IS_ASKED: Cell<bool> = const { Cell::new(false) });

/// For a run's `report` to call: the run ends with this generation, as if its budget were spent.
pub fn finish_early() {
    IS_ASKED.set(true);
}

/// Whether [`finish_early`] has been called since this was last asked.
pub(crate) fn take_request() -> bool {
    IS_ASKED.take()
}

/// Whether `best` has the target score, on seeds that nothing has played before.
pub(crate) fn reaches_target(
    best: &Individual,
    generation: u64,
    settings: &Settings,
    trainer: &mut Trainer,
) -> Result<bool, Error> {
    let target = settings.target_score;
    if best.fitness() < target {
        return Ok(false);
    }
    let first = FIRST_CONFIRMATION_SEED + generation as i64 * CONFIRMATIONS;
    let (seeds, mut one) = (
        Vec::from_iter(first..first + CONFIRMATIONS),
        [best.unscored()],
    );
    let (early, late) = seeds.split_at(seeds.len() / 5);
    for seeds in [early, late] {
        trainer.play(&mut one, seeds)?;
        if mean(one[0].scores()) < Some(target) {
            return Ok(false);
        }
    }
    Ok(true)
}
