//! What an agent may know: two grids around the player, and a few facts.
//!
//! Every question here can be answered from the benchmark's observation alone. The grids are
//! built only on request; conditions ask about their few cells instead.

use crate::{
    Feature, Kills, Kind, Kinds, Mode, ObservedColumn, TICKS_PER_SECOND, Tile, World, cell,
};

/// How many cells an agent sees to each side, up and down.
pub const SIGHT: i32 = 11;
const SIDE: usize = 2 * SIGHT as usize + 1;

/// The cells in sight, row by row, with the player in the middle.
pub type Grid = [[i8; SIDE]; SIDE];

/// How much a grid tells apart: the benchmark's zoom levels 0, 1 and 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zoom {
    /// Nearly every tile id and every kind.
    Detailed,
    /// Classes, such as wall, pipe, or enemy that can be stomped.
    Classes,
    /// Something or nothing.
    Binary,
}

/// A rectangle of cells within sight, as offsets from the player's cell, ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    columns: (i32, i32),
    rows: (i32, i32),
}

impl Window {
    /// The part of this rectangle that is in sight. Columns grow to the right, rows downward.
    #[inline]
    pub const fn new(columns: (i32, i32), rows: (i32, i32)) -> Window {
        const fn in_sight((first, last): (i32, i32)) -> (i32, i32) {
            (
                if first < -SIGHT { -SIGHT } else { first },
                if last > SIGHT { SIGHT } else { last },
            )
        }
        match (in_sight(columns), in_sight(rows)) {
            (columns, rows) if columns.0 <= columns.1 && rows.0 <= rows.1 => {
                Window { columns, rows }
            }
            _ => Window {
                columns: (0, -1),
                rows: (0, -1),
            },
        }
    }

    /// Its first and last column.
    pub const fn columns(self) -> (i32, i32) {
        self.columns
    }

    /// Its first and last row.
    pub const fn rows(self) -> (i32, i32) {
        self.rows
    }

    /// All that is in sight.
    pub const ALL: Window = Window::new((-SIGHT, SIGHT), (-SIGHT, SIGHT));

    #[inline]
    fn contains(self, column: i32, row: i32) -> bool {
        let is_in =
            |(first, last): (i32, i32), it: i32| ((it - first) as u32) < (last + 1 - first) as u32;
        is_in(self.columns, column) && is_in(self.rows, row)
    }

    /// Its rows as a mask of level rows, when the player is on `row`.
    #[inline]
    pub fn row_mask(self, row: i32) -> u16 {
        let rows: u64 = (1 << (self.rows.1 - self.rows.0 + 1)) - 1;
        rows.rotate_left((row + self.rows.0) as u32) as u16
    }
}

/// An agent's view of the world after a tick. It gives no way to the world itself.
#[derive(Clone, Copy)]
pub struct Observation<'a> {
    world: &'a World,
    column: i32,
    row: i32,
    /// The rows of the level that are in sight.
    visible: u16,
}

impl<'a> Observation<'a> {
    #[inline]
    pub(crate) fn new(world: &'a World) -> Observation<'a> {
        let shape = &world.player.motion.shape;
        Observation {
            world,
            column: cell(shape.x),
            row: cell(shape.y),
            visible: Window::ALL.row_mask(cell(shape.y)),
        }
    }

    /// The middle of the player's feet, in pixels.
    #[inline]
    pub fn position(&self) -> (f32, f32) {
        let shape = &self.world.player.motion.shape;
        (shape.x, shape.y)
    }

    /// The player's column and row.
    #[inline]
    pub fn cell(&self) -> (i32, i32) {
        (self.column, self.row)
    }

    /// The player's mode.
    #[inline]
    pub fn mode(&self) -> Mode {
        self.world.player.mode
    }

    /// Whether the player stands on something.
    #[inline]
    pub fn on_ground(&self) -> bool {
        self.world.player.motion.shape.on_ground
    }

    /// Whether pressing jump now would jump.
    #[inline]
    pub fn may_jump(&self) -> bool {
        self.world.player.motion.may_jump
    }

    /// Whether the speed key is up, so that pressing it would fire.
    #[inline]
    pub fn can_shoot(&self) -> bool {
        self.world.player.can_shoot
    }

    /// Whether the player holds a shell.
    pub fn carrying(&self) -> bool {
        self.world.player.carrying
    }

    /// Kills so far.
    pub fn kills(&self) -> Kills {
        self.world.counters.kills
    }

    /// Whole seconds left on the clock.
    pub fn time_left(&self) -> u32 {
        self.world.clock / TICKS_PER_SECOND
    }

    /// The kind and position of every body but fireballs.
    #[inline]
    pub fn bodies(&self) -> impl Iterator<Item = (Kind, f32, f32)> + 'a {
        self.world
            .bodies()
            .filter(|&(kind, ..)| kind != Kind::Fireball)
    }

    /// Whether any cell of `window` has `feature`.
    #[inline]
    pub fn any_terrain(&self, feature: Feature, window: Window) -> bool {
        let columns = self.column + window.columns.0..self.column + window.columns.1 + 1;
        let rows = columns
            .filter_map(|column| self.world.terrain.column(column))
            .fold(0, |rows, column| rows | column.features.rows(feature));
        rows & window.row_mask(self.row) != 0
    }

    /// Whether the body grid shows one of `kinds` in `window`. A later body hides an earlier one.
    #[inline]
    pub fn any_body(&self, kinds: Kinds, window: Window) -> bool {
        let is_in = |kind: Kind, column, row| window.contains(column, row) && kind.is(kinds);
        self.mark_bodies(|kind, column, row| is_in(kind, column, row).into()) != 0
    }

