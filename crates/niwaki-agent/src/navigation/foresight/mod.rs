//! The predictive controller: it tracks enemies, and tries the player's keys against their tracks.
//!
//! Like the navigator it reads only observations. No trial looks more than [`HORIZON`] ticks ahead.

#![expect(
    clippy::wildcard_enum_match_arm,
    reason = "the game's kinds of body are fixed"
)]

mod choice;
mod errands;
mod moves;
mod shots;
mod tracks;
mod trial;
mod walls;

use niwaki_platformer::{Keys, Mode, Observation, TICKS_PER_SECOND};

use super::map::{Changes, recycled};
use super::navigator::Navigator;
use super::pathfinder::Pathfinder;
use errands::Errands;
pub(crate) use moves::Prize;
use tracks::Tracks;
use walls::Wall;

/// The most ticks that are foreseen.
pub(super) const HORIZON: usize = 32;
/// A hurt player is safe for this many ticks.
const SAFE_TICKS: u8 = 32;
/// The clock for which a tree's guess at a level's length is meant.
const USUAL_TICKS: f64 = 1500.0;
/// The ticks for which an errand may overdraw the clock, so that it is not begun and dropped by turns.
const GRACE: f64 = 25.0;

/// What a predictive player remembers, beyond its navigator.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Foresight {
    /// It counts the ticks, so no state comes twice, and repetition cannot skip past a reading of the clock.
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
    errands: Errands,
    tracks: Tracks,
}

impl Foresight {
    /// A blank one in the same memory.
    pub fn recycled(&mut self) -> Self {
        let mut blank = Self::default();
        blank.tracks.all = recycled(&mut self.tracks.all);
        blank.tracks.lairs = recycled(&mut self.tracks.lairs);
        blank.errands.tries = recycled(&mut self.errands.tries);
        blank
    }

    /// Starts a tick, once the navigator has.
    #[inline(never)]
    pub fn observe(&mut self, navigator: &Navigator, changes: Changes, seen: &Observation<'_>) {
        if self.ticks == 0 {
            self.allowed = (seen.time_left() + 1) * TICKS_PER_SECOND;
        }
        self.ticks += 1;
        self.tracks
            .observe(&navigator.map, changes, self.is_paused, seen);
        let before = self.mode.replace(seen.mode()).unwrap_or(seen.mode());
        self.is_paused = before != seen.mode();
        self.safe_ticks = if seen.mode() < before {
            SAFE_TICKS
        } else {
            self.safe_ticks.saturating_sub(1)
        };
        self.reloading = self.reloading.saturating_sub(1);
        self.wall
            .take_if(|wall| changes.height || seen.cell().0 > wall.column + 1);
        let left = (navigator.script.len() - navigator.played) as u32;
        self.chosen
            .take_if(|&mut (end, _)| left == 0 || self.ticks + left != end);
    }

    /// The positions that are foreseen for each enemy and power-up, a tick apart.
    pub fn forecasts(&self) -> impl Iterator<Item = &[(f32, f32)]> {
        self.tracks
            .all
            .iter()
            .filter(|track| track.is_foreseen)
            .map(|track| &track.forecast[..])
    }

    /// The ticks that are left, and those needed to `column` at `pace` ticks for ten columns. No observation
    /// shows how long a level is. With a longer clock than usual it is taken to be longer in proportion.
    pub fn time(
        &self,
        navigator: &Navigator,
        column: f64,
        pace: f64,
        seen: &Observation<'_>,
    ) -> (f64, f64) {
        let distance =
            column * (f64::from(self.allowed) / USUAL_TICKS).max(1.0) - f64::from(seen.cell().0);
        let grace = if navigator.is_on_errand() { GRACE } else { 0.0 };
        (
            f64::from(self.allowed.saturating_sub(self.ticks)) + grace,
            distance * pace / 10.0,
        )
    }

    /// Whether `column` lies ahead, and the clock would last to it.
    pub fn has_time(
        &self,
        navigator: &Navigator,
        column: f64,
        pace: f64,
        seen: &Observation<'_>,
    ) -> bool {
        let (left, needed) = self.time(navigator, column, pace, seen);
        needed > 0.0 && left > needed
    }

    /// Whether nothing can hurt the player just now.
    pub fn is_safe(&self) -> bool {
        self.safe_ticks > 1
    }
}

/// All that a predictive leaf works with.
pub(crate) struct Pilot<'a> {
    pub foresight: &'a mut Foresight,
    pub navigator: &'a mut Navigator,
    pub finder: &'a mut Pathfinder,
    pub seen: &'a Observation<'a>,
}

impl Pilot<'_> {
    /// One tick along the path. Without one, the player lands safely and stops.
    pub fn go(&mut self) -> Option<Keys> {
        let navigator = &mut *self.navigator;
        let keys = navigator
            .play_script()
            .or_else(|| navigator.follow(self.finder, self.seen));
        let keys = keys.filter(|_| navigator.is_scripted || navigator.is_following());
        keys.or_else(|| navigator.steady())
            .or(navigator.motion.as_ref().map(choice::brake))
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
