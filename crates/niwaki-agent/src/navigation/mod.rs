//! The planning controller: a remembered map, a graph over it, A*, and a follower.
//!
//! Everything here is worked out from [`Observation`]s and the keys that the tree pressed. It
//! ignores enemies: dealing with them is left to evolution.

mod arcs;
mod atlas;
mod chart;
mod follower;
mod graph;
mod links;
mod manoeuvres;
mod map;
mod rehearsal;
mod search;
mod targets;
#[cfg(test)]
mod tests;

use niwaki_platformer::{Keys, Mode, Motion, Observation, cell};

use atlas::{Atlas, Query};
pub use chart::Chart;
use graph::{Failure, Graph};
pub use graph::{Link, LinkKind, Node};
pub(crate) use manoeuvres::Pace;
use map::{Map, TOE};
use rehearsal::Script;
use search::{Goal, Search};
pub(crate) use targets::Target;
use targets::{Frontier, Nearby};

/// A rightmost path is close to its end when this many links are left.
const CLOSE_TO_END: usize = 2;

#[derive(Clone, Debug, Default)]
pub(crate) struct Navigator {
    map: Map,
    graph: Graph,
    search: Search,
    atlas: Option<Atlas>,
    /// The path that the last search found.
    found: Vec<Link>,
    /// The player's movement, of which the observation shows only the position.
    motion: Option<Motion>,
    route: Option<Route>,
    /// The links of the route. The first leads to its start.
    path: Vec<Link>,
    script: Script,
    /// How much of the script has been played.
    played: usize,
    /// The ends of the link that the script takes.
    attempt: Option<(Node, Node)>,
    /// Whether this tick's keys come from the script.
    on_script: bool,
    /// For each target, where and on which version of the map it was last sought in vain.
    futile: [Option<(Node, u32)>; Target::COUNT],
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Route {
    target: Target,
    /// The position in the path of the player's node.
    at: usize,
    /// The width of the map when it was planned.
    planned_on: i32,
    /// The graph has changed under it.
    stale: bool,
}

/// The navigator's state, without what follows from the map. The map only ever gains versions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Intentions {
    map: (u32, bool),
    failures: Vec<Failure>,
    motion: Option<Motion>,
    route: Option<(Route, Vec<Link>)>,
    /// From the last keys that were played, if any were.
    script: Script,
    played: usize,
    attempt: Option<(Node, Node)>,
    futile: [Option<(Node, u32)>; Target::COUNT],
}

impl Navigator {
    pub fn intentions(&self) -> Intentions {
        Intentions {
            map: (self.map.version, self.map.tall),
            failures: self.graph.failures().to_vec(),
            motion: self.motion,
            route: self.route.map(|route| (route, self.path.clone())),
            script: self.script[self.played.saturating_sub(1)..].to_vec(),
            played: self.played.min(1),
            attempt: self.attempt,
            futile: self.futile,
        }
    }

    /// Takes up intentions that were noted on the present map.
    pub fn take_up(&mut self, noted: &Intentions) {
        self.graph.set_failures(&noted.failures);
        self.route = noted.route.as_ref().map(|(route, path)| {
            self.path.clone_from(path);
            *route
        });
        self.script.clone_from(&noted.script);
        (self.played, self.attempt) = (noted.played, noted.attempt);
        (self.motion, self.futile) = (noted.motion, noted.futile);
    }

    pub fn reset(&mut self) {
        self.map.reset();
        self.graph.reset();
        self.drop_script();
        (self.motion, self.route, self.futile) = Default::default();
    }

    /// Takes over all of `other` but what only saves work.
    pub fn copy_from(&mut self, other: &Navigator) {
        self.map.copy_from(&other.map);
        self.graph.reset();
        self.take_up(&other.intentions());
    }

    /// Starts a tick: brings the map, the graph and the player's movement up to date.
    #[inline]
    pub fn observe(&mut self, seen: &Observation<'_>) {
        let was_tall = self.map.tall;
        let changes = self.map.look(seen);
        if let Some(columns) = changes.columns {
            self.graph.invalidate(columns);
            if changes.blocks {
                self.graph.forgive(columns);
                self.outdate_route();
            }
        }
        if self.map.tall != was_tall {
            self.graph.reset();
            self.drop_script();
            self.outdate_route();
        }
        let is_as_expected = |motion: Motion| {
            (motion.shape.x, motion.shape.y) == seen.position()
                && motion.shape.on_ground == seen.on_ground()
        };
        if !self.motion.is_some_and(is_as_expected) || self.map.tall != was_tall {
            self.correct_motion(seen);
        }
    }

