//! The extended controller's moves along the path, and its tests for enemies on the path.

use niwaki_platformer::{Keys, Kinds, Motion, Observation};

use super::Navigator;
use crate::navigation::graph::{Link, LinkKind};
use crate::navigation::pathfinding::{Pathfinder, Target};
use crate::navigation::steering::{Rollout, against, firing, toward, without};
use crate::senses::threats;

/// An enemy is on a node if it is this many pixels from it, sideways and up or down.
const NEAR: (f32, f32) = (24.0, 28.0);
/// An enemy this many pixels under the player's feet is on another floor.
const UNDERFOOT: f32 = 4.0;
/// Pixels a tick at which a player stays behind its own fireballs.
const SLOW_SPEED: f32 = 3.5;

impl Navigator {
    /// Follows the path and fires, if `slowly` behind its fireballs. Leaps keep their speed.
    pub fn follow_firing(
        &mut self,
        finder: &mut Pathfinder,
        slowly: bool,
        seen: &Observation<'_>,
    ) -> Option<Keys> {
        let (keys, vx) = (self.follow(finder, seen)?, self.motion?.shape.vx);

        Some(match slowly && vx.abs() > SLOW_SPEED {
            _ if self.is_scripted => keys,
            true => firing(without(keys, toward(vx)), seen),
            false => firing(keys, seen),
        })
    }

    /// On the ground, brakes and fires; the path stays.
    pub fn wait(&self, seen: &Observation<'_>) -> Option<Keys> {
        let motion = self.motion.filter(|motion| motion.shape.on_ground)?;

        // Braking to the very end would turn the player, and its fire, round.
        Some(if motion.shape.vx.abs() > 3.5 {
            Keys::SPEED | against(motion.shape.vx)
        } else {
            firing(Keys::NONE, seen)
        })
    }

    /// Starts a jump, held for `hold` ticks, that comes down on the path.
    pub fn hop(
        &mut self,
        finder: &mut Pathfinder,
        hold: u8,
        seen: &Observation<'_>,
    ) -> Option<Keys> {
        self.hop_to(finder, &[hold], seen, |_| true)
    }

    /// Starts the lowest jump that comes down on the path where no enemy is now.
    pub fn hop_clear(&mut self, finder: &mut Pathfinder, seen: &Observation<'_>) -> Option<Keys> {
        self.hop_to(finder, &[2, 4, 6, 8], seen, |end| !is_threatened(end, seen))
    }

    /// Starts the jump with the first of `holds` that ends on the path, at a place that it can `accept`.
    fn hop_to(
        &mut self,
        finder: &mut Pathfinder,
        holds: &[u8],
        seen: &Observation<'_>,
        accept: impl Fn(&Motion) -> bool,
    ) -> Option<Keys> {
        let motion = self
            .motion
            .filter(|motion| motion.shape.on_ground && motion.may_jump)?;
        let node = self.map.node_under(motion.shape.x, motion.shape.y)?;
        self.locate(finder, node, seen)?;
        let landings = self.landings();
        for &hold in holds {
            self.drop_script();
            let mut rollout = Rollout::new(&self.map, &mut self.script);
            let mut landings = landings.into_iter().flatten();
            if landings.any(|landing| rollout.hop(motion, hold, landing))
                && self.script.last().is_some_and(|(_, end)| accept(end))
            {
                return self.play_script();
            }
        }
        self.drop_script();
        None
    }

    /// In mid-air, swaps a flight that ends at an enemy for one that ends at none, and no lower.
    pub fn dodge(&mut self, seen: &Observation<'_>) -> Option<Keys> {
        let motion = self.motion.filter(|motion| !motion.shape.on_ground)?;
        let &(_, planned) = self
            .script
            .last()
            .filter(|(_, end)| is_threatened(end, seen))?;
        let side = (planned.shape.x - motion.shape.x).signum();
        let is_free = |end: &Motion| end.shape.y <= planned.shape.y && !is_threatened(end, seen);
        let old_keys = self.script.len();
        if !Rollout::new(&self.map, &mut self.script).glide_to(motion, side, is_free) {
            return None;
        }
        self.script.drain(..old_keys);
        (self.played, self.attempt) = (0, None);
        self.play_script()
    }

    /// One tick of stopping under a question block and jumping at it.
    pub fn bump(&mut self, resumed: bool, seen: &Observation<'_>) -> Option<Keys> {
        if !resumed {
            let motion = self
                .motion
                .filter(|_| self.stands_at(Target::Question, seen))?;
            let node = self.map.node_under(motion.shape.x, motion.shape.y)?;
            self.drop_script();
            Rollout::new(&self.map, &mut self.script).jump_on_the_spot(motion, node);
        }
        let is_past_the_top = self.motion?.shape.vy > 0.0 && !seen.on_ground();
        if is_past_the_top {
            None
        } else {
            self.play_script()
        }
    }

    /// The path's next links, at `most` so many.
    pub fn ahead(&self, most: usize) -> impl Iterator<Item = &Link> {
        let next = self.route.map_or(0, |route| route.at + 1);
        self.path.iter().skip(next).take(most)
    }

    /// Whether an enemy is on one of the path's next `nodes` nodes.
    pub fn is_enemy_on_path(&self, nodes: usize, seen: &Observation<'_>) -> bool {
        self.ahead(nodes)
            .any(|link| is_enemy_at(link.to.x(), link.to.y(), NEAR.1, seen))
    }

    /// Where the leap under way, or the one within five nodes, comes down.
    pub fn next_landing(&self) -> Option<(f32, f32)> {
        if let Some((_, end)) = self.script.last() {
            return Some((end.shape.x, end.shape.y));
        }
        let leap = self.ahead(5).find(|link| link.kind != LinkKind::Walk)?;
        Some((leap.to.x(), leap.to.y()))
    }

    pub fn is_enemy_at_landing(&self, seen: &Observation<'_>) -> bool {
        self.next_landing()
            .is_some_and(|(x, y)| is_enemy_at(x, y, NEAR.1, seen))
    }

    /// The positions to which the keys that are planned lead.
    pub fn course(&self) -> impl Iterator<Item = (f32, f32)> {
        let planned = self.script.iter().skip(self.played);
        planned.map(|(_, motion)| (motion.shape.x, motion.shape.y))
    }
}

/// Whether an enemy is now where a player who has just landed is about to be. One below that
/// floor, like a plant in its pipe, does not count.
fn is_threatened(end: &Motion, seen: &Observation<'_>) -> bool {
    is_enemy_at(end.shape.x + end.shape.vx, end.shape.y, UNDERFOOT, seen)
}

/// Whether an enemy is [`NEAR`] a place, and less than `below` pixels under it.
fn is_enemy_at(x: f32, y: f32, below: f32, seen: &Observation<'_>) -> bool {
    seen.bodies().any(|(kind, ex, ey)| {
        (ex - x).abs() < NEAR.0
            && (ey - y).abs() < NEAR.1
            && ey - y < below
            && kind.is(threats(Kinds::ENEMIES, seen))
    })
}
