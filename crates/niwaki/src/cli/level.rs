//! `niwaki level`, and the options that choose a level.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use niwaki_app::output;
use niwaki_lab::OutputFile;
use niwaki_platformer::art::draw_level;
use niwaki_platformer::{Level, LevelSpec, LevelType};
use serde_json::json;

use crate::LevelFile;
use crate::benchmark::full_level_name;

/// The most columns of a picture.
const MAX_DRAWN: i32 = 10_000;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    level: LevelArgs,
    /// Write the level to this file: a picture if it ends in .png, and else text
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file even if it is not an earlier picture of a level
    #[arg(long, requires = "out")]
    force: bool,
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
    seed: i64,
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
    /// Read the level from a text file instead of generating it
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["seed", "difficulty", "level_type", "length", "no_dead_ends", "no_enemies"])]
    level_file: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Type {
    Overground,
    Underground,
    Castle,
}

impl LevelArgs {
    /// The difficulty and the type, unless the level is read from a file.
    pub(super) fn origin(&self) -> Option<(u32, LevelType)> {
        self.level_file
            .is_none()
            .then(|| (self.difficulty, self.level_type()))
    }

    /// What a replay calls the level.
    pub(super) fn name(&self) -> String {
        match &self.level_file {
            Some(path) => path.file_name().unwrap_or_default().display().to_string(),
            None => self
                .spec()
                .map(|spec| full_level_name(&spec))
                .unwrap_or_default(),
        }
    }

    fn level_type(&self) -> LevelType {
        match self.level_type {
            Type::Overground => LevelType::Overground,
            Type::Underground => LevelType::Underground,
            Type::Castle => LevelType::Castle,
        }
    }

    pub(super) fn generate(&self) -> Result<Level> {
        if let Some(path) = &self.level_file {
            return Ok(LevelFile::Path(path.clone()).read()?);
        }
        Ok(Level::generate(&self.spec()?)?)
    }

    fn spec(&self) -> Result<LevelSpec> {
        let seed = i32::try_from(self.seed).context("the seed of a level has 32 bits")?;
        let mut spec = LevelSpec::new(seed, self.difficulty, self.level_type());
        spec.length = self.length;
        spec.dead_ends = !self.no_dead_ends;
        spec.enemies = !self.no_enemies;
        Ok(spec)
    }
}

pub(super) fn run(args: &Args) -> Result<String> {
    let level = args.level.generate()?;
    if let Some(path) = &args.out {
        let extension = path
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let content = match extension.as_str() {
            "png" => {
                ensure!(
                    level.width() <= MAX_DRAWN,
                    "a picture holds at most {MAX_DRAWN} columns"
                );
                draw_level(&level).png()
            }
            "jpg" | "jpeg" | "gif" | "svg" | "bmp" | "webp" | "pdf" => {
                bail!("a level is saved as text or as .png, not as .{extension}")
            }
            _ => level.to_text().into_bytes(),
        };
        let mark = (extension == "png").then_some("Software\0Niwaki platformer");
        let force = args.force;
        OutputFile { path, mark, force }.write(content)?;
    }
    if !args.json {
        let saved = args
            .out
            .as_ref()
            .map(|path| format!("saved in {}", path.display()));
        return Ok(saved.unwrap_or_else(|| level.to_text()));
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
