//! Analyses and rewrites of trees that need neither a game nor a compiled program.
//!
//! `outcomes` works out from a node's shape how it can end. `idle` and `guard` use that to write a
//! game's idle action into a tree. `fold` removes structure that cannot affect what a tree does.
//! `starvation` makes sure that kept rules are asked.

mod fold;
mod guard;
mod idle;
mod outcomes;
mod starvation;

pub(crate) use idle::{has_idle_guard, with_idle_action};
pub(crate) use outcomes::{FAILS, Outcomes, SUCCEEDS};
