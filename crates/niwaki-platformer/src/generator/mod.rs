//! The benchmark's level generator.
//!
//! A level is a function of the whole sequence of random draws, so every draw here stays, in
//! order, even where its value is thrown away.

mod autotile;
mod decoration;
mod zones;

use std::collections::BTreeMap;
use std::ops::Range;

use crate::terrain::{Terrain, Tiles};
use crate::{Kind, Level, LevelSpec, LevelType, Spawn, Tile};

const HEIGHT: i32 = 15;
/// Zones stop being added this many columns before the end.
const RUN_OUT: i32 = 64;
const START: (f32, f32) = (32.0, 0.0);

struct Builder<'a> {
    spec: &'a LevelSpec,
    difficulty: i32,
    random: java_random::Random,
    columns: Vec<Tiles>,
    spawns: BTreeMap<(i32, i32), Kind>,
}

pub(crate) fn generate(spec: &LevelSpec) -> Level {
    let width = spec.length as i32;
    let mut builder = Builder {
        spec,
        difficulty: spec.difficulty as i32,
        random: java_random::Random::with_seed(i64::from(spec.seed) as u64),
        columns: vec![Tiles::default(); width as usize],
        spawns: BTreeMap::new(),
    };

    let mut used = builder.safe_straight(0, width, None);
    while used < width - RUN_OUT {
        used += builder.zone(used, width - used, None);
    }
    let floor = builder.floor(None);
    builder.ground(used..width, floor..HEIGHT);
    if spec.level_type != LevelType::Overground {
        // The ceiling leaves a hole for the player to drop in through.
        builder.ground(0..1, 0..1);
        builder.ground(5..width, 0..1);
    }
    autotile::add_edges(&mut builder.columns, spec.level_type);

    let spawns = builder.spawns.into_iter();
    let spawns = spawns.map(|((column, row), kind)| Spawn { column, row, kind });
    let terrain = Terrain::new(builder.columns, HEIGHT as usize);
    Level::new(terrain, spawns.collect(), START, (used + 8, floor))
}

impl Builder<'_> {
    /// A number from 0 to `n - 1`.
    fn below(&mut self, n: i32) -> i32 {
        self.random.next_int_n(n)
    }

    fn one_in(&mut self, n: i32) -> bool {
        self.below(n) == 0
    }

    fn discard_draw(&mut self) {
        self.random.next_int();
    }

    /// Above the level is air; any other cell outside reads as the nearest one inside.
    fn tile(&self, column: i32, row: i32) -> Tile {
        if row < 0 {
            return Tile::EMPTY;
        }
        let tiles = self.columns.get(column as usize).unwrap_or_else(|| {
            std::hint::cold_path();
            &self.columns[column.clamp(0, self.columns.len() as i32 - 1) as usize]
        });
        tiles[row.min(HEIGHT - 1) as usize]
    }

    fn is_empty(&self, column: i32, row: i32) -> bool {
        self.tile(column, row) == Tile::EMPTY
    }

    fn contains(&self, column: i32, row: i32) -> bool {
        (column as usize) < self.columns.len() && (0..HEIGHT).contains(&row)
    }

    fn put(&mut self, column: i32, row: i32, tile: Tile) {
        if self.contains(column, row) {
            self.columns[column as usize][row as usize] = tile;
        }
    }

    fn spawn(&mut self, column: i32, row: i32, kind: Kind) {
        if self.contains(column, row) {
            self.spawns.insert((column, row), kind);
        }
    }

    fn ground(&mut self, columns: Range<i32>, rows: Range<i32>) {
        let clip = |range: Range<i32>, end: i32| {
            range.start.clamp(0, end) as usize..range.end.clamp(0, end) as usize
        };
        let (columns, rows) = (clip(columns, self.columns.len() as i32), clip(rows, HEIGHT));
        for tiles in self.columns.get_mut(columns).unwrap_or_default() {
            tiles
                .get_mut(rows.clone())
                .unwrap_or_default()
                .fill(Tile::RAW_GROUND);
        }
    }
}
