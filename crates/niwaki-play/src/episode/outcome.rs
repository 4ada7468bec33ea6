//! How an episode went.

use serde::{Deserialize, Serialize};

/// The most metrics that an [`Outcome`] holds.
pub const MAX_METRICS: usize = 8;

/// How an episode went.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outcome {
    score: f64,
    metrics: [f64; MAX_METRICS],
    count: u8,
    #[serde(default)]
    is_truncated: bool,
    #[serde(default)]
    ending: u16,
    steps: u32,
    active_blocks: u64,
}

impl PartialEq for Outcome {
    /// Two metrics that are unknown are equal.
    fn eq(&self, other: &Self) -> bool {
        let parts = |it: &Self| {
            let metrics = it.metrics.map(|it| Some(it).filter(|it| !it.is_nan()));
            (
                it.score,
                metrics,
                it.count,
                it.is_truncated,
                it.ending,
                it.steps,
                it.active_blocks,
            )
        };
        parts(self) == parts(other)
    }
}

impl Outcome {
    /// An outcome with this score. Higher is better, and it must be finite.
    pub fn new(score: f64) -> Self {
        Self {
            score,
            metrics: [0.0; MAX_METRICS],
            count: 0,
            is_truncated: false,
            ending: 0,
            steps: 0,
            active_blocks: u64::MAX,
        }
    }

    /// Sets the numbers that [`Description::metrics`](crate::Description::metrics) names. They are recorded, and selected on only as objectives.
    ///
    /// # Panics
    ///
    /// If there are more than [`MAX_METRICS`].
    #[must_use]
    pub fn with_metrics(self, metrics: &[f64]) -> Self {
        assert!(
            metrics.len() <= MAX_METRICS,
            "an outcome holds at most {MAX_METRICS} metrics"
        );
        let mut outcome = Self {
            count: metrics.len() as u8,
            metrics: [0.0; MAX_METRICS],
            ..self
        };
        outcome.metrics[..metrics.len()].copy_from_slice(metrics);
        outcome
    }

    /// Notes [`Runner::active_blocks`](niwaki_bt::Runner::active_blocks), for guided variation. An [`Evaluator`](crate::Evaluator)
    /// does this; without it, every block counts as active.
    #[must_use]
    pub(crate) fn with_active_blocks(self, active_blocks: u64) -> Self {
        Self {
            active_blocks,
            ..self
        }
    }

    #[must_use]
    pub(crate) fn with_score(self, score: f64) -> Self {
        Self { score, ..self }
    }

    /// Notes how many steps the episode took, which `total_steps` counts.
    #[must_use]
    pub fn with_steps(self, steps: u64) -> Self {
        let steps = steps.try_into().unwrap_or(u32::MAX);
        Self { steps, ..self }
    }

    /// Notes how the episode ended, in a code that the game itself reads.
    #[must_use]
    pub fn with_ending(self, ending: u16) -> Self {
        Self { ending, ..self }
    }

    /// Notes whether time ran out before the episode came to an end of its own.
    #[must_use]
    pub fn with_truncation(self, is_truncated: bool) -> Self {
        Self {
            is_truncated,
            ..self
        }
    }

    /// Whether time ran out.
    pub fn is_truncated(&self) -> bool {
        self.is_truncated
    }

    /// The [blocks that acted](niwaki_bt::Runner::active_blocks).
    pub fn active_blocks(&self) -> u64 {
        self.active_blocks
    }

    /// The game's code for how the episode ended, or 0.
    pub fn ending(&self) -> u16 {
        self.ending
    }

    /// How many steps the episode took, or 0 if the game does not say.
    pub fn steps(&self) -> u64 {
        self.steps.into()
    }

    /// The score.
    pub fn score(&self) -> f64 {
        self.score
    }

    /// The metrics. One that is unknown, as in an episode that was cut short, is NaN.
    pub fn metrics(&self) -> &[f64] {
        &self.metrics[..self.count as usize]
    }
}
