//! Evaluates all the cheap conditions in one batch, for a lockstep group. The batch costs about as
//! much as two separate calls.

use niwaki_bt::{Answers, Call};
use niwaki_platformer::{Kind, Observation};

use super::leaf::Behaviour::{Body, Condition, PathCondition};
use super::table::LEAVES;
use crate::state::State;

/// A body condition is batched only if its window is within this many cells of the player.
const RANGE: i32 = 5;
const SIDE: usize = 2 * RANGE as usize + 1;

/// The batched [`Body`] leaves, as bit sets in which bit `n` stands for leaf `n`.
struct BodyConditions {
    all: u16,
    /// Those that look at each cell, by column and row.
    of_cell: [[u16; SIDE]; SIDE],
    /// Those that look for each kind, by its id.
    of_kind: [u16; 32],
}

const fn is_in_range((first, last): (i32, i32)) -> bool {
    -RANGE <= first && last <= RANGE
}

static BODY_CONDITIONS: BodyConditions = {
    let mut conditions = BodyConditions {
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
            conditions.all |= 1 << leaf;
            let mut column = window.columns().0;
            while column <= window.columns().1 {
                let mut row = window.rows().0;
                while row <= window.rows().1 {
                    conditions.of_cell[(column + RANGE) as usize][(row + RANGE) as usize] |=
                        1 << leaf;
                    row += 1;
                }
                column += 1;
            }
            let mut id = 0;
            while id < 32 {
                conditions.of_kind[id] |= ((kinds.ids() >> id & 1) as u16) << leaf;
                id += 1;
            }
        }
        leaf += 1;
    }
    conditions
};

/// The indices of the leaves that are marked as [cheap](super::leaf::Leaf::is_cheap).
const CHEAP_CONDITIONS: &[usize] = {
    const FOUND: ([usize; LEAVES.len()], usize) = {
        let (mut cheap, mut count, mut leaf) = ([0; LEAVES.len()], 0, 0);
        while leaf < LEAVES.len() {
            if LEAVES[leaf].is_cheap {
                cheap[count] = leaf;
                count += 1;
            }
            leaf += 1;
        }
        (cheap, count)
    };
    FOUND.0.split_at(FOUND.1).0
};

/// Whether this is a [`Body`] leaf that is in the batch.
#[inline(always)]
pub(crate) fn is_batched_body_condition(leaf: usize) -> bool {
    BODY_CONDITIONS.all.unbounded_shr(leaf as u32) & 1 != 0
}

/// Adds the result of every batched condition to `answers`, and returns that of `call`, which must
/// be one of them.
#[inline(always)]
pub(crate) fn evaluate_batch(
    state: &State,
    seen: &Observation<'_>,
    call: Call<'_>,
    answers: &mut Answers,
) -> bool {
    let matching = |kind: Kind, column: i32, row: i32| {
        let of_column = BODY_CONDITIONS.of_cell.get((column + RANGE) as usize);
        let of_cell = of_column.and_then(|rows| rows.get((row + RANGE) as usize));
        of_cell.map_or(0, |leaves| {
            leaves & BODY_CONDITIONS.of_kind[usize::from(kind.id())]
        })
    };
    let mut leaves = u128::from(BODY_CONDITIONS.all);
    let mut holding = u128::from(seen.mark_bodies(matching));
    for &leaf in CHEAP_CONDITIONS {
        let holds = if let Condition(holds) = LEAVES[leaf].behaviour {
            holds(&state.board, seen, &call)
        } else if let PathCondition(holds) = LEAVES[leaf].behaviour {
            holds(&state.navigator, seen, &call)
        } else {
            unreachable!("a cheap leaf is a condition")
        };
        leaves |= 1 << leaf;
        holding |= u128::from(holds) << leaf;
    }
    answers.add(leaves, holding);
    holding >> call.leaf() & 1 != 0
}
