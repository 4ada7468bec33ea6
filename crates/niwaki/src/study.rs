//! Studies on the platformer alone. [`niwaki_lab::run_study`] takes any game.

use std::ops::ControlFlow;
use std::path::Path;

use niwaki_lab::{Error, Job, Progress, RunFiles, SavedStudy, SettingsError, Study};

use crate::Platformer;

/// A study file, with the grammars and trees that it names read into it.
#[derive(Clone, Debug)]
pub struct StudyFile(Study);

impl StudyFile {
    /// Reads the text of a study file whose paths are relative to `folder`, and checks every system.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, SettingsError> {
        Study::of_games(text, folder, &toml::Table::new(), &Platformer::load).map(Self)
    }

    /// Its systems.
    pub fn study(&self) -> &Study {
        &self.0
    }

    /// Its `threads`, or 0 for one a core.
    pub fn threads(&self) -> usize {
        self.0.threads()
    }
}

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
}

/// [`niwaki_lab::run_study`] on the platformer.
pub fn run_study(
    study: &Study,
    directory: impl AsRef<Path>,
    threads: usize,
    mut report: impl FnMut(StudyProgress) -> ControlFlow<()>,
) -> Result<SavedStudy, Error> {
    let directory = directory.as_ref();
    niwaki_lab::run_study(study, &Platformer::load, directory, threads, |now| {
        report(StudyProgress {
            evaluations: now.evaluations,
            total: now.total,
            finished: now.finished,
            runs: now.runs,
            run: now.run,
        })
    })
}

/// [`niwaki_lab::do_job`] on the platformer.
pub fn do_job(
    job: &Job,
    threads: usize,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<RunFiles, Error> {
    niwaki_lab::do_job(job, &Platformer::load, threads, report)
}
