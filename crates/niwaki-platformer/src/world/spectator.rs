//! What a spectator sees, and an agent does not.

use super::World;
use crate::body::State;
use crate::{Kind, Level, Motion};

/// How a body looks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// What it is.
    pub kind: Kind,
    /// The position of its feet, in pixels.
    pub position: (f32, f32),
    /// Whether it faces left.
    pub faces_left: bool,
    /// Whether it still has wings.
    pub winged: bool,
    /// Whether it has been knocked out.
    pub fading: bool,
}

impl World {
    /// The level, as it was at the start.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// The left edge of the screen in pixels, for spectators.
    pub fn screen_left(&self) -> f32 {
        self.camera()
    }

    /// The player's movement, for spectators.
    pub(crate) fn player_motion(&self) -> Motion {
        self.player.motion
    }

    /// The ticks for which nothing hurts the player, for spectators.
    pub fn safe_ticks(&self) -> u8 {
        self.player.invulnerable
    }

    /// How every body looks, for spectators.
    pub(crate) fn appearances(&self) -> impl Iterator<Item = Appearance> + '_ {
        self.bodies.iter().map(|body| Appearance {
            kind: body.kind,
            position: (body.shape.x, body.shape.y),
            faces_left: body.facing < 0,
            winged: body.winged,
            fading: matches!(body.state, State::Tumbling | State::Flat),
        })
    }
}
