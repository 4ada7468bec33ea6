//! The score and the end of an episode.

use niwaki_lab::Outcome;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::code::PolicyState;
use crate::error::raise;

/// The most steps of an episode that `max_steps` does not cut short.
const STEP_LIMIT: u64 = 1_000_000;

pub(super) const METRICS: [&str; 2] = ["steps", "terminated"];

/// Whether an episode ended without being terminated.
pub(super) fn is_truncated(outcome: &Outcome) -> bool {
    outcome.metrics()[1] == 0.0
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    score: f64,
    pub steps: u64,
    is_terminated: bool,
    pub is_over: bool,
}

impl Tally {
    /// Counts a step. `name` names the episode.
    pub fn add(
        &mut self,
        (reward, terminated, truncated): (f64, bool, bool),
        max_steps: Option<u64>,
        name: impl FnOnce() -> PyResult<String>,
    ) -> PyResult<()> {
        (self.score, self.steps) = (self.score + reward, self.steps + 1);
        self.is_terminated = terminated;
        self.is_over = terminated || truncated || max_steps == Some(self.steps);
        let fault = if !self.score.is_finite() {
            format!(
                "the reward of step {} is {reward}, but rewards must add up to a finite number; \
                 this was {}",
                self.steps,
                name()?
            )
        } else if !self.is_over && max_steps.is_none() && self.steps == STEP_LIMIT {
            "an episode goes on after 1,000,000 steps; set the task's `max_steps`, or `--max-steps`"
                .to_owned()
        } else {
            return Ok(());
        };
        Err(PyValueError::new_err(fault))
    }

    pub fn outcome(&self) -> Outcome {
        let metrics = [self.steps as f64, self.is_terminated.into()];
        Outcome::new(self.score)
            .with_metrics(&metrics)
            .with_steps(self.steps)
    }

    /// The packed `Played` of the tree that played it.
    pub fn pack(&self, PolicyState { runner, .. }: PolicyState) -> PyResult<Vec<u8>> {
        let outcome = self.outcome().with_active_blocks(runner.active_blocks());
        postcard::to_stdvec(&(outcome, runner.into_branch_trace())).map_err(raise)
    }
}
