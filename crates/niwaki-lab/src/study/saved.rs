//! Reading a study directory.

use std::path::Path;

use niwaki_search::Settings;
use niwaki_support::Error;

use super::layout::{MANIFEST, run_name};
use super::manifest;
use super::plan::System;
use crate::store::SavedRun;

/// A study directory as it stands, finished or not. Reading it takes no lock and changes nothing.
#[derive(Debug)]
pub struct SavedStudy {
    title: Option<String>,
    systems: Vec<SavedSystem>,
    comparisons: Vec<[String; 2]>,
}

/// One system of a [`SavedStudy`].
#[derive(Debug)]
pub struct SavedSystem {
    pub(super) system: System,
    runs: Vec<SavedRun>,
}

impl SavedStudy {
    /// Whether `directory` has a study's manifest, sound or not.
    pub fn is_study(directory: impl AsRef<Path>) -> bool {
        directory.as_ref().join(MANIFEST).is_file()
    }

    /// Reads the manifest, and every run that has begun.
    pub fn open(directory: impl AsRef<Path>) -> Result<Self, Error> {
        let directory = directory.as_ref();
        let study = manifest::read(directory)?;
        let systems = study.systems.into_iter();
        let systems = systems.map(|system| SavedSystem::open(directory, system));
        Ok(Self {
            title: study.title,
            comparisons: study.comparisons,
            systems: systems.collect::<Result<_, _>>()?,
        })
    }

    /// The study file's `title`.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// In the order of the latest study file, followed by those that only earlier files had.
    pub fn systems(&self) -> &[SavedSystem] {
        &self.systems
    }

    /// The names of the pairs in the study file's `[compare]` table, if it has one.
    pub fn comparisons(&self) -> &[[String; 2]] {
        &self.comparisons
    }
}

impl SavedSystem {
    pub(super) fn open(directory: &Path, system: System) -> Result<Self, Error> {
        let runs = (system.settings.seed..)
            .take(system.runs)
            .map(|seed| directory.join(run_name(&system.name, seed)))
            .filter(|path| SavedRun::is_run(path))
            .map(|path| SavedRun::open(&path))
            .collect::<Result<_, _>>()?;
        Ok(Self { system, runs })
    }

    /// Its name, which is also its directory's.
    pub fn name(&self) -> &str {
        &self.system.name
    }

    /// How many runs it is meant to have. Of those that the study file no longer asks for, only
    /// the finished ones count.
    pub fn planned(&self) -> usize {
        let wanted = self.system.runs - self.system.dropped;
        let is_extra = |run: &&SavedRun| {
            run.settings().seed.saturating_sub(self.settings().seed) >= wanted as u64
        };
        wanted
            + self
                .runs
                .iter()
                .filter(is_extra)
                .filter(|run| run.is_finished())
                .count()
    }

    /// The settings that its first run is meant to have. The others differ in `seed` alone.
    pub(crate) fn settings(&self) -> &Settings {
        &self.system.settings
    }

    /// The runs that have begun, in the order of their seeds.
    pub fn runs(&self) -> &[SavedRun] {
        &self.runs
    }

    /// The runs that have spent the system's budget. While a study is being extended, a run can be
    /// finished by its own budget and not by this one.
    pub fn finished(&self) -> impl Iterator<Item = &SavedRun> {
        let runs = self.runs.iter();
        runs.filter(|run| has_spent(run, self.settings()))
    }
}

pub(super) fn has_spent(run: &SavedRun, settings: &Settings) -> bool {
    run.is_finished() && run.settings().evaluations >= settings.evaluations
}
