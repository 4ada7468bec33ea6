//! Traps and gaps as the agent of the papers' authors sees them. Unlike `traps`, this seldom leads out of a dead end.
//!
//! Rows and columns count from the player's cell, and rows are negative upward. A coin counts as an obstacle.

use niwaki_bt::Status;
use niwaki_platformer::{Feature, Keys, Kinds, Mode, Observation, SIGHT, Window};

use super::blackboard::StuckDetector;
use super::side::{LEFT, RIGHT, Side};

/// How far it looks for a roof, for the wall of a trap, and for gaps.
const ROOF_RANGE: i32 = 10;
const TRAP_RANGE: i32 = 9;
const GAP_RANGE: i32 = 5;
/// The ticks for which it waits under a gap, on the way to the left and to the right.
const WAIT_TICKS: [u8; 2] = [10, 15];

/// The obstacles of one column.
#[derive(Clone, Copy)]
struct Column(u32);

impl Column {
    #[inline]
    fn at(offset: i32, seen: &Observation<'_>) -> Self {
        let level_rows = u64::from(seen.rows(offset, Feature::Obstacle)) << 32;
        Self((level_rows >> (32 + seen.cell().1 - SIGHT).clamp(0, 63)) as u32)
    }

    const fn mask(top: i32, bottom: i32) -> u32 {
        ((2 << (bottom + SIGHT)) - 1) & !((1 << (top + SIGHT)) - 1)
    }

    fn is_free(self, top: i32, bottom: i32) -> bool {
        self.0 & Self::mask(top, bottom) == 0
    }

    fn has_ledge(self) -> bool {
        !self.is_free(-3, -2)
    }

    /// Whether the player fits through it somewhere below the `roof`.
    fn has_passage(self, roof: i32, is_small: bool) -> bool {
        let free = !self.0 & Self::mask(roof + 1, 0);
        let fitting = if is_small { free } else { free & free << 1 };
        fitting & Self::mask(-4, 0) != 0
    }

    /// Whether the player fits on its ledge.
    fn has_room(self, is_small: bool) -> bool {
        let top = if self.is_free(-2, -2) { -5 } else { -4 };
        self.is_free(top, top + i32::from(!is_small))
    }
}

/// Where a trap was last seen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sighting {
    roof: i32,
    column: i32,
}

/// The columns whose gaps lead back into a trap, as the latest few ranges.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Bans([Option<(i32, i32)>; 4]);

impl Bans {
    fn contains(&self, column: i32) -> bool {
        self.0
            .iter()
            .flatten()
            .any(|it| (it.0..=it.1).contains(&column))
    }

    fn with(mut self, first: i32, last: i32) -> Self {
        match self
            .0
            .iter_mut()
            .flatten()
            .find(|it| it.0 <= last + 1 && first <= it.1 + 1)
        {
            Some(range) => *range = (range.0.min(first), range.1.max(last)),
            None => {
                self.0.rotate_right(1);
                self.0[0] = Some((first, last));
            }
        }
        self
    }

    fn beyond(self, column: i32) -> Self {
        Self(self.0.map(|range| {
            range
                .map(|it| (it.0.max(column + 1), it.1))
                .filter(|it| it.0 <= it.1)
        }))
    }
}

/// What that agent remembers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct OriginalTraps {
    /// The player's column of the tick before, from which all stored columns count.
    column: i32,
    /// The side of the trap that the player is in.
    trap: Option<Side>,
    /// For the left and for the right.
    sightings: [Sighting; 2],
    /// A bit for each column with a gap, from `GAP_RANGE + 1` columns left of `gaps_at`.
    gaps: u16,
    gaps_at: i32,
    bans: Bans,
    /// The gap that it is walking to.
    target: Option<i32>,
    /// It presses a direction only in every second tick of a walk.
    is_resting: bool,
    ticks_waited: u8,
    /// Whether the walk has failed, which it tells a tick later.
    has_failed: bool,
}

fn index(side: Side) -> usize {
    usize::from(side == RIGHT)
}

impl OriginalTraps {
    /// In the air, traps and gaps stay as they were.
    #[inline(never)]
    pub fn observe(&mut self, stuck: &StuckDetector, seen: &Observation<'_>) {
        self.column = stuck.earlier_column();

        if seen.on_ground() {
            let is_small = seen.mode() == Mode::Small;
            self.find_trap(is_small, seen);
            self.find_gaps(is_small, seen);
        }
    }

