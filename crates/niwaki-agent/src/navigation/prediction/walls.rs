//! Keeps a path to the right, and searches for macro moves where the graph ends at a wall.

use std::sync::Arc;

use niwaki_platformer::{Keys, SIGHT};

use super::detours::MAX_TRIES;
use super::{LocalPlanner, Predictor};
use crate::navigation::graph::Node;
use crate::navigation::navigator::Navigator;
use crate::navigation::pathfinding::{Frontier, Goal, SearchGraph, Target};

/// A path that ends this far short of the last known floor has met a wall.
const SHORT: i32 = 4;
/// From this near, the player sees enough of the far side.
const NEAR: i32 = 4;
/// After this many ticks at a wall, a large player starts to break the bricks above it.
const PATIENCE: u32 = 20;

/// The column past which the graph has no path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wall {
    pub column: i32,
    /// The tick in which the player came near it.
    seen: Option<u32>,
    /// Whether the player is on its way to break a brick.
    pub breaks_roof: bool,
    /// Whether it has looked for such a brick.
    has_sought_bricks: bool,
    /// The tick in which the player's movement was searched.
    searched: Option<u32>,
    small_passes: Option<bool>,
}

impl Wall {
    fn has_held_player_up(&self, tick: u32) -> bool {
        self.seen.is_some_and(|seen| tick > seen + PATIENCE)
    }
}

impl Navigator {
    /// Whether ground in sight ahead is too high for one jump, so that blocks may be the only way up.
    pub fn is_high_ground_ahead(&self, (column, row): (i32, i32)) -> bool {
        let too_high = (1 << (row - 3).clamp(1, 16)) - 2;
        (column..=column + SIGHT).any(|column| u32::from(self.map.ground(column)) & too_high != 0)
    }
}

