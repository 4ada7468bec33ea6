//! Turns raw ground into the edge tiles that make it solid.

use super::HEIGHT;
use crate::terrain::Tiles;
use crate::{LevelType, Tile};

/// Overground tile ids by which of a tile's corners lie inside the ground:
/// top left 1, bottom left 2, top right 4, bottom right 8.
const BY_CORNERS: [u8; 16] = [
    0, 162, 130, 146, 160, 161, 145, 163, 128, 145, 129, 147, 144, 179, 131, 145,
];

pub(super) fn add_edges(columns: &mut [Tiles], level_type: LevelType) {
    let palette = match level_type {
        LevelType::Overground => 0,
        LevelType::Castle => 8,
        LevelType::Underground => 12,
    };
    let ground: Vec<u32> = columns.iter().map(ground_at_corners).collect();
    for (x, tiles) in columns.iter_mut().enumerate() {
        let left = ground[x] & ground[x.saturating_sub(1)];
        let right = ground[x] & ground[(x + 1).min(ground.len() - 1)];
        let mut rows = (left | right | (left | right) >> 1) & ((1 << HEIGHT) - 1);
        while rows != 0 {
            let row = rows.trailing_zeros();
            let corners = (left >> row & 3) | (right >> row & 3) << 2;
            tiles[row as usize] = Tile(BY_CORNERS[corners as usize] + palette);
            rows &= rows - 1;
        }
    }
}

/// Bit `r` says that the column has ground on both sides of the line above row `r`. The first and
/// last rows count twice, so ground runs on past the top and bottom.
fn ground_at_corners(tiles: &Tiles) -> u32 {
    let is_ground = |tile: &Tile| u32::from(*tile == Tile::RAW_GROUND);
    let rows = tiles
        .iter()
        .rev()
        .fold(0, |rows, tile| rows << 1 | is_ground(tile));
    let above = rows << 1 | rows & 1;
    let below = rows | (rows << 1 & 1 << HEIGHT);
    above & below
}
