//! What earlier releases offered and the rest of the crate no longer uses. Each item is deprecated,
//! and is an alias of the item that replaces it or an adapter to it.

#![allow(deprecated)]

mod ask_and_tell;
pub(crate) mod description;
mod finishing;
mod runs;

pub use crate::play::EpisodeCache as Recall;
pub use crate::search::HallOfFameEntry as Rung;
pub use ask_and_tell::{Batch, Generation, Search};
pub use finishing::finish_early;
pub(crate) use finishing::note_current_run;
pub use runs::{Start, budget, evolve, evolve_from, resume};
