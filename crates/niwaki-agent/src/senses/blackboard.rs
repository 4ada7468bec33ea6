//! The memory that every tree has, with or without a map.

use niwaki_platformer::Observation;

use super::movement::Movement;
use super::traps::Traps;

/// Ticks in one column after which the player counts as stuck.
const STUCK_AFTER: u8 = 40;

/// What a player without a map remembers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Blackboard {
    pub stuck: StuckDetector,
    pub movement: Movement,
    pub traps: Traps,
}

impl Blackboard {
    #[inline]
    pub fn observe(&mut self, seen: &Observation<'_>) {
        self.stuck.update(seen.cell().0);
        self.movement.update(seen.position());
    }
}

/// Counts the ticks for which the benchmark's "cells passed" has not changed. That is the player's
/// column of one tick ago.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct StuckDetector {
    /// The columns of the last two observations, the latest first.
    columns: Option<[i32; 2]>,
    ticks_unchanged: u8,
}

impl StuckDetector {
    pub fn is_stuck(&self) -> bool {
        self.ticks_unchanged == STUCK_AFTER
    }

    /// The player's column of one tick ago.
    pub fn earlier_column(&self) -> i32 {
        self.columns.map_or(0, |it| it[1])
    }

    #[inline]
    fn update(&mut self, column: i32) {
        self.ticks_unchanged = match self.columns {
            Some([last, before]) if last == before => (self.ticks_unchanged + 1).min(STUCK_AFTER),
            _ => 0,
        };
        self.columns = Some([column, self.columns.map_or(column, |[last, _]| last)]);
    }
}
