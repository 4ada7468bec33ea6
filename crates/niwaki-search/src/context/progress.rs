//! How far a run has come, and a way to ask it to finish.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use niwaki_support::Estimate;

/// How far a run has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The evaluations spent.
    pub evaluations: u64,
    /// The evaluations that the whole run spends.
    pub total: u64,
    /// The steps of their episodes.
    pub steps: u64,
    /// The generations finished.
    pub generations: u64,
    /// The best training fitness of the last finished generation.
    pub best: Option<f64>,
    /// The best tree's latest score on seeds that nothing is chosen on. Unlike `best`, luck does not raise it.
    pub fresh_score: Option<Estimate>,
    /// The share that is spent of the nearest limit, from 0 to 1.
    pub share: f64,
    /// How many individuals are [fixed](crate::Individual::is_fixed).
    pub fixed: usize,
    /// Where [`Progress::finish_early`] leaves its request.
    #[doc(hidden)]
    pub finish_request: FinishRequest,
}

impl Progress {
    /// That of a run which has not begun.
    #[doc(hidden)]
    pub fn new(finish_request: FinishRequest) -> Self {
        Self {
            evaluations: 0,
            total: 0,
            steps: 0,
            generations: 0,
            best: None,
            fresh_score: None,
            share: 0.0,
            fixed: 0,
            finish_request,
        }
    }

    /// Ends the run that this is from with its current generation, as if its budget were spent. It
    /// can be called on any thread.
    pub fn finish_early(&self) {
        self.finish_request.make();
    }
}

/// Whether a run has been asked to finish. It takes no part in comparisons of [`Progress`].
#[derive(Clone, Copy, Debug)]
pub struct FinishRequest(&'static AtomicBool);

impl Default for FinishRequest {
    /// That of a new run. Its one byte is never freed, since a copy of [`Progress`] may outlive the run.
    fn default() -> Self {
        Self(Box::leak(Box::default()))
    }
}

impl FinishRequest {
    /// Asks the run to finish.
    pub fn make(self) {
        self.0.store(true, Relaxed);
    }

    /// Whether it has been made since this was last asked.
    pub fn take(self) -> bool {
        self.0.swap(false, Relaxed)
    }
}

impl Eq for FinishRequest {}

impl PartialEq for FinishRequest {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
