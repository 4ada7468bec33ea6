//! Settings: how they are declared, read, merged and checked.
//!
//! `declare` has the macro that gives a setting its key, flag, default and limits. `method` declares
//! those of a search, and `inputs` the rest. `layers` reads files and lays flags, files, presets and
//! defaults over each other, and remembers where each value came from.

mod comments;
mod inputs;

pub(crate) use comments::with_comments_of;
pub use inputs::Inputs;
