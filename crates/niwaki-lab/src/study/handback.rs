//! Taking in a run that was done elsewhere.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use niwaki_support::{Error, cannot_write, refusal, replace_file};

use super::job::{Job, RunFiles};
use super::saved::has_spent;
use crate::store::{RunDirectory, SavedRun};

/// Checks the files beside their place, then moves them there. A half-done run that is there is saved
/// over, so that the user's files in it stay.
pub(super) fn install(target: &Path, job: &Job, files: &RunFiles) -> Result<(), Error> {
    let refuse = |cause: String| refusal(target, format!("the run handed back {cause}"));
    let is_plain = |name: &str| Path::new(name).file_name() == Some(name.as_ref());
    if let Some(name) = files.keys().find(|name| !is_plain(name)) {
        return Err(refuse(format!("has a path, `{name}`, for a file's name")));
    }
    let settings = job.recipe.method()?;
    let incoming = beside(target, "incoming");
    recover(target)?;
    let check = || {
        fs::create_dir_all(&incoming).map_err(cannot_write(&incoming))?;
        for (name, bytes) in files {
            replace_file(&incoming.join(name), bytes)?;
        }
        let run = SavedRun::open(&incoming).map_err(|e| refuse(format!("is unsound: {e}")))?;
        if let Some(change) = job.recipe.change_from_run(&run) {
            return Err(refuse(format!("was made with {change}")));
        }
        if !has_spent(&run, &settings) || run.settings().evaluations != settings.evaluations {
            let budget = settings.evaluations;
            return Err(refuse(format!("is not finished at {budget} evaluations")));
        }
        if !RunDirectory::is_complete(&incoming) {
            return Err(refuse("lacks some of its files".to_owned()));
        }
        if SavedRun::is_run(target) {
            let mut directory = RunDirectory::open(target, run.leaves())?;
            directory.save_inputs(&run.checkpoint)?;
            return directory.save(&run.checkpoint, run.leaves());
        }
        RunDirectory::ensure_vacant(target)?;
        remove(target).map_err(cannot_write(target))?;
        fs::rename(&incoming, target).map_err(cannot_write(target))
    };
    check().and(recover(target))
}

/// Clears away what an installation left, and restores a run that an earlier release set aside in vain.
pub(super) fn recover(target: &Path) -> Result<(), Error> {
    let aside = beside(target, "aside");
    if aside.exists() && !target.exists() {
        fs::rename(&aside, target).map_err(cannot_write(target))?;
    }
    for leftover in [aside, beside(target, "incoming")] {
        remove(&leftover).map_err(cannot_write(&leftover))?;
    }
    Ok(())
}

fn beside(target: &Path, purpose: &str) -> PathBuf {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    target.with_file_name(format!(".{name}.{purpose}"))
}

fn remove(directory: &Path) -> io::Result<()> {
    match fs::remove_dir_all(directory) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
