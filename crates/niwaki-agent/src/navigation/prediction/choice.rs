//! Simulates short moves that leave the planned keys, scores them, and starts the best.

use niwaki_platformer::{Keys, Motion, cell};

use super::detours::Destinations;
use super::simulation::{NearbyBodies, Simulation};
use super::tracks::Track;
use super::{HORIZON, LocalPlanner};
use crate::navigation::graph::{Map, Node};
use crate::navigation::navigator::Navigator;
use crate::navigation::steering::{brake, braking_distance, run_toward, steer};

/// A move that stays on the ground lasts this many ticks.
const WALK_TICKS: usize = 6;
/// A move must leave the player unhurt for this many ticks more, while it brakes.
pub(super) const BRAKING_TICKS: usize = 3;
/// In points: the penalty for a hurt, the reduction for each tick by which it comes later, and the
/// penalty for a landing with no way back to the path.
pub(super) const HURT_PENALTY: f32 = 3000.0;
const DELAYED_HURT_BONUS: f32 = 30.0;
pub(super) const OFF_PATH_PENALTY: f32 = 1500.0;
/// Ticks for a unit of a path's cost.
const TICKS_PER_COST: f32 = 0.9;
/// The most that getting back to the path may cost, and the most searches for that in one choice.
const MAX_RETURN: u32 = 50;
const MAX_SEARCHES: usize = 4;
const MAX_MOVES: usize = 80;

/// How a move steers for some of its ticks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Steering {
    Forward,
    Back,
    Brake,
    Duck,
    To(f32),
    /// Toward the body whose track has this index.
    At(usize),
}

use Steering::{At, Back, Brake, Duck, Forward, To};

/// A short move. It holds jump for `hold` ticks, and steers by `first` up to tick `until` and by
/// `second` after that.
#[derive(Clone, Copy)]
pub(super) struct Move {
    hold: usize,
    first: Steering,
    until: usize,
    second: Steering,
}

pub(super) const fn short_move(
    hold: usize,
    first: Steering,
    until: usize,
    second: Steering,
) -> Move {
    Move {
        hold,
        first,
        until,
        second,
    }
}

/// Where moves start from.
struct MoveSimulator<'a> {
    map: &'a Map,
    tracks: &'a [Track],
    sim: Simulation<'a>,
    /// The way that the path leads.
    side: f32,
}

impl MoveSimulator<'_> {
    /// Simulates a move until it ends on a node that the player can stay on. `press` is called for
    /// each tick.
    #[inline]
    fn play(
        &self,
        plan: Move,
        stops_when_hurt: bool,
        mut press: impl FnMut(Keys, Motion),
    ) -> Option<(Simulation<'_>, Node)> {
        let mut sim = self.sim;
        let (shape, may_jump) = (sim.motion.shape, sim.motion.may_jump);
        // The key has to come up before it jumps again.
        let wait = usize::from(shape.on_ground && !may_jump);
        let (mut holding, mut has_flown) = (wait..wait + plan.hold, !shape.on_ground);
        loop {
            let (motion, tick, had_stomped) = (&sim.motion, sim.ticks, sim.has_stomped);
            let is_first_phase = tick < plan.until && !had_stomped;
            let steering = if is_first_phase {
                plan.first
            } else {
                plan.second
            };
            let mut keys = match steering {
                Forward => run_toward(self.side),
                Back => run_toward(-self.side),
                Brake => brake(motion),
                Duck => Keys::SPEED | Keys::DOWN,
                To(x) => steer(motion, x),
                At(track) => steer(
                    motion,
                    self.tracks[track].forecast[(tick + 3).min(HORIZON - 1)].0,
                ),
            };
            if holding.contains(&tick) {
                keys = keys | Keys::JUMP;
            }
            sim.press(keys);
            press(keys, sim.motion);
            let shape = sim.motion.shape;
            if sim.has_stomped || has_flown && shape.vy >= 0.0 {
                holding = 0..0;
            }
            has_flown |= !shape.on_ground;
            if shape.on_ground && (has_flown || sim.ticks >= WALK_TICKS) {
                break;
            }
            if sim.ticks == HORIZON || shape.y > 256.0 || stops_when_hurt && sim.hurt.is_some() {
                return None;
            }
        }
        let shape = sim.motion.shape;
        let node = self.map.node_under(shape.x, shape.y)?;
        let stop = shape.x + 0.8 * braking_distance(shape.vx);
        let side = shape.vx.signum() as i32;
        let end = self.map.walk(node, side, (cell(stop) - node.column).abs());
        let has_ground = |column| u32::from(self.map.column(column).floor()) >> node.row != 0;
        if (stop - end.x()) * side as f32 > 12.0 && !has_ground(end.column + side) {
            return None;
        }
        Some((sim, node))
    }
}

/// The tick in which the player is hurt, during a move or while it brakes after it.
fn hurt_with_braking(sim: &Simulation) -> Option<usize> {
    let end = HORIZON.min(sim.ticks + BRAKING_TICKS);
    if sim.hurt.is_some() || !sim.can_meet_body(end) {
        return sim.hurt;
    }
    let mut tail = *sim;
    while tail.ticks < end {
        tail.press(brake(&tail.motion));
    }
    tail.hurt
}

impl Navigator {
    /// The way that the path leads from the player's node.
    pub(super) fn heading(&self) -> f32 {
        let next = self.route.and_then(|route| self.path.get(route.at + 1));
        next.map_or(1.0, |link| f32::from(link.side))
    }

