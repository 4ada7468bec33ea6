//! `niwaki level`, and the options that choose a level.

use anyhow::Result;
use clap::ValueEnum;
use niwaki_platformer::{Level, LevelSpec, LevelType};
use serde_json::json;

use super::output;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    level: LevelArgs,
    /// Print the exit, the tile ids and the spawns as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct LevelArgs {
    /// The level's seed, which may be negative
    #[arg(
        long,
        value_name = "N",
        default_value_t = 1,
        allow_negative_numbers = true
    )]
    seed: i32,
    /// More gaps and enemies as it rises; the papers use 0 to 8
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        allow_negative_numbers = true
    )]
    difficulty: u32,
    /// The level's setting
    #[arg(
        long = "type",
        value_name = "TYPE",
        default_value = "overground",
        ignore_case = true
    )]
    level_type: Type,
    /// The number of columns
    #[arg(long, value_name = "N", default_value_t = 320)]
    length: u32,
    /// Leave out forks with a walled-up lane
    #[arg(long)]
    no_dead_ends: bool,
    /// Leave out all enemies but cannons
    #[arg(long)]
    no_enemies: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Type {
    Overground,
    Underground,
    Castle,
}

impl LevelArgs {
    pub(super) fn generate(&self) -> Result<Level> {
        let level_type = match self.level_type {
            Type::Overground => LevelType::Overground,
            Type::Underground => LevelType::Underground,
            Type::Castle => LevelType::Castle,
        };
        let mut spec = LevelSpec::new(self.seed, self.difficulty, level_type);
        spec.length = self.length;
        spec.dead_ends = !self.no_dead_ends;
        spec.enemies = !self.no_enemies;
        Ok(Level::generate(&spec)?)
    }
}

pub(super) fn run(args: &Args) -> Result<String> {
    let level = args.level.generate()?;
    if !args.json {
        return Ok(level.to_text());
    }
    let row = |row| -> Vec<u8> {
        let id = |column| level.tile(column, row).id();
        (0..level.width()).map(id).collect()
    };
    let spawns = level.spawns().iter();
    let spawns = spawns.map(|spawn| (spawn.column, spawn.row, spawn.kind.id()));
    output::json(&json!({
        "exit": level.exit(),
        "tiles": (0..level.height()).map(row).collect::<Vec<_>>(),
        "spawns": spawns.collect::<Vec<_>>(),
    }))
}
