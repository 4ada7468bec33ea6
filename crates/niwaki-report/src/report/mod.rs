//! The report of a run or a study.

mod cast;
mod champions;
mod chart;
mod comparison;
mod curve;
mod figures;
mod files;
mod fronts;
mod live;
mod one_run;
mod page;
mod panels;
mod sources;
mod system;
mod table;
mod tables;
mod text;
mod trees;

use std::path::{Path, PathBuf};

use niwaki_bt::{Tree, Vocabulary};
use niwaki_lab::{Error, Explanation, SavedRun, SavedStudy};

pub use live::{Live, RunState};
use system::System;

/// What a program that has a run's game can add to a report.
pub trait Host {
    /// A result from the literature for a run with these settings.
    fn published(&self, _run: &SavedRun) -> Option<Published> {
        None
    }

    /// The leaves of a run that did not record them.
    fn vocabulary(&self, _run: &SavedRun) -> Option<Vocabulary> {
        None
    }

    /// Writes a page to `out` in which `tree` plays the run's first test seed. Returns whether it could.
    fn replay(&self, _run: &SavedRun, _tree: &Tree, _title: &str, _out: &Path) -> bool {
        false
    }

    /// What each block of `tree` does on the run's first training seeds.
    fn explain(&self, _run: &SavedRun, _tree: &Tree) -> Option<Explanation> {
        None
    }

    /// The command line that has these words after the program's name, and then names the run's game.
    fn command(&self, _run: &SavedRun, _words: &[String]) -> Option<String> {
        None
    }

    /// How the run stands, if this program is doing it. Its open page then follows it.
    fn live(&self) -> Option<Live> {
        None
    }
}

/// Reads the run or the study in `directory`, which may be unfinished or still running, and writes
/// its page, tables and figures into `out`, over those of an earlier report.
///
/// Each tree that the `host` can play gets a replay. A system is shown beside a published result if
/// the host gives the same one for all its runs.
/// With `force`, it also replaces files that are not part of an earlier report.
pub fn report(
    directory: &Path,
    out: &Path,
    host: &dyn Host,
    force: bool,
) -> Result<Written, Error> {
    let whole = directory.canonicalize().unwrap_or(directory.to_owned());
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    if SavedStudy::is_study(directory) {
        let study = SavedStudy::open(directory)?;
        let systems = study.systems().iter().filter(|it| it.planned() > 0);
        let systems: Vec<_> = systems.map(|it| System::of_study(it, host)).collect();
        write(
            study.title().unwrap_or(&name),
            &systems,
            Some(study.comparisons()),
            out,
            host,
            force,
        )
    } else if SavedRun::is_run(directory) {
        let run = SavedRun::open(directory)?;
        write(
            &name,
            &[System::of_run(&name, &run, host)],
            None,
            out,
            host,
            force,
        )
    } else {
        let fault = "is not the directory of a run or a study";
        Err(Error::Input(format!("{} {fault}", directory.display())))
    }
}

/// Only a study has `named_pairs`.
fn write(
    title: &str,
    systems: &[System],
    named_pairs: Option<&[[String; 2]]>,
    out: &Path,
    host: &dyn Host,
    force: bool,
) -> Result<Written, Error> {
    let folder = files::Folder::lock(out)?;
    let replay = |run: &SavedRun, tree: &Tree, title: &str| {
        folder.capture(|path| host.replay(run, tree, title, path))
    };
    let page = match named_pairs {
        Some(pairs) => page::Page::of_study(title, systems, pairs, host, &replay),
        None => page::Page::of_run(title, systems, host, &replay),
    };
    let (live, html) = (host.live(), page.html(host.live().as_ref()));
    let files = folder.write(&html, &page.attachments(), force)?;
    live.map(|it| it.write(out, &html)).transpose()?;
    Ok(Written {
        files,
        page: out.join(files::PAGE),
        systems: systems.len(),
        planned_runs: systems.iter().map(|system| system.planned).sum(),
        finished_runs: systems.iter().flat_map(System::finished).count(),
    })
}

/// A final test score from the literature.
#[derive(Clone, Debug, PartialEq)]
pub struct Published {
    source: String,
    mean: f64,
    deviation: f64,
    evaluations: u64,
}

impl Published {
    /// The mean and standard deviation that `source` gives for a budget of `evaluations`.
    pub fn new(source: impl Into<String>, mean: f64, deviation: f64, evaluations: u64) -> Self {
        Self {
            source: source.into(),
            mean,
            deviation,
            evaluations,
        }
    }
}

/// What a report wrote, and how much it covers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// The page.
    pub page: PathBuf,
    /// The tables, figures and replays beside it.
    pub files: Vec<PathBuf>,
    /// How many systems there are. A single run is one.
    pub systems: usize,
    /// How many runs there will be in the end.
    pub planned_runs: usize,
    /// How many of them are finished.
    pub finished_runs: usize,
}
