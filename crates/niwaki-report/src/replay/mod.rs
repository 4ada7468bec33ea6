//! Shows a recorded episode as a page or a GIF. It knows no rule of any game.
//!
//! A page has two halves. The [`Timeline`] holds the tree's [lines](unfold) and the leaves that ran in
//! each tick, and supplies the controls. A *stage* draws the game, from its own markup, script and
//! data; [`Timeline::page`] joins the two.
//!
//! [`page()`] and [`gif()`] use a built-in stage that shows the [`Trace`](niwaki_play::Trace) of any
//! game, whose pictures [`png()`] encodes. A game with a stage of its own fills a [`Timeline`]
//! itself, and can make a GIF with [`indexed_gif`].

mod gif_writer;
mod interner;
mod outline;
mod timeline;
mod traced;

pub use gif_writer::indexed_gif;
pub use outline::{Line, unfold};
pub use timeline::Timeline;
pub use traced::{Occasion, gif, page, png};