impl LocalPlanner<'_> {
    /// Keeps a path to the rightmost known place.
    pub fn keep_right(&mut self) {
        if self.head_for_roof() {
            return;
        }
        let navigator = &mut *self.navigator;
        let is_kept = navigator
            .route
            .is_some_and(|route| route.target == Target::RightMost);
        let is_set = is_kept || navigator.request(self.finder, Target::RightMost, self.seen);
        if !is_set {
            navigator.drop_route();
        }
        let Some(here) = navigator
            .start_node(self.seen)
            .filter(|_| self.seen.on_ground())
        else {
            return;
        };
        let end = navigator
            .path
            .last()
            .filter(|_| is_set)
            .map_or(here, |link| link.to);
        let known = navigator
            .route
            .filter(|_| is_set)
            .map_or(i32::MAX, |route| route.planned_on - 1);
        let is_short = || {
            let frontier = Frontier::new(Target::RightMost, &navigator.map, here);
            frontier.columns().0.min(known) - end.column >= SHORT
        };
        let wall = &mut self.predictor.wall;
        if wall.is_none_or(|wall| wall.column != end.column) {
            let column = end.column;
            *wall = (!is_set || is_short()).then_some(Wall {
                column,
                seen: None,
                breaks_roof: false,
                has_sought_bricks: false,
                searched: None,
                small_passes: None,
            });
        }
        if let Some(wall) = wall
            .as_mut()
            .filter(|wall| wall.column - here.column <= NEAR)
        {
            wall.seen.get_or_insert(self.predictor.ticks);
        }
    }

    /// Keeps a path to a brick while nothing else has led past the wall. A hole in the roof may.
    fn head_for_roof(&mut self) -> bool {
        let (ticks, navigator) = (self.predictor.ticks, &mut *self.navigator);
        let is_stuck = |wall: &&mut Wall| wall.has_held_player_up(ticks);
        let Some(wall) = self.predictor.wall.as_mut().filter(is_stuck) else {
            return false;
        };
        if !navigator.map.tall || !self.seen.on_ground() {
            return wall.breaks_roof;
        }
        wall.has_sought_bricks = true;
        let has_arrived = navigator.stands_at(Target::Brick, self.seen);
        if has_arrived {
            navigator.drop_route();
        }
        wall.breaks_roof = has_arrived
            || navigator
                .route
                .is_some_and(|route| route.target == Target::Brick)
            || navigator.request(self.finder, Target::Brick, self.seen);
        wall.breaks_roof
    }

    /// The keys of a jump at the brick that [`Self::head_for_roof`] has led to.
    pub(super) fn jump_at_roof(&self) -> Option<Keys> {
        let is_due = self.predictor.wall?.breaks_roof && !self.navigator.is_following();
        let holds = self.seen.may_jump() || !self.seen.on_ground();
        is_due.then_some(if holds { Keys::JUMP } else { Keys::NONE })
    }

    /// Searches the player's movement for a way past the wall, and starts on it.
    pub fn seek_way_past_wall(&mut self) -> bool {
        let wall = self.predictor.wall.as_mut();
        let wall = wall.filter(|wall| wall.seen.is_some() && wall.searched.is_none());
        let start = self.navigator.start_node(self.seen);
        let (Some(wall), Some(start), true) = (wall, start, self.seen.on_ground()) else {
            return false;
        };
        let column = wall.column;
        wall.searched = Some(self.predictor.ticks);
        // A macro move can fail, so in each size the player gets as many attempts as at a destination.
        let place = Node::new(column, -1 - i32::from(self.navigator.map.tall));
        let detours = &mut self.predictor.detours;
        detours.count(place, 1);
        if detours.is_given_up(place) {
            return false;
        }
        if !self.can_pass(start, column) {
            // A search that finds nothing is the dearest, and seldom does better the next time.
            self.predictor.detours.count(place, MAX_TRIES / 2);
            return false;
        }
        self.navigator
            .learned
            .macro_moves
            .extend(&self.finder.macro_search.found);
        self.predictor.wall = None;
        self.navigator.mark_route_stale();
        self.navigator.drop_script();
        self.navigator
            .plan(self.finder, Target::RightMost, start, self.seen)
    }

    /// Whether a wall stops the player that would not stop a small one.
    pub fn would_small_pass(&mut self) -> bool {
        let Some(wall) = self
            .predictor
            .wall
            .filter(|wall| wall.seen.is_some() && self.navigator.map.tall)
        else {
            return false;
        };
        // Breaking a brick may open the way, and costs less than a hurt.
        let is_roof_due = wall.has_held_player_up(self.predictor.ticks) && !wall.has_sought_bricks;
        if is_roof_due || wall.breaks_roof {
            return false;
        }
        // The search for the player as it is comes first, and has a tick of its own.
        let is_due = wall.small_passes.is_none()
            && wall
                .searched
                .is_some_and(|tick| tick < self.predictor.ticks);
        let Some(start) = self.navigator.start_node(self.seen).filter(|_| is_due) else {
            return wall.small_passes == Some(true);
        };
        let (learned, mut passes) = (std::mem::take(&mut self.navigator.learned), false);
        for tall in [false, true] {
            Arc::make_mut(&mut self.navigator.map).tall = tall;
            self.finder.forget_map();
            passes = passes || !tall && self.can_pass(start, wall.column);
        }
        self.navigator.learned = learned;
        self.predictor.wall = Some(Wall {
            small_passes: Some(passes),
            ..wall
        });
        passes
    }

    fn can_pass(&mut self, start: Node, wall: i32) -> bool {
        let graph = &mut SearchGraph {
            map: &self.navigator.map,
            learned: &self.navigator.learned,
            links: &mut self.finder.links,
        };
        self.finder
            .macro_search
            .run(graph, start, wall, self.finder.uses_cache)
    }
}

impl Predictor {
    pub fn wall_column(&self) -> Option<i32> {
        Some(self.wall?.column)
    }

    /// Whether the player has come to where the graph leads no further.
    pub fn is_blocked(&self) -> bool {
        self.wall.is_some_and(|wall| wall.seen.is_some())
    }
}
