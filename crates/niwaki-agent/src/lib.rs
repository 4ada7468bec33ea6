//! Leaves, sub-trees and grammars that play the Niwaki platformer.
//!
//! An [`Agent`] runs a tree against an [`Observation`](niwaki_platformer::Observation), which is
//! all that it is ever given of the world. The tree's leaves come from the [`vocabulary`], and each
//! [`Controller`] is a grammar over some of them.
//!
//! Inside the crate, each module uses only those before it: `senses` (what is known without a map),
//! `navigation` (the map, paths and prediction), `state` (all that is remembered), `leaves`,
//! `agent` and `controller`.

// A new leaf or target must not fall into an arm that was written without it in mind.
#![warn(clippy::wildcard_enum_match_arm)]

mod agent;
mod controller;
mod leaves;
mod navigation;
mod senses;
mod state;

pub use agent::{Agent, AgentSnapshot, Fork};
pub use controller::Controller;
pub use leaves::{Inspection, only_looks, vocabulary};
pub use navigation::graph::{Link, LinkKind, Node};
pub use navigation::view::NavigationView;
