//! A level: tiles, the places where enemies appear, a start and an exit.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::terrain::Terrain;
use crate::world::Screen;
use crate::{Kind, Tile, generator};

/// The setting of a generated level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LevelType {
    /// Open sky, with hills.
    Overground,
    /// Under a ceiling.
    Underground,
    /// Like underground, with other tile ids.
    Castle,
}

/// Everything that decides a generated level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LevelSpec {
    /// Seeds the generator.
    pub seed: i32,
    /// From 0 to [`LevelSpec::MAX_DIFFICULTY`]; the papers use 0 to 8.
    pub difficulty: u32,
    /// The setting.
    pub level_type: LevelType,
    /// Columns, within [`LevelSpec::LENGTHS`].
    pub length: u32,
    /// Whether the level may split into two lanes, of which one is walled up.
    pub dead_ends: bool,
    /// Whether it has walkers and plants. Cannons fire either way.
    pub enemies: bool,
}

impl LevelSpec {
    /// The highest difficulty.
    pub const MAX_DIFFICULTY: u32 = 100;
    /// The lengths that can be generated.
    pub const LENGTHS: RangeInclusive<u32> = 24..=100_000;

    /// A level as in the papers: 320 columns, with dead ends and enemies.
    pub fn new(seed: i32, difficulty: u32, level_type: LevelType) -> LevelSpec {
        LevelSpec {
            seed,
            difficulty,
            level_type,
            length: 320,
            dead_ends: true,
            enemies: true,
        }
    }

    /// Checks the difficulty and the length against their limits.
    pub fn validate(&self) -> Result<(), LevelError> {
        if self.difficulty > LevelSpec::MAX_DIFFICULTY {
            Err(LevelError::Difficulty(self.difficulty))
        } else if !LevelSpec::LENGTHS.contains(&self.length) {
            Err(LevelError::Length(self.length))
        } else {
            Ok(())
        }
    }
}

/// Why a level cannot be generated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LevelError {
    /// The difficulty is too high.
    #[error("difficulty {0} is too high; the highest is {max}", max = LevelSpec::MAX_DIFFICULTY)]
    Difficulty(u32),
    /// The level would be too short or too long.
    #[error(
        "a level cannot be {0} columns long; choose from {min} to {max}",
        min = LevelSpec::LENGTHS.start(),
        max = LevelSpec::LENGTHS.end()
    )]
    Length(u32),
}

/// A cell where an enemy appears when the cell scrolls into view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spawn {
    /// The cell's column.
    pub column: i32,
    /// The cell's row, from the top.
    pub row: i32,
    /// What appears.
    pub kind: Kind,
}

/// A level before anyone has played it. Clones share their data.
#[derive(Clone, Debug, PartialEq)]
pub struct Level(Arc<Layout>);

#[derive(Debug, PartialEq)]
struct Layout {
    terrain: Terrain,
    spawns: Vec<Spawn>,
    /// For each column and one more, how many spawns lie to its left.
    spawns_before: Vec<u32>,
    /// For each column at which the screen can begin.
    screens: Vec<Screen>,
    start: (f32, f32),
    exit: (i32, i32),
    /// Whether passing the exit wins at any height, as the Framework's flag does.
    has_flag: bool,
    seed: i32,
}

impl Level {
    /// Generates the level that the benchmark generates for `spec`.
    pub fn generate(spec: &LevelSpec) -> Result<Level, LevelError> {
        spec.validate()?;
        let mut level = generator::generate(spec);
        Arc::get_mut(&mut level.0).expect("it is new").seed = spec.seed;
        Ok(level)
    }

    /// `spawns` must be sorted by column and then row.
    pub(crate) fn new(
        terrain: Terrain,
        spawns: Vec<Spawn>,
        start: (f32, f32),
        exit: (i32, i32),
    ) -> Level {
        let mut passed = 0;
        let spawns_before = (0..=terrain.width()).map(|column| {
            passed += (spawns[passed..].iter())
                .take_while(|spawn| spawn.column < column)
                .count();
            passed as u32
        });
        Level(Arc::new(Layout {
            spawns_before: spawns_before.collect(),
            screens: Screen::all(&terrain, &spawns),
            terrain,
            spawns,
            start,
            exit,
            has_flag: false,
            seed: 0,
        }))
    }

    pub(crate) fn with_flag(mut self) -> Level {
        Arc::get_mut(&mut self.0).expect("it is new").has_flag = true;
        self
    }

    /// Whether it is a clone of `other`.
    pub(crate) fn is(&self, other: &Level) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn has_flag(&self) -> bool {
        self.0.has_flag
    }

    /// The seed that it was generated from; 0 for a level that was read from text.
    pub fn seed(&self) -> i32 {
        self.0.seed
    }

    /// Columns.
    pub fn width(&self) -> i32 {
        self.0.terrain.width()
    }

    /// Rows: 15 in a generated level.
    pub fn height(&self) -> i32 {
        self.0.terrain.height()
    }

    /// The tile of a cell; empty outside the level. Row 0 is the top.
    pub fn tile(&self, column: i32, row: i32) -> Tile {
        self.0.terrain.tile(column, row)
    }

    /// Where enemies appear, by column and then row.
    pub fn spawns(&self) -> &[Spawn] {
        &self.0.spawns
    }

    /// The position of the player's feet at the start, in pixels.
    pub fn start(&self) -> (f32, f32) {
        self.0.start
    }

    /// The exit's column, and the row of the floor that it stands on.
    pub fn exit(&self) -> (i32, i32) {
        self.0.exit
    }

    pub(crate) fn terrain(&self) -> &Terrain {
        &self.0.terrain
    }

    /// What can come to life while the screen begins in `column`.
    #[inline]
    pub(crate) fn screen(&self, column: i32) -> Screen {
        self.0.screens[column as usize]
    }

    /// The positions in [`Level::spawns`] of one column's spawns.
    pub(crate) fn spawns_of(&self, column: i32) -> std::ops::Range<usize> {
        match self.0.spawns_before.get(column as usize..) {
            Some(&[first, end, ..]) => first as usize..end as usize,
            _ => 0..0,
        }
    }
}
