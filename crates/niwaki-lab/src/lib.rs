//! Evolves behaviour trees for any game, with any search.
//!
//! A [`Game`] gives leaves, a grammar and episodes; a [`Simulation`] is the short way to write one.
//! An [`Experiment`] joins it with settings, and evolves or resumes a run. A [`Search`] decides what
//! a run plays.
//!
//! One level down, implement [`Task`], wrap it in a [`LocalEvaluator`], and call [`evolve`] with
//! [`Settings`] and a [`Grammar`]. To drive the generations yourself, with no files, step a [`Run`].
//! [`SavedRun`] reads a run. [`score`], [`explain`] and [`prune`] work on one tree.

mod compat;
mod game;
mod play;
mod run;
mod search;
mod settings;
mod store;
mod study;
mod support;
mod tools;

#[allow(unused_imports)]
pub use compat::*;
pub use game::*;
pub use niwaki_ge::{Codon, DepthError, Grammar, GrammarError};
pub use play::*;
pub use run::*;
pub use search::*;
pub use settings::*;
pub use store::*;
pub use study::*;
pub use support::*;
pub use tools::*;
