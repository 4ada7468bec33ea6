//! Dead ends and the ways up out of them, as a player without a map sees them.

use niwaki_bt::Status;
use niwaki_platformer::{Feature, Keys, Observation, SIGHT};

use super::side::Side;

/// How far away an opening may be, in columns.
const GAP_RANGE: i32 = 5;
/// The highest ledge that a jump reaches, in rows above the floor.
const JUMP_ROWS: i32 = 4;
/// A walk to an opening that takes longer than this has failed.
const WALK_TICKS: u8 = 60;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Traps {
    /// The roof of the last trap that was noticed, as a mask of one row.
    roof: u16,
    walk: Walk,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Walk {
    goal: f32,
    last_x: f32,
    ticks: u8,
    ticks_standing: u8,
}

/// The rows from the top of the level down to `row`, which is left out.
fn above(row: i32) -> u16 {
    ((1u32 << row.clamp(0, 16)) - 1) as u16
}

/// Grows `rows` up and down as far as `free` goes.
fn spread(mut rows: u16, free: u16) -> u16 {
    rows &= free;
    loop {
        let grown = (rows | rows << 1 | rows >> 1) & free;
        if grown == rows {
            return rows;
        }
        rows = grown;
    }
}

/// Follows the air from a cell toward `side`. If it ends at a wall without ever opening to the
/// sky or running out of sight, returns the rows of the roof next to that wall.
fn dead_end(seen: &Observation<'_>, mut offset: i32, row: i32, side: Side) -> Option<u16> {
    let mut air = above(row + 1) & !above(row);
    let (mut roof, mut last) = (None, None);
    while offset.abs() <= SIGHT {
        let solid = seen.rows(offset, Feature::Solid);
        // A column like the last one changes nothing.
        if last.replace(solid) != Some(solid) {
            air = spread(air, seen.visible_rows() & !solid);
            if air == 0 {
                return roof;
            }
            let ceiling = 1 << air.trailing_zeros() >> 1;
            if solid & ceiling == 0 {
                return None;
            }
            roof = Some(ceiling);
        }
        offset += side;
    }
    None
}

fn roof_of_trap(seen: &Observation<'_>, side: Side) -> Option<u16> {
    let row = seen.on_ground().then_some(seen.cell().1)?;
    dead_end(seen, 0, row, side)
}

/// The offset of the nearest column from which a jump reaches an overhanging ledge on `side`.
#[inline(never)]
pub(crate) fn find_gap(seen: &Observation<'_>, side: Side) -> Option<i32> {
    let feet = seen.cell().1;
    let rows = |first: i32, last: i32| above(last + 1) & !above(first);
    let (in_reach, at_feet) = (rows(feet + 1 - JUMP_ROWS, feet - 1), rows(feet, feet));
    let overhangs = |offset: i32| {
        let solid = seen.rows(offset + side, Feature::Solid);
        let floor = solid | seen.rows(offset + side, Feature::OneWay);
        floor & in_reach != 0 && solid & at_feet == 0
    };
    let is_open = |offset: i32| {
        let (opening, next) = (seen.column(offset), seen.column(offset + side));
        let ledges = next.floor() & in_reach;
        (feet + 1 - JUMP_ROWS..feet).any(|ledge| {
            ledges & rows(ledge, ledge) != 0
                && next.solid() & rows(ledge - 2, ledge - 1) == 0
                && opening.solid() & rows(ledge - 2, feet) == 0
                && opening.rows(Feature::OneWay) & rows(ledge, ledge) == 0
                && dead_end(seen, offset + side, ledge - 1, side).is_none()
        })
    };
    for n in 0..GAP_RANGE + 1 {
        if overhangs(n * side) && is_open(n * side) {
            return Some(n * side);
        }
    }
    None
}

impl Traps {
    #[inline(never)]
    pub fn is_trap(&mut self, seen: &Observation<'_>, side: Side) -> bool {
        let roof = roof_of_trap(seen, side);
        self.roof = roof.unwrap_or(self.roof);
        roof.is_some()
    }

    /// The result of [`Traps::is_trap`], or `None` if that call would record a new roof.
    #[inline(never)]
    pub fn peek(&self, seen: &Observation<'_>, side: Side) -> Option<bool> {
        roof_of_trap(seen, side).map_or(Some(false), |roof| (roof == self.roof).then_some(true))
    }

    pub fn has_ended(&self, seen: &Observation<'_>) -> bool {
        seen.on_ground() && seen.column(0).solid() & self.roof & above(seen.cell().1) == 0
    }

    /// One tick of walking to the middle of the opening.
    #[inline(never)]
    pub fn go_to_gap(
        &mut self,
        seen: &Observation<'_>,
        side: Side,
        resumed: bool,
    ) -> (Status, Keys) {
        let x = seen.position().0;
        if !resumed {
            let Some(offset) = find_gap(seen, side) else {
                return (Status::Failure, Keys::NONE);
            };
            let goal = (seen.cell().0 + offset) as f32 * 16.0 + 8.0;
            self.walk = Walk {
                goal,
                last_x: x,
                ticks: 0,
                ticks_standing: 0,
            };
        }
        let walk = &mut self.walk;
        let speed = x - std::mem::replace(&mut walk.last_x, x);
        walk.ticks += 1;
        walk.ticks_standing = if speed == 0.0 {
            walk.ticks_standing + 1
        } else {
            0
        };
        // The speed is known from the second tick on.
        if resumed && (walk.goal - x).abs() < 3.0 && speed.abs() < 1.0 && seen.on_ground() {
            return (Status::Success, Keys::NONE);
        }
        if walk.ticks > WALK_TICKS || walk.ticks_standing > 4 {
            return (Status::Failure, Keys::NONE);
        }
        // Steer by where the player will be in a few ticks, so as to brake in time.
        let miss = walk.goal - (x + 3.0 * speed);
        let toward = if miss > 0.0 { Keys::RIGHT } else { Keys::LEFT };
        let keys = if miss.abs() >= 1.5 {
            toward
        } else {
            Keys::NONE
        };
        (Status::Running, keys)
    }
}