    /// Visits each cell of `window` in which the body grid shows one of `kinds`, by its column and row
    /// from the player.
    #[inline]
    pub fn visit_bodies(&self, kinds: Kinds, window: Window, mut visit: impl FnMut(i32, i32)) {
        self.visit_shown(
            |kind, x, y| (window.contains(x, y) && kind.is(kinds)).into(),
            |_, x, y| visit(x, y),
        );
    }

    /// The union of the bits that `mark` gives to the bodies in the body grid, each for its kind
    /// and its column and row from the player.
    #[inline(always)]
    pub fn mark_bodies(&self, mark: impl Fn(Kind, i32, i32) -> u16) -> u16 {
        let mut marks = 0;
        self.visit_shown(mark, |own, _, _| marks |= own);
        marks
    }

    /// Visits the bodies in the body grid to which `mark` gives any bits, with those bits.
    #[inline(always)]
    fn visit_shown(
        &self,
        mark: impl Fn(Kind, i32, i32) -> u16,
        mut visit: impl FnMut(u16, i32, i32),
    ) {
        let mut bodies = self.world.bodies.iter();
        while let Some(body) = bodies.next() {
            let (column, row) = body.seen_at;
            let own = mark(body.kind, column - self.column, row - self.row);
            if own != 0
                && column >= 0
                && row >= 0
                && Window::ALL.contains(column - self.column, row - self.row)
                && bodies.clone().all(|later| later.seen_at != body.seen_at)
            {
                visit(own, column - self.column, row - self.row);
            }
        }
    }

    /// The rows of the level that are in sight.
    #[inline]
    pub fn visible_rows(&self) -> u16 {
        self.visible
    }

    /// The rows of [`Observation::column`] that have `feature`.
    #[inline]
    pub fn rows(&self, offset: i32, feature: Feature) -> u16 {
        let column = self.world.terrain.column(self.column + offset);
        let column = column.filter(|_| (-SIGHT..=SIGHT).contains(&offset));
        column.map_or(0, |column| column.features.rows(feature) & self.visible)
    }

    /// What is visible of the column `offset` to the right of the player's.
    #[inline]
    pub fn column(&self, offset: i32) -> ObservedColumn {
        let visible = if offset.abs() <= SIGHT {
            self.visible
        } else {
            0
        };
        let column = self.world.terrain.column(self.column + offset);
        column
            .map_or(ObservedColumn::AIR, |column| column.features)
            .within(visible)
    }

    /// Whether that [column](Observation::column) shows anything that is not `known`.
    #[inline]
    pub fn has_changed(&self, offset: i32, known: ObservedColumn) -> bool {
        let column = self.world.terrain.column(self.column + offset);
        let features = column.map_or(ObservedColumn::AIR, |column| column.features);
        features.differs(known, self.visible) && offset.abs() <= SIGHT
    }

    /// One cell of the terrain grid, by its offset from the player; 0 out of sight.
    pub fn terrain_at(&self, zoom: Zoom, column: i32, row: i32) -> i8 {
        if !Window::ALL.contains(column, row) {
            return 0;
        }
        let tile = self
            .world
            .terrain
            .tile(self.column + column, self.row + row);
        TILE_CODES[zoom as usize][usize::from(tile.id())]
    }

    /// The whole terrain grid.
    pub fn terrain_grid(&self, zoom: Zoom) -> Grid {
        let mut grid = [[0; SIDE]; SIDE];
        let codes = &TILE_CODES[zoom as usize];
        for (x, column) in (self.column - SIGHT..=self.column + SIGHT).enumerate() {
            let Some(column) = self.world.terrain.column(column) else {
                continue;
            };
            for (y, tile) in (SIGHT - self.row..).zip(column.tiles) {
                if let Some(line) = grid.get_mut(y as usize) {
                    line[x] = codes[usize::from(tile.id())];
                }
            }
        }
        grid
    }

    /// The whole body grid. It shows each body where it was before its latest move.
    pub fn body_grid(&self, zoom: Zoom) -> Grid {
        let mut grid = [[0; SIDE]; SIDE];
        for body in &self.world.bodies {
            let (column, row) = body.seen_at;
            let (x, y) = (column - self.column, row - self.row);
            if column >= 0 && row >= 0 && Window::ALL.contains(x, y) {
                grid[(y + SIGHT) as usize][(x + SIGHT) as usize] = body_code(body.kind, zoom);
            }
        }
        grid
    }
}

/// What each tile id looks like at each zoom.
static TILE_CODES: [[i8; 256]; 3] = {
    let mut codes = [[0; 256]; 3];
    let mut id = 1;
    while id < 256 {
        [codes[0][id], codes[1][id], codes[2][id]] = match Tile(id as u8) {
            tile if tile.is_brick() => [16, 16, 1],
            tile if tile.is_question() => [21, 21, 1],
            Tile::COIN => [34, 34, 0],
            Tile::RAW_GROUND => [id as i8, 0, 1],
            tile if tile.is_hill_body() => [id as i8, 0, 0],
            tile if tile.is_one_way() => [id as i8, -11, 1],
            tile if tile.is_pipe() || tile.is_cannon() => [id as i8, 20, 1],
            _ => [id as i8, -10, 1],
        };
        id += 1;
    }
    codes
};

fn body_code(kind: Kind, zoom: Zoom) -> i8 {
    match zoom {
        Zoom::Binary => i8::from(kind.is(Kinds::ENEMIES)),
        Zoom::Classes if kind.is(Kinds::STOMPABLE) => Kind::Goomba as i8,
        Zoom::Classes if kind.is(Kinds::UNSTOMPABLE) => Kind::Spiky as i8,
        _ => kind as i8,
    }
}
