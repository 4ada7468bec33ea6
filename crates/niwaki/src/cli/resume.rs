//! `niwaki resume`

use std::path::PathBuf;

use anyhow::Result;

use super::evolve::follow;

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(super) struct Args {
    /// The directory of the run
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// A new budget for the whole run, counting what it has spent
    #[arg(long, value_name = "N")]
    evaluations: Option<u64>,
    /// The number of threads, which never changes the result [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<String> {
    let threads = args.threads.unwrap_or(0);
    follow(&args.directory, args.json, |report| {
        crate::resume(&args.directory, args.evaluations, threads, report)
    })
}