    /// The path's nodes up to its goal, from the last to the player's, each with the cost that is left.
    fn remaining(&self) -> impl Iterator<Item = (Node, u32)> {
        let (first, last) = self
            .route
            .map_or((1, 0), |route| match self.is_on_detour() {
                true => (route.at, route.goal),
                false => (route.at, self.path.len() - 1),
            });
        (first..=last).rev().scan(0, move |left, at| {
            let entry = (self.path[at].to, *left);
            *left += if at > first {
                self.path[at].cost(self.path[at - 1].to)
            } else {
                0
            };
            Some(entry)
        })
    }

    /// The cost that is left for a player at `x` on `node`, if a walk leads from there to the path.
    fn cost_from(&self, node: Node, x: f32) -> Option<f32> {
        if self.route.is_none() {
            return Some(0.0);
        }
        let platform = self.map.walk(node, -1, 12).column..=self.map.walk(node, 1, 12).column;
        let is_open_ended = !self.is_on_detour();
        let on_platform = self
            .remaining()
            .filter(|(on, _)| on.row == node.row && platform.contains(&on.column));
        let cost = |(on, left): (Node, u32)| match (on.x() - x) / 8.0 {
            short if left == 0 && is_open_ended => short,
            short => left as f32 + short.abs(),
        };
        on_platform.map(cost).reduce(f32::min)
    }

    /// A lower bound on the cost that is left from a node off the path.
    fn least_cost_from(&self, node: Node) -> f32 {
        let cost = |(on, left): (Node, u32)| {
            left + 2 * on.column.abs_diff(node.column) + 2 * on.row.abs_diff(node.row)
        };
        self.remaining().map(cost).min().unwrap_or(0) as f32
    }
}

/// How moves are scored, and which are acceptable.
#[derive(Clone, Copy)]
pub(super) struct Objective {
    /// The points that a hurt is worth. Negative infinity rules out every move with one.
    pub hurt: f32,
    /// The points that a tick is worth.
    pub price: f32,
    /// A move must win this many points, and be worth more than `min_value` in all.
    pub points: f32,
    pub min_value: f32,
    pub spares_bricks: bool,
}

/// A move that has been simulated.
#[derive(Clone, Copy)]
struct Candidate {
    plan: Move,
    value: f32,
    is_hurt: bool,
    /// If it lands off the path: the node, and the lower bound on the way back that `value` assumes.
    off_path: Option<(Node, f32)>,
}

impl LocalPlanner<'_> {
    /// Tries the moves, and starts the best that serves the `objective`.
    pub(super) fn choose(
        &mut self,
        moves: impl IntoIterator<Item = Move>,
        objective: Objective,
    ) -> Option<Keys> {
        let (navigator, motion) = (&*self.navigator, self.navigator.motion?);
        let nearby = NearbyBodies::near(self.predictor, &motion, 12);
        let simulator = MoveSimulator {
            map: &navigator.map,
            tracks: &self.predictor.tracks.all,
            sim: Simulation::new(&navigator.map, &nearby, motion),
            side: navigator.heading(),
        };
        let here = Node::new(cell(motion.shape.x), cell(motion.shape.y));
        let left = navigator
            .cost_from(here, motion.shape.x)
            .unwrap_or_else(|| navigator.least_cost_from(here));

        // A landing off the path is first valued by a lower bound on the way back. The real cost
        // needs a search, which is made only if that move is then the best.
        let (mut results, mut count) = ([None; MAX_MOVES], 0);
        for plan in moves {
            let played = simulator.play(plan, objective.hurt == f32::NEG_INFINITY, |_, _| ());
            let is_fit = |(sim, _): &(Simulation, _)| {
                sim.points() >= objective.points
                    && !(objective.spares_bricks && sim.has_hit_brick())
            };
            let Some((sim, node)) = played.filter(is_fit) else {
                continue;
            };
            let known = navigator.cost_from(node, sim.motion.shape.x);
            let cost = known.unwrap_or_else(|| navigator.least_cost_from(node));
            let hurt = hurt_with_braking(&sim);
            let harm = hurt.map_or(0.0, |tick| {
                objective.hurt - objective.hurt.signum() * DELAYED_HURT_BONUS * tick as f32
            });
            let value = sim.points() + harm
                - objective.price * (sim.ticks as f32 + TICKS_PER_COST * (cost - left));
            results[count] = Some(Candidate {
                plan,
                value,
                is_hurt: hurt.is_some(),
                off_path: known.is_none().then_some((node, cost)),
            });
            count += 1;
        }
        let results = &mut results[..count];
        let mut searches = 0;
        let (best, is_hurt) = loop {
            let valued = results
                .iter()
                .flatten()
                .filter(|it| it.value > objective.min_value);
            let best = valued.max_by(|a, b| a.value.total_cmp(&b.value))?;
            let Some((node, guess)) = best.off_path else {
                break (best.plan, best.is_hurt);
            };
            searches += 1;
            let mut destinations = Destinations::around(node, MAX_RETURN);
            navigator
                .remaining()
                .for_each(|(on, left)| destinations.add(on, left));
            let cost = (searches <= MAX_SEARCHES)
                .then(|| destinations.least_cost(navigator, self.finder))
                .flatten();
            let loss = cost.map_or(OFF_PATH_PENALTY, |cost| {
                objective.price * TICKS_PER_COST * (cost as f32 - guess)
            });
            for it in results.iter_mut().flatten() {
                if it.off_path.take_if(|(other, _)| *other == node).is_some() {
                    it.value -= loss;
                }
            }
        };
        let (mut script, mut length) = ([(Keys::NONE, motion); HORIZON], 0);
        simulator.play(best, false, |keys, motion| {
            (script[length], length) = ((keys, motion), length + 1)
        });
        self.navigator.drop_script();
        self.navigator.script.extend_from_slice(&script[..length]);
        self.predictor.chosen = Some((self.predictor.ticks + length as u32, is_hurt));
        self.navigator.play_script()
    }
}
