//! How the player answers the keys: running, ducking, jumping and wall jumps.

use std::hint::select_unpredictable;

use crate::collision::{Footprint, Sideways, Vertical};
use crate::{Keys, Obstacles, Shape};

const JUMP_PUSH: f32 = -1.9;
const JUMP_TICKS: i8 = 7;
const BOUNCE_TICKS: i8 = 8;
const WALL_JUMP_TICKS: i8 = 6;
/// The player finds its floor from this far above its feet.
const LANDING_LIFT: f32 = 1.0;

/// What some keys do to a player who is not ducking.
#[derive(Clone, Copy)]
struct Throttle {
    /// Left and right add these to the speed, in turn.
    pushes: [f32; 2],
    /// The way that they turn the player, or 0.
    facing: i8,
}

/// By [`Keys::bits`]. A table has no branch to mispredict.
static THROTTLES: [Throttle; 32] = {
    let idle = Throttle {
        pushes: [-0.0; 2],
        facing: 0,
    };
    let (mut throttles, mut bits) = ([idle; 32], 0);
    while let Some(keys) = Keys::from_bits(bits) {
        let throttle = &mut throttles[bits as usize];
        let acceleration = if keys.holds(Keys::SPEED) { 1.2 } else { 0.6 };
        if keys.holds(Keys::LEFT) {
            (throttle.pushes[0], throttle.facing) = (-acceleration, -1);
        }
        if keys.holds(Keys::RIGHT) {
            (throttle.pushes[1], throttle.facing) = (acceleration, 1);
        }
        bits += 1;
    }
    throttles
};

/// The player's movement, apart from the rest of the world.
///
/// The world moves the player with it, and an agent can try keys on its own map with it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// Position, velocity and height.
    pub shape: Shape,
    /// Whether pressing jump now would jump.
    pub may_jump: bool,
    pub(crate) facing: i8,
    tall: bool,
    ducking: bool,
    sliding: bool,
    /// Ticks of lift left while jump stays held; negative during a wall jump, which needs no key.
    lift: i8,
    push: (f32, f32),
}

impl Motion {
    /// A player at rest in the air, facing right. `tall` is any mode but small.
    pub fn new(x: f32, y: f32, tall: bool) -> Motion {
        let mut motion = Motion {
            shape: Shape::at(x, y, 0.0),
            may_jump: false,
            facing: 1,
            tall,
            ducking: false,
            sliding: false,
            lift: 0,
            push: (0.0, 0.0),
        };
        motion.set_tall(tall);
        motion
    }

    /// Grows or shrinks the player.
    #[inline]
    pub fn set_tall(&mut self, tall: bool) {
        self.tall = tall;
        self.shape.height = if tall && !self.ducking { 24.0 } else { 12.0 };
    }

    /// Whether the player is ducking.
    pub fn is_ducking(&self) -> bool {
        self.ducking
    }

    /// 1 when the player faces right, -1 when left.
    pub fn facing(&self) -> i8 {
        self.facing
    }

    /// One tick with `keys` held.
    #[inline(always)]
    pub fn advance(&mut self, keys: Keys, tiles: &mut impl Obstacles) {
        self.steer(keys);
        self.travel(keys, tiles);
    }

    /// Springs up, as off an enemy.
    pub fn bounce(&mut self) {
        self.take_off((0.0, JUMP_PUSH), BOUNCE_TICKS);
    }

    /// Moves the feet to the middle of an enemy, at height `y`, and springs up.
    pub fn bounce_off(&mut self, y: f32, tiles: &mut impl Obstacles) {
        self.shape
            .move_vertically(tiles, y - self.shape.y, LANDING_LIFT);
        self.bounce();
    }

    #[inline]
    fn take_off(&mut self, push: (f32, f32), lift: i8) {
        self.push = push;
        self.lift = lift;
        self.shape.vy = f32::from(lift.abs()) * push.1;
        self.shape.on_ground = false;
        self.sliding = false;
    }

    /// The first half of a tick: the keys change stance and velocity.
    #[inline(always)]
    pub(crate) fn steer(&mut self, keys: Keys) {
        if self.shape.on_ground {
            self.ducking = self.tall && keys.holds(Keys::DOWN);
            self.set_tall(self.tall);
        }
        self.facing = facing_after(self.shape.vx, self.facing);

        let in_wall_jump = self.lift < 0 && !self.shape.on_ground && !self.sliding;
        if keys.holds(Keys::JUMP) || in_wall_jump {
            self.jump();
        } else {
            self.lift = 0;
        }

        if self.sliding {
            std::hint::cold_path();
            self.sliding = self.keeps_sliding(keys);
        }
        if !self.ducking {
            let Throttle { pushes, facing } = THROTTLES[usize::from(keys.bits() % 32)];
            self.shape.vx = self.shape.vx + pushes[0] + pushes[1];
            let turns = (facing != 0) & (self.lift >= 0);
            self.facing = select_unpredictable(turns, facing, self.facing);
        }
    }

    /// A slide lasts while the player falls, and pushes only toward the wall.
    #[inline(always)]
    fn keeps_sliding(&self, keys: Keys) -> bool {
        let held = (keys.holds(Keys::LEFT), keys.holds(Keys::RIGHT));
        held == (self.facing < 0, self.facing > 0)
            && !(self.ducking || self.shape.vy < 0.0 || self.shape.on_ground)
    }

    #[inline(always)]
    fn jump(&mut self) {
        if self.lift < 0 {
            self.shape.vx = self.push.0;
            self.shape.vy = f32::from(-self.lift) * self.push.1;
            self.lift += 1;
        } else if self.shape.on_ground && self.may_jump {
            self.take_off((0.0, JUMP_PUSH), JUMP_TICKS);
        } else if self.sliding && self.may_jump {
            self.facing = -self.facing;
            self.take_off((6.0 * f32::from(self.facing), -2.0), -WALL_JUMP_TICKS);
            self.shape.vx = self.push.0;
        } else if self.lift > 0 {
            self.shape.vx += self.push.0;
            self.shape.vy = f32::from(self.lift) * self.push.1;
            self.lift -= 1;
        }
    }

    /// The second half of a tick: the velocity moves the player, then drag and gravity act.
    #[inline(always)]
    pub(crate) fn travel(&mut self, keys: Keys, tiles: &mut impl Obstacles) {
        self.may_jump = (self.shape.on_ground || self.sliding) && !keys.holds(Keys::JUMP);
        if self.sliding {
            self.shape.vy *= 0.5;
        }
        let here = if self.shape.vx.abs() < 0.5 {
            self.shape.vx = 0.0;
            Footprint::at(self.shape.x, tiles)
        } else {
            let (end, here) = self.shape.sweep_sideways::<2>(tiles);
            self.sliding = end == Sideways::FlatAgainstWall;
            here
        };
        if self.shape.sweep_vertically(tiles, here, LANDING_LIFT) == Vertical::HitCeiling {
            self.lift = 0;
        }

        if self.shape.x < 0.0 {
            (self.shape.x, self.shape.vx) = (0.0, 0.0);
        }
        self.shape.vx *= 0.89;
        self.shape.drag_and_drop(0.85, 3.0);
    }
}

/// Whatever moves fast enough faces the way that it moves.
#[inline]
pub(crate) fn facing_after(vx: f32, facing: i8) -> i8 {
    let heading = 1 - 2 * i8::from(vx.is_sign_negative());
    select_unpredictable(vx.abs() > 2.0, heading, facing)
}
