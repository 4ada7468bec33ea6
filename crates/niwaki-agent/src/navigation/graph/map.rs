//! The terrain that the player has seen, in level coordinates.

use std::ops::Range;
use std::sync::Arc;

use niwaki_platformer::{Feature, Kind, Mode, Observation, ObservedColumn, Obstacles, SIGHT, cell};

use super::node::Node;

/// A strip serves this many columns, and reaches half as many further to each side.
const STRIP: i32 = 32;
/// Rows of sky that a strip keeps above the level, for jumps from the highest node.
const SKY: i32 = 8;
/// How far past a platform's edge the middle of a standing player can be.
pub(crate) const EDGE_MARGIN: f32 = 4.0;

/// 64 columns of the map by rows, so that a jump can be swept over all of them at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Strip {
    solid: [u64; 32],
    /// Solid or one-way.
    floor: [u64; 32],
}

impl Strip {
    /// The bit that stands for `column` in the strip that serves it.
    pub fn bit(column: i32) -> u64 {
        1 << (column % STRIP + STRIP / 2)
    }

    pub fn solid(&self, row: i32) -> u64 {
        self.solid[(row + SKY) as usize % 32]
    }

    pub fn floor(&self, row: i32) -> u64 {
        self.floor[(row + SKY) as usize % 32]
    }
}

/// The remembered terrain, in which unseen cells count as air. Agent states share it in an [`Arc`]
/// with copy-on-write, so they are cloned and compared without reading it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Map {
    /// The number of changes so far. A result that depends on the map is valid until this changes.
    pub version: u32,
    /// Whether the player needs two cells of headroom.
    pub tall: bool,
    columns: Vec<ObservedColumn>,
    /// For each column, the masks that links depend on.
    outlines: Vec<[u8; 8]>,
    strips: Vec<Strip>,
}

/// The player's column and the visible rows.
pub(crate) type View = (i32, u16);

/// What one observation changed in the map.
#[derive(Clone, Copy, Default)]
pub(crate) struct Changes {
    /// The first and last column in which something now blocks differently.
    pub columns: Option<(i32, i32)>,
    /// A block that was known has broken or been used.
    pub blocks: bool,
    /// The player has grown or shrunk.
    pub height: bool,
}

impl Map {
    /// An empty map that reuses these allocations.
    pub fn recycled(self: &mut Arc<Map>) -> Arc<Map> {
        let map = Arc::make_mut(self);
        *map = Map {
            columns: recycled(&mut map.columns),
            outlines: recycled(&mut map.outlines),
            strips: recycled(&mut map.strips),
            ..Map::default()
        };
        Arc::clone(self)
    }

    /// Updates the map from an observation. It reads only the cells that can differ from the `last`
    /// view.
    #[inline(always)]
    pub fn update(self: &mut Arc<Map>, last: &mut Option<View>, seen: &Observation<'_>) -> Changes {
        let mut changes = Changes::default();
        let (column, visible) = (seen.cell().0, seen.visible_rows());
        let (last, was_visible) = last.replace((column, visible)).unwrap_or((-99, 0));
        if self.tall != (seen.mode() != Mode::Small) {
            Arc::make_mut(self).tall ^= true;
            changes.height = true;
        }
        if visible & !was_visible != 0 {
            self.read_new_rows(seen, &mut changes);
        }
        if column != last {
            let scrolled_in = match column - last {
                moved @ 0.. => (SIGHT + 1 - moved).max(-SIGHT)..SIGHT + 1,
                moved => -SIGHT..(-SIGHT - moved).min(SIGHT + 1),
            };
            self.read(seen, scrolled_in, &mut changes);
        }

        // Tiles change only where the player or a shell touches them.
        let x = seen.position().0;
        for offset in [cell(x - 8.0) - column, cell(x + 8.0) - column] {
            let known = self.column(column + offset);
            if seen.has_changed(offset, known) {
                std::hint::cold_path();
                let touched = 0xffu64.rotate_left((seen.cell().1 - 5) as u32) as u16;
                let loose = [Feature::Coin, Feature::Brick, Feature::Question];
                if loose.iter().any(|&it| known.rows(it) & touched != 0) {
                    self.read(seen, offset..offset + 1, &mut changes);
                }
            }
        }
        for (_, x, _) in seen.bodies().filter(|&(kind, ..)| kind == Kind::Shell) {
            let offset = cell(x) - column;
            self.read(seen, offset - 1..offset + 2, &mut changes);
        }
        changes
    }

