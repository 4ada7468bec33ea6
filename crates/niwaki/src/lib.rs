//! Evolves behaviour trees that people can read, to play games.
//!
//! This crate joins the others: [`bt`] holds the trees, [`ge`] the grammars, [`lab`] evolves trees
//! for any [`lab::Game`], and [`app`] is the command line for one. [`Platformer`] is the game of the
//! papers: the [`platformer`], played with the leaves of [`agent`].

mod benchmark;
#[doc(hidden)]
pub mod cli;
mod episode_worker;
mod game;
mod level_file;
mod level_play;
mod losses;
mod report;
mod setup;
mod watch;

pub use benchmark::{Benchmark, Mapset};
pub use episode_worker::{EpisodeWorker, Shortcuts};
pub use game::{Platformer, preset};
pub use level_file::LevelFile;
pub use level_play::play;
pub use losses::{Loss, Turn, losses};
pub use niwaki_agent as agent;
pub use niwaki_app as app;
pub use niwaki_bt as bt;
pub use niwaki_ge as ge;
pub use niwaki_lab as lab;
pub use niwaki_platformer as platformer;
pub use niwaki_report::{ReportError, Written};
pub use report::report;
pub use setup::{Difficulties, Setup};
pub use watch::watch;
