//! Evolves behaviour trees for any game, with any search.
//!
//! A [`Game`] gives leaves, a grammar and episodes; a [`Simulation`](niwaki_play::Simulation) is the short way to write one.
//! An [`Experiment`] joins it with settings, and evolves or resumes a run. This one learns to walk
//! to a goal that lies on either side:
//!
//! ```
//! use std::ops::ControlFlow::Continue;
//! use std::sync::Arc;
//!
//! use niwaki_lab::{Experiment, Layers};
//! use niwaki_play::{Registry, Simulated, Simulation};
//!
//! struct Walk {
//!     gap: i64,
//!     steps: u32,
//! }
//!
//! impl Simulation for Walk {
//!     const NAME: &str = "walk";
//!
//!     fn register(leaves: &mut Registry<Self>) {
//!         leaves.condition("GoalIsRight", "the goal is to the right", |walk| walk.gap > 0);
//!         leaves.action("Left", "steps left", |walk| walk.gap += 1);
//!         leaves.action("Right", "steps right", |walk| walk.gap -= 1);
//!     }
//!
//!     fn start(seed: i64) -> Self {
//!         Self { gap: seed % 11 - 5, steps: 0 }
//!     }
//!
//!     fn step(&mut self) {
//!         self.steps += 1;
//!     }
//!
//!     fn is_over(&self) -> bool {
//!         self.gap == 0 || self.steps == 10
//!     }
//!
//!     fn score(&self) -> f64 {
//!         -self.gap.abs() as f64
//!     }
//! }
//!
//! let game = Arc::new(Simulated::<Walk>::new()?);
//! let settings = Layers::parse("search = 'memetic'\nevaluations = 5000")?;
//! let experiment = Experiment::new(settings, &|_| Ok(game.clone()))?;
//! let directory = tempfile::tempdir()?;
//! let summary = experiment.evolve(directory.path(), |_| Continue(()))?;
//! println!("{}", summary.pruned);
//! assert_eq!(summary.pruned_test.mean(), 0.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To write a search, see [`search`]. To drive the generations yourself, with no files, step a
//! [`Run`]. [`SavedRun`] reads a run. [`score`], [`explain`] and [`prune`] work on one tree.
//!
//! # Layout
//!
//! Each folder uses only those above it.
//!
//! | folder | job |
//! |---|---|
//! | `settings` | what a run is given besides the settings of its search |
//! | `game` | a game as users name it, and how trees are scored on one |
//! | `tools` | explaining and pruning one tree, and recorded play |
//! | [`search`] | what it takes to write a search or an emitter |
//! | `store` | a run on disk |
//! | `run` | a search on a game, within limits |
//! | `study` | many runs, compared |

mod game;
mod run;
pub mod search;
mod settings;
mod store;
mod study;
mod tools;

pub use game::{Game, Score, command_of, declared_sides, score};
pub use niwaki_search::{
    Change, FIRST_VALIDATION_SEED, Noise, Schedule, SeedRange, Settings, TEST_SEEDS, Teacher,
    Trait, Variation, free_names, is_game_of_measures,
};
pub use niwaki_support::{
    Error, Estimate, Kind, Layers, OutputFile, Setting, SettingsError, cannot_write, one_or_more,
    read_renamed_tree, read_text, read_tree, replace_file, settings, statistics, within,
};
pub use run::{
    ActionUse, Examination, Experiment, Improvement, Loader, MeasureRange, Run, SingleEdit, Source,
    Summary, examine,
};
pub use settings::Inputs;
pub use store::{
    BestFigures, Conclusion, Ending, FreshScore, Imitation, Opponents, Reference, Row, SavedRun,
};
pub use study::{
    Job, RunFiles, SavedStudy, SavedSystem, Study, StudyDirectory, StudyProgress, System, do_job,
    run_study,
};
pub use tools::{
    Block, Bound, Comparison, Difference, Explanation, Loss, LossCause, LossGroup, Losses,
    PRUNING_TRIALS, Pruned, Recording, RecordingFiles, Share, Standing, Verdict, check_grammar,
    compare, explain, json_number, losses, prune, record, require, tournament,
};
