//! Finds the keys for a leap by simulating the player's movement on the remembered map.

use niwaki_platformer::{Keys, Motion, Shape, cell};

use super::keys::{against, braking_distance, run_toward, steer, toward};
use crate::navigation::graph::{
    ARCS, EDGE_MARGIN, Link, LinkKind, MAX_HOLD, MAX_RUN_UP, MacroMove, Map, Node, TAKE_OFF_RANGE,
};

/// No run-up or flight takes longer than this many ticks.
const MAX_TICKS: usize = 48;
/// A leap is given up after this many ticks of trying.
const TICK_BUDGET: usize = 300;
/// From the middle of a cell to where the player drops off it.
const TO_EDGE: f32 = 8.0 + EDGE_MARGIN;

/// Keys, each with the movement that it is expected to give.
pub(crate) type Script = Vec<(Keys, Motion)>;

/// A platform to come down on.
#[derive(Clone, Copy)]
pub(crate) struct Landing {
    /// Its left and right end, or as much of it as matters.
    left: Node,
    right: Node,
    /// Where to steer for.
    aim: f32,
}

impl Landing {
    /// The platform of `node`, on which the player wants to go on to `onward`.
    pub fn new(map: &Map, node: Node, onward: Node) -> Landing {
        let aim = onward.x() + 6.0 * (onward.column - node.column).signum() as f32;
        Landing {
            left: map.walk(node, -1, 12),
            right: map.walk(node, 1, 12),
            aim,
        }
    }

    /// Whether a full jump from here could get there. This quick test saves simulating hopeless
    /// flights.
    fn is_in_range(&self, motion: &Motion, rises: bool) -> bool {
        let Shape { x, y, vx, .. } = motion.shape;
        let distance = (self.left.x() - x).max(x - self.right.x()) - TO_EDGE;
        let (hold, drop) = (
            if rises { MAX_HOLD } else { 1 },
            cell(self.left.y() - y) + 1,
        );
        (rises || y <= self.left.y())
            && ARCS
                .carry(hold, drop.max(-3), vx.abs())
                .is_none_or(|carry| carry + 32.0 >= distance)
    }

    /// Whether the player stands on it.
    fn holds(&self, motion: &Motion) -> bool {
        let (left, right) = (self.left.x() - TO_EDGE, self.right.x() + TO_EDGE);
        motion.shape.y == self.left.y() && (left..right).contains(&motion.shape.x)
    }
}

/// The parameters of one simulated flight.
#[derive(Clone, Copy)]
struct Flight {
    /// Ticks for which jump is held.
    hold: u8,
    aim: f32,
    /// A waypoint `(x, y)`: until its feet are above `y`, the player steers for `x` instead of
    /// `aim`.
    waypoint: Option<(f32, f32)>,
    ducks: bool,
}

impl Flight {
    fn new(hold: u8, aim: f32) -> Flight {
        Flight {
            hold,
            aim,
            waypoint: None,
            ducks: false,
        }
    }
}

pub(crate) struct Rollout<'a> {
    map: &'a Map,
    script: &'a mut Script,
    ticks: usize,
}

