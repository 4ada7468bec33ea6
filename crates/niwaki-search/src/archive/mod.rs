//! The trees that a search keeps.

mod cast;
mod grid;
mod hall_of_fame;
mod pareto;

pub use cast::{Axis, Cast, Character};
pub(crate) use grid::{Archive, Occupant, Side};
pub use hall_of_fame::{HallOfFame, HallOfFameEntry};
pub use pareto::{Objectives, Tradeoff};
