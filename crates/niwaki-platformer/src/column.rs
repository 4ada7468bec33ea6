//! A column of terrain as a bit mask of rows for each feature.

use crate::Tile;

/// A class of terrain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Feature {
    /// A tile that blocks from every side.
    Solid,
    /// A hill top.
    OneWay,
    /// A brick, whatever it holds.
    Brick,
    /// A question block.
    Question,
    /// A coin.
    Coin,
    /// Part of a pipe or a cannon.
    PipeOrCannon,
    /// Any cell that is not 0 at [`Zoom::Classes`](crate::Zoom::Classes), coins and hill tops too.
    Obstacle,
}

/// The lane after the features'.
const VISIBLE: usize = 7;

/// What has been seen of one column. In every mask, bit `r` is row `r` of the level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ObservedColumn(
    /// Eight lanes of 16 bits.
    u128,
);

/// `rows` in every lane.
#[inline]
fn in_every_lane(rows: u16) -> u128 {
    let half = u128::from(u64::from(rows) * 0x0001_0001_0001_0001);
    half << 64 | half
}

/// Each tile id as a column of one row, with the lanes side by side.
static LANES: [u128; 256] = {
    let mut lanes = [0; 256];
    let mut id = 0;
    while id < 256 {
        let tile = Tile(id as u8);
        lanes[id] = tile.is_solid() as u128
            | (tile.is_one_way() as u128) << 16
            | (tile.is_brick() as u128) << 32
            | (tile.is_question() as u128) << 48
            | (matches!(tile, Tile::COIN) as u128) << 64
            | ((tile.is_pipe() || tile.is_cannon()) as u128) << 80
            | (tile.is_obstacle() as u128) << 96
            | 1 << (16 * VISIBLE);
        id += 1;
    }
    lanes
};

impl ObservedColumn {
    pub(crate) const AIR: ObservedColumn = ObservedColumn(0xffff << (16 * VISIBLE));

    pub(crate) fn of(tiles: &[Tile; 16]) -> ObservedColumn {
        // Most of a column is air, so this visits only the other tiles.
        let mut filled = (0..16).fold(0u16, |rows, row| {
            rows | u16::from(tiles[row] != Tile::EMPTY) << row
        });
        let mut halves = [0u64; 2];
        while filled != 0 {
            let row = filled.trailing_zeros() as usize % 16;
            let lanes = LANES[usize::from(tiles[row].0)];
            halves = [
                halves[0] | (lanes as u64) << row,
                halves[1] | ((lanes >> 64) as u64) << row,
            ];
            filled &= filled - 1;
        }
        ObservedColumn(ObservedColumn::AIR.0 | u128::from(halves[1]) << 64 | u128::from(halves[0]))
    }

    pub(crate) fn with(self, row: i32, tile: Tile) -> ObservedColumn {
        ObservedColumn(self.0 & !in_every_lane(1 << row) | LANES[usize::from(tile.0)] << row)
    }

    #[inline]
    pub(crate) fn within(self, rows: u16) -> ObservedColumn {
        ObservedColumn(self.0 & in_every_lane(rows))
    }

    /// Whether the two differ in any of these rows.
    #[inline]
    pub(crate) fn differs(self, other: ObservedColumn, rows: u16) -> bool {
        let bits = self.0 ^ other.0;
        (bits as u64 | (bits >> 64) as u64) & in_every_lane(rows) as u64 != 0
    }

    #[inline]
    fn lane(&self, lane: usize) -> u16 {
        u16::from_le_bytes(self.0.to_le_bytes().as_chunks().0[lane])
    }

    /// The rows that have `feature`.
    #[inline]
    pub fn rows(&self, feature: Feature) -> u16 {
        self.lane(feature as usize)
    }

    /// The rows that block from every side.
    #[inline]
    pub fn solid(&self) -> u16 {
        self.rows(Feature::Solid)
    }

    /// The rows that can be stood on: solid ones and hill tops.
    #[inline]
    pub fn floor(&self) -> u16 {
        self.solid() | self.rows(Feature::OneWay)
    }

    /// The masks of solid tiles, hill tops, bricks and question blocks, side by side.
    #[inline]
    pub fn outline(&self) -> u64 {
        self.0 as u64
    }

    /// The rows that have been seen.
    #[inline]
    pub fn visible(&self) -> u16 {
        self.lane(VISIBLE)
    }

    /// What is known of the column after seeing `newer` too.
    #[inline]
    #[must_use]
    pub fn updated(self, newer: ObservedColumn) -> ObservedColumn {
        ObservedColumn(self.0 & !in_every_lane(newer.visible()) | newer.0)
    }
}
