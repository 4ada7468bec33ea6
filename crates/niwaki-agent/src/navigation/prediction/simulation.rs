//! Simulates keys on the remembered map against the forecasts, and counts the points and hurts.

use niwaki_platformer::{BodyModel, Feature, Keys, Kind, Kinds, Motion, Obstacles, Shape};

use super::tracks::Track;
use super::{HORIZON, Predictor};
use crate::navigation::graph::Map;

/// The most tracks, and the most plants, in a simulation. The nearest are taken.
const MAX_TRACKS: usize = 12;
const MAX_PLANTS: usize = 3;
/// Bodies within this many pixels are always taken first.
const CLOSE: f32 = 64.0;
/// Pixels that the player keeps between itself and an enemy.
const MARGIN: f32 = 1.0;
/// No player moves more pixels sideways in a tick.
const MAX_SPEED: f32 = 11.0;

/// What things score, by the game's rules and by what its blocks hold on average.
const COIN: f32 = 16.0;
const POWER_UP: f32 = 80.0;
const STOMP: f32 = 54.0;
const QUESTION: f32 = 24.0;
const BRICK: f32 = 10.0;

/// The map, with what the player has taken from it.
#[derive(Clone, Copy)]
struct ScoringMap<'a> {
    map: &'a Map,
    /// The rows that are used up, in each column modulo 32.
    taken: [u16; 32],
    points: f32,
    has_hit_brick: bool,
}

impl Obstacles for ScoringMap<'_> {
    #[inline]
    fn solid(&self, column: i32) -> u64 {
        self.map.solid(column)
    }

    #[inline]
    fn one_way(&self, column: i32) -> u64 {
        self.map.one_way(column)
    }

    #[inline]
    fn loose(&self, column: i32) -> u64 {
        self.map.column(column).rows(Feature::Coin).into()
    }

    /// Only coins count that a walk would not get.
    fn brush(&mut self, column: i32, rows: u64) {
        let taken = &mut self.taken[column as usize % 32];
        let coins = self.map.floating_coins(column) & rows as u16 & !*taken;
        *taken |= coins;
        self.points += COIN * coins.count_ones() as f32;
    }

    fn hit_ceiling(&mut self, column: i32, row: i32) {
        let (known, bit) = (self.map.column(column), (1u64 << (row & 63)) as u16);
        let fresh = bit & !self.taken[column as usize % 32];
        self.taken[column as usize % 32] |= bit;
        if known.rows(Feature::Question) & fresh != 0 {
            self.points += QUESTION;
        } else if known.rows(Feature::Brick) & fresh != 0 {
            self.points += if self.map.tall { BRICK } else { 0.0 };
            self.has_hit_brick = self.map.tall;
        }
    }
}

/// The bodies that a simulation can meet.
pub(super) struct NearbyBodies<'a> {
    tracks: [Option<&'a Track>; MAX_TRACKS],
    plants: [Option<BodyModel>; MAX_PLANTS],
    safe_ticks: usize,
}

impl<'a> NearbyBodies<'a> {
    /// Those that the player could come near within `ticks`.
    pub fn near(predictor: &'a Predictor, motion: &Motion, ticks: usize) -> Self {
        let mut nearby = Self {
            tracks: [None; MAX_TRACKS],
            plants: [None; MAX_PLANTS],
            safe_ticks: predictor.safe_ticks.into(),
        };
        let (x, mut count, mut plants) = (motion.shape.x, 0, 0);
        // Two passes put the nearest first.
        for band in [0.0..CLOSE, CLOSE..range(ticks)] {
            for track in predictor.tracks.predicted() {
                if !band.contains(&distance(track, x)) {
                    continue;
                }
                if track.body.kind() == Kind::Plant && plants < MAX_PLANTS {
                    (nearby.plants[plants], plants) = (Some(track.body), plants + 1);
                } else if count < MAX_TRACKS {
                    (nearby.tracks[count], count) = (Some(track), count + 1);
                }
            }
        }
        nearby
    }

    /// Whether [`Self::near`] would find any.
    pub fn is_any_near(predictor: &Predictor, motion: &Motion, ticks: usize) -> bool {
        let range = range(ticks).max(CLOSE);
        predictor
            .tracks
            .predicted()
            .any(|track| distance(track, motion.shape.x) < range)
    }
}

/// How far away a body can be that the player meets within `ticks`.
fn range(ticks: usize) -> f32 {
    24.0 + 14.0 * ticks as f32
}

/// A shell is fast, so it counts as twice as near.
fn distance(track: &Track, x: f32) -> f32 {
    let scale = if track.body.kind() == Kind::Shell {
        0.5
    } else {
        1.0
    };
    (track.body.shape().x - x).abs() * scale
}

#[derive(Clone, Copy)]
pub(super) struct Simulation<'a> {
    pub motion: Motion,
    pub ticks: usize,
    /// The tick in which the player is hurt.
    pub hurt: Option<usize>,
    pub has_stomped: bool,
    /// The tick from which the player can be hurt. A stomp or a kick ends its protection.
    safe_until: usize,
    nearby: &'a NearbyBodies<'a>,
    scoring: ScoringMap<'a>,
    /// A plant waits for the player to leave, so its forecast depends on the keys.
    plants: [Option<BodyModel>; MAX_PLANTS],
    /// A bit for each body that has been stomped, kicked or collected.
    gone: u16,
}

