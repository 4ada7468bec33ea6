//! `study`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use niwaki_lab::{Error, SavedStudy, SavedSystem, Study, StudyProgress, statistics};
use serde::Serialize;
use serde_json::json;

use crate::output::{self, number};
use crate::{Context, interrupt};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A TOML file of settings, in which a list compares its values and `runs` counts the seeds
    file: PathBuf,
    /// The directory for the study: new, empty, or one to go on with
    #[arg(long, value_name = "DIR", required_unless_present = "list")]
    out: Option<PathBuf>,
    /// Check the file and print its systems, without running or writing anything
    #[arg(long)]
    list: bool,
    /// Do the runs on a Ray cluster: `auto` or HOST:PORT. It needs the Python package
    #[arg(long, value_name = "ADDRESS", hide = true)]
    ray: Option<String>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let flags = context.flags();
    interrupt::watch();
    let study = Study::open(&args.file, &flags, &|name| context.load(name))?;
    let Some(out) = args.out.as_ref().filter(|_| !args.list) else {
        return list(&study, context.wants_json());
    };

    let done = match &args.ray {
        Some(address) => (context.frontend.on_ray(&args.file, out, address, &flags))
            .and_then(|()| Ok(SavedStudy::open(out)?)),
        None => run_here(&study, out, context),
    };
    match done {
        Err(error) if matches!(error.downcast_ref(), Some(Error::Stopped)) => bail!(
            "the study was stopped; the same command goes on from what is saved in {}",
            out.display()
        ),
        done => results(&done?, out, context.wants_json()),
    }
}

fn run_here(study: &Study, out: &Path, context: &Context) -> Result<SavedStudy> {
    let bar = output::progress_bar(0);
    let report = |progress: StudyProgress| {
        if bar.length() != Some(progress.total) {
            // Work from earlier days must not count towards the speed.
            bar.set_length(progress.total);
            bar.set_position(progress.evaluations);
            bar.reset_eta();
        }
        bar.set_position(progress.evaluations);
        let StudyProgress { finished, runs, .. } = progress;
        bar.set_message(format!("{finished}/{runs} runs, {}", progress.run));
        ControlFlow::Continue(())
    };
    let load = |name: Option<&str>| context.load(name);
    let done = niwaki_lab::run_study(study, &load, out, study.threads(), report);
    bar.finish_and_clear();
    Ok(done?)
}

fn list(study: &Study, as_json: bool) -> Result<String> {
    let systems = study.systems();
    if as_json {
        let jobs: Vec<_> = study.jobs().collect();
        let runs = jobs.iter().map(|job| {
            json!({
                "name": job.name(),
                "evaluations": job.evaluations(),
                "settings": job.settings(),
            })
        });
        return output::json(&json!({ "title": study.title(), "runs": runs.collect::<Vec<_>>() }));
    }
    let rows = systems.iter().map(|system| {
        let (settings, runs) = (system.settings(), system.runs() as u64);
        let seeds = format!("{}-{}", settings.seed, settings.seed + (runs - 1));
        [
            system.name().to_owned(),
            seeds,
            settings.evaluations.to_string(),
        ]
    });
    let table = columns(["system", "seeds", "evaluations"], rows);
    let runs = study.runs();
    Ok(format!("{}{table}\nruns: {runs}", heading(study.title())))
}

/// A system's final test scores.
#[derive(Serialize)]
struct Outcome<'a> {
    name: &'a str,
    runs: usize,
    planned: usize,
    test_mean: Option<f64>,
    test_deviation: Option<f64>,
    test_scores: Vec<f64>,
}

impl<'a> Outcome<'a> {
    fn of(system: &'a SavedSystem) -> Self {
        let scores: Vec<f64> = system
            .finished()
            .filter_map(|run| run.history().last()?.test_score)
            .collect();
        Self {
            name: system.name(),
            runs: scores.len(),
            planned: system.planned(),
            test_mean: statistics::mean(&scores),
            test_deviation: statistics::deviation(&scores),
            test_scores: scores,
        }
    }

    fn row(&self) -> [String; 3] {
        let runs = match self.runs {
            runs if runs == self.planned => runs.to_string(),
            runs => format!("{runs} of {}", self.planned),
        };
        let score = match (self.test_mean, self.test_deviation) {
            (Some(mean), Some(deviation)) => format!("{} ± {}", number(mean), number(deviation)),
            (Some(mean), None) => number(mean),
            (None, _) => String::new(),
        };
        [self.name.to_owned(), runs, score]
    }
}

fn results(study: &SavedStudy, directory: &Path, as_json: bool) -> Result<String> {
    let outcomes: Vec<_> = study.systems().iter().map(Outcome::of).collect();
    if as_json {
        return output::json(&json!({
            "title": study.title(),
            "directory": directory.to_string_lossy(),
            "systems": outcomes,
        }));
    }
    let rows = outcomes.iter().map(Outcome::row);
    let table = columns(["system", "runs", "test score"], rows);
    let (heading, directory) = (heading(study.title()), directory.display());
    Ok(format!("{heading}{table}\nsaved in {directory}"))
}

fn heading(title: Option<&str>) -> String {
    title.map_or(String::new(), |title| format!("{title}\n\n"))
}

fn columns(header: [&str; 3], rows: impl Iterator<Item = [String; 3]>) -> String {
    let rows = [header.map(str::to_owned)].into_iter().chain(rows);
    output::columns(&rows.map(Vec::from).collect::<Vec<_>>(), |at| at == 1)
}
