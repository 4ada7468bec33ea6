//! The platformer's stage. It is handed sprites and places, and draws them.

mod animation;
mod art;
mod recording;
mod scene;

pub use animation::animation;
pub use art::Sprite;
pub use recording::{Memory, Moment, Replay, Sight, Visit};
pub use scene::{Figure, Picture, Scene};
