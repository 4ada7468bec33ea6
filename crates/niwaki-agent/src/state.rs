//! All that an agent remembers, as one value.
//!
//! A lockstep group splits by cloning the state and merges when two states are equal, and a
//! repeating episode is detected by comparing states. So everything that can change a decision
//! belongs in [`State`], including the clock for the leaves that read it.

use crate::navigation::navigator::Navigator;
use crate::navigation::pathfinding::Pathfinder;
use crate::navigation::prediction::Predictor;
use crate::senses::{Blackboard, OriginalTraps};

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub board: Blackboard,
    /// What the tree's leaves need. It is set in an episode's first tick.
    pub perception: Option<Perception>,
    /// It is kept up only for trees that ask it.
    pub original: Option<OriginalTraps>,
    pub navigator: Navigator,
    pub predictor: Option<Box<Predictor>>,
}

/// How much the agent updates from each observation. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Perception {
    Blackboard,
    Map,
    Tracks,
}

/// Caches and buffers. They save work and change no decision.
#[derive(Clone, Debug, Default)]
pub(crate) struct Caches {
    pub finder: Pathfinder,
    /// An empty predictor that reuses the last episode's allocations.
    pub spare_predictor: Option<Box<Predictor>>,
}
