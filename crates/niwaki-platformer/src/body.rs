//! Everything that moves, other than the player.

use crate::collision::{Sideways, truncate};
use crate::motion::facing_after;
use crate::{Obstacles, Shape, cell};

/// What a body is. It keeps its kind for life, also after losing its wings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum Kind {
    Goomba = 2,
    WingedGoomba = 3,
    RedKoopa = 4,
    WingedRedKoopa = 5,
    GreenKoopa = 6,
    WingedGreenKoopa = 7,
    Bullet = 8,
    Spiky = 9,
    WingedSpiky = 10,
    Plant = 12,
    Shell = 13,
    Mushroom = 14,
    Flower = 15,
    Fireball = 25,
}

/// A set of [`Kind`]s.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinds(u32);

impl Kinds {
    /// Whatever can hurt the player.
    pub const ENEMIES: Kinds = Kinds(Kinds::STOMPABLE.0 | Kinds::UNSTOMPABLE.0);
    /// Enemies that the player can land on.
    pub const STOMPABLE: Kinds = Kinds(
        Kinds::KOOPAS.0
            | Kinds::of(&[Kind::Goomba, Kind::WingedGoomba, Kind::Bullet, Kind::Shell]).0,
    );
    /// Enemies that hurt from every side.
    pub const UNSTOMPABLE: Kinds = Kinds(Kinds::SPIKIES.0 | Kinds::of(&[Kind::Plant]).0);
    /// Power-ups.
    pub const ITEMS: Kinds = Kinds::of(&[Kind::Mushroom, Kind::Flower]);
    /// Walkers that are born with wings.
    pub(crate) const WINGED: Kinds = Kinds::of(&[
        Kind::WingedGoomba,
        Kind::WingedRedKoopa,
        Kind::WingedGreenKoopa,
        Kind::WingedSpiky,
    ]);
    /// All but fireballs.
    pub(crate) const TOUCHABLE: Kinds = Kinds(Kinds::ENEMIES.0 | Kinds::ITEMS.0);
    pub(crate) const SPIKIES: Kinds = Kinds::of(&[Kind::Spiky, Kind::WingedSpiky]);
    const RED_KOOPAS: Kinds = Kinds::of(&[Kind::RedKoopa, Kind::WingedRedKoopa]);
    pub(crate) const KOOPAS: Kinds =
        Kinds(Kinds::RED_KOOPAS.0 | Kinds::of(&[Kind::GreenKoopa, Kind::WingedGreenKoopa]).0);
    /// Walkers and plants: what spawns give birth to, and what counts as a kill.
    pub(crate) const CREATURES: Kinds =
        Kinds(Kinds::ENEMIES.0 & !Kinds::of(&[Kind::Bullet, Kind::Shell]).0);

    /// A bit for the [id](Kind::id) of each kind in it.
    pub const fn ids(self) -> u32 {
        self.0
    }

    /// This set without `kind`.
    #[must_use]
    pub const fn without(self, kind: Kind) -> Kinds {
        Kinds(self.0 & !(1 << kind as u32))
    }

    /// The set of these kinds.
    pub const fn of(kinds: &[Kind]) -> Kinds {
        match kinds {
            [] => Kinds(0),
            [first, rest @ ..] => Kinds(1 << *first as u32 | Kinds::of(rest).0),
        }
    }
}

impl Kind {
    /// The benchmark's id.
    pub const fn id(self) -> u8 {
        self as u8
    }

