//! The map as an agent remembers it.

use crate::{MAX_KINDS, MAX_MAP_SIDE, MapSighting};

/// The bit of a cell past the end of the world: the player stood beside it, and the map left it out.
pub(crate) const EDGE: u64 = 1 << 33;

/// A rectangle of cells that grows to hold all that has been seen, inside a margin that no move can cross.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grid {
    /// The least and the greatest x and y that a map has covered.
    pub bounds: Option<[[i64; 2]; 2]>,
    corner: [i64; 2],
    pub width: usize,
    /// As in a [`MapSighting`].
    pub cells: Vec<u64>,
    /// A bit for each kind that any cell has had.
    pub kinds: u64,
    /// For each kind in turn, a bit for each cell that has it. Its cells are found without a look at the others.
    planes: Vec<u64>,
}

impl Grid {
    pub fn clear(&mut self) {
        (self.bounds, self.kinds, self.width) = (None, 0, 0);
        self.cells.clear();
        self.planes.clear();
    }

    #[inline]
    pub fn index(&self, [x, y]: [i64; 2]) -> Option<usize> {
        let column = usize::try_from(x - self.corner[0])
            .ok()
            .filter(|&it| it < self.width)?;
        let row = usize::try_from(y - self.corner[1]).ok()?;
        Some(row.checked_mul(self.width)? + column).filter(|&it| it < self.cells.len())
    }

    /// Whether a cell is within its bounds.
    pub fn covers(&self, cell: [i64; 2]) -> bool {
        self.bounds.is_some_and(|[low, high]| {
            (0..2).all(|axis| (low[axis]..=high[axis]).contains(&cell[axis]))
        })
    }

    #[inline]
    pub fn cell(&self, index: usize) -> [i64; 2] {
        let (index, width) = (index as u32, self.width as u32);
        [
            self.corner[0] + i64::from(index % width),
            self.corner[1] + i64::from(index / width),
        ]
    }

    /// Visits the cells that have a kind, row by row.
    #[inline]
    pub fn for_each(&self, kind: usize, mut visit: impl FnMut([i64; 2])) {
        let words = self.planes.len() / MAX_KINDS;
        for (word, mut bits) in self.planes[kind * words..][..words]
            .iter()
            .copied()
            .enumerate()
        {
            while bits != 0 {
                visit(self.cell(64 * word + bits.trailing_zeros() as usize));
                bits &= bits - 1;
            }
        }
    }

    #[inline]
    fn set(&mut self, index: usize, bits: u64) {
        let words = self.planes.len() / MAX_KINDS;
        let mut changed = (std::mem::replace(&mut self.cells[index], bits) ^ bits) as u32;
        while changed != 0 {
            self.planes[changed.trailing_zeros() as usize * words + index / 64] ^=
                1 << (index % 64);
            changed &= changed - 1;
        }
    }

    #[inline]
    pub fn get(&self, cell: [i64; 2]) -> u64 {
        self.index(cell).map_or(0, |it| self.cells[it])
    }

    /// The cells from `low` to `high` that a map has covered, row by row, each row with its first cell.
    #[inline]
    pub fn rows(&self, low: [i64; 2], high: [i64; 2]) -> impl Iterator<Item = ([i64; 2], &[u64])> {
        let [least, most] = self.bounds.unwrap_or([[0; 2], [-1; 2]]);
        let (left, right) = (low[0].max(least[0]), high[0].min(most[0]));
        (low[1].max(least[1])..=high[1].min(most[1]))
            .filter(move |_| left <= right)
            .map(move |y| {
                let first =
                    (y - self.corner[1]) as usize * self.width + (left - self.corner[0]) as usize;
                (
                    [left, y],
                    &self.cells[first..=first + (right - left) as usize],
                )
            })
    }

    /// Takes in the cells that are in sight. `margin` is the longest move.
    pub fn add(&mut self, map: &MapSighting, margin: i64) -> Result<(), String> {
        let size = [map.width, map.height()];
        let new = [
            map.corner,
            [0, 1].map(|axis| map.corner[axis] + size[axis] as i64 - 1),
        ];
        let old = self.bounds.unwrap_or(new);
        let low = [0, 1].map(|axis| old[0][axis].min(new[0][axis]));
        let high = [0, 1].map(|axis| old[1][axis].max(new[1][axis]));
        if (0..2).any(|axis| high[axis] - low[axis] >= MAX_MAP_SIDE as i64) {
            return Err(format!(
                "has shown a map of more than {MAX_MAP_SIDE} cells across or down"
            ));
        }
        let corners = [low.map(|it| it - margin), high.map(|it| it + margin)];
        if corners.iter().any(|&it| self.index(it).is_none()) {
            self.grow(corners);
        }
        self.bounds = Some([low, high]);
        let first = self.index(map.corner).expect("it has grown");
        for (row, seen) in map.cells.chunks_exact(map.width).enumerate() {
            let first = first + row * self.width;
            // Most rows stay as they are, which this finds out without a branch for each cell.
            let both = self.cells[first..].iter().zip(seen);
            if both.fold(0, |all, (known, seen)| all | (known ^ seen)) == 0 {
                continue;
            }
            for (index, &bits) in (first..).zip(seen).filter(|it| *it.1 != 0) {
                self.kinds |= bits;
                self.set(index, bits);
            }
        }
        Ok(())
    }

    /// After the first time it takes room to spare, so that a map which scrolls is seldom copied.
    fn grow(&mut self, [low, high]: [[i64; 2]; 2]) {
        let spare = [0, 1].map(|axis| self.bounds.map_or(0, |_| (high[axis] - low[axis]) / 4));
        let size = [0, 1].map(|axis| (high[axis] - low[axis] + 1 + 2 * spare[axis]) as usize);
        let known = self.cells.iter().enumerate().filter(|it| *it.1 != 0);
        let known = Vec::from_iter(known.map(|(index, &bits)| (self.cell(index), bits)));
        (self.corner, self.width) = ([low[0] - spare[0], low[1] - spare[1]], size[0]);
        self.cells.clear();
        self.cells.resize(size[0] * size[1], 0);
        self.planes.clear();
        self.planes
            .resize(MAX_KINDS * self.cells.len().div_ceil(64), 0);
        for (cell, bits) in known {
            if let Some(index) = self.index(cell) {
                self.set(index, bits);
            }
        }
    }
}
