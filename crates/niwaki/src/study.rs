//! Studies on the platformer.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use niwaki_agent::vocabulary;
use niwaki_lab::{
    Error, Evaluator, Grammar, Job, LocalEvaluator, Progress, Recipe, Run, RunFiles, SavedRun,
    SavedStudy, Settings, SettingsError, Start, Study, StudyDirectory, read_text, read_tree,
};

use crate::{Benchmark, Setup};

/// A study file, with the grammars and trees that it names read into it.
#[derive(Clone, Debug)]
pub struct StudyFile {
    study: Study,
    threads: usize,
}

impl StudyFile {
    /// Reads the text of a study file whose paths are relative to `folder`, and checks every system.
    pub fn parse(text: &str, folder: &Path) -> Result<Self, SettingsError> {
        let evaluator = LocalEvaluator::new(Benchmark::default(), 1)
            .map_err(|error| SettingsError::of("threads", error.to_string()))?;
        let mut threads = None;
        let study = Study::parse(text, Setup::KEYS, |settings, mut setup: Setup| {
            if threads.is_none() {
                check_threads(setup.threads)
                    .map_err(|error| SettingsError::of("threads", error.to_string()))?;
            }
            if *threads.get_or_insert(setup.threads) != setup.threads {
                let message = "`threads` never changes a result, so a study has one value for it";
                return Err(SettingsError::of("threads", message));
            }
            setup
                .level_file
                .iter_mut()
                .for_each(|level| level.relative_to(folder));
            let setup = setup
                .with_levels_inlined()
                .map_err(|error| SettingsError::of("level_file", error.to_string()))?;
            check_levels(&setup)?;
            let grammar = read_grammar(settings, &setup, folder, &evaluator)?;
            let recorded = Setup {
                start_from: setup.start_from.clone(),
                ..setup.recorded()
            };
            let recipe = Recipe::new(settings, &recorded, &grammar)?;
            with_starts(recipe, settings, &setup, folder)
                .map_err(|error| SettingsError::of("start_from", error.to_string()))
        })?;
        let threads = threads.unwrap_or(0);
        Ok(Self { study, threads })
    }

    /// Its systems.
    pub fn study(&self) -> &Study {
        &self.study
    }

    /// Its `threads`, or 0 for one a core.
    pub fn threads(&self) -> usize {
        self.threads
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

/// Does the runs of `study` that `directory` lacks, on `threads` threads or one a core for 0. If
/// `report` breaks, the result is [`Error::Stopped`], and another call goes on from there.
pub fn run_study(
    study: &Study,
    directory: impl AsRef<Path>,
    threads: usize,
    mut report: impl FnMut(StudyProgress) -> ControlFlow<()>,
) -> Result<SavedStudy, Error> {
    check_threads(threads)?;
    let writer = StudyDirectory::open(&directory, study)?;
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
            })
        };
        let place = writer.place(job)?;
        if SavedRun::is_run(&place) {
            let own = SavedRun::open(&place)?.settings().evaluations;
            let budget = read_settings(job)?.0.evaluations.max(own);
            crate::resume(&place, Some(budget), threads, report)?;
        } else {
            begin(job, &place, threads, report)?;
        }
        done += left(entry);
    }
    SavedStudy::open(directory)
}

