//! Does the runs of a study.

use std::ops::ControlFlow;
use std::path::Path;
use std::{env, fs, io};

use niwaki_play::Threads;
use niwaki_search::{FinishRequest, Progress};
use niwaki_support::{Error, cannot_write, refusal};

use super::directory::StudyDirectory;
use super::job::{Job, RunFiles};
use super::packing;
use super::plan::Study;
use super::saved::SavedStudy;
use crate::run::{Experiment, Loader};
use crate::store::SavedRun;

/// How far a study has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StudyProgress<'a> {
    /// The evaluations spent, by earlier processes too.
    pub evaluations: u64,
    /// The evaluations that the whole study spends.
    pub total: u64,
    /// How many runs are finished.
    pub finished: usize,
    /// How many runs the study has.
    pub runs: usize,
    /// The name of the run that is going on.
    pub run: &'a str,
    finish_request: FinishRequest,
}

impl StudyProgress<'_> {
    /// [`Progress::finish_early`], for the run that is going on.
    pub fn finish_run_early(&self) {
        self.finish_request.make();
    }
}

/// Does the runs of `study` that `directory` lacks, on `threads` threads or one a core for 0. If
/// `report` breaks, the result is [`Error::Stopped`], and another call goes on from there.
pub fn run_study(
    study: &Study,
    load: Loader,
    directory: &Path,
    threads: usize,
    mut report: impl FnMut(StudyProgress) -> ControlFlow<()>,
) -> Result<SavedStudy, Error> {
    Threads::new(threads)?;
    let writer = StudyDirectory::open(directory, study)?;
    let pending = writer.pending()?;
    let (runs, total) = (study.runs(), study.evaluations());
    let left = |(job, spent): &(Job, u64)| job.evaluations().saturating_sub(*spent);
    let mut done = total - pending.iter().map(left).sum::<u64>();
    for (entry, finished) in pending.iter().zip(runs - pending.len()..) {
        let (job, spent) = entry;
        let report = |progress: Progress| {
            report(StudyProgress {
                evaluations: done + progress.evaluations.saturating_sub(*spent).min(left(entry)),
                total,
                finished,
                runs,
                run: job.name(),
                finish_request: progress.finish_request,
            })
        };
        let (place, game) = (writer.place(job)?, job.load(load)?);
        if SavedRun::is_run(&place) {
            let own = SavedRun::open(&place)?.settings().evaluations;
            let budget = job.recipe.method()?.evaluations.max(own) as i64;
            Experiment::resume(
                game,
                &place,
                &toml::toml! { evaluations = budget },
                threads,
                report,
            )?;
        } else {
            packing::evolve(&job.recipe, game, &place, threads, report)?;
        }
        done += left(entry);
    }
    SavedStudy::open(directory)
}

/// Does one run of a study in a temporary directory, on any machine, and returns the files for
/// [`StudyDirectory::install`]. They are the ones that [`run_study`] would write.
pub fn do_job(
    job: &Job,
    load: Loader,
    threads: usize,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<RunFiles, Error> {
    let game = job.load(load)?;
    let directory = tempfile::tempdir().map_err(cannot_write(&env::temp_dir()))?;
    let path = directory.path().join("run");
    packing::evolve(&job.recipe, game, &path, threads, report)?;
    read_files(&path).map_err(|cause| refusal(&path, format!("cannot be read: {cause}")))
}

fn read_files(directory: &Path) -> io::Result<RunFiles> {
    let read = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        Ok((name, fs::read(entry.path())?))
    };
    fs::read_dir(directory)?.map(read).collect()
}
