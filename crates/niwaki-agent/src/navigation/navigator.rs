//! What the player knows of the level, where it is going, and how it expects to move.

use std::sync::Arc;

use niwaki_platformer::{Keys, Mode, Motion, Observation, SIGHT, cell};

use super::astar::Goal;
use super::failures::Failures;
use super::graph::{Link, Node};
use super::map::{Changes, Map, TOE, View, recycled, rows};
use super::pathfinder::{Pathfinder, Query};
use super::rollout::Script;
use super::targets::{Frontier, Nearby, Target};

/// A rightmost path is close to its end when this many links are left.
const CLOSE_TO_END: usize = 2;
/// The most paths of a [`Chase`].
const MAX_CHASES: u8 = 12;

/// Fields are compared in order, so the long ones come last.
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
    /// For each target, where and on which version of the map it was last sought in vain.
    failed_requests: [Option<(Node, u32)>; Target::COUNT],
    chase: Chase,
    pub(super) failures: Failures,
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

/// The paths to power-ups on one screen. A power-up that a path ends beside, or that walks off, would
/// draw the player back for ever.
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
    /// A blank one in the same memory.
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
            failures: Failures {
                failed: recycled(&mut self.failures.failed),
                stunts: recycled(&mut self.failures.stunts),
            },
            path: recycled(&mut self.path),
            script: recycled(&mut self.script),
        }
    }

    /// Starts a tick: brings the map, the links and the player's movement up to date.
    #[inline(always)]
    pub fn observe(&mut self, finder: &mut Pathfinder, seen: &Observation<'_>) -> Changes {
        let changes = self.map.look(&mut self.last_view, seen);
        if let Some(columns) = changes.columns {
            finder.links.invalidate(columns);
            if changes.blocks {
                self.failures.forget_near(columns);
                self.outdate_route();
            }
        }
        if changes.height {
            finder.forget_map();
            self.failures.clear();
            self.drop_script();
            self.outdate_route();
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
            self.failures.record(from, to, 1);
            self.outdate_route();
        }
        self.drop_script();
    }

    /// Ends a tick: works out where `keys` will take the player.
    #[inline(always)]
    pub fn expect(&mut self, keys: Keys) {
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

    pub(super) fn outdate_route(&mut self) {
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
    pub(super) fn is_on_errand(&self) -> bool {
        self.route
            .is_some_and(|route| route.target == Target::Errand && route.at < route.goal)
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
    #[inline(always)]
    pub fn stands_at(&self, target: Target, seen: &Observation<'_>) -> bool {
        let (x, y) = seen.position();
        let is_target = |node: Node| target.floors(&self.map, node.column) & node.floor_bit() != 0;
        seen.on_ground()
            && (target.may_be_in(&self.map, cell(x - TOE))
                || target.may_be_in(&self.map, cell(x + TOE)))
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
        self.next_footing(seen)
            .is_some_and(|start| self.plan(finder, target, start, seen))
    }

    /// The node that the player stands on, is about to land on, or else is above.
    pub(super) fn next_footing(&self, seen: &Observation<'_>) -> Option<Node> {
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

    /// Replaces the path with one to `goal`, unless that leads nowhere.
    fn find(&mut self, finder: &mut Pathfinder, start: Node, goal: &impl Goal) -> bool {
        let query = Query {
            map: &self.map,
            failures: &self.failures,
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
        let question = Some((start, self.map.version));
        if self.failed_requests[target as usize] == question || target == Target::Errand {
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
            self.failed_requests[target as usize] = question;
            return false;
        }
        self.chase.paths += u8::from(is_chase);
        self.set_out(target, 0, seen);
        true
    }

    /// Starts on a new path.
    pub(super) fn set_out(&mut self, target: Target, goal: usize, seen: &Observation<'_>) {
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
