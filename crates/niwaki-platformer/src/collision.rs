//! Moving a box against tiles: the one routine that the player and every other body share.
//!
//! All arithmetic is `f32` in the benchmark's order of operations. Regrouping a sum changes
//! episodes.

mod sweep;

pub(crate) use sweep::Footprint;

/// The side of a tile, in pixels.
pub(crate) const TILE: f32 = 16.0;
/// Longer moves are made in steps of this size, so that nothing tunnels through a tile.
const STEP: f32 = 8.0;
const HALF_WIDTH: f32 = 4.0;

/// The column or row of a coordinate in pixels. It rounds toward zero, as the benchmark does.
#[inline]
pub fn cell(pixels: f32) -> i32 {
    truncate(pixels / TILE)
}

/// `value as i32` without the saturation, which would cost a fifth of a tick.
#[inline]
#[allow(unsafe_code)]
pub(crate) fn truncate(value: f32) -> i32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and the conversion is defined for every input.
    return unsafe { std::arch::x86_64::_mm_cvttss_si32(std::arch::x86_64::_mm_set_ss(value)) };
    #[cfg(not(target_arch = "x86_64"))]
    return value as i32;
}

#[inline]
fn bit(row: i32) -> u64 {
    1 << (row & 63)
}

/// What a body moves against: the world's tiles, or an agent's memory of them.
///
/// In a mask of rows, bit `r mod 64` stands for row `r`.
pub trait Obstacles {
    /// The rows of `column` that block from every side.
    fn solid(&self, column: i32) -> u64;

    /// The rows of `column` that block only a fall.
    fn one_way(&self, column: i32) -> u64;

    /// The rows of `column` for which [`Obstacles::brush`] wants to be called.
    #[inline]
    fn loose(&self, _column: i32) -> u64 {
        0
    }

    /// The body reached into these cells.
    #[inline]
    fn brush(&mut self, _column: i32, _rows: u64) {}

    /// This cell stopped the body from rising.
    #[inline]
    fn hit_ceiling(&mut self, _column: i32, _row: i32) {}

    /// These cells stopped the body from moving sideways.
    #[inline]
    fn hit_wall(&mut self, _column: i32, _rows: u64) {}
}

/// A moving box, 8 pixels wide.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// The middle of its feet, in pixels from the left.
    pub x: f32,
    /// Its feet, in pixels from the top.
    pub y: f32,
    /// Pixels a tick to the right.
    pub vx: f32,
    /// Pixels a tick downward.
    pub vy: f32,
    /// Its height in pixels.
    pub height: f32,
    /// Whether its last vertical move ended on a floor.
    pub on_ground: bool,
}

/// How a sideways move ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sideways {
    Free,
    Blocked,
    /// Blocked at head, waist and feet alike.
    FlatAgainstWall,
}

/// How a vertical move ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Vertical {
    Free,
    Landed,
    HitCeiling,
}

/// Takes the next step off `distance`.
#[inline]
fn next_step(distance: &mut f32) -> f32 {
    let step = if *distance > STEP { STEP } else { *distance };
    let step = if step < -STEP { -STEP } else { step };
    *distance -= step;
    step
}

impl Shape {
    pub(crate) fn at(x: f32, y: f32, height: f32) -> Shape {
        Shape {
            x,
            y,
            height,
            ..Shape::default()
        }
    }

    /// Slows the vertical speed, and lets gravity act on a box in the air.
    ///
    /// On the ground the benchmark lets the speed shrink for ever. Once it is too small to change
    /// any sum that it enters, it stays as it is here, so that a body at rest has a state that repeats.
    #[inline]
    pub(crate) fn drag_and_drop(&mut self, drag: f32, gravity: f32) {
        const NEGLIGIBLE: f32 = 1e-8;
        self.vy *= drag;
        if !self.on_ground {
            self.vy += gravity;
        } else if self.vy < NEGLIGIBLE {
            self.vy = NEGLIGIBLE;
        }
    }

    /// The rows of `column` that this box can meet: all but its own cell.
    #[inline]
    fn others(&self, column: i32) -> u64 {
        !(u64::from(column == cell(self.x)) << (cell(self.y) & 63))
    }

