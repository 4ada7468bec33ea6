//! The settings of a search, and which seeds it may train on.

mod choices;
mod method;
mod schedule;
mod seeds;

pub use choices::{Change, Noise, Schedule, Variation};
pub use method::{FINALISTS, Settings, split};
pub use seeds::{FIRST_VALIDATION_SEED, SeedRange, TEST_SEEDS};
