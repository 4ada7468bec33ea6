//! The planning controller: a remembered map, a graph over it, A*, and a follower.
//!
//! Everything here is worked out from observations and the keys that the tree pressed. Paths take no
//! account of enemies: when to deal with them is left to the tree.

mod arcs;
mod astar;
mod failures;
mod follower;
mod foresight;
mod graph;
mod link_cache;
mod links;
mod manoeuvres;
mod map;
mod navigator;
mod pathfinder;
mod rollout;
mod stunts;
mod targets;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use foresight::{Foresight, Pilot, Prize};
pub use graph::{Link, LinkKind, Node};
pub(crate) use navigator::Navigator;
pub(crate) use pathfinder::Pathfinder;
pub(crate) use targets::Target;
pub use view::NavigationView;