    /// Whether this is one of `kinds`.
    #[inline]
    pub const fn is(self, kinds: Kinds) -> bool {
        kinds.0 >> self as u32 & 1 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum State {
    Active,
    /// A shell in the player's hands.
    Held,
    /// A shell that was held when the player picked up another. It hangs where it was.
    Abandoned,
    /// A fireball that has hit something.
    Spent,
    /// Fading while it tumbles out of the level.
    Tumbling,
    /// Fading where it was stomped.
    Flat,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Body {
    pub shape: Shape,
    pub kind: Kind,
    pub state: State,
    /// -1 or 1; 0 for a shell at rest.
    pub facing: i8,
    pub winged: bool,
    /// It leaves at the end of this tick.
    pub leaving: bool,
    /// A shell that can hit others in this tick.
    pub armed: bool,
    /// Ticks left of fading or of an item's rise, or the ticks that a plant has waited.
    pub timer: u8,
    /// The cell that it was in before its latest move, which is where agents see it.
    pub seen_at: (i32, i32),
    /// The position in the level's spawns of the one that a creature came from.
    pub spawn: u32,
    /// The height at which a plant hides.
    pub rest_y: f32,
}

/// A plant hides for longer than this between its leaps.
const PLANT_WAIT: u8 = 40;

impl Body {
    pub fn new(kind: Kind, x: f32, y: f32, facing: i8) -> Body {
        let (height, vy, timer) = match kind {
            Kind::Fireball => (8.0, 4.0, 0),
            Kind::Shell => (12.0, -5.0, 0),
            Kind::Plant => (12.0, -8.0, 0),
            Kind::Mushroom | Kind::Flower => (12.0, 0.0, 9),
            _ if kind.is(Kinds::KOOPAS) => (24.0, 0.0, 0),
            _ => (12.0, 0.0, 0),
        };
        Body {
            shape: Shape {
                vy,
                ..Shape::at(x, y, height)
            },
            kind,
            state: State::Active,
            facing,
            winged: kind.is(Kinds::WINGED),
            leaving: false,
            armed: false,
            timer,
            seen_at: (0, 0),
            spawn: 0,
            rest_y: y + 1.0,
        }
    }

    pub fn is_fading(&self) -> bool {
        matches!(self.state, State::Tumbling | State::Flat)
    }

    /// Whether a box of `other`'s height, less than `reach` to either side, overlaps this body.
    #[inline]
    pub fn overlaps(&self, other: &Shape, reach: f32) -> bool {
        let (dx, dy) = (other.x - self.shape.x, other.y - self.shape.y);
        dx.abs() < reach && -self.shape.height < dy && dy < other.height
    }

    /// How near the player must come to touch it.
    pub fn reach(&self) -> f32 {
        match self.kind {
            Kind::Plant => 8.0,
            kind if kind.is(Kinds::CREATURES) => 12.0,
            _ => 16.0,
        }
    }

    /// Starts tumbling out of the level.
    pub fn tumble(&mut self, vx: f32, vy: f32) {
        (self.state, self.timer) = (State::Tumbling, 100);
        (self.shape.vx, self.shape.vy) = (vx, vy);
    }

    /// What a stomp does to it. Returns whether that killed a creature.
    pub fn stomp(&mut self) -> bool {
        match self.kind {
            Kind::Bullet => self.tumble(0.0, 1.0),
            Kind::Shell => (self.shape.vx, self.facing) = (0.0, 0),
            _ if self.winged => (self.winged, self.shape.vy) = (false, 0.0),
            _ => (self.state, self.timer) = (State::Flat, 10),
        }
        self.state == State::Flat
    }

    /// Sets a loose shell's speed for its move.
    pub fn aim_shell(&mut self) {
        self.facing = facing_after(self.shape.vx, self.facing);
        self.shape.vx = 11.0 * f32::from(self.facing);
        self.armed = self.facing != 0;
    }

    /// Ends that move.
    pub fn drop_shell(&mut self, terrain: impl Obstacles + Copy) {
        self.fall(terrain, 0.85, 2.0);
        self.shape.vx *= 0.89;
    }

    /// Makes one move. Returns `false` for a loose shell, which the world must move, since it
    /// can bump blocks.
    #[inline(always)]
    pub fn advance(&mut self, terrain: impl Obstacles + Copy, player_x: f32) -> bool {
        self.seen_at = (cell(self.shape.x), cell(self.shape.y));
        match (self.state, self.kind) {
            (State::Tumbling | State::Flat, _) => self.fade(),
            (State::Held | State::Abandoned, _) => self.armed = true,
            (State::Spent, _) => self.leaving = true,
            (State::Active, Kind::Shell) => return false,
            (State::Active, Kind::Bullet) => self.shape.x += 4.0 * f32::from(self.facing),
            (State::Active, Kind::Plant) => self.leap(player_x),
            (State::Active, Kind::Fireball) => self.skip(terrain),
            (State::Active, Kind::Mushroom | Kind::Flower) if self.timer > 0 => {
                self.timer -= 1;
                self.shape.y -= 1.0;
            }
            (State::Active, Kind::Flower) => {}
            (State::Active, _) => self.walk(terrain),
        }
        true
    }

    fn fade(&mut self) {
        self.timer -= 1;
        self.leaving |= self.timer == 0;
        if self.state == State::Tumbling {
            self.shape.x += self.shape.vx;
            self.shape.y += self.shape.vy;
            self.shape.vy = (f64::from(self.shape.vy) * 0.95) as f32 + 1.0;
        }
    }

    #[inline(always)]
    fn walk(&mut self, mut terrain: impl Obstacles + Copy) {
        self.shape.vx = 1.75 * f32::from(self.facing);
        if !self.winged && self.shape.walks_on(&terrain) {
            return self.shape.drag_and_drop(0.85, 2.0);
        }
        let minds_ledges = self.kind.is(Kinds::RED_KOOPAS) && self.shape.on_ground;
        if self.shape.move_sideways(&mut terrain, minds_ledges) != Sideways::Free {
            self.facing = -self.facing;
        }
        if self.winged {
            self.fall(terrain, 0.95, 0.6);
            if self.shape.on_ground {
                self.shape.vy = -10.0;
            }
        } else {
            self.fall(terrain, 0.85, 2.0);
        }
    }

    #[inline]
    pub fn fall(&mut self, mut terrain: impl Obstacles + Copy, drag: f32, gravity: f32) {
        self.shape.on_ground = false;
        self.shape.move_vertically(&mut terrain, self.shape.vy, 0.0);
        self.shape.drag_and_drop(drag, gravity);
    }

    /// A plant's move. It stays hidden while the player is close.
    pub fn leap(&mut self, player_x: f32) {
        let shape = &mut self.shape;
        if shape.y >= self.rest_y {
            shape.y = self.rest_y;
            self.timer = (self.timer + 1).min(PLANT_WAIT + 1);
            let is_clear = truncate((player_x - shape.x).abs()) > 24;
            shape.vy = if self.timer > PLANT_WAIT && is_clear {
                -8.0
            } else {
                0.0
            };
        } else {
            self.timer = 0;
        }
        shape.y += shape.vy;
        shape.vy = (f64::from(shape.vy) * 0.9) as f32 + 0.1;
    }

    /// A fireball's move.
    #[inline(always)]
    fn skip(&mut self, mut terrain: impl Obstacles + Copy) {
        self.shape.vx = 8.0 * f32::from(self.facing);
        let (end, here) = self.shape.sweep_sideways::<1>(&mut terrain);
        if end != Sideways::Free {
            self.state = State::Spent;
            self.shape.vy = -5.0;
        }
        self.shape.on_ground = false;
        self.shape.sweep_vertically(&mut terrain, here, 0.0);
        self.shape.drag_and_drop(0.95, 1.5);
        if self.shape.on_ground {
            self.shape.vy = -10.0 * 0.95;
        }
    }
}
