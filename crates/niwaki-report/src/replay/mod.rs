//! Draws a recorded episode, as pixels, a GIF or a page. It is handed sprites and places, and knows no
//! rule of the game.

mod animation;
mod art;
mod page;
mod scene;

pub use animation::animation;
pub use art::Sprite;
pub use page::{Line, Memory, Moment, Replay, Visit};
pub use scene::{Figure, Picture, Scene};
