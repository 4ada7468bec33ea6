//! Studies: every combination of some settings, each run with several seeds.

mod directory;
mod file;
mod handback;
mod job;
mod manifest;
mod merge;
mod name;
mod plan;
mod recipe;
mod saved;

use std::io;
use std::path::Path;

pub use directory::StudyDirectory;
pub use job::{Job, RunFiles};
pub use plan::{Study, System};
pub use recipe::Recipe;
pub use saved::{SavedStudy, SavedSystem};

use crate::Error;

const MAX_SYSTEMS: usize = 1_000;
const MAX_RUNS: usize = 100_000;

fn refusal(path: &Path, cause: impl Into<String>) -> Error {
    Error::Input(format!("{}: {}", path.display(), cause.into()))
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io {
        path: path.to_owned(),
        cause,
    }
}