/// Does one run of a study in a temporary directory, on any machine, and returns the files for
/// [`StudyDirectory::install`]. They are the ones that [`run_study`] would write.
pub fn do_job(
    job: &Job,
    threads: usize,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<RunFiles, Error> {
    job.do_apart(|directory| begin(job, directory, threads, report))
}

fn read_settings(job: &Job) -> Result<(Settings, Setup), SettingsError> {
    Settings::from_toml_with(job.recipe().settings(), Setup::KEYS)
}

fn begin(
    job: &Job,
    directory: &Path,
    threads: usize,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<(), Error> {
    let (settings, setup) = read_settings(job)?;
    let mut start = Start::default();
    start.reference = Some(setup.controller.reference().to_owned());
    let scratch = (!setup.start_from.is_empty()).then(tempfile::tempdir);
    let scratch = scratch
        .transpose()
        .map_err(cannot_write(std::env::temp_dir()))?;
    if let Some(scratch) = &scratch {
        for (source, number) in setup.start_from.iter().zip(1..) {
            let path = scratch.path().join(format!("start-{number}"));
            unpack_start(job.recipe(), source, &path)?;
            start.from.push(path);
        }
    }
    let grammar = Grammar::parse(job.recipe().grammar())?;
    let evaluator = &mut LocalEvaluator::new(setup.benchmark()?, threads)?;
    niwaki_lab::evolve_from(
        &start, &settings, &setup, &grammar, evaluator, directory, report,
    )
    .map(drop)
}

fn check_threads(threads: usize) -> Result<(), Error> {
    LocalEvaluator::new(Benchmark::default(), threads).map(drop)
}

/// Finds the key at fault by adding one at a time to the defaults.
fn check_levels(setup: &Setup) -> Result<(), SettingsError> {
    let check = |key, partial: &Setup| match partial.benchmark() {
        Ok(_) => Ok(()),
        Err(error) => Err(SettingsError::of(key, error.to_string())),
    };
    let mut partial = Setup {
        time_limit: setup.time_limit,
        ..Setup::default()
    };
    check("time_limit", &partial)?;
    partial.length = setup.length;
    check("length", &partial)?;
    partial.difficulties = setup.difficulties.clone();
    check("difficulties", &partial)?;
    check("test_difficulties", setup)
}

/// The text of a system's grammar, once it has made a few first trees.
fn read_grammar(
    settings: &Settings,
    setup: &Setup,
    folder: &Path,
    evaluator: &dyn Evaluator,
) -> Result<String, SettingsError> {
    let fault = |message| SettingsError::of("grammar", message);
    let (origin, source) = match setup.grammar.as_ref().map(|path| folder.join(path)) {
        Some(path) => (
            path.display().to_string(),
            read_text(&path).map_err(|error| fault(error.to_string()))?,
        ),
        None => (
            format!("the {} grammar", setup.controller),
            setup.controller.grammar().to_owned(),
        ),
    };
    let mut few = settings.clone();
    (few.population, few.elitism) = (2, 0.0);
    let grammar = Grammar::parse(&source).map_err(Error::from);
    match grammar.and_then(|grammar| Run::new(&few, &grammar, evaluator).map(|_| grammar)) {
        Ok(grammar) => Ok(grammar.source().to_owned()),
        Err(Error::Grammar(error)) => Err(fault(format!(
            "{origin}:{}: {}",
            error.line(),
            error.message()
        ))),
        Err(error) => {
            let key = match (settings.max_depth, settings.min_depth) {
                (Some(_), _) => "max_depth",
                (None, Some(_)) => "min_depth",
                (None, None) => "grammar",
            };
            Err(SettingsError::of(key, format!("{origin}: {error}")))
        }
    }
}

/// The one file of a run directory that holds its population.
const CHECKPOINT: &str = "checkpoint.json";

/// Packs each of `start_from` under its name: a tree in the notation, or a run's checkpoint.
fn with_starts(
    mut recipe: Recipe,
    settings: &Settings,
    setup: &Setup,
    folder: &Path,
) -> Result<Recipe, Error> {
    let found = setup.clone().relative_to(&folder.join("study.toml"));
    let mut trees = 0;
    for (name, path) in setup.start_from.iter().zip(&found.start_from) {
        let name = name.to_string_lossy();
        recipe = if path.is_dir() {
            Setup::of(&SavedRun::open(path)?)?;
            let checkpoint = read_text(&path.join(CHECKPOINT))?;
            recipe.with_input(&format!("{name}/{CHECKPOINT}"), &checkpoint)
        } else {
            trees += 1;
            recipe.with_input(&name, &read_tree(path, vocabulary())?.to_string())
        };
    }
    match settings.population {
        places if trees > places => Err(Error::Input(format!(
            "`start_from` names {trees} trees, too many for a population of {places}"
        ))),
        _ => Ok(recipe),
    }
}

fn unpack_start(recipe: &Recipe, source: &Path, path: &Path) -> Result<(), Error> {
    let name = source.to_string_lossy();
    let checkpoint = recipe.input(&format!("{name}/{CHECKPOINT}"));
    match (recipe.input(&name), checkpoint) {
        (Some(tree), _) => fs::write(path, tree),
        (None, Some(run)) => {
            fs::create_dir(path).and_then(|()| fs::write(path.join(CHECKPOINT), run))
        }
        (None, None) => return Err(Error::Input(format!("the job lacks the text of `{name}`"))),
    }
    .map_err(cannot_write(path.to_owned()))
}

fn cannot_write(path: PathBuf) -> impl FnOnce(std::io::Error) -> Error {
    move |cause| Error::Io { path, cause }
}
