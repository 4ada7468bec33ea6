//! Plays a generation on its training seeds.

use std::ops::ControlFlow;
use std::time::Instant;

use crate::game::{Evaluator, Outcome, episodes, play_checked};
use crate::search::Individual;
use crate::store::{CLOSING_SHARE, Progress};
use crate::support::Error;

/// How many individuals are played between two reports of progress.
const BATCH: usize = 1000;

/// For how many evaluations the pace so far counts, against those of a new batch.
const PACE_MEMORY: f64 = 200.0;

/// Plays individuals on training seeds, and reports as it goes.
pub(crate) struct Trainer<'a> {
    /// Whether to count the uses of blocks.
    pub guided: bool,
    /// The metrics to keep.
    pub measured: &'a [usize],
    pub evaluator: &'a mut dyn Evaluator,
    pub progress: Progress,
    /// The evaluations and the steps at which the run should end.
    pub limits: (u64, u64),
    /// When this process took the run up, and the seconds that it has.
    pub clock: (Instant, Option<f64>),
    /// The steps of an evaluation, lately.
    pub pace: f64,
    pub report: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
}

impl Trainer<'_> {
    /// About how many more evaluations the limits allow.
    pub fn room(&self) -> usize {
        let steps = self.limits.1.saturating_sub(self.progress.steps) as f64;
        let evaluations = self.limits.0.saturating_sub(self.progress.evaluations);
        (evaluations as usize).min((steps / self.pace.max(1.0)) as usize)
    }

    /// About how many evaluations the whole run has.
    pub fn budget(&self) -> usize {
        self.room()
            .saturating_add(self.progress.evaluations as usize)
    }

    /// The share that is spent of the limit that is nearest.
    pub fn spent(&self) -> f64 {
        let Progress {
            evaluations, steps, ..
        } = self.progress;
        let time = self
            .clock
            .1
            .map_or(0.0, |limit| self.clock.0.elapsed().as_secs_f64() / limit);
        f64::max(
            evaluations as f64 / self.limits.0 as f64,
            steps as f64 / self.limits.1 as f64,
        )
        .max(time)
    }

    /// Whether what is left is needed for the last generation.
    pub fn is_closing_due(&self) -> bool {
        self.spent() >= 1.0 - CLOSING_SHARE
    }

    /// Adds a score for each seed to each individual.
    pub fn play(&mut self, individuals: &mut [Individual], seeds: &[i64]) -> Result<(), Error> {
        if seeds.is_empty() {
            return Ok(());
        }
        let cases = self.evaluator.cases();
        let episodes = episodes(seeds, 0..cases)?;
        for batch in individuals.chunks_mut(BATCH) {
            if (self.report)(self.progress).is_break() {
                return Err(Error::Stopped);
            }
            let players: Vec<_> = batch.iter().map(|individual| &*individual.player).collect();
            let rows = play_checked(self.evaluator, &players, &episodes)?;
            let steps: u64 = rows.iter().flatten().map(Outcome::steps).sum();
            self.progress.steps += steps;
            let count = (batch.len() * seeds.len()) as f64;
            let weight = if self.pace > 0.0 { PACE_MEMORY } else { 0.0 };
            self.pace = (weight * self.pace + steps as f64) / (weight + count);
            for (individual, row) in batch.iter_mut().zip(rows) {
                self.note(individual, &row, cases);
            }
            self.progress.evaluations += (batch.len() * seeds.len()) as u64;
        }
        Ok(())
    }

    fn note(&self, individual: &mut Individual, outcomes: &[Outcome], cases: usize) {
        for set in outcomes.chunks(cases) {
            individual.scores.push(set.iter().map(Outcome::score).sum());
            if !self.measured.is_empty() {
                // A metric that is not a number counts for nothing.
                let total = |&metric: &usize| {
                    set.iter()
                        .map(|outcome| outcome.metrics()[metric])
                        .filter(|value| value.is_finite())
                        .sum()
                };
                individual
                    .standing
                    .measures
                    .push(self.measured.iter().map(total).collect());
            }
        }
        if self.guided {
            let blocks = individual.tree().blocks().len();
            individual.standing.uses.resize(blocks, 0);
            for (block, uses) in individual.standing.uses.iter_mut().enumerate() {
                let is_active =
                    |outcome: &&Outcome| outcome.active_blocks >> block.min(63) & 1 != 0;
                *uses = uses.saturating_add(outcomes.iter().filter(is_active).count() as u32);
            }
        }
    }
}
