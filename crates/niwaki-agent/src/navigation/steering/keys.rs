//! Chooses the keys of a single tick: to run, to stop at a place, to brake or to fire.

use niwaki_platformer::{Keys, Motion, Observation};

/// The right key if `direction` is positive, and else the left.
#[inline]
pub(crate) fn toward(direction: f32) -> Keys {
    if direction > 0.0 {
        Keys::RIGHT
    } else {
        Keys::LEFT
    }
}

/// The left key if `direction` is positive, and else the right.
#[inline]
pub(crate) fn against(direction: f32) -> Keys {
    if direction > 0.0 {
        Keys::LEFT
    } else {
        Keys::RIGHT
    }
}

/// How far the player slides while braking from `speed`.
pub(crate) fn braking_distance(speed: f32) -> f32 {
    0.25 * speed * speed.abs()
}

/// The keys that bring the player to a stop at `goal` soonest. They always hold speed, which
/// doubles the grip and so never fires a second time.
#[inline]
pub(crate) fn steer(motion: &Motion, goal: f32) -> Keys {
    let offset = goal - motion.shape.x;
    // A player who is exactly there is about to overshoot, whichever way it moves.
    let vx = motion.shape.vx;
    let side = if offset == 0.0 { vx } else { offset }.signum();

    let speed = vx * side;
    let stops_in_time = |speed: f32| speed + braking_distance(0.89 * speed) <= offset.abs();
    Keys::SPEED
        | if stops_in_time(speed + 1.2) {
            toward(side)
        } else if speed < 1.0 || stops_in_time(speed) {
            Keys::NONE
        } else {
            against(side)
        }
}

pub(crate) fn run_toward(side: f32) -> Keys {
    Keys::SPEED | toward(side)
}

pub(crate) fn brake(motion: &Motion) -> Keys {
    match motion.shape.vx {
        speed if speed.abs() < 1.2 => Keys::SPEED,
        speed => run_toward(-speed),
    }
}

pub(crate) fn without(keys: Keys, other: Keys) -> Keys {
    Keys::from_bits(keys.bits() & !other.bits()).unwrap_or(keys)
}

/// `keys`, with speed going up and down so that it fires.
pub(crate) fn firing(keys: Keys, seen: &Observation<'_>) -> Keys {
    if seen.can_shoot() {
        keys | Keys::SPEED
    } else {
        without(keys, Keys::SPEED)
    }
}
