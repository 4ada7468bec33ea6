//! Drawing, as earlier releases offered it here.

#![allow(deprecated)]

use niwaki_platformer::{World, art};
pub use niwaki_report::replay::Picture;

/// Draws the screen of a world as it is now.
#[deprecated(note = "use `platformer::art::draw`")]
pub fn draw(world: &World) -> Picture {
    art::draw(world).into()
}
