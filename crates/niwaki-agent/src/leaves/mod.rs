//! The conditions and actions that trees are made of.
//!
//! `table` has one row for each leaf and builds the [`vocabulary`]; a new leaf is a new row there.
//! `leaf` defines what a row holds, and `tick` runs the leaves that a tree calls. `batch` evaluates
//! the cheap conditions together for a lockstep group, and `inspection` tells a replay what a
//! condition read.

mod batch;
mod inspection;
mod leaf;
mod original;
mod table;
mod tick;

pub(crate) use inspection::InspectedArea;
pub use inspection::Inspection;
pub(crate) use table::LEAVES;
pub(crate) use table::original_vocabulary;
pub use table::{only_looks, vocabulary};
pub(crate) use tick::{Tick, perception};
