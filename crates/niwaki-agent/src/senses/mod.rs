//! What the agent works out from observations without a map.
//!
//! The [`Blackboard`] is updated in every tick. It holds the player's velocity and heading
//! (`movement`), whether it is stuck, and the last dead end that it noticed (`traps`). The reactive
//! controller's leaves need nothing more. Those of the `original` controller have traps of their own.

mod blackboard;
mod movement;
mod original;
mod side;
mod threats;
mod traps;

pub(crate) use blackboard::Blackboard;
pub(crate) use original::OriginalTraps;
pub(crate) use side::{LEFT, RIGHT, Side};
pub(crate) use threats::threats;
pub(crate) use traps::find_gap;