    fn find_trap(&mut self, is_small: bool, seen: &Observation<'_>) {
        let overhead = Column::at(0, seen).0 & Column::mask(-ROOF_RANGE, 0);
        self.trap = overhead.checked_ilog2().and_then(|bit| {
            let roof = bit as i32 - SIGHT;
            let is_closed = |&side: &Side| {
                for column in (1..=TRAP_RANGE).map(|it| Column::at(it * side, seen)) {
                    if !column.has_passage(roof, is_small) {
                        return true;
                    } else if column.is_free(roof, roof) {
                        break;
                    }
                }
                false
            };
            let side = [RIGHT, LEFT].into_iter().find(is_closed)?;
            self.sightings[index(side)] = Sighting {
                roof,
                column: self.column,
            };
            Some(side)
        });
    }

    /// A gap is the column to the left of where a ledge begins.
    fn find_gaps(&mut self, is_small: bool, seen: &Observation<'_>) {
        let mut had_ledge = false;
        (self.gaps, self.gaps_at) = (0, self.column);
        for offset in -GAP_RANGE..=GAP_RANGE {
            let (ledge, gap) = (Column::at(offset, seen), offset - 1);
            let mut way = gap.min(0)..=(gap - 1).max(0);
            if ledge.has_ledge()
                && !had_ledge
                && ledge.has_room(is_small)
                && (gap == 0 || way.all(|it| Column::at(it, seen).is_free(-1, 0)))
            {
                self.gaps |= 1 << (offset + GAP_RANGE);
            }
            had_ledge = ledge.has_ledge();
        }
    }

    /// The columns of the gaps, from the left.
    fn gaps(&self) -> impl DoubleEndedIterator<Item = i32> {
        let bits = 0..(u16::BITS - self.gaps.leading_zeros()) as i32;
        bits.filter(|bit| self.gaps >> bit & 1 != 0)
            .map(|bit| self.gaps_at + bit - GAP_RANGE - 1)
    }

    pub fn is_trap(&self, side: Side, seen: &Observation<'_>) -> bool {
        self.trap == Some(side) && (side == RIGHT || seen.on_ground())
    }

    pub fn has_gap(&self, side: Side) -> bool {
        self.gaps()
            .any(|gap| (gap - self.column) * side > 0 && !self.bans.contains(gap))
    }

    /// Whether the player is out from under that side's roof. If not, the gaps on its way back are banned.
    pub fn has_trap_ended(&mut self, side: Side, seen: &Observation<'_>) -> bool {
        let Sighting { roof, column } = self.sightings[index(side)];
        let has_ended = seen.on_ground() && Column::at(0, seen).is_free(roof, roof);
        if has_ended {
            self.bans = self.bans.beyond(self.column);
        } else if seen.on_ground() {
            self.bans = self
                .bans
                .with(column.min(self.column), column.max(self.column));
        }
        has_ended
    }

    /// One tick of walking to a gap and waiting under it.
    #[inline(never)]
    pub fn go_to_gap(
        &mut self,
        side: Side,
        resumed: bool,
        is_stuck: bool,
        seen: &Observation<'_>,
    ) -> (Status, Keys) {
        if std::mem::take(&mut self.has_failed) && resumed {
            return (Status::Failure, Keys::NONE);
        }
        self.is_resting = !(self.is_resting && resumed);
        let (here, is_open) = (self.column, Column::at(0, seen).is_free(-3, -1));
        let is_there = self.target == Some(here);
        if !(is_there && is_open) {
            let ahead = self.gaps().find(|gap| (gap - here) * side > 0);
            let other = self.gaps().rfind(|&gap| is_there && gap != here);
            self.target = other.or(ahead).or(self.target);
        }
        let Some(target) = self.target else {
            self.has_failed = true;
            return (Status::Running, Keys::NONE);
        };
        let ahead = Window::new(if target < here { (-2, -1) } else { (1, 2) }, (-1, 0));
        let jumps = is_stuck || seen.any_body(Kinds::ENEMIES, ahead);
        let jump = if jumps { Keys::JUMP } else { Keys::NONE };
        if target != here {
            self.ticks_waited = 0;
            let walk = if target > here {
                Keys::RIGHT
            } else {
                Keys::LEFT
            };
            return (
                Status::Running,
                if self.is_resting { jump } else { jump | walk },
            );
        }
        self.ticks_waited += u8::from(!jumps);
        if jumps || self.ticks_waited < WAIT_TICKS[index(side)] {
            return (Status::Running, jump);
        }
        (self.target, self.ticks_waited) = (None, 0);
        self.has_failed = !(is_open && Column::at(1, seen).has_ledge());
        (
            if self.has_failed {
                Status::Running
            } else {
                Status::Acted
            },
            Keys::NONE,
        )
    }
}
