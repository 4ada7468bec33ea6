//! What a game shows in one tick.

use std::sync::Arc;

use crate::MAX_FIELDS;

/// Something with a place, in the game's own coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct Thing {
    /// Its x and y.
    pub at: [f64; 2],
    /// What tells it from the others of its kind when it moves, or NaN.
    pub id: f64,
    /// A value for each field of its kind; NaN is unknown.
    pub fields: [f64; MAX_FIELDS],
    /// The game's own description of it, for an action that has it as its argument.
    pub source: Option<Arc<str>>,
}

impl Thing {
    /// One without an id, whose fields are unknown.
    pub fn at(x: f64, y: f64) -> Self {
        Self {
            at: [x, y],
            id: f64::NAN,
            fields: [f64::NAN; MAX_FIELDS],
            source: None,
        }
    }
}

/// The part of a map that is in sight.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MapSighting {
    /// The x and y of its first cell.
    pub corner: [i64; 2],
    /// The cells in a row.
    pub width: usize,
    /// Row by row, [`Self::OPEN`] with a bit for each kind that is there, or 0 if it is not in sight.
    pub cells: Vec<u64>,
}

impl MapSighting {
    /// The bit of a cell that is in sight. Alone, it is open ground.
    pub const OPEN: u64 = 1 << 32;

    /// A cell that is in sight, and has that kind.
    pub fn cell(kind: usize) -> u64 {
        Self::OPEN | 1 << kind
    }

    pub(crate) fn height(&self) -> usize {
        self.cells.len().checked_div(self.width).unwrap_or(0)
    }

    pub(crate) fn get(&self, [x, y]: [i64; 2]) -> Option<u64> {
        let column = usize::try_from(x - self.corner[0])
            .ok()
            .filter(|&it| it < self.width)?;
        let row = usize::try_from(y - self.corner[1])
            .ok()
            .filter(|&it| it < self.height())?;
        Some(self.cells[row * self.width + column])
    }
}

/// What the agent whose turn it is sees.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sighting {
    /// The player's x and y.
    pub at: [f64; 2],
    /// Each thing, with the number of its kind.
    pub things: Vec<(usize, Thing)>,
    /// If it has no cells, the last one stands.
    pub map: MapSighting,
}

impl Sighting {
    /// Empties it for another tick.
    pub fn clear(&mut self) {
        self.things.clear();
        self.map.cells.clear();
    }
}

/// The cell that a place lies in.
pub(crate) fn cell_of(at: [f64; 2]) -> [i64; 2] {
    at.map(nearest_whole)
}

/// Halves go up. It spares the call that `floor` is on most processors.
#[inline]
pub(crate) fn nearest_whole(place: f64) -> i64 {
    // The bounds keep sums of cells from overflowing.
    let place = (place + 0.5).clamp(-1e15, 1e15);
    place as i64 - i64::from(place as i64 as f64 > place)
}
