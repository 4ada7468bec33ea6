//! Draws the game.
//!
//! The sprites are in one text file, `sheet.txt`. [`scene()`] picks a sprite for each tile and body
//! on a world's screen, and [`Scene::picture`] paints them. A replay page paints the same scenes
//! in the browser, from the serialised [`sheet()`].
//!
//! ```
//! use niwaki_platformer::{Level, LevelSpec, LevelType, Rules, World, art};
//!
//! let level = Level::generate(&LevelSpec::new(1, 0, LevelType::Overground))?;
//! let picture = art::draw(&World::new(&level, Rules::default()));
//! assert_eq!((picture.width(), picture.height()), (320, 240));
//! # Ok::<(), niwaki_platformer::LevelError>(())
//! ```

mod scene;
mod sheet;
mod sprites;

pub use scene::{Figure, Picture, Scene};
pub use sheet::Sprite;
pub use sprites::{draw, draw_level, scene};

/// The red, green and blue of every colour that the art uses.
pub fn palette() -> &'static [[u8; 3]] {
    &sheet::SHEET.palette
}

/// The palette, the sprites and the backdrops, for a page to draw from.
pub fn sheet() -> &'static impl serde::Serialize {
    &*sheet::SHEET
}
