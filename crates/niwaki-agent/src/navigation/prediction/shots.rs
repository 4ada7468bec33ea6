//! Fires when a fireball would hit.

use niwaki_platformer::{BodyModel, Keys, Kind, Kinds, Mode};

use super::tracks::{CREATURES, Track};
use super::{HORIZON, LocalPlanner};
use crate::navigation::steering::firing;

/// The enemies that a fireball kills.
const BURNING: Kinds = CREATURES.without(Kind::Spiky).without(Kind::WingedSpiky);
/// How near a fireball must come to hit, less a margin.
const REACH: f32 = 14.0;

impl LocalPlanner<'_> {
    /// One tick along the path, with the speed key going up or down, if that would burn an enemy within
    /// `ticks`. A leap's keys are left as they are.
    pub fn shoot(&mut self, ticks: usize) -> Option<Keys> {
        let is_ready = self.seen.mode() == Mode::Fire
            && !self.seen.carrying()
            && self.predictor.reloading == 0;
        let mut motion = self
            .navigator
            .motion
            .filter(|_| is_ready && self.is_free())?;
        let range = 24.0 + 10.0 * ticks as f32;
        let is_near = |track: &Track| (track.body.shape().x - motion.shape.x).abs() < range;
        if !self.predictor.tracks.of(BURNING).any(is_near) {
            return None;
        }
        let keys = self.prepare().unwrap_or(Keys::NONE);
        if !self.is_free() {
            return None;
        }
        let (keys, mut map) = (firing(keys, self.seen), &*self.navigator.map);
        let delay = usize::from(!self.seen.can_shoot());
        (0..delay).for_each(|_| motion.advance(keys, &mut map));
        let (x, y) = (motion.shape.x, motion.shape.y);
        motion.advance(keys, &mut map);
        let mut ball = BodyModel::new(
            Kind::Fireball,
            x + 6.0 * f32::from(motion.facing()),
            y - 20.0,
            motion.facing(),
        );
        for tick in delay..(delay + ticks).min(HORIZON) {
            ball.advance(map, x);
            let shape = *Some(ball.shape()).filter(|_| ball.is_active())?;
            let hit = self.predictor.tracks.of(Kinds::ENEMIES).find(|track| {
                let (x, y) = track.forecast[tick];
                (shape.x - x).abs() < REACH
                    && (-track.body.shape().height..shape.height).contains(&(shape.y - y))
            });
            if let Some(track) = hit {
                let burns = track.body.kind().is(BURNING);
                self.predictor.reloading = if burns && delay == 0 {
                    tick as u8 + 3
                } else {
                    0
                };
                return burns.then_some(keys);
            }
        }
        None
    }
}
