//! A body apart from the world, for an agent to foresee.

use crate::body::{Body, State};
use crate::collision::Sideways;
use crate::{Kind, Obstacles, Shape};

/// A body that an agent moves on its own map, by the rules that move the real one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyModel(Body);

impl BodyModel {
    /// One that is born at this place, and has yet to move. `facing` is -1 or 1, or 0 for a shell.
    pub fn new(kind: Kind, x: f32, y: f32, facing: i8) -> Self {
        Self(Body::new(kind, x, y, facing))
    }

    /// One that has just been born, and was seen here after its first move.
    pub fn first_seen(
        kind: Kind,
        x: f32,
        y: f32,
        facing: i8,
        tiles: impl Obstacles + Copy,
    ) -> Self {
        let mut model = Self::new(kind, x, y, facing);
        // A plant is born four moves into a leap.
        for _ in 0..if kind == Kind::Plant { 5 } else { 1 } {
            model.advance(tiles, 0.0);
        }
        model.0.rest_y += y - model.0.shape.y;
        model.0.facing = facing;
        model.place(x, y);
        model
    }

    /// What it is.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// Its position, velocity and height.
    #[inline]
    pub fn shape(&self) -> &Shape {
        &self.0.shape
    }

    /// -1 or 1; 0 for a shell at rest.
    pub fn facing(&self) -> i8 {
        self.0.facing
    }

    /// Whether it can still be touched.
    #[inline]
    pub fn is_active(&self) -> bool {
        self.0.state == State::Active
    }

    /// Whether it has wings, which a stomp takes in place of its life.
    pub fn is_winged(&self) -> bool {
        self.0.winged
    }

    /// How near the player must come sideways to touch it.
    #[inline]
    pub fn reach(&self) -> f32 {
        self.0.reach()
    }

    /// Makes one move. Only a plant minds where the player is.
    #[inline]
    pub fn advance(&mut self, mut tiles: impl Obstacles + Copy, player_x: f32) {
        let body = &mut self.0;
        // The real one leaves when it has faded.
        body.timer = body.timer.max(u8::from(body.is_fading()));
        if !body.advance(tiles, player_x) {
            body.aim_shell();
            if body.shape.move_sideways(&mut tiles, false) != Sideways::Free {
                body.facing = -body.facing;
            }
            body.drop_shell(tiles);
        }
    }

    /// Puts it where it was seen.
    #[inline]
    pub fn place(&mut self, x: f32, y: f32) {
        (self.0.shape.x, self.0.shape.y) = (x, y);
    }

    /// It is alive and heads that way.
    pub fn head(&mut self, facing: i8) {
        (self.0.state, self.0.facing, self.0.shape.vx) = (State::Active, facing, 0.0);
    }

    /// Its last move took it this far down. With 0 it stands on something.
    pub fn fell(&mut self, distance: f32) {
        let shape = &mut self.0.shape;
        (shape.vy, shape.on_ground) = (distance, distance == 0.0);
        let (drag, gravity) = if self.0.winged {
            (0.95, 0.6)
        } else {
            (0.85, 2.0)
        };
        shape.drag_and_drop(drag, gravity);
    }

    /// The player has landed on it.
    pub fn stomp(&mut self) {
        self.0.stomp();
    }

    /// A shell, a fireball or a jolted block has sent it tumbling that way.
    pub fn knock_out(&mut self, direction: i8) {
        self.0.tumble(2.0 * f32::from(direction), -5.0);
    }
}
