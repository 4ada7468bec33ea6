//! Quick ways to the same moves, for the many ticks in which a box meets nothing new.

use super::{HALF_WIDTH, Obstacles, STEP, Shape, Sideways, Vertical, bit, cell, next_step};

/// The rows from the one at height `top` down to the one at `bottom`.
#[inline(always)]
fn rows_between(top: f32, bottom: f32) -> u64 {
    let first = cell(top);
    let rows = !(!1u64).wrapping_shl(cell(bottom).wrapping_sub(first) as u32);
    rows.rotate_left(first as u32)
}

/// Where `distance` leads from `start`, if it takes at most `STEPS` steps and nothing is in the way.
#[inline(always)]
fn after_steps<const STEPS: usize>(mut start: f32, mut distance: f32) -> f32 {
    for _ in 1..STEPS {
        start += next_step(&mut distance);
    }
    start + distance
}

/// The tiles in the columns that a box covers, as masks of rows.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    /// Solid or one-way.
    floor: u64,
    solid: u64,
    loose: u64,
}

impl Footprint {
    #[inline(always)]
    pub fn at(x: f32, tiles: &impl Obstacles) -> Footprint {
        let of = |column| {
            (
                tiles.solid(column),
                tiles.one_way(column),
                tiles.loose(column),
            )
        };
        let (left, right) = (of(cell(x - HALF_WIDTH)), of(cell(x + HALF_WIDTH)));
        Footprint {
            floor: left.0 | right.0 | left.1 | right.1,
            solid: left.0 | right.0,
            loose: left.2 | right.2,
        }
    }
}

impl Shape {
    /// Moves by a `vx` of at most one step, if the box stands and there is floor and room ahead.
    /// That is what a sideways and a vertical move come to in most ticks of a walker.
    #[inline(always)]
    pub(crate) fn walks_on(&mut self, tiles: &impl Obstacles) -> bool {
        let (x, row) = (self.x + self.vx, cell(self.y));
        let column = cell(x + HALF_WIDTH.copysign(self.vx));
        let solid = tiles.solid(column);
        let is_free = self.on_ground
            && self.vy > 0.0
            && row > 0
            && self.y == (16 * row + 15) as f32
            && solid & (bit(row) | bit(cell(self.y - self.height))) == 0
            && (solid | tiles.one_way(column)) & bit(row + 1) != 0;
        if is_free {
            self.x = x;
        }
        is_free
    }

    /// [`Shape::move_sideways`], in one go if there is nothing where the box ends up. It covers
    /// there every column that its front has entered on the way.
    #[inline(always)]
    pub(crate) fn sweep_sideways<const STEPS: usize>(
        &mut self,
        tiles: &mut impl Obstacles,
    ) -> (Sideways, Footprint) {
        let x = after_steps::<STEPS>(self.x, self.vx);
        let there = Footprint::at(x, tiles);
        if (there.solid | there.loose) & rows_between(self.y - self.height, self.y) == 0
            && self.vx.abs() <= STEP + (STEP - 1.0) * (STEPS - 1) as f32
        {
            self.x = x;
            return (Sideways::Free, there);
        }
        let end = self.move_sideways(tiles, false);
        (end, Footprint::at(self.x, tiles))
    }

    /// [`Shape::move_vertically`] by `vy`, in one go if the box stands or nothing is near.
    #[inline(always)]
    pub(crate) fn sweep_vertically(
        &mut self,
        tiles: &mut impl Obstacles,
        here: Footprint,
        landing_lift: f32,
    ) -> Vertical {
        if std::mem::take(&mut self.on_ground) {
            let row = cell(self.y);
            if self.vy > 0.0
                && row > 0
                && self.y == (16 * row + 15) as f32
                && here.floor & bit(row + 1) != 0
                && (here.solid | here.loose) & bit(row) | here.loose & bit(row + 1) == 0
            {
                self.on_ground = true;
                return Vertical::Landed;
            }
        }
        let y = after_steps::<3>(self.y, self.vy);
        let top = if y < self.y { y } else { self.y } - self.height;
        let bottom = if y + 1.0 > self.y { y + 1.0 } else { self.y };
        if (here.floor | here.loose) & rows_between(top, bottom) == 0 && self.vy.abs() <= 3.0 * STEP
        {
            self.y = y;
            return Vertical::Free;
        }
        self.move_vertically(tiles, self.vy, landing_lift)
    }
}

#[cfg(test)]
mod tests {
    use java_random::Random;

    use super::*;

    /// Eight columns that repeat, and all that has been done to them.
    #[derive(Clone, Debug, PartialEq)]
    struct Tiles {
        solid: [u64; 8],
        one_way: [u64; 8],
        loose: [u64; 8],
        ceiling: Option<(i32, i32)>,
    }

    impl Obstacles for Tiles {
        fn solid(&self, column: i32) -> u64 {
            self.solid[column as usize % 8]
        }

        fn one_way(&self, column: i32) -> u64 {
            self.one_way[column as usize % 8]
        }

        fn loose(&self, column: i32) -> u64 {
            self.loose[column as usize % 8]
        }

        fn brush(&mut self, column: i32, rows: u64) {
            self.loose[column as usize % 8] &= !rows;
        }

        fn hit_ceiling(&mut self, column: i32, row: i32) {
            self.ceiling = Some((column, row));
        }
    }

    fn scene(random: &mut Random) -> (Shape, Tiles) {
        let mut sparse =
            || [(); 8].map(|()| (0..3).fold(!0, |all, _| all & random.next_long() as u64));
        let tiles = Tiles {
            solid: sparse(),
            one_way: sparse(),
            loose: sparse(),
            ceiling: None,
        };
        // Quarters of a pixel often land exactly on an edge.
        let mut pixels = |from: f32, to: f32| match random.next_int_n(2) {
            0 => from + random.next_int_n(4 * (to - from) as i32) as f32 / 4.0,
            _ => from + random.next_float() * (to - from),
        };
        let mut shape = Shape {
            x: pixels(-8.0, 200.0),
            y: pixels(-60.0, 260.0),
            vx: pixels(-20.0, 20.0),
            vy: pixels(-30.0, 30.0),
            height: [8.0, 12.0, 24.0][pixels(0.0, 3.0) as usize % 3],
            on_ground: pixels(0.0, 2.0) < 1.0,
        };
        if shape.on_ground && pixels(0.0, 8.0) < 7.0 {
            shape.y = (16 * cell(shape.y) + 15) as f32;
        }
        (shape, tiles)
    }

    #[test]
    fn sweeps_end_as_moves_in_steps_do() {
        let mut random = Random::with_seed(1);
        for _ in 0..200_000 {
            let (start, mut tiles) = scene(&mut random);
            let lift = random.next_int_n(2) as f32;
            let (mut quick, mut its_tiles) = (start, tiles.clone());
            let (sideways, here) = match random.next_int_n(2) {
                0 => quick.sweep_sideways::<1>(&mut its_tiles),
                _ => quick.sweep_sideways::<2>(&mut its_tiles),
            };
            let vertical = quick.sweep_vertically(&mut its_tiles, here, lift);

            let mut plain = start;
            assert!(
                sideways == plain.move_sideways(&mut tiles, false),
                "{start:?}"
            );
            plain.on_ground = false;
            assert!(
                vertical == plain.move_vertically(&mut tiles, start.vy, lift),
                "{start:?}"
            );
            assert_eq!((quick, its_tiles), (plain, tiles), "{start:?}");
        }
    }
}
