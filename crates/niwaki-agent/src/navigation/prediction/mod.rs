//! The predictive controller: it predicts where enemies will be, and simulates the player's moves
//! against them.
//!
//! The [`Predictor`] is its state, which is updated from observations alone. `tracks` follows each
//! body and forecasts it for [`HORIZON`] ticks, `simulation` plays keys against the forecasts, and
//! `choice` picks the best of a set of short moves. The leaves are methods of the [`LocalPlanner`], in
//! `moves` (evading and jumping), `shots` (firing), `detours` (paths to coins, power-ups and
//! enemies) and `walls` (where the graph ends).

#![expect(
    clippy::wildcard_enum_match_arm,
    reason = "the game's kinds of body are fixed"
)]

mod choice;
mod detours;
mod moves;
mod shots;
mod simulation;
mod tracks;
mod walls;

use niwaki_platformer::{Keys, Mode, Observation, TICKS_PER_SECOND};

use crate::navigation::graph::{Changes, recycled};
use crate::navigation::navigator::Navigator;
use crate::navigation::pathfinding::Pathfinder;
use crate::navigation::steering::brake;
use detours::Detours;
use tracks::Tracks;
use walls::Wall;

pub(crate) use moves::Reward;

/// The most ticks that are predicted.
pub(super) const HORIZON: usize = 32;
/// A hurt player is safe for this many ticks, unless it stomps or kicks.
const SAFE_TICKS: u8 = 32;
/// The time limit, in ticks, for which a tree's guess at a level's length is meant.
const USUAL_TICKS: f64 = 1500.0;
/// Extra ticks that count as left during a detour, so that it is not started and dropped by turns.
const DETOUR_GRACE_TICKS: f64 = 25.0;

/// What a predictive player remembers, beyond its navigator.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Predictor {
    /// The ticks so far. Because of it no two states are equal, so the skipping of repeated states
    /// cannot pass over a leaf's reading of the clock.
    ticks: u32,
    /// The ticks on the clock at the start.
    allowed: u32,
    mode: Option<Mode>,
    /// Only the player moves in the tick after a change of mode.
    is_paused: bool,
    safe_ticks: u8,
    /// The ticks until the last fireball should have hit.
    reloading: u8,
    /// The tick in which the move under way ends, and whether it knowingly leads to a hurt.
    chosen: Option<(u32, bool)>,
    wall: Option<Wall>,
    detours: Detours,
    tracks: Tracks,
}

impl Predictor {
    /// An empty predictor that reuses these allocations.
    pub fn recycled(&mut self) -> Self {
        let mut blank = Self::default();
        blank.tracks.all = recycled(&mut self.tracks.all);
        blank.tracks.spawns = recycled(&mut self.tracks.spawns);
        blank.detours.tries = recycled(&mut self.detours.tries);
        blank
    }

    /// Starts a tick, once the navigator has.
    #[inline(never)]
    pub fn observe(&mut self, navigator: &Navigator, changes: Changes, seen: &Observation<'_>) {
        if self.ticks == 0 {
            self.allowed = (seen.time_left() + 1) * TICKS_PER_SECOND;
        }
        self.ticks += 1;
        let has_struck = self
            .tracks
            .observe(&navigator.map, changes, self.is_paused, seen);
        let before = self.mode.replace(seen.mode()).unwrap_or(seen.mode());
        self.is_paused = before != seen.mode();
        self.safe_ticks = if seen.mode() < before {
            SAFE_TICKS
        } else if has_struck {
            0
        } else {
            self.safe_ticks.saturating_sub(1)
        };
        self.reloading = self.reloading.saturating_sub(1);
        self.wall.take_if(|wall| {
            changes.height || changes.blocks && wall.breaks_roof || seen.cell().0 > wall.column + 1
        });
        let left = (navigator.script.len() - navigator.played) as u32;
        self.chosen
            .take_if(|&mut (end, _)| left == 0 || self.ticks + left != end);
    }

    /// The positions that are predicted for each enemy and power-up, a tick apart.
    pub fn forecasts(&self) -> impl Iterator<Item = &[(f32, f32)]> {
        self.tracks.predicted().map(|track| &track.forecast[..])
    }

    /// The ticks that are left, a grace that counts as left too, and the ticks needed to `column` at
    /// `pace` ticks for ten columns. No observation shows how long a level is. With a longer clock
    /// than usual it is taken to be longer in proportion.
    pub fn time(
        &self,
        navigator: &Navigator,
        column: f64,
        pace: f64,
        seen: &Observation<'_>,
    ) -> [f64; 3] {
        let distance =
            column * (f64::from(self.allowed) / USUAL_TICKS).max(1.0) - f64::from(seen.cell().0);
        let grace = if navigator.is_on_detour() {
            DETOUR_GRACE_TICKS
        } else {
            0.0
        };
        [
            f64::from(self.allowed.saturating_sub(self.ticks)),
            grace,
            distance * pace / 10.0,
        ]
    }

    /// Whether `column` lies ahead, and the clock would last to it.
    pub fn has_time(
        &self,
        navigator: &Navigator,
        column: f64,
        pace: f64,
        seen: &Observation<'_>,
    ) -> bool {
        let [left, grace, needed] = self.time(navigator, column, pace, seen);
        needed > 0.0 && left + grace > needed
    }

    /// Whether the move under way is known to lead to a hurt.
    fn accepts_hurt(&self) -> bool {
        self.chosen.is_some_and(|(_, is_hurt)| is_hurt)
    }

    /// Whether nothing can hurt the player just now.
    pub fn is_safe(&self) -> bool {
        self.safe_ticks > 1
    }
}

/// The state and the caches that a predictive leaf works with, borrowed for one call.
pub(crate) struct LocalPlanner<'a> {
    pub predictor: &'a mut Predictor,
    pub navigator: &'a mut Navigator,
    pub finder: &'a mut Pathfinder,
    pub seen: &'a Observation<'a>,
}

impl LocalPlanner<'_> {
    /// One tick along the path. Without one, the player lands safely and stops.
    pub fn go(&mut self) -> Option<Keys> {
        if let Some(keys) = self.jump_at_roof() {
            return Some(keys);
        }
        let navigator = &mut *self.navigator;
        let keys = navigator
            .play_script()
            .or_else(|| navigator.follow(self.finder, self.seen));
        let keys = keys.filter(|_| navigator.is_scripted || navigator.is_following());
        keys.or_else(|| navigator.steer_to_landing())
            .or(navigator.motion.as_ref().map(brake))
    }

    /// Lets the follower work out its next keys, and returns the first without pressing it.
    fn prepare(&mut self) -> Option<Keys> {
        let keys = self.go();
        self.navigator.played -= usize::from(std::mem::take(&mut self.navigator.is_scripted));
        keys
    }

    /// Whether the player is on the ground, and not in the middle of a run-up or a move.
    fn is_free(&self) -> bool {
        self.seen.on_ground() && self.navigator.played >= self.navigator.script.len()
    }
}
