//! Settings: how they are declared, read, merged and checked.
//!
//! `declare` has the macro that gives a setting its key, flag, default and limits. `method` declares
//! those of a search, and `inputs` the rest. `layers` reads files and lays flags, files, presets and
//! defaults over each other, and remembers where each value came from.

mod choices;
mod comments;
mod declare;
mod inputs;
mod layers;
mod method;
mod schedule;
mod seeds;

pub use choices::{Change, Noise, Schedule, Variation};
pub(crate) use comments::with_comments_of;
pub(crate) use declare::list;
pub use declare::{Kind, Setting, one_or_more, within};
pub use inputs::Inputs;
pub use layers::Layers;
pub use method::Settings;
pub(crate) use method::{FINALISTS, split};
pub use seeds::{FIRST_VALIDATION_SEED, SeedRange, TEST_SEEDS};
