//! Recognises that the world has come back to an earlier state, and jumps over the repeats.

use super::player::Player;
use super::spawning::Spawner;
use super::{Counters, World};
use crate::body::Body;

/// The state of a [`World`] at one tick, but for its clock.
#[derive(Clone, Debug)]
pub struct Snapshot {
    player: Player,
    bodies: Vec<Body>,
    spawner: Spawner,
    counters: Counters,
    edits: u32,
    paused: bool,
    ticks: u32,
}

impl World {
    /// Notes the present state.
    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot {
            player: self.player,
            bodies: self.bodies.clone(),
            spawner: self.spawner.clone(),
            counters: self.counters,
            edits: self.edits,
            paused: self.paused,
            ticks: self.ticks,
        }
    }

    /// Whether the keys pressed since `earlier`, pressed again, would give the same ticks again.
    #[inline]
    pub fn repeats(&self, earlier: &Snapshot) -> bool {
        let (now, then) = (&self.player.motion.shape, &earlier.player.motion.shape);
        (now.x == then.x) & (now.y == then.y) & (now.vy == then.vy) && self.repeats_in_full(earlier)
    }

    #[inline(never)]
    fn repeats_in_full(&self, earlier: &Snapshot) -> bool {
        let (now, then) = (&self.spawner, &earlier.spawner);
        self.player == earlier.player
            && self.bodies == earlier.bodies
            && (self.counters, self.edits, self.paused)
                == (earlier.counters, earlier.edits, earlier.paused)
            && (&now.states, now.awake) == (&then.states, then.awake)
            && (now.phase == then.phase || now.cannon_seen <= earlier.ticks)
    }

    /// Runs the clock down by as many whole rounds since `earlier` as fit before the last tick.
    /// That is exact if the world [`repeats`](World::repeats) it and the keys go on repeating too.
    pub fn skip_rounds(&mut self, earlier: &Snapshot) {
        let round = self.ticks - earlier.ticks;
        if round > 0 && self.outcome.is_none() {
            let skipped = (self.clock - 1) / round * round;
            self.clock -= skipped;
            self.ticks += skipped;
        }
    }
}
