//! Answers a tree's questions from the observation's bit masks. The grids are built only for the driver.

use std::cell::Cell;

use niwaki_platformer::{Observation, SIGHT, Window};
use niwaki_play::{Area, Error, MapSighting, Property, Sighting, View};

use super::leaves::{BODIES, FLAGS, TERRAIN};

/// One of the game's own measures.
#[inline]
pub(crate) fn measure(seen: &Observation, measure: usize) -> f64 {
    let flag = FLAGS.get(measure);
    (flag.map_or(seen.mode() as u8, |it| it.2(seen).into())).into()
}

/// How many cells of an area have a kind.
#[inline]
pub(crate) fn count(seen: &Observation, kind: usize, area: &Area) -> f64 {
    // The cast rounds toward 0, which is quicker than `ceil` and `floor`.
    let [columns, rows] = area.map(|ends| {
        let [low, high] = ends.map(|it| it.clamp(-99.0, 99.0));
        (
            low as i32 + i32::from(f64::from(low as i32) < low),
            high as i32 - i32::from(f64::from(high as i32) > high),
        )
    });
    let (window, mut count) = (Window::new(columns, rows), 0);
    if let Some(&(_, feature)) = TERRAIN.get(kind) {
        let ((left, right), rows) = (window.columns(), window.row_mask(seen.cell().1));
        for offset in left..right + 1 {
            count += (seen.rows(offset, feature) & rows).count_ones();
        }
    } else {
        seen.visit_bodies(BODIES[kind - TERRAIN.len()].1, window, |_, _| count += 1);
    }
    count.into()
}

/// A cell's squared distance, y and x in one number, so that the least is the nearest with ties broken.
/// It is never 0.
fn rank(x: i32, y: i32) -> i32 {
    (x * x + y * y) << 16 | (y + SIGHT) << 8 | (x + SIGHT)
}

const NO_CELL: i32 = i32::MAX;

/// The [`rank`] of each kind's nearest cell in one tick, or 0 until a tree asks for it.
#[derive(Default)]
pub(super) struct Nearest([Cell<i32>; TERRAIN.len() + BODIES.len()]);

impl Nearest {
    /// The value that a [`View`] of [`show`] would give.
    pub fn property(&self, seen: &Observation, property: Property) -> f64 {
        let of = |kind: usize| {
            if self.0[kind].get() == 0 {
                self.0[kind].set(nearest(seen, kind));
            }
            Some(self.0[kind].get()).filter(|&it| it != NO_CELL)
        };
        let value = match property {
            Property::Player(axis) => Some(<[i32; 2]>::from(seen.cell())[axis].into()),
            Property::Offset(kind, axis) => {
                of(kind).map(|it| ((it >> (8 * axis) & 0xff) - SIGHT).into())
            }
            Property::Distance(kind) => of(kind).map(|it| f64::from(it >> 16).sqrt()),
            Property::Steps(_) | Property::Field(..) => None,
        };
        value.unwrap_or(f64::NAN)
    }
}

fn nearest(seen: &Observation, kind: usize) -> i32 {
    let mut best = NO_CELL;
    if let Some(&(_, feature)) = TERRAIN.get(kind) {
        // The columns are taken from the player's outward, until none can be nearer.
        for away in 0..SIGHT + 1 {
            if away * away > best >> 16 {
                break;
            }
            for x in [-away, away] {
                terrain_rows(seen, x, seen.rows(x, feature), |x, y| {
                    best = best.min(rank(x, y))
                });
            }
        }
    } else {
        let kinds = BODIES[kind - TERRAIN.len()].1;
        seen.visit_bodies(kinds, Window::ALL, |x, y| best = best.min(rank(x, y)));
    }
    best
}

/// Visits the x and y of each of a column's `rows`.
#[inline]
fn terrain_rows(seen: &Observation, x: i32, mut rows: u16, mut visit: impl FnMut(i32, i32)) {
    while rows != 0 {
        visit(x, rows.trailing_zeros() as i32 - seen.cell().1);
        rows &= rows - 1;
    }
}

/// Lets a view look at both grids. `sighting` is only a buffer.
pub(crate) fn show(
    seen: &Observation,
    sighting: &mut Sighting,
    view: &mut View,
) -> Result<(), Error> {
    let ((column, row), side, map) = (seen.cell(), 2 * SIGHT + 1, &mut sighting.map);
    map.corner = [column - SIGHT, row - SIGHT].map(i64::from);
    map.width = side as usize;
    map.cells.clear();
    map.cells.resize(map.width * map.width, MapSighting::OPEN);
    let mut mark = |kind, x: i32, y: i32| {
        map.cells[((y + SIGHT) * side + x + SIGHT) as usize] |= MapSighting::cell(kind);
    };
    for (kind, &(_, feature)) in TERRAIN.iter().enumerate() {
        for x in -SIGHT..=SIGHT {
            terrain_rows(seen, x, seen.rows(x, feature), |x, y| mark(kind, x, y));
        }
    }
    for (kind, &(_, kinds)) in (TERRAIN.len()..).zip(&BODIES) {
        seen.visit_bodies(kinds, Window::ALL, |x, y| mark(kind, x, y));
    }
    sighting.at = [column, row].map(f64::from);
    view.look(sighting).map_err(Error::Setup)
}
