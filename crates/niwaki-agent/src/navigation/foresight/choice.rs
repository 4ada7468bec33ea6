//! Tries short moves off the follower's line, and starts the best.

use niwaki_platformer::{Keys, Motion, cell};

use super::errands::Spots;
use super::tracks::Track;
use super::trial::{Company, Trial};
use super::{HORIZON, Pilot};
use crate::navigation::graph::Node;
use crate::navigation::map::Map;
use crate::navigation::navigator::Navigator;
use crate::navigation::rollout::{braking_distance, run_toward, steer};

/// A move that stays on the ground lasts this many ticks.
const WALK_TICKS: usize = 6;
/// A move must leave the player unhurt for this many ticks more, while it brakes.
pub(super) const TAIL: usize = 3;
/// In points: a hurt, each tick by which it comes later, and a landing with no way back to the path.
pub(super) const HURT: f32 = 3000.0;
const RESPITE: f32 = 30.0;
pub(super) const ASTRAY: f32 = 1500.0;
/// Ticks for a unit of a path's cost.
const PACE: f32 = 0.9;
/// The most that getting back to the path may cost, and the most searches for that in one choice.
const MAX_RETURN: u32 = 50;
const MAX_SEARCHES: usize = 4;
const MAX_MOVES: usize = 80;

/// How a move steers for some of its ticks.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    On,
    Back,
    Brake,
    Duck,
    To(f32),
    /// For the track at this place.
    At(usize),
}

use Way::{At, Back, Brake, Duck, On, To};

/// It holds jump for some ticks, and steers one way up to a tick and another after that.
#[derive(Clone, Copy)]
pub(super) struct Move {
    hold: usize,
    first: Way,
    until: usize,
    second: Way,
}

pub(super) const fn moving(hold: usize, first: Way, until: usize, second: Way) -> Move {
    Move {
        hold,
        first,
        until,
        second,
    }
}

pub(super) fn brake(motion: &Motion) -> Keys {
    match motion.shape.vx {
        speed if speed.abs() < 1.2 => Keys::SPEED,
        speed => run_toward(-speed),
    }
}

/// Where moves start from.
struct Start<'a> {
    map: &'a Map,
    tracks: &'a [Track],
    trial: Trial<'a>,
    /// The way that the path leads.
    side: f32,
}

impl Start<'_> {
    /// Plays a move until it ends on a node that the player can stay on. `press` hears of each tick.
    #[inline]
    fn play(
        &self,
        plan: Move,
        stops_when_hurt: bool,
        mut press: impl FnMut(Keys, Motion),
    ) -> Option<(Trial<'_>, Node)> {
        let mut trial = self.trial;
        let Motion {
            shape, may_jump, ..
        } = trial.motion;
        // The key has to come up before it jumps again.
        let wait = usize::from(shape.on_ground && !may_jump);
        let (mut holding, mut has_flown) = (wait..wait + plan.hold, !shape.on_ground);
        loop {
            let (motion, tick, had_stomped) = (&trial.motion, trial.ticks, trial.has_stomped);
            let mut keys = match if tick < plan.until && !had_stomped {
                plan.first
            } else {
                plan.second
            } {
                On => run_toward(self.side),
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
            trial.press(keys);
            press(keys, trial.motion);
            let shape = trial.motion.shape;
            if trial.has_stomped || has_flown && shape.vy >= 0.0 {
                holding = 0..0;
            }
            has_flown |= !shape.on_ground;
            if shape.on_ground && (has_flown || trial.ticks >= WALK_TICKS) {
                break;
            }
            if trial.ticks == HORIZON || shape.y > 256.0 || stops_when_hurt && trial.hurt.is_some()
            {
                return None;
            }
        }
        let shape = trial.motion.shape;
        let node = self.map.node_under(shape.x, shape.y)?;
        let (stop, side) = (
            shape.x + 0.8 * braking_distance(shape.vx),
            shape.vx.signum() as i32,
        );
        let end = self.map.walk(node, side, (cell(stop) - node.column).abs());
        let has_ground = |column| u32::from(self.map.column(column).floor()) >> node.row != 0;
        if (stop - end.x()) * side as f32 > 12.0 && !has_ground(end.column + side) {
            return None;
        }
        let mut tail = trial;
        while tail.ticks < HORIZON.min(trial.ticks + TAIL) {
            tail.press(brake(&tail.motion));
        }
        trial.hurt = tail.hurt;
        Some((trial, node))
    }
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
            .map_or((1, 0), |route| match self.is_on_errand() {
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
        let is_open_ended = !self.is_on_errand();
        let on_platform = self
            .remaining()
            .filter(|(on, _)| on.row == node.row && platform.contains(&on.column));
        let cost = |(on, left): (Node, u32)| match (on.x() - x) / 8.0 {
            short if left == 0 && is_open_ended => short,
            short => left as f32 + short.abs(),
        };
        on_platform.map(cost).reduce(f32::min)
    }

    /// The least that can be left from `x`, wherever a search finds the way back to the path.
    fn least_cost_from(&self, node: Node) -> f32 {
        let cost = |(on, left): (Node, u32)| {
            left + 2 * on.column.abs_diff(node.column) + 2 * on.row.abs_diff(node.row)
        };
        self.remaining().map(cost).min().unwrap_or(0) as f32
    }
}

/// What a choice of moves is for.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    /// What a hurt is worth; infinitely little rules it out.
    pub hurt: f32,
    /// The points that a tick is worth.
    pub price: f32,
    /// A move must win this many points, and be worth more than `least` in all.
    pub points: f32,
    pub least: f32,
    pub spares_bricks: bool,
}

