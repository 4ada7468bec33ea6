//! Tables of how far the player's jumps reach, computed once by simulating its movement.

use std::sync::LazyLock;

use niwaki_platformer::{Keys, Motion, Obstacles, cell};

/// The most rows that a jump rises.
pub(super) const MAX_RISE: usize = 4;
/// A longer run-up than this many cells adds next to nothing.
pub(crate) const MAX_RUN_UP: usize = 4;
/// Jump does nothing after being held for this many ticks.
pub(crate) const MAX_HOLD: u8 = 8;
/// Rows that an arc passes through: up, and down past the bottom of any level.
const ROWS: usize = 2 * MAX_RISE + 17;
/// A player takes off and lands with its middle over the edge, which adds this many pixels.
const OVERHANG: f32 = 11.0;

/// The columns that the player advances in each stage of an arc: each row that it passes through.
pub(super) type Advance = [u8; ROWS];

#[derive(Default)]
pub(crate) struct Arc {
    /// By the cells of run-up.
    pub after_run_up: [Advance; MAX_RUN_UP + 1],
    /// For a player who was stopped by a wall in mid-air, by the stage at which it starts again.
    pub after_stop: [Advance; ROWS],
}

pub(crate) struct Arcs {
    /// For each rise, the longest hold of jump that tops out within that row.
    pub holds: [u8; MAX_RISE + 1],
    /// By the rows that they rise; 0 is a run off an edge.
    pub jumps: [Arc; MAX_RISE + 1],
    /// By hold, and by how many rows a floor lies below the highest that a jump reaches: how far
    /// the flight down to it carries, from rest and for each unit of speed at take-off.
    carry: [[Option<(f32, f32)>; ROWS]; MAX_HOLD as usize + 1],
}

pub(crate) static ARCS: LazyLock<Arcs> = LazyLock::new(Arcs::measure);

/// An endless floor under row `GROUND`, or nothing at all.
struct FlatGround(bool);
const GROUND: i32 = 8;

impl Obstacles for FlatGround {
    fn solid(&self, _column: i32) -> u64 {
        u64::from(self.0) << (GROUND + 1)
    }

    fn one_way(&self, _column: i32) -> u64 {
        0
    }
}

const RUN: Keys = Keys::RIGHT.with(Keys::SPEED);

/// A player who has run up for `pixels`.
fn runner(pixels: f32) -> Motion {
    let mut motion = Motion::new(0.0, (GROUND * 16 + 15) as f32, true);
    (0..40).for_each(|_| motion.advance(Keys::NONE, &mut FlatGround(true)));
    while motion.shape.x < pixels {
        motion.advance(RUN, &mut FlatGround(true));
    }
    motion
}

/// One tick of a flight.
struct Sample {
    distance: f32,
    /// The rows that the feet had dropped before it. The player moves sideways first, so that is
    /// the row in which it flies.
    drop: i32,
    /// How many rows the arc had passed through, up and then down.
    stage: usize,
}

/// A flight through empty air, at full throttle from stage `throttle_from` on.
fn flight(start: Motion, hold: u8, throttle_from: usize) -> Vec<Sample> {
    let (mut motion, mut top) = (start, 0);
    let ticks = (0..).map(|tick| {
        let drop = cell(motion.shape.y) - GROUND;
        top = drop.min(top);
        let stage = (drop - 2 * top) as usize;
        let keys = if stage >= throttle_from {
            RUN
        } else {
            Keys::NONE
        };
        motion.advance(
            if tick < hold { keys | Keys::JUMP } else { keys },
            &mut FlatGround(false),
        );
        Sample {
            distance: motion.shape.x - start.shape.x,
            drop,
            stage,
        }
    });
    ticks.take_while(|sample| sample.drop <= 16).collect()
}

fn by_rows(flight: &[Sample]) -> Advance {
    let (mut advance, mut columns) = ([0; ROWS], 0);
    for sample in flight.iter().filter(|sample| sample.distance > 0.0) {
        let reached = cell(sample.distance + OVERHANG);
        advance[sample.stage] += (reached - columns) as u8;
        columns = reached;
    }
    advance
}

impl Arcs {
    fn measure() -> Arcs {
        let mut arcs = Arcs {
            holds: Default::default(),
            jumps: Default::default(),
            carry: Default::default(),
        };
        let (standing, running) = (runner(0.0), runner(64.0));
        for hold in 0..=MAX_HOLD {
            let (slow, fast) = (flight(standing, hold, 0), flight(running, hold, 0));
            let rise = slow.iter().map(|sample| -sample.drop).max().unwrap_or(0);
            arcs.holds[rise as usize] = hold;
            for (carry, floor) in arcs.carry[usize::from(hold)]
                .iter_mut()
                .zip(-(MAX_RISE as i32)..)
            {
                let last = slow.iter().rposition(|sample| sample.drop <= floor);
                *carry = last.map(|t| {
                    (
                        slow[t].distance,
                        (fast[t].distance - slow[t].distance) / running.shape.vx,
                    )
                });
            }
        }
        for (rise, arc) in arcs.jumps.iter_mut().enumerate() {
            let hold = arcs.holds[rise];
            for (run_up, advance) in arc.after_run_up.iter_mut().enumerate() {
                *advance = by_rows(&flight(runner(16.0 * run_up as f32 + 8.0), hold, 0));
            }
            for (stage, advance) in arc.after_stop.iter_mut().enumerate() {
                *advance = by_rows(&flight(standing, hold, stage));
            }
        }
        arcs
    }

    /// How far a flight at full throttle carries until it sinks below a floor `drop` rows down;
    /// `None` if it never gets above that floor.
    pub fn carry(&self, hold: u8, drop: i32, speed: f32) -> Option<f32> {
        let by_drop = &self.carry[usize::from(hold)];
        let (from_rest, per_speed) = (*by_drop.get((drop + MAX_RISE as i32) as usize)?)?;
        Some(from_rest + per_speed * speed)
    }
}
