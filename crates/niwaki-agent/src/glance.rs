//! Answers the cheap conditions all at once, which costs about as much as calling two of them.

use niwaki_bt::{Answers, Call};
use niwaki_platformer::{Kind, Observation};

use crate::leaf::Behaviour::{Body, Condition, PathCondition};
use crate::leaves::LEAVES;
use crate::state::State;

/// A glance goes no further from the player.
const RANGE: i32 = 5;
const SIDE: usize = 2 * RANGE as usize + 1;

/// The [`Body`] leaves that a glance answers, in sets whose bit `n` stands for leaf `n`.
struct Watchers {
    all: u16,
    /// Those that look at each cell, by column and row.
    of_cell: [[u16; SIDE]; SIDE],
    /// Those that look for each kind, by its id.
    of_kind: [u16; 32],
}

const fn is_in_range((first, last): (i32, i32)) -> bool {
    -RANGE <= first && last <= RANGE
}

static WATCHERS: Watchers = {
    let mut watchers = Watchers {
        all: 0,
        of_cell: [[0; SIDE]; SIDE],
        of_kind: [0; 32],
    };
    let mut leaf = 0;
    while leaf < u16::BITS as usize {
        if let Body(kinds, window) = LEAVES[leaf].behaviour
            && is_in_range(window.columns())
            && is_in_range(window.rows())
        {
            watchers.all |= 1 << leaf;
            let mut column = window.columns().0;
            while column <= window.columns().1 {
                let mut row = window.rows().0;
                while row <= window.rows().1 {
                    watchers.of_cell[(column + RANGE) as usize][(row + RANGE) as usize] |=
                        1 << leaf;
                    row += 1;
                }
                column += 1;
            }
            let mut id = 0;
            while id < 32 {
                watchers.of_kind[id] |= ((kinds.ids() >> id & 1) as u16) << leaf;
                id += 1;
            }
        }
        leaf += 1;
    }
    watchers
};

/// The numbers of the leaves that are marked as [flags](crate::leaf::Leaf::is_flag).
const FLAGS: &[usize] = {
    const FOUND: ([usize; LEAVES.len()], usize) = {
        let (mut flags, mut count, mut leaf) = ([0; LEAVES.len()], 0, 0);
        while leaf < LEAVES.len() {
            if LEAVES[leaf].is_flag {
                flags[count] = leaf;
                count += 1;
            }
            leaf += 1;
        }
        (flags, count)
    };
    FOUND.0.split_at(FOUND.1).0
};

/// Whether this is a [`Body`] leaf that a glance answers.
#[inline(always)]
pub(crate) fn is_watcher(leaf: usize) -> bool {
    WATCHERS.all.unbounded_shr(leaf as u32) & 1 != 0
}

/// Adds the answers of the watchers and the flags, and returns that of `call`, which is one of them.
#[inline(always)]
pub(crate) fn glance(
    state: &State,
    seen: &Observation<'_>,
    call: Call<'_>,
    answers: &mut Answers,
) -> bool {
    let watching = |kind: Kind, column: i32, row: i32| {
        let of_column = WATCHERS.of_cell.get((column + RANGE) as usize);
        let of_cell = of_column.and_then(|rows| rows.get((row + RANGE) as usize));
        of_cell.map_or(0, |leaves| {
            leaves & WATCHERS.of_kind[usize::from(kind.id())]
        })
    };
    let mut leaves = u128::from(WATCHERS.all);
    let mut holding = u128::from(seen.mark_bodies(watching));
    for &leaf in FLAGS {
        let holds = if let Condition(holds) = LEAVES[leaf].behaviour {
            holds(&state.board, seen, &call)
        } else if let PathCondition(holds) = LEAVES[leaf].behaviour {
            holds(&state.navigator, seen, &call)
        } else {
            unreachable!("a flag is a condition")
        };
        leaves |= 1 << leaf;
        holding |= u128::from(holds) << leaf;
    }
    answers.add(leaves, holding);
    holding >> call.leaf() & 1 != 0
}
