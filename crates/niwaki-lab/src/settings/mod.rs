//! Settings: how they are declared, read, merged and checked.

mod choices;
mod declare;
mod inputs;
mod layers;
mod method;
mod schedule;
mod seeds;

pub use choices::{Noise, Variation};
pub use declare::{Kind, Setting, one_or_more, within};
pub use inputs::Inputs;
pub use layers::Layers;
pub use method::Settings;
pub(crate) use method::{FINALISTS, split};
pub use schedule::Schedule;
pub use seeds::{FIRST_VALIDATION_SEED, SeedRange, TEST_SEEDS};