impl<'a> Simulation<'a> {
    pub fn new(map: &'a Map, nearby: &'a NearbyBodies<'a>, motion: Motion) -> Self {
        let scoring = ScoringMap {
            map,
            taken: [0; 32],
            points: 0.0,
            has_hit_brick: false,
        };
        Self {
            motion,
            ticks: 0,
            hurt: None,
            has_stomped: false,
            safe_until: nearby.safe_ticks,
            nearby,
            scoring,
            plants: nearby.plants,
            gone: 0,
        }
    }

    pub fn points(&self) -> f32 {
        self.scoring.points
    }

    /// Whether it has hit a brick that may break.
    pub fn has_hit_brick(&self) -> bool {
        self.scoring.has_hit_brick
    }

    /// One tick, which must lie within the horizon.
    #[inline(never)]
    pub fn press(&mut self, keys: Keys) {
        let before = self.motion.shape;
        self.motion.advance(keys, &mut self.scoring);
        self.meet_bodies(before);
    }

    /// [`Self::press`], for keys whose movement is known. No points are counted for the map.
    pub fn follow(&mut self, keys: Keys, expected: Motion) {
        // A stomp changes the movement.
        if self.has_stomped {
            return self.press(keys);
        }
        let before = std::mem::replace(&mut self.motion, expected).shape;
        self.meet_bodies(before);
    }

    /// Whether the player could touch a body before the tick `end`, whatever its keys.
    pub fn can_meet_body(&self, end: usize) -> bool {
        let (x, ticks) = (self.motion.shape.x, self.ticks..end.min(HORIZON));
        let reach = |tick: usize| 16.0 + MARGIN + MAX_SPEED * (tick + 1 - self.ticks) as f32;
        let comes_near = |track: &Track| {
            ticks
                .clone()
                .any(|tick| (track.forecast[tick].0 - x).abs() < reach(tick))
        };
        self.plants
            .iter()
            .flatten()
            .any(|plant| (plant.shape().x - x).abs() < reach(end.max(self.ticks)))
            || self
                .nearby
                .tracks
                .iter()
                .map_while(|&track| track)
                .any(comes_near)
    }

    /// Ends a tick in which the player has moved from `before`.
    #[inline(always)]
    fn meet_bodies(&mut self, before: Shape) {
        let tick = self.ticks.min(HORIZON - 1);
        self.ticks += 1;
        for index in 0..MAX_PLANTS {
            let Some(plant) = &mut self.plants[index] else {
                break;
            };
            plant.advance(self.scoring.map, before.x);
            let (x, y) = (plant.shape().x, plant.shape().y);
            if (self.motion.shape.x - x).abs() < 8.0 + MARGIN && self.is_level_with(y, 12.0, MARGIN)
            {
                self.record_hurt();
            }
        }
        let tracks = self.nearby.tracks.iter().map_while(|&track| track);
        for (index, track) in tracks.enumerate() {
            let (x, y) = track.forecast[tick];
            let aside = (self.motion.shape.x - x).abs();
            if aside < 16.0 + MARGIN
                && self.gone >> index & 1 == 0
                && self.touch(&track.body, aside, y, before.on_ground)
            {
                self.gone |= 1 << index;
            }
        }
    }

    #[inline]
    fn is_level_with(&self, y: f32, height: f32, margin: f32) -> bool {
        let below = self.motion.shape.y - y;
        -height - margin < below && below < self.motion.shape.height + margin
    }

    fn record_hurt(&mut self) {
        if self.ticks >= self.safe_until {
            self.hurt.get_or_insert(self.ticks);
        }
    }

    /// Handles contact with a body whose feet are at `y`. Returns whether the body is then gone.
    fn touch(&mut self, body: &BodyModel, aside: f32, y: f32, was_on_ground: bool) -> bool {
        let (shape, height) = (self.motion.shape, body.shape().height);
        let touches = aside < body.reach() && self.is_level_with(y, height, 0.0);
        let is_above = shape.vy > 0.0 && shape.y <= y && !(shape.on_ground && was_on_ground);
        match body.kind() {
            Kind::Mushroom | Kind::Flower if touches => self.scoring.points += POWER_UP,
            Kind::Shell if touches && body.facing() == 0 => self.safe_until = 0,
            Kind::Mushroom | Kind::Flower => return false,
            kind if is_above && kind.is(Kinds::STOMPABLE) => {
                if touches {
                    self.motion.bounce_off(y - height / 2.0, &mut self.scoring);
                    let kills = !body.is_winged() && !matches!(kind, Kind::Bullet | Kind::Shell);
                    (self.has_stomped, self.safe_until) = (true, 0);
                    self.scoring.points += if kills { STOMP } else { 0.0 };
                }
                return touches;
            }
            _ => {
                if aside < body.reach() + MARGIN
                    && body.facing() != 0
                    && self.is_level_with(y, height, MARGIN)
                {
                    self.record_hurt();
                }
                return false;
            }
        }
        true
    }
}
