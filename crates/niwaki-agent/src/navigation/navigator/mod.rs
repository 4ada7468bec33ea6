//! The [`Navigator`]: the player's map, its path, and its estimate of its own movement.
//!
//! In each tick, [`Navigator::observe`] updates the map, leaves call [`Navigator::request`] to plan
//! a path and [`Navigator::follow`] to move along it, and [`Navigator::predict_motion`] predicts where the
//! chosen keys lead. `follower` turns the path into keys, with a *script* of keys for each leap.
//! `manoeuvres` has the extended controller's other moves.

mod follower;
mod manoeuvres;

use std::sync::Arc;

use niwaki_platformer::{Keys, Mode, Motion, Observation, SIGHT, cell};

use crate::navigation::graph::{
    Changes, EDGE_MARGIN, LearnedLinks, Link, Map, Node, View, recycled, rows,
};
use crate::navigation::pathfinding::{Frontier, Goal, Nearby, Pathfinder, Query, Target};
use crate::navigation::steering::Script;

/// A rightmost path is close to its end when this many links are left.
const CLOSE_TO_END: usize = 2;
/// The most paths of a [`Chase`].
const MAX_CHASES: u8 = 12;

/// The state of navigation. `PartialEq` compares fields in order, so the long ones come last.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Navigator {
    /// The player's movement, of which the observation shows only the position.
    pub(super) motion: Option<Motion>,
    pub(super) route: Option<Route>,
    /// How much of the script has been played.
    pub(super) played: usize,
    /// The ends of the link that the script takes.
    pub(super) attempt: Option<(Node, Node)>,
    /// Whether this tick's keys come from the script.
    pub(super) is_scripted: bool,
    last_view: Option<View>,
    pub(super) map: Arc<Map>,
    /// For each target, the start node and the map version of the last search that failed.
    failed_requests: [Option<(Node, u32)>; Target::COUNT],
    chase: Chase,
    pub(super) learned: LearnedLinks,
    /// The links of the route, or none. The first leads to its start.
    pub(super) path: Vec<Link>,
    pub(super) script: Script,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Route {
    pub target: Target,
    /// The position in the path of the player's node.
    pub at: usize,
    /// The width of the map when it was planned.
    pub planned_on: i32,
    /// The graph has changed under it.
    pub stale: bool,
    /// The position in the path up to which no node may be left out.
    pub goal: usize,
}

/// Counts the paths to power-ups on one screen. Without a limit, a power-up that a path ends
/// beside, or that walks off, would draw the player back for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Chase {
    paths: u8,
    /// The width of the map at the first of them.
    since: i32,
}

impl Chase {
    fn is_given_up(&mut self, width: i32) -> bool {
        if self.paths == 0 || width > self.since + SIGHT {
            *self = Self {
                paths: 0,
                since: width,
            };
        }
        self.paths >= MAX_CHASES
    }
}

impl Navigator {
    /// An empty navigator that reuses these allocations.
    pub fn recycled(&mut self) -> Navigator {
        Navigator {
            motion: None,
            route: None,
            played: 0,
            attempt: None,
            is_scripted: false,
            last_view: None,
            map: self.map.recycled(),
            failed_requests: Default::default(),
            chase: Chase::default(),
            learned: self.learned.recycled(),
            path: recycled(&mut self.path),
            script: recycled(&mut self.script),
        }
    }

    /// Starts a tick: brings the map, the links and the player's movement up to date.
    #[inline(always)]
    pub fn observe(&mut self, finder: &mut Pathfinder, seen: &Observation<'_>) -> Changes {
        let changes = self.map.update(&mut self.last_view, seen);
        if let Some(columns) = changes.columns {
            finder.links.invalidate(columns);
            if changes.blocks {
                self.learned.forget_near(columns);
                self.mark_route_stale();
            }
        }
        if changes.height {
            finder.forget_map();
            self.learned.clear();
            self.drop_script();
            self.mark_route_stale();
        }
        let is_as_expected = |motion: Motion| {
            (motion.shape.x, motion.shape.y) == seen.position()
                && motion.shape.on_ground == seen.on_ground()
        };
        if !self.motion.is_some_and(is_as_expected) || changes.height {
            self.correct_motion(seen);
        }
        changes
    }

