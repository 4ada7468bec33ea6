//! Shows a recorded episode, as a page or a GIF. It knows no rule of any game.
//!
//! [`page()`] and [`gif()`] show the [`Trace`](niwaki_lab::Trace) of any game, whose pictures
//! [`png()`] encodes. [`Replay`] and [`animation()`] show the platformer, from sprites and places. Both
//! pages have the same tree, timeline and controls.

mod catalogue;
mod document;
mod film;
mod outline;
mod platformer;
mod timeline;
mod traced;

pub use outline::{Line, outline, unfold};
pub use platformer::{
    Figure, Memory, Moment, Picture, Replay, Scene, Sight, Sprite, Visit, animation,
};
pub use traced::{gif, page, png};
