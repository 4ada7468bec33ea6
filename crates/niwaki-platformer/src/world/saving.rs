//! Puts an episode aside, without a copy of the tiles that are as they were at the start.

use super::World;
use crate::terrain::{Edits, Terrain};

/// A [`World`] that has been put aside.
#[derive(Clone, Debug)]
pub struct SavedWorld {
    /// It has no terrain.
    world: World,
    edits: Edits,
}

impl World {
    /// Notes the episode as it is now, which is much less work than a clone.
    pub fn save(&self) -> SavedWorld {
        let world = World {
            level: self.level.clone(),
            terrain: Terrain::default(),
            bodies: self.bodies.clone(),
            spawned: Vec::new(),
            spawner: self.spawner.clone(),
            ..*self
        };
        let edits = self.terrain.edits();
        SavedWorld { world, edits }
    }

    /// Becomes the world that was saved. That is quickest if both are on the same level.
    pub fn restore(&mut self, saved: SavedWorld) {
        let mut old = std::mem::replace(self, saved.world);
        if old.level.is(&self.level) {
            old.terrain.revert_to(self.level.terrain());
        } else {
            old.terrain.copy_from(self.level.terrain());
        }
        old.terrain.apply(&saved.edits);
        old.bodies.clone_from(&self.bodies);
        (self.terrain, self.bodies, self.spawned) = (old.terrain, old.bodies, old.spawned);
    }
}
