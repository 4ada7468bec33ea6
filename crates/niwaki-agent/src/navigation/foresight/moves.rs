//! The leaves that foresee a hit, or start a short move: which moves each tries, and what for.

use niwaki_platformer::{Feature, Keys, Kind, Kinds, Mode, cell};

use super::choice::Way::{self, At, Back, Brake, Duck, On, To};
use super::choice::{ASTRAY, Aim, HURT, TAIL, brake, moving};
use super::tracks::Track;
use super::trial::{Company, Trial};
use super::{HORIZON, Pilot};
use crate::navigation::graph::Node;
use crate::navigation::rollout::steer;

/// What an evasion reckons a tick at.
const TICK: f32 = 3.0;

/// Something to jump for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Prize {
    Question,
    Brick,
    /// A coin or a power-up in the air.
    Loose,
    Enemy,
}

impl Pilot<'_> {
    /// Whether the follower's keys lead into an enemy within `ticks`.
    pub fn will_be_hit(&mut self, ticks: usize) -> bool {
        let (Some(motion), ticks) = (self.navigator.motion, ticks.min(HORIZON)) else {
            return false;
        };
        if Company::near(self.foresight, &motion, ticks).is_empty() {
            return false;
        }
        self.prepare();
        let (navigator, company) = (
            &*self.navigator,
            Company::near(self.foresight, &motion, ticks),
        );
        let mut trial = Trial::new(&navigator.map, &company, motion);
        for &(keys, expected) in navigator.script[navigator.played..].iter().take(ticks) {
            trial.press(keys);
            // A stomp that was not planned throws the player off its line.
            if trial.hurt.is_some() || trial.has_stomped && trial.motion.shape.y != expected.shape.y
            {
                return true;
            }
        }
        let shape = trial.motion.shape;
        let node = navigator
            .map
            .node_under(shape.x, shape.y)
            .filter(|_| shape.on_ground);
        let at = navigator.route.and_then(|route| {
            (route.at..navigator.path.len()).find(|&at| Some(navigator.path[at].to) == node)
        });
        let goal = at.map(|at| navigator.path[navigator.end_of_walk(at)].to.x());
        // What comes after a chosen move, or after a leap that is not planned yet, is judged in its time.
        let ticks = if self.foresight.chosen.is_some() {
            ticks.min(trial.ticks + TAIL)
        } else {
            ticks
        };
        let goal = goal.filter(|_| self.foresight.chosen.is_none());
        while trial.ticks < ticks && trial.hurt.is_none() && trial.motion.shape.on_ground {
            trial.press(goal.map_or(brake(&trial.motion), |goal| steer(&trial.motion, goal)));
        }
        trial.hurt.is_some()
    }

    /// Starts the move that keeps clear of enemies and loses the least ground.
    pub fn evade(&mut self) -> Option<Keys> {
        const HOLDS: [usize; 5] = [1, 3, 5, 8, 0];
        let motion = self.navigator.motion?;
        if self.foresight.chosen.is_some_and(|(_, is_hurt)| is_hurt)
            && !self.foresight.ticks.is_multiple_of(3)
        {
            return self.go();
        }
        let holds = match (motion.shape.on_ground, motion.shape.vy < -4.0) {
            (true, _) => &HOLDS[..],
            (false, true) => &HOLDS[2..],
            (false, false) => &HOLDS[4..],
        };
        let each = |ways: &'static [(Way, usize, Way)]| {
            holds.iter().flat_map(move |&hold| {
                ways.iter()
                    .map(move |&(first, until, second)| moving(hold, first, until, second))
            })
        };
        let onward = each(&[(On, 0, On), (On, 4, Brake), (Brake, 0, Brake)]);
        let others = each(&[
            (On, 8, Back),
            (On, 3, Back),
            (Brake, 4, On),
            (Brake, 8, On),
            (Back, 0, Back),
            (Back, 4, On),
            (Back, 8, On),
            (Back, 5, Brake),
        ]);
        let unhurt = Aim {
            hurt: f32::NEG_INFINITY,
            price: TICK,
            points: 0.0,
            least: -ASTRAY / 2.0,
            spares_bricks: false,
        };
        let any = Aim {
            hurt: -HURT,
            least: f32::MIN,
            ..unhurt
        };
        let duck = [moving(0, Duck, 0, Duck)];
        self.choose(
            onward.clone(),
            Aim {
                least: -8.0 * TICK,
                ..unhurt
            },
        )
        .or_else(|| self.choose(onward.chain(others).chain(duck), any))
    }

    /// Starts a move that gets a player who can bear it hurt.
    pub fn get_hurt(&mut self) -> Option<Keys> {
        let motion = self
            .navigator
            .motion
            .filter(|_| self.seen.mode() != Mode::Small)?;
        if !self.seen.on_ground() || self.foresight.chosen.is_some() {
            return self
                .foresight
                .chosen
                .filter(|&(_, is_hurt)| is_hurt)
                .and_then(|_| self.go());
        }
        let is_near = |track: &Track| {
            track.is_foreseen
                && track.body.kind().is(Kinds::ENEMIES)
                && (track.body.shape().x - motion.shape.x).abs() < 64.0
        };
        let track = self.nearest(motion.shape.x, is_near)?;
        self.choose(
            [0, 2, 6].map(|hold| moving(hold, At(track), HORIZON, Brake)),
            Aim {
                hurt: HURT,
                price: 0.0,
                points: 0.0,
                least: HURT / 2.0,
                spares_bricks: false,
            },
        )
    }

    /// Starts a jump for a prize, if what it wins pays `price` points for each tick that it loses.
    pub fn snatch(&mut self, prize: Prize, price: f32) -> Option<Keys> {
        let motion = self
            .navigator
            .motion
            .filter(|motion| motion.may_jump && self.is_free())?;
        let (map, (x, y), side) = (
            &*self.navigator.map,
            self.seen.position(),
            self.navigator.heading(),
        );
        let row = cell(y).clamp(0, 15);
        let above = |rows: i32| ((1u32 << row) - (1 << (row - rows).max(0))) as u16;
        let has_prize = |&column: &i32| {
            let known = map.column(column);
            let ceiling = (known.solid() & above(6))
                .checked_ilog2()
                .map_or(0, |row| 1 << row);
            0 != match prize {
                Prize::Question => known.rows(Feature::Question) & ceiling,
                Prize::Brick => known.rows(Feature::Brick) & ceiling,
                Prize::Loose => map.floating_coins(column) & above(6) & !(ceiling.max(1) - 1),
                Prize::Enemy => 0,
            }
        };
        let ahead = x + 2.0 * motion.shape.vx;
        let column = [cell(ahead), cell(x), cell(ahead + 16.0 * side)]
            .into_iter()
            .find(has_prize);
        let is_wanted = |track: &Track| {
            let (body, shape) = (&track.body, track.body.shape());
            let is_prey = body
                .kind()
                .is(Kinds::STOMPABLE.without(Kind::Shell).without(Kind::Bullet))
                && !body.is_winged();
            let is_kind = if prize == Prize::Enemy {
                is_prey
            } else {
                prize == Prize::Loose && body.kind().is(Kinds::ITEMS)
            };
            track.is_foreseen
                && is_kind
                && (shape.x - ahead).abs() < 64.0
                && (shape.y - y).abs() < 72.0
        };
        let track = self.nearest(ahead, is_wanted);
        if column.is_none() && track.is_none() {
            return None;
        }
        let aim = column.map(|column| To(Node::new(column, 0).x()));
        let at_column = aim.map(|aim| {
            [
                moving(8, On, 0, On),
                moving(8, aim, 3, On),
                moving(8, aim, 7, On),
            ]
        });
        let hop = (prize == Prize::Loose).then_some(moving(2, On, 0, On));
        let at_track =
            track.map(|track| [1, 4, 8].map(|hold| moving(hold, At(track), HORIZON, On)));
        self.choose(
            at_column.into_iter().chain(at_track).flatten().chain(hop),
            Aim {
                hurt: f32::NEG_INFINITY,
                price,
                points: 1.0,
                least: 0.0,
                spares_bricks: prize != Prize::Brick,
            },
        )
    }

    /// The place of the wanted track that is nearest to `x`.
    fn nearest(&self, x: f32, is_wanted: impl Fn(&Track) -> bool) -> Option<usize> {
        let wanted = self
            .foresight
            .tracks
            .all
            .iter()
            .enumerate()
            .filter(|(_, track)| is_wanted(track));
        wanted
            .min_by_key(|(_, track)| (track.body.shape().x - x).abs() as u32)
            .map(|(place, _)| place)
    }
}