    /// Corrects the estimate after something that is not on the map, such as an enemy, has moved
    /// the player.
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
            self.learned.record(from, to, 1);
            self.mark_route_stale();
        }
        self.drop_script();
    }

    /// Ends a tick: works out where `keys` will take the player.
    #[inline(always)]
    pub fn predict_motion(&mut self, keys: Keys) {
        if std::mem::take(&mut self.is_scripted) {
            self.motion = Some(self.script[self.played - 1].1);
        } else if let Some(motion) = &mut self.motion {
            motion.advance(keys, &mut &*self.map);
            self.drop_script();
        }
    }

    pub(super) fn drop_script(&mut self) {
        self.script.clear();
        (self.played, self.attempt) = (0, None);
    }

    pub(super) fn drop_route(&mut self) {
        self.route = None;
        self.path.clear();
    }

    pub(super) fn mark_route_stale(&mut self) {
        self.failed_requests = Default::default();
        if let Some(route) = &mut self.route {
            route.stale = true;
        }
    }

    #[inline]
    pub fn is_following(&self) -> bool {
        self.route.is_some()
    }

    /// Whether it follows a path that a predictive leaf has chosen, and has yet to reach its goal.
    pub(super) fn is_on_detour(&self) -> bool {
        self.route
            .is_some_and(|route| route.target == Target::Detour && route.at < route.goal)
    }

    /// Whether a rightmost path is nearly finished. It is never true of a new path, or a tree could
    /// ask for one again and again without moving.
    #[inline]
    pub fn is_close_to_end(&self) -> bool {
        self.route.is_some_and(|route| {
            route.target == Target::RightMost
                && route.at > 0
                && route.at + CLOSE_TO_END >= self.path.len() - 1
        })
    }

    /// Whether the player stands on a node with this target's feature.
    #[inline(always)]
    pub fn stands_at(&self, target: Target, seen: &Observation<'_>) -> bool {
        let (x, y) = seen.position();
        let is_target = |node: Node| target.floors(&self.map, node.column) & node.floor_bit() != 0;
        seen.on_ground()
            && (target.may_be_in(&self.map, cell(x - EDGE_MARGIN))
                || target.may_be_in(&self.map, cell(x + EDGE_MARGIN)))
            && self.map.node_under(x, y).is_some_and(is_target)
    }

    /// Replaces the path with one to `target`, if there is one.
    #[inline(never)]
    pub fn request(
        &mut self,
        finder: &mut Pathfinder,
        target: Target,
        seen: &Observation<'_>,
    ) -> bool {
        if target != Target::RightMost && self.route.is_some_and(|route| route.target == target) {
            return false;
        }
        self.start_node(seen)
            .is_some_and(|start| self.plan(finder, target, start, seen))
    }

    /// The node that the player stands on, is about to land on, or else is above.
    pub(super) fn start_node(&self, seen: &Observation<'_>) -> Option<Node> {
        let (x, y) = seen.position();
        if seen.on_ground() {
            return self.map.node_under(x, y);
        }
        if let Some((_, end)) = self.script.last() {
            return self.map.node_under(end.shape.x, end.shape.y);
        }
        let (column, row) = seen.cell();
        let below = self.map.floors(column) & u16::MAX.checked_shl((row + 1).max(0) as u32)?;
        rows(below).next().map(|floor| Node::new(column, floor - 1))
    }

    /// Searches for a path without following it, and leaves it in [`Pathfinder::found`].
    pub(super) fn search(&self, finder: &mut Pathfinder, start: Node, goal: &impl Goal) {
        finder.search(&Query {
            map: &self.map,
            learned: &self.learned,
            start,
            goal,
        });
    }

    /// Replaces the path with one to `goal`, unless that leads nowhere.
    fn find(&mut self, finder: &mut Pathfinder, start: Node, goal: &impl Goal) -> bool {
        let query = Query {
            map: &self.map,
            learned: &self.learned,
            start,
            goal,
        };
        finder.find(&query, &mut self.path)
    }

    pub(super) fn plan(
        &mut self,
        finder: &mut Pathfinder,
        target: Target,
        start: Node,
        seen: &Observation<'_>,
    ) -> bool {
        let query = Some((start, self.map.version));
        if self.failed_requests[target as usize] == query || target == Target::Detour {
            return false;
        }
        let is_chase = target == Target::PowerUp;
        if is_chase && self.chase.is_given_up(self.map.width()) {
            return false;
        }
        let is_found = if target.is_frontier() {
            self.find(finder, start, &Frontier::new(target, &self.map, start))
        } else {
            Nearby::new(target, &self.map, start, seen)
                .is_some_and(|goal| self.find(finder, start, &goal))
        };
        if !is_found {
            self.failed_requests[target as usize] = query;
            return false;
        }
        self.chase.paths += u8::from(is_chase);
        self.start_route(target, 0, seen);
        true
    }

    /// Starts on a new path.
    pub(super) fn start_route(&mut self, target: Target, goal: usize, seen: &Observation<'_>) {
        self.route = Some(Route {
            target,
            goal,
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
    }
}
