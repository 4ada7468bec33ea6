//! Studies: every combination of some settings, each run with several seeds.

mod comparisons;
mod directory;
mod file;
mod handback;
mod job;
mod layout;
mod manifest;
mod merge;
mod name;
mod packing;
mod plan;
mod recipe;
mod running;
mod saved;

pub use directory::StudyDirectory;
pub use job::{Job, RunFiles};
pub use plan::{Study, System};
pub use running::{StudyProgress, do_job, run_study};
pub use saved::{SavedStudy, SavedSystem};
