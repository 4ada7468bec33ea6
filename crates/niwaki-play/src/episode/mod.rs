//! What is played, and how it went: a game's `description`, an episode's `outcome`, and its `trace`,
//! which may have a `scene` in each tick.

mod description;
mod outcome;
mod scene;
mod trace;

use std::fmt;

use crate::support::{Error, TaskError};
pub use description::{Description, Determinism};
pub use outcome::{MAX_METRICS, Outcome};
pub use scene::Scene;
pub use trace::{Adviser, Detail, Frame, OtherSide, Probe, TakenAction, Tick, Trace, Visit};

/// One game to play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Episode {
    /// The set that it belongs to.
    pub seed: i64,
    /// Its place in the set: below the number of training cases, or among the test cases.
    pub case: usize,
}

impl Episode {
    pub(crate) fn failed(self, cause: TaskError) -> Error {
        let Self { seed, case } = self;
        Error::Episode { seed, case, cause }
    }
}

impl fmt::Display for Episode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "seed {}, case {}", self.seed, self.case)
    }
}
