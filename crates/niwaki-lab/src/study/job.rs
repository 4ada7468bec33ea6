//! One run of a study, as a unit that can travel.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};

use serde::{Deserialize, Serialize};

use super::recipe::Recipe;
use crate::game::Game;
use crate::run::{Loader, load_game};
use crate::support::{Error, cannot_write, refusal};

/// The files of a run directory, by name.
pub type RunFiles = BTreeMap<String, Vec<u8>>;

/// One run of a study. It is complete in itself, so it can be serialised and done on another machine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub(super) name: String,
    pub(super) evaluations: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) game: Option<NamedGame>,
    #[serde(flatten)]
    pub(super) recipe: Recipe,
}

/// The `game` of a study file, with its `answer_seconds`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct NamedGame {
    pub name: String,
    pub patience: Duration,
}

impl Job {
    pub(super) fn load(&self, load: Loader) -> Result<Arc<dyn Game>, Error> {
        let patience = self.game.as_ref().map(|game| game.patience.as_secs_f64());
        load_game(self.game(), patience.unwrap_or_default(), load)
    }

    /// The `game` that the study file gives it.
    pub fn game(&self) -> Option<&str> {
        self.game.as_ref().map(|game| game.name.as_str())
    }

    /// Its place in the study's directory, such as `planning-slide/seed-3`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the whole run spends: its budget, rounded up to whole generations.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// Its settings, with its own seed, and its grammar.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Lets `run` write this run to a temporary directory, and returns the files, which are for
    /// [`StudyDirectory::install`](super::StudyDirectory::install).
    pub fn do_apart<E: From<Error>>(
        &self,
        run: impl FnOnce(&Path) -> Result<(), E>,
    ) -> Result<RunFiles, E> {
        let directory = tempfile::tempdir().map_err(cannot_write(&env::temp_dir()))?;
        let path = directory.path().join("run");
        run(&path)?;
        Ok(
            read_files(&path)
                .map_err(|cause| refusal(&path, format!("cannot be read: {cause}")))?,
        )
    }
}

fn read_files(directory: &Path) -> io::Result<RunFiles> {
    let read = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        Ok((name, fs::read(entry.path())?))
    };
    fs::read_dir(directory)?.map(read).collect()
}
