//! `report`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use niwaki_bt::{Tree, Vocabulary};
use niwaki_lab::{Experiment, SavedRun};
use niwaki_report::{Host, Published};
use serde_json::json;

use crate::{Clip, Context, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The directory of a run or a study, finished or not
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Where to write the page, tables and figures [default: DIR/report]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print what was written as JSON
    #[arg(long)]
    json: bool,
}

/// The program, with the game that it was given.
struct Player<'a>(&'a Context<'a>, Experiment);

impl Player<'_> {
    /// The run's experiment, if it is of this game.
    fn experiment(&self, run: &SavedRun) -> Option<Experiment> {
        Experiment::of_run(self.1.game.clone(), run).ok()
    }
}

impl Host for Player<'_> {
    fn published(&self, run: &SavedRun) -> Option<Published> {
        self.0.front.published(run)
    }

    fn vocabulary(&self, run: &SavedRun) -> Option<Vocabulary> {
        Some(self.experiment(run)?.game.vocabulary().clone())
    }

    fn replay(&self, run: &SavedRun, tree: &Tree, title: &str, out: &Path) -> bool {
        let Some(experiment) = self.experiment(run) else {
            return false;
        };
        let made = self
            .0
            .front
            .replay(&experiment, tree, title, &Clip::page(out));
        if let Err(error) = &made {
            let _ = writeln!(io::stderr(), "warning: {title} has no replay: {error:#}");
        }
        made.is_ok()
    }
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let out = args.out.clone().unwrap_or(args.directory.join("report"));
    let game = context.experiment()?;
    let written = niwaki_report::report_with(&args.directory, &out, &Player(context, game))?;
    let (finished, planned) = (written.finished_runs, written.planned_runs);
    let files: Vec<_> = written
        .files
        .iter()
        .map(|it| it.to_string_lossy())
        .collect();
    if args.json {
        return output::json(&json!({
            "page": written.page.to_string_lossy(),
            "files": files,
            "systems": written.systems,
            "planned_runs": planned,
            "finished_runs": finished,
        }));
    }
    let count = |extension| files.iter().filter(|it| it.ends_with(extension)).count();
    let beside = format!("{} CSV and {} SVG files", count(".csv"), count(".svg"));
    Ok(output::table([
        ("finished runs", format!("{finished} of {planned}")),
        ("page", written.page.display().to_string()),
        ("beside it", beside),
    ]))
}
