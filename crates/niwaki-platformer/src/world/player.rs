//! The player within the world: firing, carrying, winning, and what others do to it.

use super::World;
use crate::body::{Body, State};
use crate::collision::TILE;
use crate::{Keys, Kind, Mode, Motion, Outcome};

const MAX_FIREBALLS: u32 = 2;
const TICKS_SAFE_AFTER_HURT: u8 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Player {
    pub motion: Motion,
    pub mode: Mode,
    pub can_shoot: bool,
    pub carrying: bool,
    /// Ticks for which nothing hurts.
    pub(super) invulnerable: u8,
    pub(super) was_on_ground: bool,
}

impl Player {
    pub(super) fn new((x, y): (f32, f32), mode: Mode) -> Player {
        Player {
            motion: Motion::new(x, y, mode != Mode::Small),
            mode,
            can_shoot: false,
            carrying: false,
            invulnerable: 0,
            was_on_ground: false,
        }
    }
}

impl World {
    #[inline(always)]
    pub(super) fn move_player(&mut self, keys: Keys, fireballs: u32) {
        let player = &mut self.player;
        player.invulnerable = player.invulnerable.saturating_sub(1);
        player.was_on_ground = player.motion.shape.on_ground;
        player.motion.steer(keys);

        let speed = keys.holds(Keys::SPEED);
        let fires = speed && player.can_shoot && player.mode == Mode::Fire;
        player.can_shoot = !speed;
        if fires && fireballs < MAX_FIREBALLS {
            let motion = player.motion;
            let x = motion.shape.x + 6.0 * f32::from(motion.facing);
            self.bear(Body::new(
                Kind::Fireball,
                x,
                motion.shape.y - 20.0,
                motion.facing,
            ));
        }
        self.paused = false;

        self.move_among_tiles(
            #[inline(always)]
            |motion, tiles| motion.travel(keys, tiles),
        );
        let shape = &self.player.motion.shape;
        if shape.x > self.bounds.exit_x - TILE || shape.y > self.bounds.bottom {
            self.check_bounds();
        }
        if self.player.carrying {
            self.carry(speed);
        }
    }

    #[cold]
    fn check_bounds(&mut self) {
        let (bounds, shape) = (self.bounds, &mut self.player.motion.shape);
        let has_fallen = shape.y > bounds.bottom;
        let has_won = shape.x > bounds.exit_x - TILE
            && shape.x < bounds.exit_x + 2.0 * TILE
            && (shape.y < bounds.exit_y || shape.x > bounds.flag_x);
        if has_won {
            shape.x = bounds.exit_x;
        }
        if shape.x > bounds.right {
            (shape.x, shape.vx) = (bounds.right, 0.0);
        }
        if has_won {
            self.end(Outcome::Won);
        } else if has_fallen {
            self.end(Outcome::Dead);
        }
    }

    fn carry(&mut self, keeps_hold: bool) {
        self.player.carrying = keeps_hold;
        let Motion { shape, facing, .. } = self.player.motion;
        if let Some(shell) = self
            .bodies
            .iter_mut()
            .find(|body| body.state == State::Held)
        {
            let arm = 8.0 * f32::from(facing);
            (shell.shape.x, shell.shape.y) = (shape.x + arm, shape.y - 2.0);
            if !keeps_hold {
                (shell.state, shell.facing) = (State::Active, facing);
                shell.shape.x += arm;
            }
        }
    }

    pub(super) fn bounce_off(&mut self, index: usize) {
        if self.paused {
            return;
        }
        let body = self.bodies[index].shape;
        self.move_among_tiles(|motion, tiles| motion.bounce_off(body.y - body.height / 2.0, tiles));
        self.player.invulnerable = 1;
    }

    pub(super) fn hurt(&mut self, by: Kind) {
        if self.paused || self.player.invulnerable > 0 {
            return;
        }
        match self.player.mode {
            Mode::Small => {
                self.killer = Some(by);
                return self.end(Outcome::Dead);
            }
            Mode::Large => self.change_mode(Mode::Small),
            Mode::Fire => self.change_mode(Mode::Large),
        }
        self.player.invulnerable = TICKS_SAFE_AFTER_HURT;
    }

    pub(super) fn eat(&mut self, item: Kind) {
        if self.paused {
            return;
        }
        let (eaten, mode) = match item {
            Kind::Mushroom => (&mut self.counters.mushrooms, Mode::Large),
            _ => (&mut self.counters.flowers, Mode::Fire),
        };
        *eaten += 1;
        if mode > self.player.mode {
            self.change_mode(mode);
        } else {
            self.counters.coins += 1;
        }
    }

    fn change_mode(&mut self, mode: Mode) {
        self.player.mode = mode;
        self.player.motion.set_tall(mode != Mode::Small);
        self.paused = true;
    }
}
