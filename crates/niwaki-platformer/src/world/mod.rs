//! An episode in progress, and the order of things within a tick.

mod blocks;
mod contacts;
mod player;
mod repetition;
mod saving;
mod spawning;
mod spectator;

use crate::body::Body;
use crate::collision::TILE;
use crate::terrain::Terrain;
use crate::{Cause, Keys, Kills, Kind, Kinds, Level, Observation, Outcome, Rules, Summary};
use crate::{TICKS_PER_SECOND, Tile, cell};
use player::Player;
pub use repetition::Snapshot;
pub use saving::SavedWorld;
pub(crate) use spawning::Screen;
use spawning::Spawner;
pub use spectator::Appearance;

/// The width of the screen, in pixels. The world is alive only around it.
const SCREEN: f32 = 320.0;
/// How far outside the screen a body may stray before it leaves.
const OFF_SCREEN: f32 = 64.0;
const SCREEN_HEIGHT: f32 = 240.0;
/// Room for bodies that is reserved up front, so that ticks do not allocate.
const BODY_CAPACITY: usize = 128;
/// A player is stuck who comes no further for so long, or for half of a shorter episode.
const STUCK_TICKS: u32 = 10 * TICKS_PER_SECOND;

/// One episode of the game.
#[derive(Clone, Debug)]
pub struct World {
    level: Level,
    bounds: Bounds,
    pub(crate) terrain: Terrain,
    pub(crate) player: Player,
    /// The youngest first. The order decides who meets whom first.
    pub(crate) bodies: Vec<Body>,
    /// Bodies born in this tick. Nothing can touch them until it ends.
    spawned: Vec<Body>,
    spawner: Spawner,
    pub(crate) counters: Counters,
    ticks: u32,
    pub(crate) clock: u32,
    /// Only the player moves in the tick after a change of mode.
    paused: bool,
    outcome: Option<Outcome>,
    killer: Option<Kind>,
    cells_passed: i32,
    /// The furthest column so far, and the tick in which it was reached.
    furthest: (i32, u32),
    /// How often a block has changed.
    edits: u32,
}

/// The level's limits, in pixels.
#[derive(Clone, Copy, Debug)]
struct Bounds {
    right: f32,
    /// A player who falls past this dies.
    bottom: f32,
    exit_x: f32,
    exit_y: f32,
    /// Past this, the exit is reached at any height.
    flag_x: f32,
}

