//! Finds the box around the player whose things tell best where a rule would save something.
//!
//! With one side of the box fixed, a state's things become a row of bits, and all 120 choices of the other
//! side are judged in one pass over the states. The two sides take turns.

use niwaki_ge::Random;
use niwaki_play::Nearby;

use super::clause::{Clause, State, ends_of};
use super::conjunction::discounted;
use crate::chance::choose;
use crate::edit::{CellSide, side_size};

const SIDE: usize = Nearby::SIDE;

/// The things of one kind in some states.
pub(crate) struct Patterns {
    kind: usize,
    /// Each different pattern, as it is and with x and y exchanged.
    distinct: Vec<[Nearby; 2]>,
    /// The index of each state's.
    index_of: Vec<usize>,
}

impl Patterns {
    /// `None` if all the states have the same.
    pub fn new(kind: usize, states: &[&State]) -> Option<Self> {
        let (mut known, mut distinct) = (foldhash::HashMap::default(), Vec::new());
        let index = |state: &&State| {
            let pattern = state.nearby[kind];
            *known.entry(pattern).or_insert_with(|| {
                distinct.push([pattern, pattern.transposed()]);
                distinct.len() - 1
            })
        };
        let index_of = states.iter().map(index).collect();
        (distinct.len() > 1).then_some(Self {
            kind,
            distinct,
            index_of,
        })
    }

    /// A good box, with the discounted saving of the states in which it holds. It starts from a thing near the
    /// player in a random state that the box should hit.
    pub fn best(
        &self,
        savings: &[(usize, f64)],
        is_negated: bool,
        random: &mut Random,
    ) -> Option<(f64, Clause)> {
        let mut sums = vec![0.0; self.distinct.len()];
        savings
            .iter()
            .for_each(|&(state, saving)| sums[self.index_of[state]] += saving);
        let total: f64 = sums.iter().sum();
        let weighted = Vec::from_iter(self.distinct.iter().zip(sums).filter(|it| it.1 != 0.0));
        let sign = if is_negated { -1.0 } else { 1.0 };
        let drawn =
            (0..8).filter_map(|_| choose(&weighted[..], random).filter(|it| !it.0[0].is_empty()));
        let start = drawn.max_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)))?;
        let mut sides = near_cell(&start.0[0], random)?.map(|it| [it; 2]);
        let (first, mut saving) = (random.below(2), 0.0);
        for axis in [first, 1 - first, first] {
            let [low, high] = sides[1 - axis].map(|it| (it + Nearby::REACH) as usize);
            let rows = weighted.iter().map(|(both, saving)| {
                (
                    both[axis].0[low..=high]
                        .iter()
                        .fold(0, |all, row| all | row),
                    *saving,
                )
            });
            let missed = savings_missed(rows);
            let judged = (0..SIDE)
                .flat_map(|low| (low..SIDE).map(move |high| [low, high]))
                .map(|[low, high]| {
                    let ends = [low, high].map(|it| it as i32 - Nearby::REACH);
                    let kept = if is_negated {
                        missed[low][high]
                    } else {
                        total - missed[low][high]
                    };
                    (
                        discounted(
                            kept,
                            side_size(&ends_of(ends, CellSide::WHOLE)) as f64 / 2.0,
                        ),
                        ends,
                    )
                });
            // An end at the edge is open, so a side cannot be that cell alone and closed.
            let judged =
                judged.filter(|(_, [low, high])| *low < Nearby::REACH && *high > -Nearby::REACH);
            (saving, sides[axis]) = judged.max_by(|a, b| a.0.total_cmp(&b.0))?;
        }
        Some((saving, Clause::of_box(self.kind, sides, is_negated)))
    }
}

/// One of the cells, of which the nearer are likelier.
pub(crate) fn near_cell(cells: &Nearby, random: &mut Random) -> Option<[i32; 2]> {
    let blurred = cells.cells().map(|[x, y]| {
        (
            f64::from(1 + x.abs() + y.abs()) * (0.3 + random.uniform()),
            [x, y],
        )
    });
    blurred.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}

/// For each first and last bit, the total saving of the rows that have no bit from the one to the other.
fn savings_missed(rows: impl Iterator<Item = (u16, f64)>) -> [[f64; SIDE]; SIDE] {
    let mut sums = [[0.0; SIDE]; SIDE];
    for (row, saving) in rows {
        let mut empty = !row & ((1 << SIDE) - 1);
        while empty != 0 {
            let first = empty.trailing_zeros();
            let end = first + (empty >> first).trailing_ones();
            sums[first as usize][end as usize - 1] += saving;
            empty &= u16::MAX << end;
        }
    }
    // A stretch is empty if it lies within a longest empty one.
    let mut before = [0.0; SIDE];
    for row in &mut sums {
        let mut longer = 0.0;
        for (sum, before) in row.iter_mut().zip(&mut before).rev() {
            longer += *sum;
            *before += longer;
            *sum = *before;
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_box_that_decides_the_savings() {
        let (random, wanted) = (
            &mut Random::new(1, 0),
            Clause::of_box(0, [[1, 3], [-7, 0]], false),
        );
        let state = |_| {
            let mut things = Nearby::default();
            (0..3).for_each(|_| things.0[random.below(SIDE)] |= 1 << random.below(SIDE));
            State {
                values: Vec::new(),
                nearby: vec![things],
            }
        };
        let states = Vec::from_iter((0..3000).map(state));
        let savings = Vec::from_iter(
            states
                .iter()
                .map(|it| if wanted.holds(it) { 1.0 } else { -1.0 })
                .enumerate(),
        );
        let patterns = Patterns::new(0, &Vec::from_iter(&states)).unwrap();
        let found = (0..8).filter_map(|_| patterns.best(&savings, false, random));
        assert_eq!(found.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1, wanted);
    }
}
