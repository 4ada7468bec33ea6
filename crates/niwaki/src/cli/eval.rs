//! `niwaki eval`

use std::path::PathBuf;

use anyhow::Result;
use niwaki_lab::Evaluator;
use serde_json::json;

use super::levels::MapsetArgs;
use super::{input, output};

/// Mapsets played between two steps of the progress bar.
const BATCH: usize = 200;

#[derive(clap::Args)]
#[command(mut_arg("seeds", |seeds| seeds.default_value("666-685")))]
pub(super) struct Args {
    /// A file in the notation or XML, or a built-in name such as RunRightSafe
    tree: PathBuf,
    #[command(flatten)]
    levels: MapsetArgs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<String> {
    let mut evaluator = args.levels.evaluator()?;
    let tree = input::read_tree(&args.tree, evaluator.vocabulary())?;

    let seeds = args.levels.seeds();
    let bar = (seeds.len() > BATCH).then(|| output::progress_bar(seeds.len() as u64));
    let (mut total, mut levels, mut wins, mut ticks) = (0.0, 0, 0, 0);
    for batch in seeds.chunks(BATCH) {
        let score = niwaki_lab::score(&mut evaluator, &tree, batch.iter().copied())?;
        let count = |metric| score.total(metric).expect("the benchmark counts it") as u64;
        let outcomes = score.outcomes().iter();
        total += outcomes.map(|(_, outcome)| outcome.score()).sum::<f64>();
        levels += score.outcomes().len();
        wins += count("wins");
        ticks += count("ticks");
        if let Some(bar) = &bar {
            bar.inc(batch.len() as u64);
        }
    }

    let mean = total / seeds.len() as f64;
    if args.json {
        let result = json!({ "mean_score": mean, "levels": levels, "wins": wins, "ticks": ticks });
        return output::json(&result);
    }
    Ok(output::table([
        ("mean score", format!("{mean:.1} a mapset")),
        ("wins", format!("{wins} of {levels} levels")),
        ("ticks", ticks.to_string()),
    ]))
}
