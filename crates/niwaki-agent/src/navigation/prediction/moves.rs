//! The leaves that predict a hit or start a short move, each with its candidate moves and
//! objective.

use niwaki_platformer::{Feature, Keys, Kinds, Mode, cell};

use super::choice::Steering::{At, Back, Brake, Duck, Forward, To};
use super::choice::{
    BRAKING_TICKS, HURT_PENALTY, OFF_PATH_PENALTY, Objective, Steering, short_move,
};
use super::simulation::{NearbyBodies, Simulation};
use super::tracks::{CREATURES, Track};
use super::{HORIZON, LocalPlanner};
use crate::navigation::graph::Node;
use crate::navigation::steering::{brake, steer};

/// The points that a lost tick costs in an evasion.
const TICK_COST: f32 = 3.0;

/// Something to jump for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reward {
    Question,
    Brick,
    /// A coin or a power-up in the air.
    Collectible,
    Enemy,
}

impl LocalPlanner<'_> {
    /// Whether the follower's keys lead into an enemy within `ticks`.
    pub fn will_be_hit(&mut self, ticks: usize) -> bool {
        let (Some(motion), ticks) = (self.navigator.motion, ticks.min(HORIZON)) else {
            return false;
        };
        if !NearbyBodies::is_any_near(self.predictor, &motion, ticks) {
            return false;
        }
        self.prepare();
        let navigator = &*self.navigator;
        let nearby = NearbyBodies::near(self.predictor, &motion, ticks);
        let mut sim = Simulation::new(&navigator.map, &nearby, motion);
        for &(keys, expected) in navigator.script[navigator.played..].iter().take(ticks) {
            sim.follow(keys, expected);
            // A stomp that was not planned throws the player off its line.
            if sim.hurt.is_some() || sim.has_stomped && sim.motion.shape.y != expected.shape.y {
                return true;
            }
        }
        if !sim.can_meet_body(ticks) {
            return false;
        }
        let shape = sim.motion.shape;
        let node = navigator
            .map
            .node_under(shape.x, shape.y)
            .filter(|_| shape.on_ground);
        let at = navigator.route.and_then(|route| {
            (route.at..navigator.path.len()).find(|&at| Some(navigator.path[at].to) == node)
        });
        let goal = at.map(|at| navigator.path[navigator.end_of_walk(at)].to.x());
        // What follows a chosen move, or a leap that is not planned yet, is checked in a later
        // tick.
        let ticks = if self.predictor.chosen.is_some() {
            ticks.min(sim.ticks + BRAKING_TICKS)
        } else {
            ticks
        };
        let goal = goal.filter(|_| self.predictor.chosen.is_none());
        while sim.ticks < ticks && sim.hurt.is_none() && sim.motion.shape.on_ground {
            sim.press(goal.map_or(brake(&sim.motion), |goal| steer(&sim.motion, goal)));
        }
        sim.hurt.is_some()
    }

    /// Starts the move that keeps clear of enemies and loses the least ground.
    pub fn evade(&mut self) -> Option<Keys> {
        const HOLDS: [usize; 5] = [1, 3, 5, 8, 0];
        let motion = self.navigator.motion?;
        if self.predictor.accepts_hurt() && !self.predictor.ticks.is_multiple_of(3) {
            return self.go();
        }
        let holds = match (motion.shape.on_ground, motion.shape.vy < -4.0) {
            (true, _) => &HOLDS[..],
            (false, true) => &HOLDS[2..],
            (false, false) => &HOLDS[4..],
        };
        let each = |ways: &'static [(Steering, usize, Steering)]| {
            holds.iter().flat_map(move |&hold| {
                ways.iter()
                    .map(move |&(first, until, second)| short_move(hold, first, until, second))
            })
        };
        let onward = each(&[
            (Forward, 0, Forward),
            (Forward, 4, Brake),
            (Brake, 0, Brake),
        ]);
        let others = each(&[
            (Forward, 8, Back),
            (Forward, 3, Back),
            (Brake, 4, Forward),
            (Brake, 8, Forward),
            (Back, 0, Back),
            (Back, 4, Forward),
            (Back, 8, Forward),
            (Back, 5, Brake),
        ]);
        let unhurt = Objective {
            hurt: f32::NEG_INFINITY,
            price: TICK_COST,
            points: 0.0,
            min_value: -OFF_PATH_PENALTY / 2.0,
            spares_bricks: false,
        };
        let any = Objective {
            hurt: -HURT_PENALTY,
            min_value: f32::MIN,
            ..unhurt
        };
        let duck = [short_move(0, Duck, 0, Duck)];
        let quick = Objective {
            min_value: -8.0 * TICK_COST,
            ..unhurt
        };
        self.choose(onward.clone(), quick)
            .or_else(|| self.choose(onward.chain(others).chain(duck), any))
    }

    /// Starts a move into an enemy, unless the player is small and would die.
    pub fn get_hurt(&mut self) -> Option<Keys> {
        let motion = self
            .navigator
            .motion
            .filter(|_| self.seen.mode() != Mode::Small)?;
        if !self.seen.on_ground() || self.predictor.chosen.is_some() {
            return self.predictor.accepts_hurt().then(|| self.go())?;
        }
        let is_near = |track: &Track| {
            track.body.kind().is(Kinds::ENEMIES)
                && (track.body.shape().x - motion.shape.x).abs() < 64.0
        };
        let track = self.nearest(motion.shape.x, is_near)?;
        self.choose(
            [0, 2, 6].map(|hold| short_move(hold, At(track), HORIZON, Brake)),
            Objective {
                hurt: HURT_PENALTY,
                price: 0.0,
                points: 0.0,
                min_value: HURT_PENALTY / 2.0,
                spares_bricks: false,
            },
        )
    }

    /// Starts a jump for a reward, if what it wins pays `price` points for each tick that it loses.
    pub fn jump_for(&mut self, reward: Reward, price: f32) -> Option<Keys> {
        let motion = self
            .navigator
            .motion
            .filter(|motion| motion.may_jump && self.is_free())?;
        let (map, side) = (&*self.navigator.map, self.navigator.heading());
        let (x, y) = self.seen.position();
        let row = cell(y).clamp(0, 15);
        let above = |rows: i32| ((1u32 << row) - (1 << (row - rows).max(0))) as u16;
        let has_reward = |&column: &i32| {
            let known = map.column(column);
            let ceiling = (known.solid() & above(6))
                .checked_ilog2()
                .map_or(0, |row| 1 << row);
            0 != match reward {
                Reward::Question => known.rows(Feature::Question) & ceiling,
                Reward::Brick => known.rows(Feature::Brick) & ceiling,
                Reward::Collectible => {
                    map.floating_coins(column) & above(6) & !(ceiling.max(1) - 1)
                }
                Reward::Enemy => 0,
            }
        };
        let ahead = x + 2.0 * motion.shape.vx;
        let column = [cell(ahead), cell(x), cell(ahead + 16.0 * side)]
            .into_iter()
            .find(has_reward);
        let is_wanted = |track: &Track| {
            let (body, shape) = (&track.body, track.body.shape());
            let is_prey =
                body.kind().is(CREATURES) && body.kind().is(Kinds::STOMPABLE) && !body.is_winged();
            let is_kind = if reward == Reward::Enemy {
                is_prey
            } else {
                reward == Reward::Collectible && body.kind().is(Kinds::ITEMS)
            };
            is_kind && (shape.x - ahead).abs() < 64.0 && (shape.y - y).abs() < 72.0
        };
        let track = self.nearest(ahead, is_wanted);
        if column.is_none() && track.is_none() {
            return None;
        }
        let aim = column.map(|column| To(Node::new(column, 0).x()));
        let at_column = aim.map(|aim| {
            [
                short_move(8, Forward, 0, Forward),
                short_move(8, aim, 3, Forward),
                short_move(8, aim, 7, Forward),
            ]
        });
        let hop = (reward == Reward::Collectible).then_some(short_move(2, Forward, 0, Forward));
        let at_track =
            track.map(|track| [1, 4, 8].map(|hold| short_move(hold, At(track), HORIZON, Forward)));
        self.choose(
            at_column.into_iter().chain(at_track).flatten().chain(hop),
            Objective {
                hurt: f32::NEG_INFINITY,
                price,
                points: 1.0,
                min_value: 0.0,
                spares_bricks: reward != Reward::Brick,
            },
        )
    }

    /// The index of the wanted track that is nearest to `x`, among those with a forecast.
    fn nearest(&self, x: f32, is_wanted: impl Fn(&Track) -> bool) -> Option<usize> {
        let tracks = self.predictor.tracks.all.iter().enumerate();
        tracks
            .filter(|(_, track)| track.is_predicted && is_wanted(track))
            .min_by_key(|(_, track)| (track.body.shape().x - x).abs() as u32)
            .map(|(index, _)| index)
    }
}
