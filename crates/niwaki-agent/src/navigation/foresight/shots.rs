//! Fires when a fireball would hit.

use niwaki_platformer::{BodyModel, Keys, Kind, Kinds, Mode};

use super::{HORIZON, Pilot};
use crate::navigation::manoeuvres::firing;

const BURNING: Kinds = Kinds::ENEMIES
    .without(Kind::Shell)
    .without(Kind::Bullet)
    .without(Kind::Spiky)
    .without(Kind::WingedSpiky);
/// How near a fireball must come to hit, less a margin.
const REACH: f32 = 14.0;

impl Pilot<'_> {
    /// One tick along the path, with the speed key going up or down, if that would burn an enemy within
    /// `ticks`. A leap's keys are left as they are.
    pub fn shoot(&mut self, ticks: usize) -> Option<Keys> {
        let is_ready = self.seen.mode() == Mode::Fire
            && !self.seen.carrying()
            && self.foresight.reloading == 0;
        let mut motion = self
            .navigator
            .motion
            .filter(|_| is_ready && self.is_free())?;
        let range = 24.0 + 10.0 * ticks as f32;
        let is_near = |body: &BodyModel| {
            body.kind().is(BURNING) && (body.shape().x - motion.shape.x).abs() < range
        };
        if !self
            .foresight
            .tracks
            .all
            .iter()
            .any(|track| track.is_foreseen && is_near(&track.body))
        {
            return None;
        }
        let keys = self.prepare().unwrap_or(Keys::NONE);
        if !self.is_free() {
            return None;
        }
        let (keys, mut map, delay) = (
            firing(keys, self.seen),
            &*self.navigator.map,
            usize::from(!self.seen.can_shoot()),
        );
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
            let mut targets = self
                .foresight
                .tracks
                .all
                .iter()
                .filter(|track| track.is_foreseen && track.body.kind().is(Kinds::ENEMIES));
            let hit = targets.find(|track| {
                let (x, y) = track.forecast[tick];
                (shape.x - x).abs() < REACH
                    && (-track.body.shape().height..shape.height).contains(&(shape.y - y))
            });
            if let Some(track) = hit {
                let burns = track.body.kind().is(BURNING);
                self.foresight.reloading = if burns && delay == 0 {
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
