//! The remembered map, and the graph of where the player can go on it.
//!
//! The [`Map`] holds the terrain seen so far. A [`Node`] is a cell in which the player can stand,
//! and a [`Link`] leads to another. Links are found on demand: `leaps` sweeps the jump arcs of
//! `arcs` over the map, and the [`LinkCache`] keeps the result. [`LearnedLinks`] removes the links
//! that failed in play and adds macro moves.

mod arcs;
mod leaps;
mod learned;
mod link_cache;
mod map;
mod node;

pub(crate) use arcs::{ARCS, MAX_HOLD, MAX_RUN_UP};
pub(crate) use leaps::{REACH, find_leaps, is_take_off};
pub(crate) use learned::{LearnedLinks, MAX_FAILURES, MAX_MACRO_TICKS, MacroMove, TAKE_OFF_RANGE};
pub(crate) use link_cache::LinkCache;
pub(crate) use map::{Changes, EDGE_MARGIN, Map, View, recycled, rows};
pub use node::{Link, LinkKind, Node};
