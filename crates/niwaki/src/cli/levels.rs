//! The options that choose the levels on which a tree is scored.

use std::path::PathBuf;

use anyhow::Result;
use niwaki_lab::LocalEvaluator;

use super::ranges::Numbers;
use crate::{Benchmark, Difficulties, LevelFile, Setup};

#[derive(clap::Args)]
pub(super) struct MapsetArgs {
    /// The seeds of the mapsets: numbers and ranges, separated by commas
    #[arg(long, value_name = "LIST", default_value = "1-20")]
    #[arg(allow_hyphen_values = true)]
    seeds: Numbers<i32>,
    /// A number or a range; each is played overground and underground
    #[arg(long, value_name = "RANGE", default_value = "0-4")]
    difficulties: Difficulties,
    /// The number of columns of each level
    #[arg(long, value_name = "N", default_value_t = 320)]
    length: u32,
    /// Leave out all enemies but cannons
    #[arg(long)]
    no_enemies: bool,
    /// Play these text levels, as one mapset, instead of generated ones
    #[arg(long, alias = "level-files", value_name = "FILE", num_args = 1..)]
    #[arg(conflicts_with_all = ["seeds", "difficulties", "length", "no_enemies"])]
    level_file: Vec<PathBuf>,
    /// Seconds on the clock
    #[arg(long, value_name = "N", default_value_t = 100)]
    time_limit: u32,
    /// The number of threads, which never changes the result [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

impl MapsetArgs {
    pub(super) fn benchmark(&self) -> Result<Benchmark> {
        let setup = Setup {
            difficulties: self.difficulties.clone(),
            length: self.length,
            enemies: !self.no_enemies,
            level_file: self
                .level_file
                .iter()
                .cloned()
                .map(LevelFile::Path)
                .collect(),
            time_limit: self.time_limit,
            ..Setup::default()
        };
        Ok(setup.benchmark()?)
    }

    pub(super) fn evaluator(&self) -> Result<LocalEvaluator<Benchmark>> {
        Ok(LocalEvaluator::new(
            self.benchmark()?,
            self.threads.unwrap_or(0),
        )?)
    }

    /// The seeds to play. Level files are one mapset, whatever the seed.
    pub(super) fn seeds(&self) -> Vec<i64> {
        if !self.level_file.is_empty() {
            return vec![1];
        }
        self.seeds.0.iter().map(|&seed| seed.into()).collect()
    }
}