impl<'a> Rollout<'a> {
    /// A rollout that writes the keys that work to `script`.
    pub fn new(map: &'a Map, script: &'a mut Script) -> Rollout<'a> {
        Rollout {
            map,
            script,
            ticks: 0,
        }
    }

    #[inline(always)]
    fn press(&mut self, motion: &mut Motion, keys: Keys) {
        self.ticks += 1;
        motion.advance(keys, &mut self.map);
        self.script.push((keys, *motion));
    }

    /// Flies until the player is back on the ground, and keeps the keys if it can `accept` the place.
    fn fly(
        &mut self,
        mut motion: Motion,
        flight: Flight,
        lowest: f32,
        accept: impl Fn(&Motion) -> bool,
    ) -> bool {
        let before = self.script.len();
        let mut has_flown = !motion.shape.on_ground;
        for tick in 0..MAX_TICKS {
            let waypoint = flight.waypoint.filter(|&(_, height)| {
                motion.shape.y > height && motion.shape.vy <= 0.1 || tick == 0
            });
            let mut keys = steer(&motion, waypoint.map_or(flight.aim, |(x, _)| x));
            if tick < usize::from(flight.hold) {
                keys = keys | Keys::JUMP;
            }
            if flight.ducks {
                keys = keys | Keys::DOWN;
            }
            self.press(&mut motion, keys);
            if motion.shape.on_ground {
                if accept(&motion) {
                    return true;
                } else if has_flown || motion.shape.vx == 0.0 {
                    break;
                }
            } else if motion.shape.y > lowest && motion.shape.vy > 0.0 {
                break;
            }
            has_flown |= !motion.shape.on_ground;
        }
        self.script.truncate(before);
        false
    }

    /// From mid-air, finds the keys to come down on `landing`.
    pub fn glide(&mut self, motion: Motion, landing: Landing) -> bool {
        if !landing.is_in_range(&motion, motion.shape.vy < 0.0) {
            return false;
        }
        let holds: &[u8] = if motion.shape.vy < 0.0 {
            &[0, MAX_HOLD]
        } else {
            &[0]
        };
        holds.iter().any(|&hold| {
            let flight = Flight::new(hold, landing.aim);
            self.fly(motion, flight, landing.left.y(), |end| landing.holds(end))
        })
    }

    /// From mid-air, finds the keys to land safely at any place that it can `accept`, trying `side`
    /// first.
    pub fn glide_to(
        &mut self,
        motion: Motion,
        side: f32,
        accept: impl Fn(&Motion) -> bool,
    ) -> bool {
        let map = self.map;
        let (column, row) = (cell(motion.shape.x), cell(motion.shape.y));
        let floors =
            (column - 6..=column + 6).fold(0, |floors, column| floors | map.floors(column));
        if u32::from(floors) >> (row - 4).clamp(0, 16) == 0 {
            return false;
        }
        let is_safe = |end: &Motion| {
            let stop = end.shape.x + braking_distance(end.shape.vx);
            map.node_under(stop, end.shape.y).is_some() && accept(end)
        };
        [6.0, 3.0, 1.5, 0.0, -1.5, -3.0, -6.0]
            .into_iter()
            .any(|columns| {
                let aim = motion.shape.x + side * columns * 16.0;
                self.fly(motion, Flight::new(MAX_HOLD, aim), 256.0, is_safe)
            })
    }

    /// From the ground, finds the keys of a jump that starts now and comes down on `landing`.
    pub fn hop(&mut self, motion: Motion, hold: u8, landing: Landing) -> bool {
        let flight = Flight::new(hold, landing.aim);
        let gets_on = |end: &Motion| {
            (end.shape.x - motion.shape.x).abs() + (end.shape.y - motion.shape.y).abs() >= 16.0
        };
        landing.is_in_range(&motion, true)
            && self.fly(motion, flight, landing.left.y(), |end| {
                landing.holds(end) && gets_on(end)
            })
    }

    /// From the platform of `node`, finds the keys to stop on it and jump straight up.
    pub fn jump_on_the_spot(&mut self, motion: Motion, node: Node) -> bool {
        let mut motion = self.stop_at(motion, node.x());
        if !motion.may_jump {
            self.press(&mut motion, Keys::SPEED);
        }
        let flight = Flight::new(MAX_HOLD, node.x());
        self.fly(motion, flight, node.y(), |_| true)
    }

    /// From the platform of `from`, finds the keys that take `link`: in stride if that works, and
    /// else from a standstill or a run-up.
    pub fn leap(&mut self, motion: Motion, from: Node, link: Link, landing: Landing) -> bool {
        if link.kind == LinkKind::BreakJump {
            return self.jump_on_the_spot(motion, from);
        }
        let side = i32::from(link.side);
        let mut leap = Leap {
            from,
            link,
            landing,
            rise: link.rise.into(),
        };
        // The lowest jump that carries far enough is over soonest.
        let distance = (link.to.x() - from.x()).abs() - 8.0;
        let speed = (motion.shape.vx * side as f32).max(0.0);
        let carries = |&rise: &usize| {
            ARCS.carry(ARCS.holds[rise], link.to.row - from.row, speed)
                .is_some_and(|carry| carry >= distance)
        };
        for rise in (1..leap.rise).find(carries).into_iter().chain([leap.rise]) {
            self.script.clear();
            leap.rise = rise;
            if self.run_at(motion, &leap, false) {
                return true;
            }
        }
        let back = self.map.walk(from, -side, MAX_RUN_UP as i32 + 1).x() - side as f32 * 8.0;
        let starts = [from.x(), back];
        let tries = [(0, false), (1, false), (0, true), (1, true)];
        tries.into_iter().any(|(start, tries_all_holds)| {
            self.script.clear();
            let motion = self.stop_at(motion, starts[start]);
            motion.shape.on_ground && self.run_at(motion, &leap, tries_all_holds)
        })
    }

    /// From the platform on which a macro move starts, finds the keys to perform it. The move was
    /// found from a standstill in the middle of its node, so the player stops there and taps
    /// sideways until the move's keys work.
    pub fn macro_move(&mut self, motion: Motion, macro_move: &MacroMove) -> bool {
        const TAPS: usize = 10;
        let landing = Landing::new(self.map, macro_move.to, macro_move.to);
        let mut motion = self.stop_at(motion, macro_move.from.x());
        for _ in 0..MAX_TICKS {
            if motion.shape.vx == 0.0 && motion.may_jump {
                break;
            }

            let keys = if motion.shape.vx.abs() < 0.5 {
                Keys::NONE
            } else {
                against(motion.shape.vx)
            };
            self.press(&mut motion, keys);
        }
        let offset = macro_move.from.x() - motion.shape.x;
        let taps = [toward(offset), against(offset)];
        for _ in 0..TAPS {
            let (before, mut end) = (self.script.len(), motion);
            macro_move
                .keys()
                .iter()
                .for_each(|&keys| self.press(&mut end, keys));
            if end.shape.on_ground && landing.holds(&end) {
                return true;
            }
            self.script.truncate(before);
            taps.into_iter()
                .for_each(|keys| self.press(&mut motion, keys));
        }
        false
    }

    /// Jumps at the wall on `side`, and off it again as soon as the player slides down it.
    fn wall_jump(&mut self, mut motion: Motion, side: f32, landing: Landing) -> bool {
        let before = self.script.len();
        for tick in 0..2 * MAX_HOLD {
            let jump = if tick < MAX_HOLD {
                Keys::JUMP
            } else {
                Keys::NONE
            };
            self.press(&mut motion, run_toward(side) | jump);
            if motion.may_jump && !motion.shape.on_ground {
                self.press(&mut motion, run_toward(side) | Keys::JUMP);
                if self.glide(motion, landing) {
                    return true;
                }
                break;
            }
        }
        self.script.truncate(before);
        false
    }

    fn stop_at(&mut self, mut motion: Motion, x: f32) -> Motion {
        for _ in 0..MAX_TICKS {
            if (motion.shape.x - x).abs() < 3.0 && motion.shape.vx.abs() < 1.5 {
                break;
            }
            let keys = steer(&motion, x);
            self.press(&mut motion, keys);
            if motion.shape.vx == 0.0 && (motion.shape.x - x).abs() < 8.0 {
                break;
            }
        }
        motion
    }

    /// Runs toward the leap, and tries to take off in every tick.
    fn run_at(&mut self, mut motion: Motion, leap: &Leap, tries_all_holds: bool) -> bool {
        let side = f32::from(leap.link.side);
        let keys = run_toward(side);
        let range = TAKE_OFF_RANGE as f32 * 16.0 + 8.0;
        for _ in 0..MAX_TICKS {
            let past = (motion.shape.x - leap.from.x()) * side;
            if !motion.shape.on_ground || past > range || self.ticks > TICK_BUDGET {
                break;
            }
            if past >= -range && self.take_off(motion, leap, tries_all_holds) {
                return true;
            }
            let before = motion;
            self.press(&mut motion, keys);
            if motion.shape.x == before.shape.x && before.may_jump && before.shape.vx == 0.0 {
                break;
            }
        }
        false
    }

    fn take_off(&mut self, motion: Motion, leap: &Leap, tries_all_holds: bool) -> bool {
        let (from, link, landing) = (leap.from, leap.link, leap.landing);
        let (side, to) = (f32::from(link.side), link.to);
        let past = (motion.shape.x - from.x()) * side;
        let lands = |end: &Motion| landing.holds(end);
        // A player who must turn round after landing first has to get there.
        let goes_on = (landing.aim - to.x()) * side > 0.0 || link.kind == LinkKind::VerticalJump;
        let aim = if goes_on { landing.aim } else { to.x() };
        let mut flight = Flight {
            ducks: link.kind == LinkKind::Slide,
            ..Flight::new(0, aim)
        };
        if flight.ducks {
            let is_last_chance = past + motion.shape.vx.abs() + 1.2 >= 4.0;
            let is_through = |end: &Motion| lands(end) && (end.shape.x - to.x()) * side > -8.0;
            return is_last_chance && self.fly(motion, flight, to.y(), is_through);
        }

        if link.kind == LinkKind::WallJump {
            return motion.may_jump && self.wall_jump(motion, side, landing);
        }

        let distance = (to.x() - motion.shape.x) * side - TO_EDGE;
        let is_hook = link.kind == LinkKind::Jump && to.column == from.column;
        let beside_ledge = (
            to.x() + if is_hook { side * 14.0 } else { -side * 14.0 },
            to.y() + 36.0,
        );
        let lowest = ARCS.holds[leap.rise];
        let holds: &[u8] = if tries_all_holds {
            &[0, 1, 3, 5, MAX_HOLD]
        } else {
            &[lowest]
        };
        for &hold in holds {
            flight.hold = hold;
            let carry = ARCS.carry(hold, to.row - from.row, motion.shape.vx * side);
            let is_possible = match hold {
                0 => to.row >= from.row && self.map.walk(from, link.side.into(), 1) == from,
                _ => motion.may_jump && carry.is_some_and(|carry| carry >= distance),
            };
            if !is_possible || (is_hook && past < -8.0) {
                continue;
            }
            if !is_hook && self.fly(motion, flight, to.y(), lands) {
                return true;
            }
            let careful = Flight {
                aim: to.x(),
                waypoint: (to.row < from.row).then_some(beside_ledge),
                ..flight
            };
            let differs = careful.waypoint.is_some() || careful.aim != flight.aim;
            if (is_hook || tries_all_holds && differs) && self.fly(motion, careful, to.y(), lands) {
                return true;
            }
        }
        false
    }
}

struct Leap {
    from: Node,
    link: Link,
    landing: Landing,
    /// The rows that the first arc to try rises.
    rise: usize,
}
