//! Turns a path into keys, and gets back to it when something else has moved the player.

use niwaki_platformer::{Keys, Motion, Observation};

use super::Navigator;
use crate::navigation::graph::{LinkKind, MAX_FAILURES, Node, TAKE_OFF_RANGE};
use crate::navigation::pathfinding::Pathfinder;
use crate::navigation::steering::{Landing, Rollout, steer};

/// A rightmost path is planned again when its end is this near and more land has come into view.
const LOOKAHEAD: i32 = 6;
/// The most links that are given up in one tick, which bounds the time that a decision takes.
const MAX_REPLANS: usize = 3;

impl Navigator {
    /// One tick of keys along the path; `None` if there is no path.
    #[inline]
    pub fn follow(&mut self, finder: &mut Pathfinder, seen: &Observation<'_>) -> Option<Keys> {
        self.route?;
        let scripted = self.play_script();
        Some(scripted.unwrap_or_else(|| self.decide(finder, seen)))
    }

    /// One tick without a path; `None` if the player is on the ground, where waiting cannot help.
    pub fn steer_to_landing(&mut self) -> Option<Keys> {
        let motion = self.motion.filter(|motion| !motion.shape.on_ground)?;
        Some(self.play_script().unwrap_or_else(|| self.recover(motion)))
    }

    #[inline]
    pub(crate) fn play_script(&mut self) -> Option<Keys> {
        let &(keys, _) = self.script.get(self.played)?;
        self.played += 1;
        self.is_scripted = true;
        Some(keys)
    }

    #[inline(never)]
    fn decide(&mut self, finder: &mut Pathfinder, seen: &Observation<'_>) -> Keys {
        self.drop_script();
        let Some(motion) = self.motion else {
            return Keys::NONE;
        };
        if !motion.shape.on_ground {
            return self.recover(motion);
        }
        let stop = steer(&motion, motion.shape.x);
        let Some(node) = self.map.node_under(motion.shape.x, motion.shape.y) else {
            self.drop_route();
            return stop;
        };
        for _ in 0..MAX_REPLANS {
            let Some(at) = self.locate(finder, node, seen) else {
                self.drop_route();
                break;
            };
            if let Some(keys) = self.advance_on_ground(motion, at) {
                return keys;
            }
        }
        stop
    }

    /// The position of `node` in the path, which is planned again if it no longer serves.
    /// `None` if the path is finished or lost.
    pub(super) fn locate(
        &mut self,
        finder: &mut Pathfinder,
        node: Node,
        seen: &Observation<'_>,
    ) -> Option<usize> {
        let route = self.route.as_mut()?;
        let is_here = |&at: &usize| self.path[at].to == node;
        let at = (route.at..self.path.len())
            .find(is_here)
            .or_else(|| (0..route.at).rfind(is_here));
        let end = self.path[self.path.len() - 1].to;
        let sees_more = route.target.is_frontier()
            && self.map.width() > route.planned_on
            && end.column - node.column <= LOOKAHEAD;
        match at {
            _ if node == end && !sees_more => None,
            Some(at) if !route.stale && !sees_more => {
                route.at = at;
                Some(at)
            }
            _ => {
                let target = route.target;
                self.plan(finder, target, node, seen).then_some(0)
            }
        }
    }

    /// The position of the last node that the path walks to from `at`, before it leaps or turns.
    pub(crate) fn end_of_walk(&self, at: usize) -> usize {
        let ahead = &self.path[at + 1..];
        at + ahead
            .iter()
            .take_while(|link| link.kind == LinkKind::Walk && link.side == ahead[0].side)
            .count()
    }

    fn landing(&self, at: usize) -> Landing {
        Landing::new(
            &self.map,
            self.path[at].to,
            self.path[self.end_of_walk(at)].to,
        )
    }

    /// The path's present platform and the two after it, the furthest first.
    pub(super) fn landings(&self) -> [Option<Landing>; 3] {
        let after =
            |at: Option<usize>| Some(self.end_of_walk(at?) + 1).filter(|&at| at < self.path.len());
        let here = self.route.map(|route| route.at);
        [after(after(here)), after(here), here].map(|at| at.map(|at| self.landing(at)))
    }

    /// Keys for a player on the ground; `None` if the next link turns out to be impossible.
    fn advance_on_ground(&mut self, motion: Motion, at: usize) -> Option<Keys> {
        let last = self.end_of_walk(at);
        let from = self.path[last].to;
        let must_visit_goal = self
            .route
            .is_some_and(|route| (at + 1..=last).contains(&route.goal));
        let Some(&link) = self.path.get(last + 1).filter(|link| {
            link.kind != LinkKind::Walk && last - at <= TAKE_OFF_RANGE as usize && !must_visit_goal
        }) else {
            return Some(steer(&motion, from.x()));
        };
        if link.kind == LinkKind::Stunt {
            return self.perform(motion, from, link.to);
        }
        let landing = self.landing(last + 1);
        let mut rollout = Rollout::new(&self.map, &mut self.script);
        if rollout.leap(motion, from, link, landing) {
            self.attempt = Some((from, link.to));
            if link.kind == LinkKind::BreakJump {
                self.learned.record(from, link.to, 1);
                self.mark_route_stale();
            }
            return self.play_script();
        }
        self.drop_script();
        self.learned.record(from, link.to, MAX_FAILURES);
        self.mark_route_stale();
        None
    }

    /// Starts a macro move. One that does not work from here is forgotten.
    fn perform(&mut self, motion: Motion, from: Node, to: Node) -> Option<Keys> {
        let mut known = self.learned.macro_moves.iter();
        if let Some(&macro_move) = known.find(|it| (it.from, it.to) == (from, to)) {
            if Rollout::new(&self.map, &mut self.script).macro_move(motion, &macro_move) {
                self.attempt = Some((from, to));
                return self.play_script();
            }
            self.learned.macro_moves.retain(|it| *it != macro_move);
        }
        self.drop_script();
        self.mark_route_stale();
        None
    }

    /// Keys for a player in mid-air: to the path's next platform, its present one, or any.
    fn recover(&mut self, motion: Motion) -> Keys {
        self.drop_script();
        let landings = self.landings();
        let next = self
            .route
            .map(|route| (self.end_of_walk(route.at) + 1).min(self.path.len() - 1));
        let is_leftward = next.is_some_and(|next| self.path[next].side < 0);
        let side = if is_leftward { -1.0 } else { 1.0 };
        let mut rollout = Rollout::new(&self.map, &mut self.script);
        if !landings
            .into_iter()
            .flatten()
            .any(|landing| rollout.glide(motion, landing))
        {
            rollout.glide_to(motion, side, |_| true);
        }
        self.play_script().unwrap_or(Keys::RIGHT | Keys::SPEED)
    }
}
