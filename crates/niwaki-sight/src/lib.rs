//! What a player knows of a game's map and things, and the paths through them.
//!
//! A [`World`] declares the kinds of things and the player's moves. In each tick the game gives a
//! [`Sighting`], which a [`View`] adds to what it remembers. Trees then ask the view for counts, for the
//! nearest thing of a kind, and for the next step toward a [`Goal`].
//!
//! x grows to the right and y downward. Exported code repeats these rules, so each has its ties decided.

mod grid;
mod nearby;
mod paths;
mod sighting;
mod view;
mod world;

pub use nearby::Nearby;
pub use paths::Goal;
pub use sighting::{MapSighting, Sighting, Thing};
pub use view::{Area, View};
pub use world::{
    Kind, MAX_FIELDS, MAX_KINDS, MAX_MAP_SIDE, MAX_PLACE, MAX_THINGS, Property, Step, World,
};
