//! `niwaki eval`

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use niwaki_lab::{Evaluator, LocalEvaluator};
use niwaki_platformer::{Mode, Rules};
use serde_json::json;

use super::ranges::{self, Numbers};
use super::{input, output};
use crate::{Benchmark, Mapset};

/// Mapsets played between two steps of the progress bar.
const BATCH: usize = 200;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A file in the notation or XML, or a built-in name such as RunRightSafe
    tree: PathBuf,
    /// The seeds of the mapsets: numbers and ranges, separated by commas
    #[arg(
        long,
        value_name = "LIST",
        default_value = "666-685",
        allow_hyphen_values = true
    )]
    seeds: Numbers<i32>,
    /// A number or a range; each is played overground and underground
    #[arg(long, value_name = "RANGE", default_value = "0-4", value_parser = ranges::range::<u32>)]
    difficulties: RangeInclusive<u32>,
    /// The number of columns of each level
    #[arg(long, value_name = "N", default_value_t = 320)]
    length: u32,
    /// Seconds on the clock
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = 1..=i64::from(Rules::MAX_TIME_LIMIT))]
    time_limit: i64,
    /// Leave out all enemies but cannons
    #[arg(long)]
    no_enemies: bool,
    /// The number of threads, which never changes the result [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<String> {
    let benchmark = Benchmark::new(Mapset {
        difficulties: args.difficulties.clone(),
        enemies: !args.no_enemies,
        length: args.length,
        rules: Rules::new(args.time_limit as u32, Mode::Fire),
        ..Mapset::default()
    })?;
    let mut evaluator = LocalEvaluator::new(benchmark, args.threads.unwrap_or(0))?;
    let tree = input::read_tree(&args.tree, evaluator.vocabulary())?;

    let seeds = &args.seeds.0;
    let bar = (seeds.len() > BATCH).then(|| output::progress_bar(seeds.len() as u64));
    let (mut total, mut levels, mut wins, mut ticks) = (0.0, 0, 0, 0);
    for batch in seeds.chunks(BATCH) {
        let score = niwaki_lab::score(&mut evaluator, &tree, batch.iter().map(|&s| s.into()))?;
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
