//! A study directory, open for writing.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use niwaki_support::{Error, cannot_write, is_partial, refusal};

use super::job::{Job, RunFiles};
use super::layout::{LOCK, run_name};
use super::merge::merge;
use super::plan::Study;
use super::saved::{SavedStudy, has_spent};
use super::{handback, manifest};
use crate::store::{Lock, RunDirectory, SavedRun};

/// A study directory, which no other process can write while this exists.
#[derive(Debug)]
pub struct StudyDirectory {
    path: PathBuf,
    study: Study,
    _lock: Lock,
}

impl StudyDirectory {
    /// Makes `path` the directory of `study`. It must be new, empty, or a study that this one extends
    /// with more runs, more systems or a larger budget. After a refusal it is as it was.
    pub fn open(path: impl AsRef<Path>, study: &Study) -> Result<Self, Error> {
        let path = path.as_ref();
        if SavedStudy::is_study(path) {
            // A damaged or newer study does not even get a lock file.
            manifest::read(path)?;
        } else {
            ensure_vacant(path)?;
        }
        let directory = Self {
            path: path.to_owned(),
            study: study.clone(),
            _lock: Lock::take(path, LOCK)?,
        };
        if SavedStudy::is_study(path) {
            extend(path, study)?;
        } else {
            manifest::write(path, study)?;
        }
        Ok(directory)
    }

    /// The runs that are not finished, in the order of [`Study::jobs`], each with the evaluations
    /// that it has spent. The files of the others are restored where they differ from their checkpoints.
    pub fn pending(&self) -> Result<Vec<(Job, u64)>, Error> {
        let mut pending = Vec::new();
        for (system, seed) in self.study.order() {
            let job = system.job(seed);
            match saved_run(&self.path.join(job.name()), &job)? {
                Some(run) if has_spent(&run, &system.settings) => {
                    drop(RunDirectory::restore(&run, run.leaves())?)
                }
                run => {
                    let last = run.as_ref().and_then(|run| run.history().last());
                    pending.push((job, last.map_or(0, |row| row.evaluations)));
                }
            }
        }
        Ok(pending)
    }

    /// Where one of this study's runs belongs. To do it here, evolve or resume it in that directory.
    pub fn place(&self, job: &Job) -> Result<PathBuf, Error> {
        let belongs = || {
            let (name, seed) = job.name().split_once("/seed-")?;
            let system = self.study.systems.iter().find(|s| s.name == name)?;
            let seed: u64 = seed.parse().ok()?;
            let run = seed.checked_sub(system.settings.seed)?;
            Some(run < system.runs as u64 && system.job(seed) == *job)
        };
        if belongs() != Some(true) {
            let cause = format!("`{}` is not one of this study's runs", job.name());
            return Err(refusal(&self.path, cause));
        }
        Ok(self.path.join(job.name()))
    }

    /// Takes in the files of a run that was [done apart](super::do_job), all or none, once they prove
    /// to be that job's and finished. They replace a half-done run; a finished one stays as it is.
    pub fn install(&mut self, job: &Job, files: &RunFiles) -> Result<(), Error> {
        let target = self.place(job)?;
        match saved_run(&target, job)? {
            Some(run) if has_spent(&run, &job.recipe.method()?) => Ok(()),
            _ => handback::install(&target, job, files),
        }
    }
}

/// The job's run, if it has begun.
fn saved_run(path: &Path, job: &Job) -> Result<Option<SavedRun>, Error> {
    if !SavedRun::is_run(path) {
        let cause = "this run has lost its checkpoint.json; move its directory out of the study, and the run is done again";
        return match RunDirectory::ensure_vacant(path) {
            Err(Error::Occupied(_)) => Err(refusal(path, cause)),
            _ => Ok(None),
        };
    }
    let run = SavedRun::open(path)?;
    match job.recipe.change_from_run(&run) {
        Some(change) => {
            let cause = format!("this run was made with {change}; move it out of the study");
            Err(refusal(path, cause))
        }
        None => Ok(Some(run)),
    }
}

fn extend(path: &Path, study: &Study) -> Result<(), Error> {
    let old = manifest::read(path)?;
    for (system, seed) in old.order() {
        handback::recover(&path.join(run_name(&system.name, seed)))?;
    }
    let merger = merge(path, old, study)?;
    for (from, to) in &merger.renamed {
        let to = path.join(to);
        fs::rename(path.join(from), &to).map_err(cannot_write(&to))?;
    }
    manifest::write(path, &merger.study)
}

/// Makes the directory, or checks that it holds no more than a start that was cut short leaves.
fn ensure_vacant(path: &Path) -> Result<(), Error> {
    let is_ours = |entry: fs::DirEntry| entry.file_name() == LOCK || is_partial(&entry);
    // Joined to `.`, an empty path means the same here as it does when files are written.
    match fs::read_dir(Path::new(".").join(path)).map(|entries| entries.flatten().all(is_ours)) {
        Ok(true) => Ok(()),
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(path).map_err(cannot_write(path))
        }
        Err(cause) if !path.is_file() => Err(cannot_write(path)(cause)),
        _ => {
            let cause = "this is neither a study nor an empty directory; choose another";
            Err(refusal(path, cause))
        }
    }
}
