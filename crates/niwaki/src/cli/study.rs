//! `niwaki study`

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, io, thread};

use anyhow::{Context, Result, bail};
use niwaki_lab::{Error, SavedStudy, SavedSystem, Study};
use serde::Serialize;
use serde_json::json;

use super::{input, interrupt, output};
use crate::{StudyFile, StudyProgress};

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
    /// The number of threads, which never changes the result [default: one a core, or one a run on Ray]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Do the runs on a Ray cluster: `auto` or HOST:PORT. It needs the Python package
    #[arg(long, value_name = "ADDRESS")]
    ray: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<String> {
    let folder = args.file.parent().unwrap_or(Path::new(""));
    let file = StudyFile::parse(&input::read_text(&args.file)?, folder)
        .map_err(|error| input::fault(args.file.display(), error.line(), error.message()))?;
    let Some(out) = args.out.as_ref().filter(|_| !args.list) else {
        return list(file.study(), args.json);
    };

    interrupt::watch();
    let threads = args.threads.unwrap_or(file.threads());
    let done = match &args.ray {
        Some(address) => run_on_ray(&args.file, out, address, threads),
        None => run_here(file.study(), out, threads),
    };
    match done {
        Err(error) if matches!(error.downcast_ref(), Some(Error::Stopped)) => bail!(
            "the study was stopped; the same command goes on from what is saved in {}",
            out.display()
        ),
        done => results(&done?, out, args.json),
    }
}

fn run_here(study: &Study, out: &Path, threads: usize) -> Result<SavedStudy> {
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
        if interrupt::requested() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let done = crate::run_study(study, out, threads, report);
    bar.finish_and_clear();
    Ok(done?)
}

/// Hands the runs over to the Python package, as Ray has no Rust client.
fn run_on_ray(file: &Path, out: &Path, address: &str, threads: usize) -> Result<SavedStudy> {
    let mut driver = python_with_niwaki()?
        .args(["-m", "niwaki.cluster_command"])
        .args([file, out])
        .args([address, &threads.to_string()])
        .stdin(Stdio::piped())
        .stdout(io::stderr())
        .spawn()
        .context("cannot start Python")?;
    // The driver stops when this pipe closes, so it cannot outlive this process.
    let mut lifeline = driver.stdin.take();
    let status = loop {
        if let Some(status) = driver.try_wait()? {
            break status;
        }
        lifeline.take_if(|_| interrupt::requested());
        thread::sleep(Duration::from_millis(50));
    };
    if status.success() {
        Ok(SavedStudy::open(out)?)
    } else if interrupt::requested() {
        Err(Error::Stopped.into())
    } else {
        bail!("the study did not finish on Ray")
    }
}

fn python_with_niwaki() -> Result<Command> {
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    let usual = if cfg!(windows) { "python" } else { "python3" };
    let python = env::var_os("NIWAKI_PYTHON").unwrap_or_else(|| usual.into());
    let answer = Command::new(&python)
        .args(["-c", "import niwaki; print(niwaki.__version__)"])
        .output();
    let fault = match answer {
        Err(cause) => format!("cannot be started: {cause}"),
        Ok(answer) if !answer.status.success() => "cannot import it".to_owned(),
        Ok(answer) => match String::from_utf8_lossy(&answer.stdout).trim() {
            VERSION => return Ok(Command::new(python)),
            other => format!("has version {other}"),
        },
    };
    bail!(
        "--ray needs the Python package niwaki {VERSION}, and `{}` {fault}\n\
         Run `pip install '.[ray]'` in Niwaki's checkout, or set NIWAKI_PYTHON to a Python that has it.",
        python.display()
    )
}

fn list(study: &Study, as_json: bool) -> Result<String> {
    let systems = study.systems();
    if as_json {
        let jobs: Vec<_> = study.jobs().collect();
        let runs = jobs.iter().map(|job| {
            json!({
                "name": job.name(),
                "evaluations": job.evaluations(),
                "settings": job.recipe().settings(),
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
        let count = scores.len() as f64;
        let mean = scores.iter().sum::<f64>() / count;
        let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
        Self {
            name: system.name(),
            runs: scores.len(),
            planned: system.planned(),
            test_mean: (count > 0.0).then_some(mean),
            test_deviation: (count > 1.0).then(|| (squares / (count - 1.0)).sqrt()),
            test_scores: scores,
        }
    }

    fn row(&self) -> [String; 3] {
        let runs = match self.runs {
            runs if runs == self.planned => runs.to_string(),
            runs => format!("{runs} of {}", self.planned),
        };
        let score = match (self.test_mean, self.test_deviation) {
            (Some(mean), Some(deviation)) => format!("{mean:.1} ± {deviation:.1}"),
            (Some(mean), None) => format!("{mean:.1}"),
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
    let rows: Vec<_> = [header.map(str::to_owned)]
        .into_iter()
        .chain(rows)
        .collect();
    let [first, second] = [0, 1].map(|column| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.max().unwrap_or(0)
    });
    let line = |[a, b, c]: &[String; 3]| {
        format!("{}\n", format!("{a:first$}  {b:>second$}  {c}").trim_end())
    };
    rows.iter().map(line).collect()
}
