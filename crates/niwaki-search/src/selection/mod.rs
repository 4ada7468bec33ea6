//! Tells good trees from lucky ones: in races, in factorial experiments, and in the final selection.

mod combining;
mod equivalence;
mod final_selection;
mod racing;
mod screening;

pub(crate) use combining::{COMBINATIONS, combine};
pub(crate) use racing::{Difference, rank, rank_with_parsimony};