impl Pilot<'_> {
    /// Tries the moves, and starts the best that serves the `aim`.
    pub(super) fn choose(
        &mut self,
        moves: impl IntoIterator<Item = Move>,
        aim: Aim,
    ) -> Option<Keys> {
        let (navigator, motion) = (&*self.navigator, self.navigator.motion?);
        let company = Company::near(self.foresight, &motion, 12);
        let start = Start {
            map: &navigator.map,
            tracks: &self.foresight.tracks.all,
            trial: Trial::new(&navigator.map, &company, motion),
            side: navigator.heading(),
        };
        let here = Node::new(cell(motion.shape.x), cell(motion.shape.y));
        let left = navigator
            .cost_from(here, motion.shape.x)
            .unwrap_or_else(|| navigator.least_cost_from(here));

        // A landing off the path is valued at its best, and searched from only if it is then the winner.
        let (mut results, mut count) = ([None; MAX_MOVES], 0);
        for plan in moves {
            let played = start.play(plan, aim.hurt == f32::NEG_INFINITY, |_, _| ());
            let is_fit = |(trial, _): &(Trial, _)| {
                trial.points() >= aim.points && !(aim.spares_bricks && trial.has_hit_brick())
            };
            let Some((trial, node)) = played.filter(is_fit) else {
                continue;
            };
            let known = navigator.cost_from(node, trial.motion.shape.x);
            let cost = known.unwrap_or_else(|| navigator.least_cost_from(node));
            let harm = trial.hurt.map_or(0.0, |tick| {
                aim.hurt - aim.hurt.signum() * RESPITE * tick as f32
            });
            let value =
                trial.points() + harm - aim.price * (trial.ticks as f32 + PACE * (cost - left));
            (results[count], count) = (
                Some((
                    value,
                    known.is_none().then_some((node, cost)),
                    trial.hurt.is_some(),
                    plan,
                )),
                count + 1,
            );
        }
        let results = &mut results[..count];
        let mut searches = 0;
        let (best, is_hurt) = loop {
            let valued = results.iter().flatten().filter(|it| it.0 > aim.least);
            let &(_, unsure, is_hurt, plan) = valued.max_by(|a, b| a.0.total_cmp(&b.0))?;
            let Some((node, guess)) = unsure else {
                break (plan, is_hurt);
            };
            searches += 1;
            let mut spots = Spots::around(node, MAX_RETURN);
            navigator
                .remaining()
                .for_each(|(on, left)| spots.add(on, left));
            let cost = (searches <= MAX_SEARCHES)
                .then(|| spots.search(navigator, self.finder, node))
                .flatten();
            let loss = cost.map_or(ASTRAY, |cost| aim.price * PACE * (cost as f32 - guess));
            for (value, unsure, ..) in results.iter_mut().flatten() {
                if unsure.take_if(|(other, _)| *other == node).is_some() {
                    *value -= loss;
                }
            }
        };
        let (mut script, mut length) = ([(Keys::NONE, motion); HORIZON], 0);
        start.play(best, false, |keys, motion| {
            (script[length], length) = ((keys, motion), length + 1)
        });
        self.navigator.drop_script();
        self.navigator.script.extend_from_slice(&script[..length]);
        self.foresight.chosen = Some((self.foresight.ticks + length as u32, is_hurt));
        self.navigator.play_script()
    }
}
