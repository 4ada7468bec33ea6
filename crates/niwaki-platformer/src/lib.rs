//! The game of the Mario AI Benchmark 0.1.5, bit for bit.
//!
//! A [`Level`] is generated from a seed or read from text. A [`World`] plays it one tick at a
//! time, shows an agent an [`Observation`], and sums the episode up in a [`Summary`].
//!
//! ```
//! use niwaki_platformer::{Keys, Level, LevelSpec, LevelType, Rules, World};
//!
//! let level = Level::generate(&LevelSpec::new(1, 0, LevelType::Overground))?;
//! let mut world = World::new(&level, Rules::default());
//! while world.outcome().is_none() {
//!     world.step(Keys::RIGHT);
//! }
//! assert!(world.summary().x > 32.0);
//! # Ok::<(), niwaki_platformer::LevelError>(())
//! ```

pub mod art;
mod body;
mod collision;
mod column;
mod generator;
mod keys;
mod level;
mod model;
mod motion;
mod observation;
mod rules;
mod terrain;
mod text;
mod tile;
mod world;

pub use body::{Kind, Kinds};
pub use collision::{Obstacles, Shape, cell};
pub use column::{Feature, ObservedColumn};
pub use keys::{Keys, KeysError};
pub use level::{Level, LevelError, LevelSpec, LevelType, Spawn};
pub use model::BodyModel;
pub use motion::Motion;
pub use observation::{Grid, Observation, SIGHT, Window, Zoom};
pub use rules::{Cause, Kills, Mode, Outcome, Rules, Summary, TICKS_PER_SECOND};
pub use text::TextLevelError;
pub use tile::Tile;
pub use world::{Appearance, SavedWorld, Snapshot, World};
