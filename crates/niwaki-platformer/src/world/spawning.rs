//! Spawns and cannons come to life as the screen passes over them.

use super::{SCREEN, World};
use crate::body::Body;
use crate::collision::{TILE, truncate};
use crate::terrain::Terrain;
use crate::{Kind, Kinds, Level, Spawn, Tile};

/// A cannon fires once in this many ticks, two ticks after its left neighbour.
pub(super) const RELOAD: u32 = 100;

/// What can come to life at one position of the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Screen {
    /// Nothing, if it has scrolled by a column at most.
    Quiet,
    /// There is a spawn at its edge.
    Spawn,
    /// There is a cannon on it.
    Cannon,
}

impl Screen {
    /// One for each column at which the screen can begin.
    pub fn all(terrain: &Terrain, spawns: &[Spawn]) -> Vec<Screen> {
        // The awake columns start one before the screen. Rounding can add one at their end.
        const LAST: i32 = (SCREEN / TILE) as i32 + 2;
        let mut screens = vec![Screen::Quiet; terrain.width() as usize];
        let mut mark = |column: i32, screen| {
            if let Some(it) = screens.get_mut(column as usize) {
                *it = screen;
            }
        };
        for spawn in spawns {
            for offset in [-1, 0, LAST - 1, LAST] {
                mark(spawn.column - offset, Screen::Spawn);
            }
        }
        for column in (-1..terrain.width() + LAST).filter(|&it| terrain.nearest(it).has_cannon) {
            (-1..=LAST).for_each(|offset| mark(column - offset, Screen::Cannon));
        }
        screens
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SpawnState {
    Ready,
    /// Its creature is in the world.
    Out,
    /// Its creature was killed.
    Retired,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Spawner {
    pub states: Vec<SpawnState>,
    /// The columns that were awake in the previous tick, end excluded.
    pub awake: (i32, i32),
    /// The last tick in which a cannon may have been awake.
    pub cannon_seen: u32,
    /// Unpaused ticks, modulo [`RELOAD`].
    pub phase: u32,
}

impl Spawner {
    pub(super) fn reset(&mut self, level: &Level) {
        self.states.clear();
        self.states.resize(level.spawns().len(), SpawnState::Ready);
        (self.awake, self.phase, self.cannon_seen) = ((0, 0), 0, 0);
    }

    /// A creature was killed, and will not come back.
    pub(super) fn retire(&mut self, creature: &Body) {
        self.states[creature.spawn as usize] = SpawnState::Retired;
    }

    /// A body left the world. A living creature comes back when its spawn next comes into view.
    pub(super) fn release(&mut self, body: &Body) {
        if body.kind.is(Kinds::CREATURES) && !body.is_fading() {
            self.states[body.spawn as usize] = SpawnState::Ready;
        }
    }
}

impl World {
    #[inline]
    pub(super) fn wake(&mut self, camera: f32) {
        let (first, end) = (
            (truncate(camera) >> 4) - 1,
            (truncate(camera + SCREEN) >> 4) + 2,
        );
        let was_awake = std::mem::replace(&mut self.spawner.awake, (first, end));
        let phase = if self.spawner.phase == RELOAD - 1 {
            0
        } else {
            self.spawner.phase + 1
        };
        self.spawner.phase = phase;
        let screen = self.level.screen(first + 1);
        if screen != Screen::Quiet || !(-1..=1).contains(&(end - was_awake.1)) {
            self.wake_columns(screen, was_awake);
        }
    }

    #[inline(never)]
    fn wake_columns(&mut self, screen: Screen, was_awake: (i32, i32)) {
        let ((first, end), phase) = (self.spawner.awake, self.spawner.phase);
        // Cannons that fire together are further apart than the screen is wide.
        let mut firing = None;
        if screen == Screen::Cannon {
            self.spawner.cannon_seen = self.ticks;
            let column = first + (phase as i32 / 2 - first).rem_euclid(RELOAD as i32 / 2);
            if phase.is_multiple_of(2) && column < end && self.terrain.nearest(column).has_cannon {
                firing = Some(column);
            }
        }
        if firing.is_some() {
            for column in first..end {
                let is_new = column < was_awake.0 || column >= was_awake.1;
                if is_new || firing == Some(column) {
                    self.wake_column(column, is_new, firing == Some(column));
                }
            }
        } else if (first, end) != was_awake {
            for column in (first..was_awake.0.min(end)).chain(was_awake.1.max(first)..end) {
                if !self.level.spawns_of(column).is_empty() {
                    self.wake_column(column, true, false);
                }
            }
        }
    }

    #[inline(never)]
    fn wake_column(&mut self, column: i32, is_new: bool, fires: bool) {
        let x = column as f32 * TILE + 8.0;
        let player_x = self.player.motion.shape.x;
        let towards_player = i8::from(x < player_x - TILE) - i8::from(x > player_x + TILE);
        let fires = fires && towards_player != 0;
        let tiles = self.terrain.nearest(column).tiles;
        let mut spawns = self.level.spawns_of(column).filter(|_| is_new).peekable();
        for row in 0..self.terrain.height() {
            let y = row as f32 * TILE + 15.0;
            if let Some(spawn) = spawns.next_if(|&spawn| self.level.spawns()[spawn].row == row) {
                self.hatch(spawn, x, y, towards_player);
            }
            if fires && tiles[row as usize] == Tile::CANNON_MOUTH {
                let muzzle = x + 8.0 * f32::from(towards_player);
                self.bear(Body::new(Kind::Bullet, muzzle, y, towards_player));
            }
        }
    }

    fn hatch(&mut self, spawn: usize, x: f32, y: f32, towards_player: i8) {
        if self.spawner.states[spawn] != SpawnState::Ready {
            return;
        }
        self.spawner.states[spawn] = SpawnState::Out;
        let kind = self.level.spawns()[spawn].kind;
        let creature = if kind == Kind::Plant {
            // A plant starts inside its pipe, and four moves into a leap.
            let mut plant = Body::new(kind, x + 7.0, y + 8.0, 1);
            (0..4).for_each(|_| plant.leap(self.player.motion.shape.x));
            plant
        } else {
            Body::new(kind, x, y, if towards_player < 0 { -1 } else { 1 })
        };
        self.bear(Body {
            spawn: spawn as u32,
            ..creature
        });
    }
}
