//! How far a run has come, and a way to ask it to finish.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::tools::Estimate;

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
    /// How many individuals are [fixed](super::Individual::is_fixed).
    pub fixed: usize,
    pub(crate) run: RunId,
}

impl Progress {
    /// Ends the run that this is from with its current generation, as if its budget were spent. It
    /// can be called on any thread.
    pub fn finish_early(&self) {
        self.run.finish_early();
    }
}

/// Tells a run from the others in this process. It takes no part in comparisons of [`Progress`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct RunId(u64);

impl RunId {
    pub fn finish_early(self) {
        let live = Vec::from_iter(registry().iter().filter_map(Weak::upgrade));
        if let Some(request) = live.iter().find(|it| it.run.0 == self.0) {
            request.is_made.store(true, Relaxed);
        }
    }
}

impl Eq for RunId {}

impl PartialEq for RunId {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Whether a run has been asked to finish. [`Progress`] is `Copy`, so it finds this by the run's id.
#[derive(Debug)]
pub(crate) struct FinishRequest {
    pub run: RunId,
    is_made: AtomicBool,
}

fn registry() -> MutexGuard<'static, Vec<Weak<FinishRequest>>> {
    static REQUESTS: Mutex<Vec<Weak<FinishRequest>>> = Mutex::new(Vec::new());
    REQUESTS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl FinishRequest {
    /// That of a new run.
    pub fn register() -> Arc<Self> {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let request = Arc::new(Self {
            run: RunId(RUNS.fetch_add(1, Relaxed)),
            is_made: AtomicBool::new(false),
        });
        let mut registry = registry();
        registry.retain(|it| it.strong_count() > 0);
        registry.push(Arc::downgrade(&request));
        request
    }

    /// Whether it has been made since this was last asked.
    pub fn take(&self) -> bool {
        self.is_made.swap(false, Relaxed)
    }
}
