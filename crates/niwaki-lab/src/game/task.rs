//! A game in Rust, as evolution plays it.

use niwaki_bt::{Runner, Vocabulary};
use serde::{Deserialize, Serialize};

use super::trace::{Detail, Trace};
use crate::support::{Episode, TaskError};

/// The most metrics that an [`Outcome`] holds.
pub const MAX_METRICS: usize = 8;

/// Something for trees to play.
pub trait Task: Sync {
    /// Buffers that a thread reuses from one episode to the next. They must not affect outcomes.
    type Worker: Default + Send;

    /// The leaves and sub-trees that trees can use.
    fn vocabulary(&self) -> &Vocabulary;

    crate::compat::description::released_methods!();

    /// One episode that stands for all that are the same game as `episode`, so that an outcome of
    /// one is recalled for the others.
    fn representative(&self, episode: Episode) -> Episode {
        episode
    }

    /// Whether an outcome follows from the episode and the leaves that the runner calls alone.
    fn determinism(&self) -> Determinism {
        Determinism::Assumed
    }

    /// Plays one episode with a fresh runner.
    fn play(
        &self,
        worker: &mut Self::Worker,
        episode: Episode,
        runner: &mut Runner,
    ) -> Result<Outcome, TaskError>;

    /// [`Task::play`], telling what happened; a [`Playthrough`](crate::Playthrough) does both.
    /// Without it, the task cannot be explained or watched.
    fn trace(
        &self,
        worker: &mut Self::Worker,
        episode: Episode,
        runner: &mut Runner,
        _detail: &Detail,
    ) -> Result<Trace, TaskError> {
        let outcomes = self.play_together(worker, episode, std::slice::from_mut(runner))?;
        let outcome = outcomes.into_iter().next().map(Trace::new);
        outcome.ok_or_else(|| TaskError::new("the task gave no outcome"))
    }

    /// The most runners that [`Task::play_together`] should get at once.
    fn party_size(&self) -> usize {
        1
    }

    /// Plays one episode with each runner, for the outcomes that [`Task::play`] would give. A game
    /// that can be copied saves much work with a [`LockstepGroup`](niwaki_bt::LockstepGroup) here.
    fn play_together(
        &self,
        worker: &mut Self::Worker,
        episode: Episode,
        runners: &mut [Runner],
    ) -> Result<Vec<Outcome>, TaskError> {
        let play = |runner| self.play(worker, episode, runner);
        runners.iter_mut().map(play).collect()
    }
}

/// Whether a game gives the same episode whenever it gets the same seed and actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Determinism {
    /// It does, unless replaying some episodes shows otherwise.
    Assumed,
    /// It does.
    Certain,
    /// It does not: no outcome is recalled or shared, and scores are means of fresh episodes.
    Noisy,
}

/// How an episode went.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    score: f64,
    metrics: [f64; MAX_METRICS],
    count: u16,
    #[serde(default)]
    ending: u16,
    steps: u32,
    pub(crate) active_blocks: u64,
}

impl Outcome {
    /// An outcome with this score. Higher is better, and it must be finite.
    pub fn new(score: f64) -> Self {
        Self {
            score,
            metrics: [0.0; MAX_METRICS],
            count: 0,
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
            count: metrics.len() as u16,
            metrics: [0.0; MAX_METRICS],
            ..self
        };
        outcome.metrics[..metrics.len()].copy_from_slice(metrics);
        outcome
    }

    /// Notes [`Runner::active_blocks`], for guided variation. An [`Evaluator`](crate::Evaluator)
    /// does this; without it, every block counts as active.
    #[must_use]
    pub fn with_active_blocks(self, active_blocks: u64) -> Self {
        Self {
            active_blocks,
            ..self
        }
    }

    /// Notes how many steps the episode took, which `total_steps` counts.
    #[must_use]
    pub fn with_steps(self, steps: u64) -> Self {
        let steps = steps.try_into().unwrap_or(u32::MAX);
        Self { steps, ..self }
    }

    /// Notes how the episode ended, in a code that [`Game::describe`](crate::Game::describe) reads.
    #[must_use]
    pub fn with_ending(self, ending: u16) -> Self {
        Self { ending, ..self }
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

    /// The metrics.
    pub fn metrics(&self) -> &[f64] {
        &self.metrics[..self.count as usize]
    }
}
