//! Navigation for the planning, extended and predictive controllers.
//!
//! Everything here is worked out from observations and the keys that the tree pressed. Paths take no
//! account of enemies: when to deal with them is left to the tree. Each folder uses only those
//! listed before it:
//!
//! 1. [`graph`] remembers the terrain, and finds the links between places to stand.
//! 2. [`steering`] finds the keys that take one link.
//! 3. [`pathfinding`] finds a path of links to a target.
//! 4. [`navigator`] holds the map and the path during an episode, and follows the path.
//! 5. [`prediction`] forecasts enemies, and chooses short moves and detours.
//!
//! [`view`] shows the result to other crates.

pub(crate) mod graph;
pub(crate) mod navigator;
pub(crate) mod pathfinding;
pub(crate) mod prediction;
pub(crate) mod steering;
#[cfg(test)]
mod tests;
pub(crate) mod view;
