//! The tiles of a level, stored by column with a bit mask for each property that a tick asks about.

use crate::{Feature, ObservedColumn, Obstacles, Tile};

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
    pub features: ObservedColumn,
    pub tiles: Tiles,
    pub has_cannon: bool,
}

impl Column {
    fn new(tiles: Tiles, height: usize) -> Column {
        let has_cannon = tiles.contains(&Tile::CANNON_MOUTH);
        Column::seen_as(ObservedColumn::of(&tiles), tiles, has_cannon, height)
    }

    fn seen_as(features: ObservedColumn, tiles: Tiles, has_cannon: bool, height: usize) -> Column {
        let continued = |rows: u16| {
            let under_the_level = (2 << DEEPEST_ROW) - (1 << height);
            u64::from(rows) | (u64::from(rows >> (height - 1)) * under_the_level)
        };
        Column {
            solid: continued(features.solid()),
            one_way: continued(features.rows(Feature::OneWay)),
            coin: features.rows(Feature::Coin).into(),
            features,
            tiles,
            has_cannon,
        }
    }
}

/// A grid of tiles. It has at least one column and one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Terrain {
    columns: Vec<Column>,
    height: usize,
    /// A bit for each column that has changed.
    edited: Vec<u64>,
}

/// The columns of a [`Terrain`] that have changed, each with its place.
pub(crate) type Edits = Vec<(usize, Column)>;

impl Terrain {
    pub fn new(columns: impl IntoIterator<Item = Tiles>, height: usize) -> Terrain {
        // Most columns are the same as their neighbour.
        let mut last = Column::new(Tiles::default(), height);
        let columns = columns.into_iter().map(|tiles| {
            if tiles.map(Tile::id) != last.tiles.map(Tile::id) {
                last = Column::new(tiles, height);
            }
            last
        });
        let columns: Vec<_> = columns.collect();
        Terrain {
            edited: vec![0; columns.len().div_ceil(64)],
            columns,
            height,
        }
    }

    /// Becomes a copy of `other` in the memory that it already has.
    pub fn copy_from(&mut self, other: &Terrain) {
        self.columns.clone_from(&other.columns);
        self.edited.clone_from(&other.edited);
        self.height = other.height;
    }

    pub fn edits(&self) -> Edits {
        let places = ones(&self.edited);
        places.map(|place| (place, self.columns[place])).collect()
    }

    pub fn apply(&mut self, edits: &Edits) {
        for &(place, column) in edits {
            self.put(place, column);
        }
    }

    /// Undoes every change since it was a copy of `original`.
    pub fn revert_to(&mut self, original: &Terrain) {
        for place in ones(&self.edited) {
            self.columns[place] = original.columns[place];
        }
        self.edited.fill(0);
    }

    fn put(&mut self, place: usize, column: Column) {
        self.columns[place] = column;
        self.edited[place / 64] |= 1 << (place % 64);
    }

    pub fn width(&self) -> i32 {
        self.columns.len() as i32
    }

    pub fn height(&self) -> i32 {
        self.height as i32
    }

    #[inline(always)]
    pub fn column(&self, column: i32) -> Option<&Column> {
        self.columns.get(column as usize)
    }

    /// The column, or the edge column for one outside the level: the world continues sideways.
    #[inline(always)]
    pub fn nearest(&self, column: i32) -> &Column {
        self.column(column).unwrap_or_else(|| {
            std::hint::cold_path();
            &self.columns[if column < 0 {
                0
            } else {
                self.columns.len() - 1
            }]
        })
    }

    /// The tile of a cell; empty outside the level.
    pub fn tile(&self, column: i32, row: i32) -> Tile {
        let tile = self.column(column).and_then(|c| c.tiles.get(row as usize));
        tile.copied().unwrap_or_default()
    }

    /// Removes the coins in these rows of a column, and counts them.
    #[cold]
    pub fn take_coins(&mut self, column: i32, rows: u64) -> u32 {
        let coins = self.column(column).map_or(0, |it| it.coin & rows);
        let mut left = coins;
        while left != 0 {
            self.set(column, left.trailing_zeros() as i32, Tile::EMPTY);
            left &= left - 1;
        }
        coins.count_ones()
    }

    /// Replaces a coin or a block inside the level.
    pub fn set(&mut self, column: i32, row: i32, tile: Tile) {
        let mut old = self.columns[column as usize];
        old.tiles[row as usize] = tile;
        let features = old.features.with(row, tile);
        let new = Column::seen_as(features, old.tiles, old.has_cannon, self.height);
        self.put(column as usize, new);
    }
}

/// The places of the bits that are set.
fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(word, &bits)| {
        let rests = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
        let rests = rests.take_while(|&bits| bits != 0);
        rests.map(move |bits| 64 * word + bits.trailing_zeros() as usize)
    })
}

impl Obstacles for &Terrain {
    #[inline(always)]
    fn solid(&self, column: i32) -> u64 {
        self.nearest(column).solid
    }

    #[inline(always)]
    fn one_way(&self, column: i32) -> u64 {
        self.nearest(column).one_way
    }
}
