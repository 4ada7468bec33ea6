//! What is maximised besides the game's score.

mod aims;
mod stalling;
mod tie_break;

pub use aims::{Aim, AimResult, Aims};
pub use tie_break::TieBreak;
