//! The tiles of a level, stored by column with a bit mask for each property that a tick asks about.

use crate::{Obstacles, Tile};

/// The most rows that a level can have: a column's masks are 16 bits wide.
pub(crate) const MAX_HEIGHT: usize = 16;

pub(crate) type Tiles = [Tile; MAX_HEIGHT];

/// Rows under the level repeat its last row. The masks say so down to here, further than anything
/// falls; the bits above stand for negative rows and stay clear.
const DEEPEST_ROW: u32 = 39;

/// One column. In every mask, bit `r` is row `r`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Column {
    pub solid: u64,
    pub one_way: u64,
    pub coin: u64,
    pub brick: u16,
    pub question: u16,
    pub obstacle: u16,
    pub cannon_mouth: u16,
    pub tiles: Tiles,
}

/// For each tile id, its seven properties as the lowest bits of seven 16-bit lanes.
static LANES: [u128; 256] = {
    let mut lanes = [0; 256];
    let mut id = 0;
    while id < 256 {
        let tile = Tile(id as u8);
        lanes[id] = tile.is_solid() as u128
            | (tile.is_one_way() as u128) << 16
            | (matches!(tile, Tile::COIN) as u128) << 32
            | (tile.is_brick() as u128) << 48
            | (tile.is_question() as u128) << 64
            | (tile.is_obstacle() as u128) << 80
            | (matches!(tile, Tile::CANNON_MOUTH) as u128) << 96;
        id += 1;
    }
    lanes
};

impl Column {
    fn new(tiles: Tiles, height: usize) -> Column {
        let lanes = tiles
            .iter()
            .rev()
            .fold(0, |lanes, tile| lanes << 1 | LANES[usize::from(tile.0)]);
        let lane = |n: u32| (lanes >> (16 * n)) as u16;
        let continued = |rows: u16| {
            let under_the_level = (2 << DEEPEST_ROW) - (1 << height);
            u64::from(rows) | (u64::from(rows >> (height - 1)) * under_the_level)
        };
        Column {
            solid: continued(lane(0)),
            one_way: continued(lane(1)),
            coin: lane(2).into(),
            brick: lane(3),
            question: lane(4),
            obstacle: lane(5),
            cannon_mouth: lane(6),
            tiles,
        }
    }
}

/// A grid of tiles. It has at least one column and one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Terrain {
    columns: Vec<Column>,
    height: usize,
}

impl Terrain {
    pub fn new(columns: impl IntoIterator<Item = Tiles>, height: usize) -> Terrain {
        let columns = columns.into_iter().map(|tiles| Column::new(tiles, height));
        Terrain {
            columns: columns.collect(),
            height,
        }
    }

    /// Becomes a copy of `other` in the memory that it already has.
    pub fn copy_from(&mut self, other: &Terrain) {
        self.columns.clone_from(&other.columns);
        self.height = other.height;
    }

    pub fn width(&self) -> i32 {
        self.columns.len() as i32
    }

    pub fn height(&self) -> i32 {
        self.height as i32
    }

    #[inline]
    pub fn column(&self, column: i32) -> Option<&Column> {
        self.columns.get(column as usize)
    }

    /// The column, or the edge column for one outside the level: the world continues sideways.
    #[inline]
    pub fn nearest(&self, column: i32) -> &Column {
        self.column(column).unwrap_or_else(|| self.edge(column))
    }

    #[cold]
    fn edge(&self, column: i32) -> &Column {
        &self.columns[column.clamp(0, self.width() - 1) as usize]
    }

    /// The tile of a cell; empty outside the level.
    pub fn tile(&self, column: i32, row: i32) -> Tile {
        let tile = self.column(column).and_then(|c| c.tiles.get(row as usize));
        tile.copied().unwrap_or_default()
    }

    /// Replaces the tile of a cell inside the level.
    pub fn set(&mut self, column: i32, row: i32, tile: Tile) {
        let column = &mut self.columns[column as usize];
        column.tiles[row as usize] = tile;
        *column = Column::new(column.tiles, self.height);
    }
}

impl Obstacles for &Terrain {
    #[inline]
    fn solid(&self, column: i32) -> u64 {
        self.nearest(column).solid
    }

    #[inline]
    fn one_way(&self, column: i32) -> u64 {
        self.nearest(column).one_way
    }
}
