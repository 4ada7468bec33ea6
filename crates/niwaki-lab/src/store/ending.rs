//! Why a run ended.

use serde::{Deserialize, Serialize};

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
    /// [`Progress::finish_early`](crate::search::Progress::finish_early) was called.
    Callback,
    /// Its search had nothing more to try.
    Search,
}
