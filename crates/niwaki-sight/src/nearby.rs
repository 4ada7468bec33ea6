//! The things around the player as bits, on which a search can try many boxes quickly.

use serde::{Deserialize, Serialize};

use crate::{Area, View};

/// The cells around the player that hold a thing of one kind: a row of bits for each y, with the least x
/// in the lowest bit. The outermost cells stand for all that lie further out.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Nearby(pub [u16; Self::SIDE]);

impl Nearby {
    /// How far the outermost cells are from the player.
    pub const REACH: i32 = 7;
    /// The cells across, and down.
    pub const SIDE: usize = 2 * Self::REACH as usize + 1;

    fn index(offset: f64) -> usize {
        ((offset + f64::from(Self::REACH) + 0.5) as usize).min(Self::SIDE - 1)
    }

    /// The cells whose middles lie in an area. `cell` is the width and the height of one.
    pub fn within(area: &Area, cell: [f64; 2]) -> Self {
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let [low, high] = area[axis].map(|end| end / cell[axis]);
            [low.ceil(), high.floor()].map(Self::index)
        });
        let row = (u16::MAX << left) & !(u16::MAX << (right + 1));
        Self(std::array::from_fn(|y| {
            row * u16::from((top..=bottom).contains(&y))
        }))
    }

    /// The cells that both have.
    #[inline]
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|y| self.0[y] & other.0[y]))
    }

    /// Whether it has no cell.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, row| all | row) == 0
    }

    /// How many cells it has.
    pub fn count(&self) -> u32 {
        self.0.iter().map(|row| row.count_ones()).sum()
    }

    /// The x and the y of each cell, from the player.
    pub fn cells(&self) -> impl Iterator<Item = [i32; 2]> {
        self.0.iter().zip(-Self::REACH..).flat_map(|(&row, y)| {
            let rests = std::iter::successors(Some(row), |&it| Some(it & it.wrapping_sub(1)));
            let rests = rests.take_while(|&it| it != 0);
            rests.map(move |it| [it.trailing_zeros() as i32 - Self::REACH, y])
        })
    }

    /// The same with x and y exchanged.
    #[must_use]
    pub fn transposed(&self) -> Self {
        let mut other = Self::default();
        for [x, y] in self.cells() {
            other.0[(x + Self::REACH) as usize] |= 1 << (y + Self::REACH);
        }
        other
    }
}

impl View {
    /// The known things of each kind. `cell` is the width and the height that a bit stands for.
    pub fn nearby(&self, cell: [f64; 2]) -> Vec<Nearby> {
        let mut all = vec![Nearby::default(); self.things.len()];
        for (kind, nearby) in all.iter_mut().enumerate() {
            self.for_each(kind, |at, _| {
                let [x, y] =
                    [0, 1].map(|axis| Nearby::index((at[axis] - self.at[axis]) / cell[axis]));
                nearby.0[y] |= 1 << x;
            });
        }
        all
    }
}
