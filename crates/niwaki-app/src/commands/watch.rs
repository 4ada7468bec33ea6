//! `watch`

use std::path::PathBuf;

use anyhow::Result;
use niwaki_play::Episode;

use crate::{Clip, Context};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML, or the name of a built-in tree
    tree: PathBuf,
    /// The episode's seed
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1,
        allow_negative_numbers = true
    )]
    seed: i64,
    /// Which of the seed's episodes, if it has several
    #[arg(long, value_name = "N", default_value_t = 0)]
    case: usize,
    #[command(flatten)]
    clip: Clip,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (experiment, tree) = context.player(&args.tree)?;
    let (seed, case, evaluator) = (args.seed, args.case, &mut experiment.evaluator()?);
    let name = args.tree.file_name().unwrap_or_default().to_string_lossy();
    crate::watch(evaluator, &tree, &name, Episode { seed, case }, &args.clip)
}