impl Bounds {
    fn of(level: &Level) -> Bounds {
        let cells = [
            level.width(),
            level.height() + 1,
            level.exit().0,
            level.exit().1,
        ];
        let [right, bottom, exit_x, exit_y] = cells.map(|cells| cells as f32 * TILE);
        Bounds {
            right,
            bottom,
            exit_x,
            exit_y,
            flag_x: if level.has_flag() {
                exit_x
            } else {
                f32::INFINITY
            },
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Counters {
    coins: u32,
    mushrooms: u32,
    flowers: u32,
    pub kills: Kills,
}

/// What the pass over the bodies has found, so that a tick makes no other that is not needed.
#[derive(Default)]
struct Census {
    /// Those that have not strayed off the screen.
    fireballs: u32,
    is_any_leaving: bool,
    /// A bit for the id of each kind there is.
    kinds: u32,
}

impl Census {
    fn has(&self, kinds: Kinds) -> bool {
        self.kinds & kinds.ids() != 0
    }
}

impl World {
    /// Starts an episode and plays its first tick, in which no key is held.
    pub fn new(level: &Level, rules: Rules) -> World {
        let room = || Vec::with_capacity(BODY_CAPACITY);
        World::start(
            level,
            rules,
            Terrain::default(),
            [room(), room()],
            Spawner::default(),
        )
    }

    /// Like [`World::new`], but in the memory of a finished episode.
    #[must_use]
    pub fn recycle(self, level: &Level, rules: Rules) -> World {
        World::start(
            level,
            rules,
            self.terrain,
            [self.bodies, self.spawned],
            self.spawner,
        )
    }

    fn start(
        level: &Level,
        rules: Rules,
        mut terrain: Terrain,
        [mut bodies, spawned]: [Vec<Body>; 2],
        mut spawner: Spawner,
    ) -> World {
        terrain.copy_from(level.terrain());
        bodies.clear();
        spawner.reset(level);
        let mut world = World {
            level: level.clone(),
            bounds: Bounds::of(level),
            terrain,
            player: Player::new(level.start(), rules.mode),
            bodies,
            spawned,
            spawner,
            counters: Counters::default(),
            ticks: 0,
            clock: rules.ticks(),
            paused: false,
            outcome: None,
            killer: None,
            cells_passed: 0,
            furthest: (0, 0),
            edits: 0,
        };
        world.step(Keys::NONE);
        world
    }

    /// Plays one tick with `keys` held. Does nothing once the episode has ended.
    pub fn step(&mut self, keys: Keys) {
        if self.outcome.is_some() {
            return;
        }
        self.ticks += 1;
        self.clock -= 1;
        self.cells_passed = cell(self.player.motion.shape.x);
        if self.cells_passed > self.furthest.0 {
            self.furthest = (self.cells_passed, self.ticks);
        }
        let camera = self.camera();
        let runs = !self.paused && self.clock > 0;
        if runs {
            self.wake(camera);
        }
        let census = self.move_bodies(camera, runs);
        if self.clock == 0 {
            self.time_out();
        } else {
            self.move_player(keys, census.fireballs);
        }
        let mut is_any_leaving = census.is_any_leaving;
        if runs && census.has(Kinds::TOUCHABLE) {
            is_any_leaving |= self.meet_player(keys);
            if census.has(const { Kinds::of(&[Kind::Shell]) }) {
                self.resolve_shells();
            }
            if census.has(const { Kinds::of(&[Kind::Fireball]) }) || !self.spawned.is_empty() {
                self.resolve_fireballs();
            }
        }
        self.turn_over(is_any_leaving);
    }

    /// What an agent may know now.
    #[inline]
    pub fn observe(&self) -> Observation<'_> {
        Observation::new(self)
    }

    /// How the episode ended, or `None` while it goes on.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// The result so far.
    pub fn summary(&self) -> Summary {
        let Counters {
            coins,
            mushrooms,
            flowers,
            kills,
        } = self.counters;
        let mut summary = Summary {
            outcome: self.outcome,
            cause: self.cause(),
            killer: self.killer,
            ticks: self.ticks,
            x: self.player.motion.shape.x,
            cells: self.cells_passed,
            final_mode: self.player.mode,
            coins,
            mushrooms,
            flowers,
            kills: kills.total,
            stomp_kills: kills.stomp,
            fire_kills: kills.fire,
            shell_kills: kills.shell,
            time_left: self.clock / TICKS_PER_SECOND,
            score: 0.0,
        };
        summary.score = summary.weigh();
        summary
    }

    fn cause(&self) -> Option<Cause> {
        let is_stuck = self.ticks - self.furthest.1 >= STUCK_TICKS.min(self.ticks / 2);
        Some(match self.outcome? {
            Outcome::Won => return None,
            Outcome::Dead if self.killer.is_some() => Cause::Killed,
            Outcome::Dead => Cause::Fell,
            Outcome::Timeout if is_stuck => Cause::Stuck,
            Outcome::Timeout => Cause::Clock,
        })
    }

    /// The tile that a cell holds now, for spectators. Agents get [`World::observe`].
    pub fn tile(&self, column: i32, row: i32) -> Tile {
        self.terrain.tile(column, row)
    }

    /// The kind and position of every body, fireballs too, for spectators.
    pub fn bodies(&self) -> impl Iterator<Item = (Kind, f32, f32)> + '_ {
        self.bodies
            .iter()
            .map(|body| (body.kind, body.shape.x, body.shape.y))
    }

    /// The left edge of the screen, in pixels.
    fn camera(&self) -> f32 {
        let centred = self.player.motion.shape.x - SCREEN / 2.0;
        let last = self.bounds.right - SCREEN;
        let camera = if centred < last { centred } else { last };
        if camera > 0.0 { camera } else { 0.0 }
    }

    fn end(&mut self, outcome: Outcome) {
        self.outcome = Some(outcome);
        self.paused = true;
    }

    /// The player dies, and drifts through one move of the death animation.
    fn time_out(&mut self) {
        self.end(Outcome::Timeout);
        let shape = &mut self.player.motion.shape;
        shape.vy += 2.0;
        shape.x += shape.vx;
        shape.y += shape.vy;
    }

    /// Marks the bodies that have strayed off the screen and, if the world `runs`, moves them all.
    #[inline(always)]
    fn move_bodies(&mut self, camera: f32, runs: bool) -> Census {
        let (player_x, mut census) = (self.player.motion.shape.x, Census::default());
        for index in 0..self.bodies.len() {
            let body = &mut self.bodies[index];
            if !(-OFF_SCREEN..=SCREEN + OFF_SCREEN).contains(&(body.shape.x - camera))
                || !(-OFF_SCREEN..=SCREEN_HEIGHT + OFF_SCREEN).contains(&body.shape.y)
            {
                std::hint::cold_path();
                body.leaving = true;
            }
            body.armed = false;
            census.kinds |= 1 << body.kind.id();
            census.fireballs += u32::from(body.kind == Kind::Fireball && !body.leaving);
            let has_moved = !runs || body.advance(&self.terrain, player_x);
            census.is_any_leaving |= body.leaving;
            if !has_moved {
                self.move_shell(index);
            }
        }
        census
    }

    #[inline(never)]
    fn move_shell(&mut self, index: usize) {
        self.bodies[index].aim_shell();
        self.slide_shell(index);
        self.bodies[index].drop_shell(&self.terrain);
    }

    /// Brings a body into the world, where it makes its first move at once.
    #[inline(never)]
    fn bear(&mut self, mut body: Body) {
        if !body.advance(&self.terrain, self.player.motion.shape.x) {
            // A shell is born at rest, so it only hops.
            body.fall(&self.terrain, 0.85, 2.0);
        }
        self.spawned.push(body);
    }

    /// The end of a tick: marked bodies leave and spawned ones join.
    #[inline(always)]
    fn turn_over(&mut self, is_any_leaving: bool) {
        if is_any_leaving {
            for body in self.bodies.extract_if(.., |body| body.leaving) {
                self.spawner.release(&body);
            }
        }
        if !self.spawned.is_empty() {
            self.spawned.append(&mut self.bodies);
            std::mem::swap(&mut self.spawned, &mut self.bodies);
        }
    }
}
