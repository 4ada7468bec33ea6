//! `record`

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use crate::ranges::Seeds;
use crate::{Context, output};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML
    tree: PathBuf,
    /// The CSV file
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace the file even if it is not a recording with the same columns
    #[arg(long)]
    force: bool,
    /// Numbers and ranges, separated by commas [default: 1-50]
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    seeds: Option<Seeds>,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let file = args.out.display();
    let (experiment, tree) = context.player(&args.tree)?;
    let evaluator = &mut experiment.evaluator()?;
    let seeds = Seeds::or(
        &args.seeds,
        (0..50).map(|at| experiment.settings.training_seed(at)),
        evaluator,
    );
    let rows = niwaki_lab::record(evaluator, &tree, &seeds, &args.out, args.force)?;
    let episodes = seeds.len() * evaluator.description().cases;
    match context.wants_json() {
        true => {
            output::json(&json!({ "file": file.to_string(), "rows": rows, "episodes": episodes }))
        }
        false => Ok(format!(
            "wrote {rows} rows of {episodes} episodes to {file}"
        )),
    }
}