    #[inline(never)]
    fn read_new_rows(self: &mut Arc<Map>, seen: &Observation<'_>, changes: &mut Changes) {
        let (first, visible) = (seen.cell().0 - SIGHT, seen.visible_rows());
        let lacks = |known: &ObservedColumn| visible & !known.visible() != 0;
        let in_sight = self.columns.get(first as usize..);
        // Mostly a jump has shown these rows before, or in all but the last columns.
        let known = match in_sight.and_then(<[_]>::first_chunk::<{ 2 * SIGHT as usize }>) {
            Some(columns) => columns.iter().position(lacks).unwrap_or(columns.len()),
            None => 0,
        };
        for offset in known as i32 - SIGHT..SIGHT + 1 {
            let known = self.column(first + SIGHT + offset);
            if lacks(&known) {
                let updated = known.updated(seen.column(offset));
                self.record(first + SIGHT + offset, updated, changes);
            }
        }
    }

    #[inline(always)]
    fn read(self: &mut Arc<Map>, seen: &Observation<'_>, span: Range<i32>, changes: &mut Changes) {
        for offset in span {
            let column = seen.cell().0 + offset;
            let known = self.column(column);
            if seen.has_changed(offset, known) {
                self.record(column, known.updated(seen.column(offset)), changes);
            }
        }
    }

    #[inline(never)]
    fn record(self: &mut Arc<Map>, column: i32, new: ObservedColumn, changes: &mut Changes) {
        let Ok(index) = usize::try_from(column) else {
            return;
        };
        let map = Arc::make_mut(self);
        if index >= map.columns.len() {
            while map.columns.len() <= index {
                map.columns.push(ObservedColumn::default());
                map.outlines.push([0; 8]);
            }
            while map.strips.len() < index / STRIP as usize + 2 {
                map.strips.push(Strip::default());
            }
        }
        let old = map.columns[index];
        map.columns[index] = new;
        map.outlines[index] = new.outline().to_le_bytes();
        map.version += 1;

        let solid = old.solid() ^ new.solid();
        let floor = old.floor() ^ new.floor();
        let blocks = (old.rows(Feature::Brick) ^ new.rows(Feature::Brick)) & old.visible() != 0;
        if solid | floor == 0 && !blocks {
            return;
        }
        changes.blocks |= blocks;
        let (first, last) = changes.columns.unwrap_or((column, column));
        changes.columns = Some((first.min(column), last.max(column)));
        let right = (column + STRIP / 2) / STRIP;
        for index in (right - 1).max(0)..=right {
            let strip = &mut map.strips[index as usize];
            let bit = 1 << (column - index * STRIP + STRIP / 2);
            // Rounding toward zero makes the top row of the level two rows high.
            strip.solid[SKY as usize - 1] ^= bit * u64::from(solid & 1);
            strip.floor[SKY as usize - 1] ^= bit * u64::from(solid & 1);
            for row in rows(solid & floor) {
                strip.solid[(row + SKY) as usize] ^= bit;
                strip.floor[(row + SKY) as usize] ^= bit;
            }
            for row in rows(solid ^ floor) {
                let masks = if solid >> row & 1 != 0 {
                    &mut strip.solid
                } else {
                    &mut strip.floor
                };
                masks[(row + SKY) as usize] ^= bit;
            }
        }
    }

