//! `report`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::{Context, output};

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

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let out = args.out.clone().unwrap_or(args.directory.join("report"));
    let published = |run: &_| context.front.published(run);
    let written = niwaki_report::report(&args.directory, &out, published)?;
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