    /// Moves by `vx`. With `minds_ledges`, a drop ahead blocks like a wall.
    #[inline(always)]
    pub(crate) fn move_sideways(
        &mut self,
        tiles: &mut impl Obstacles,
        minds_ledges: bool,
    ) -> Sideways {
        let front = HALF_WIDTH.copysign(self.vx);
        let probes = bit(cell(self.y - self.height))
            | bit(cell(self.y - self.height / 2.0))
            | bit(cell(self.y));
        let mut distance = self.vx;
        while distance != 0.0 {
            let x = self.x + next_step(&mut distance);
            let column = cell(x + front);
            let at_ledge = minds_ledges
                && (tiles.solid(column) | tiles.one_way(column))
                    & bit(truncate(self.y / TILE + 1.0))
                    == 0;
            if (tiles.solid(column) | tiles.loose(column)) & probes != 0 || at_ledge {
                let probed = probes & self.others(column);
                tiles.brush(column, probed);
                let hits = tiles.solid(column) & probed;
                if hits != 0 || at_ledge {
                    tiles.hit_wall(column, hits);
                    self.stop_at_wall(front);
                    return if hits == probes {
                        Sideways::FlatAgainstWall
                    } else {
                        Sideways::Blocked
                    };
                }
            }
            self.x = x;
        }
        Sideways::Free
    }

    #[inline]
    fn stop_at_wall(&mut self, front: f32) {
        self.x = if front > 0.0 {
            truncate((self.x + front) / TILE + 1.0) as f32 * TILE - front - 1.0
        } else {
            cell(self.x + front) as f32 * TILE - front
        };
        self.vx = 0.0;
    }

    /// Moves down by `distance`, or up if it is negative. A landing finds its floor from
    /// `landing_lift` pixels above the feet: 1 for the player, 0 for everything else.
    #[inline(always)]
    pub(crate) fn move_vertically(
        &mut self,
        tiles: &mut impl Obstacles,
        mut distance: f32,
        landing_lift: f32,
    ) -> Vertical {
        let [left, right] = [cell(self.x - HALF_WIDTH), cell(self.x + HALF_WIDTH)];
        let (solid, loose) = (
            tiles.solid(left) | tiles.solid(right),
            tiles.loose(left) | tiles.loose(right),
        );
        if distance > 0.0 {
            let floor = solid | tiles.one_way(left) | tiles.one_way(right);
            loop {
                let y = self.y + next_step(&mut distance);
                let (at_feet, under_feet) = (bit(cell(y)), bit(cell(y + 1.0)));
                // The order of the probes matters only near a coin or inside a tile.
                let lands = if loose & (at_feet | under_feet) | floor & bit(cell(self.y)) == 0 {
                    solid & at_feet | floor & under_feet != 0
                } else {
                    self.probe_floor(tiles, [left, right], at_feet, under_feet)
                };
                if lands {
                    self.y = truncate((self.y - landing_lift) / TILE + 1.0) as f32 * TILE - 1.0;
                    self.on_ground = true;
                    return Vertical::Landed;
                }
                self.y = y;
                if distance <= 0.0 {
                    return Vertical::Free;
                }
            }
        }
        while distance < 0.0 {
            let y = self.y + next_step(&mut distance);
            let row = cell(y - self.height);
            if (solid | loose) & bit(row) != 0 && self.probe_ceiling(tiles, [left, right], row) {
                self.y = cell(self.y - self.height) as f32 * TILE + self.height;
                self.vy = 0.0;
                return Vertical::HitCeiling;
            }
            self.y = y;
        }
        Vertical::Free
    }

    #[inline(never)]
    fn probe_floor(
        self,
        tiles: &mut impl Obstacles,
        sides: [i32; 2],
        at_feet: u64,
        under_feet: u64,
    ) -> bool {
        [(at_feet, 0), (under_feet, u64::MAX)]
            .into_iter()
            .any(|(row, one_way)| {
                sides.into_iter().any(|column| {
                    let probed = row & self.others(column);
                    tiles.brush(column, probed);
                    (tiles.solid(column) | tiles.one_way(column) & one_way) & probed != 0
                })
            })
    }

    #[inline(never)]
    fn probe_ceiling(self, tiles: &mut impl Obstacles, sides: [i32; 2], row: i32) -> bool {
        for column in [cell(self.x), sides[0], sides[1]] {
            let probed = bit(row) & self.others(column);
            tiles.brush(column, probed);
            if tiles.solid(column) & probed != 0 {
                tiles.hit_ceiling(column, row);
                return true;
            }
        }
        false
    }
}
