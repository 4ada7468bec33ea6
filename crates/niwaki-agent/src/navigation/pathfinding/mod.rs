//! Searches the graph for paths.
//!
//! A [`Target`] that a tree asks for becomes a [`Goal`], and `astar` finds the cheapest path to it.
//! Where the graph has no path past a wall, `macro_search` searches the player's movement itself.
//! The [`Pathfinder`] owns both searches, with their buffers and caches.

mod astar;
mod macro_search;
mod pathfinder;
mod targets;

#[cfg(test)]
pub(crate) use astar::AStar;
pub(crate) use astar::Goal;
pub(crate) use macro_search::SearchGraph;
pub(crate) use pathfinder::{Pathfinder, Query};
pub(crate) use targets::{Frontier, NEAR_FRONTIER, Nearby, Target};
