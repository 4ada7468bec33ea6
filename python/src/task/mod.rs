//! Games written in Python.
//!
//! `code` runs a user's functions as leaves, and `leaves` shows them to Python. `batch` is an environment
//! as the driver sees it, which `play` drives in whichever process has one. `game` sends jobs there.

mod batch;
mod code;
mod game;
pub mod leaves;
pub mod play;
mod teacher;
mod world;

pub use game::{find_task, loader};
pub use teacher::teacher_of;
