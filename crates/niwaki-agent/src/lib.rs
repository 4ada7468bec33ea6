//! Leaves, sub-trees and grammars that play the Niwaki platformer.
//!
//! An [`Agent`] runs a tree against an [`Observation`](niwaki_platformer::Observation), which is
//! all that it is ever given of the world.

// A new leaf or target must not fall into an arm that was written without it in mind.
#![warn(clippy::wildcard_enum_match_arm)]

mod agent;
mod compat;
mod controller;
mod focus;
mod glance;
mod leaf;
mod leaves;
mod movement;
mod navigation;
mod party;
mod side;
mod state;
mod threats;
mod tick;
mod traps;

pub use agent::{Agent, AgentSnapshot};
pub use compat::*;
pub use controller::Controller;
pub use focus::Inspection;
pub use leaves::{only_looks, vocabulary};
pub use navigation::{Link, LinkKind, NavigationView, Node};
pub use party::Fork;