    /// Something that the map does not show has moved the player.
    #[cold]
    fn correct_motion(&mut self, seen: &Observation<'_>) {
        let ((x, y), tall) = (seen.position(), seen.mode() != Mode::Small);
        let motion = self.motion.get_or_insert_with(|| {
            let mut dropped_in = Motion::new(x, y, tall);
            dropped_in.shape.vy = 3.0;
            dropped_in
        });
        let expected = motion.shape;
        if x != expected.x {
            motion.shape.vx = 0.0;
        }
        if (y != expected.y || expected.on_ground) && !seen.on_ground() {
            let enemy_underfoot = seen
                .bodies()
                .any(|(_, ex, ey)| (ex - x).abs() < 16.0 && (ey - y - 9.0).abs() < 16.0);
            if enemy_underfoot && expected.vy > 0.0 {
                motion.bounce();
            } else {
                motion.shape.vy = 3.0;
            }
        }
        (motion.shape.x, motion.shape.y) = (x, y);
        (motion.shape.on_ground, motion.may_jump) = (seen.on_ground(), seen.may_jump());
        motion.set_tall(tall);
        if let Some((from, to)) = self.attempt {
            self.graph.blame(from, to, 1);
            self.outdate_route();
        }
        self.drop_script();
    }

    /// Ends a tick: works out where `keys` will take the player.
    #[inline]
    pub fn expect(&mut self, keys: Keys) {
        if std::mem::take(&mut self.on_script) {
            self.motion = Some(self.script[self.played - 1].1);
        } else if let Some(motion) = &mut self.motion {
            motion.advance(keys, &mut &self.map);
            self.drop_script();
        }
    }

    fn drop_script(&mut self) {
        self.script.clear();
        (self.played, self.attempt) = (0, None);
    }

    fn outdate_route(&mut self) {
        self.futile = Default::default();
        if let Some(route) = &mut self.route {
            route.stale = true;
        }
    }

    #[inline]
    pub fn is_following(&self) -> bool {
        self.route.is_some()
    }

    /// Never true of a new path, or a tree could ask for one again and again without moving.
    #[inline]
    pub fn is_close_to_end(&self) -> bool {
        self.route.is_some_and(|route| {
            route.target == Target::RightMost
                && route.at > 0
                && route.at + CLOSE_TO_END >= self.path.len() - 1
        })
    }

    /// Whether the player stands on a node with this target's feature.
    #[inline]
    pub fn stands_at(&self, target: Target, seen: &Observation<'_>) -> bool {
        let (x, y) = seen.position();
        let is_target = |node: Node| target.floors(&self.map, node.column) & node.floor_bit() != 0;
        seen.on_ground()
            && [x - TOE, x + TOE]
                .into_iter()
                .any(|x| target.may_be_in(&self.map, cell(x)))
            && self.map.node_under(x, y).is_some_and(is_target)
    }

    /// Replaces the path with one to `target`, if there is one.
    #[inline(never)]
    pub fn request(&mut self, target: Target, seen: &Observation<'_>) -> bool {
        if target != Target::RightMost && self.route.is_some_and(|route| route.target == target) {
            return false;
        }
        self.next_footing(seen)
            .is_some_and(|start| self.plan(target, start, seen))
    }

    /// The node that the player stands on, is about to land on, or else is above.
    fn next_footing(&self, seen: &Observation<'_>) -> Option<Node> {
        let (x, y) = seen.position();
        if seen.on_ground() {
            return self.map.node_under(x, y);
        }
        if let Some((_, end)) = self.script.last() {
            return self.map.node_under(end.shape.x, end.shape.y);
        }
        let (column, row) = seen.cell();
        let below = self.map.floors(column) & u16::MAX.checked_shl((row + 1).max(0) as u32)?;
        map::rows(below)
            .next()
            .map(|floor| Node::new(column, floor - 1))
    }

    pub fn keep_searches(&mut self) {
        self.atlas.get_or_insert_default();
    }

    /// Replaces the path with one to `goal`, unless that leads nowhere.
    fn find(&mut self, start: Node, goal: &impl Goal) -> bool {
        let (map, graph, search) = (&self.map, &mut self.graph, &mut self.search);
        if let Some(atlas) = &mut self.atlas {
            atlas.find(Query { map, start, goal }, search, graph, &mut self.found);
        } else {
            let end = search.run(map, graph, start, goal);
            search.trace(end, &mut self.found);
        }
        let leads_somewhere = self.found.len() > 1;
        if leads_somewhere {
            std::mem::swap(&mut self.path, &mut self.found);
        }
        leads_somewhere
    }

    fn plan(&mut self, target: Target, start: Node, seen: &Observation<'_>) -> bool {
        let question = Some((start, self.map.version));
        if self.futile[target as usize] == question {
            return false;
        }
        let is_found = match target {
            _ if target.is_frontier() => self.find(start, &Frontier::new(target, &self.map, start)),
            _ => Nearby::new(target, &self.map, start, seen)
                .is_some_and(|goal| self.find(start, &goal)),
        };
        if !is_found {
            self.futile[target as usize] = question;
            return false;
        }
        self.route = Some(Route {
            target,
            at: 0,
            planned_on: self.map.width(),
            stale: false,
        });
        if seen.on_ground()
            && self
                .attempt
                .is_some_and(|(_, to)| self.path.iter().all(|link| link.to != to))
        {
            self.drop_script();
        }
        true
    }
}
