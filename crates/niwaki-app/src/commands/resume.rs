//! `resume`

use std::path::PathBuf;

use anyhow::Result;
use niwaki_lab::{Experiment, SavedRun};

use super::evolve::{Shown, follow};
use crate::Context;
use crate::context::advise;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The directory of the run
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    #[command(flatten)]
    shown: Shown,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (run, given) = (SavedRun::open(&args.directory)?, context.experiment()?);
    let (game, threads) = (given.game.clone(), given.inputs.threads);
    if given.inputs.game.is_none() {
        Experiment::of_run(game.clone(), &run)
            .map_err(|error| advise(error, &given, Some(&run)))?;
    }
    follow(&args.directory, &given, &args.shown, context, |report| {
        Experiment::resume(game, &args.directory, &context.flags(), threads, report)
    })
}