    /// Columns from the start of the level to the furthest one seen.
    pub fn width(&self) -> i32 {
        self.columns.len() as i32
    }

    pub fn columns(&self) -> &[ObservedColumn] {
        &self.columns
    }

    #[inline]
    pub fn column(&self, column: i32) -> ObservedColumn {
        self.columns
            .get(column as usize)
            .copied()
            .unwrap_or_default()
    }

    /// What links depend on in these columns, as bytes to hash.
    pub fn outlines(&self, columns: Range<i32>) -> &[u8] {
        self.outlines[columns.start.max(0) as usize..columns.end.min(self.width()) as usize]
            .as_flattened()
    }

    pub fn strip(&self, column: i32) -> &Strip {
        &self.strips[(column / STRIP) as usize]
    }

    /// The nodes of a column, as a mask of the rows of their floors.
    #[inline]
    pub fn floors(&self, column: i32) -> u16 {
        let known = self.column(column);
        let solid = known.solid();
        known.floor() & !(1 | solid << 1 | if self.tall { solid << 2 } else { 0 })
    }

    #[inline]
    pub fn has(&self, node: Node) -> bool {
        self.floors(node.column) & node.floor_bit() != 0
    }

    /// Whether a cell blocks from every side. `row` is 0 or more.
    #[inline]
    pub fn is_solid(&self, column: i32, row: i32) -> bool {
        u32::from(self.column(column).solid()) >> row & 1 != 0
    }

    /// The solid rows of a column, other than bricks and question blocks.
    #[inline]
    pub fn ground(&self, column: i32) -> u16 {
        let known = self.column(column);
        known.solid() & !(known.rows(Feature::Brick) | known.rows(Feature::Question))
    }

    /// The floors of the nodes from which a walking player collects a coin.
    #[inline]
    pub fn floors_under_coins(&self, column: i32) -> u16 {
        let coins = self.column(column).rows(Feature::Coin);
        coins << 1 | if self.tall { coins << 2 } else { 0 }
    }

    /// The coins of a column that a walk does not get.
    #[inline]
    pub fn floating_coins(&self, column: i32) -> u16 {
        let floors = self.floors(column);
        self.column(column).rows(Feature::Coin)
            & !(floors >> 1 | if self.tall { floors >> 2 } else { 0 })
    }

    /// The node that supports a player who stands at this position, perhaps over the node's edge.
    #[inline]
    pub fn node_under(&self, x: f32, y: f32) -> Option<Node> {
        let row = cell(y + 1.0) - 1;
        let nodes = [x, x - EDGE_MARGIN, x + EDGE_MARGIN]
            .into_iter()
            .map(|x| Node::new(cell(x), row));
        nodes.into_iter().find(|&node| self.has(node))
    }

    /// The last node that a walk from `node` toward `side` reaches within `most` columns.
    pub fn walk(&self, mut node: Node, side: i32, most: i32) -> Node {
        for _ in 0..most {
            if !self.has(node.beside(side)) {
                break;
            }
            node = node.beside(side);
        }
        node
    }
}

impl Obstacles for &Map {
    #[inline]
    fn solid(&self, column: i32) -> u64 {
        self.columns
            .get(column as usize)
            .map_or(0, |known| known.solid().into())
    }

    #[inline]
    fn one_way(&self, column: i32) -> u64 {
        self.columns
            .get(column as usize)
            .map_or(0, |known| known.rows(Feature::OneWay).into())
    }
}

/// Clears `buffer` and takes its allocation.
pub(crate) fn recycled<T>(buffer: &mut Vec<T>) -> Vec<T> {
    buffer.clear();
    std::mem::take(buffer)
}

/// The rows in a mask, from the top.
pub(crate) fn rows(mut mask: u16) -> impl Iterator<Item = i32> {
    std::iter::from_fn(move || {
        let row = (mask != 0).then(|| mask.trailing_zeros() as i32);
        mask &= mask.wrapping_sub(1);
        row
    })
}
