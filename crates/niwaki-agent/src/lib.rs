//! Leaves, sub-trees and grammars that play the Niwaki platformer.
//!
//! An [`Agent`] runs a tree against an [`Observation`](niwaki_platformer::Observation), which is
//! all that it is ever given of the world.

mod agent;
mod controller;
mod gait;
mod leaves;
mod navigation;
mod traps;

pub use agent::{Agent, Fork, Recollection};
pub use controller::Controller;
pub use leaves::vocabulary;
pub use navigation::{Chart, Link, LinkKind, Node};
