//! Evolves behaviour trees for any task.
//!
//! Implement [`Task`] for your game, wrap it in a [`LocalEvaluator`], and call [`evolve`] with
//! [`Settings`] and a [`Grammar`]. To drive the generations yourself, with no files, step a [`Run`].
//! [`resume`] goes on with a run that was stopped, and [`SavedRun`] reads one.
//! [`score`] plays one tree on seeds of your choice, and [`prune`] makes it smaller.

mod check;
mod checkpoint;
mod choices;
mod directory;
mod error;
mod evaluator;
mod evolve;
mod input;
mod local;
mod population;
mod prune;
mod ranking;
mod recall;
mod record;
mod run;
mod saved;
mod schedule;
mod score;
mod settings;
mod settings_file;
mod start;
pub mod statistics;
mod study;
mod task;
mod threads;
mod trace;
mod trainer;
mod validation;

pub use check::check_grammar;
pub use choices::{Noise, Variation};
pub use error::Error;
pub use evaluator::{Evaluator, Player};
pub use evolve::{Summary, evolve, evolve_from, resume};
pub use input::{read_text, read_tree};
pub use local::LocalEvaluator;
pub use niwaki_ge::{Codon, DepthError, Grammar, GrammarError};
pub use population::Individual;
pub use prune::{PRUNING_TRIALS, Pruned, prune};
pub use ranking::Tradeoff;
pub use record::{Progress, Record, Row};
pub use run::Run;
pub use saved::{Reference, SavedRun};
pub use schedule::{Schedule, TEST_SEEDS};
pub use score::{Score, score};
pub use settings::{Settings, SettingsError};
pub use start::Start;
pub use study::{Job, Recipe, RunFiles, SavedStudy, SavedSystem, Study, StudyDirectory, System};
pub use task::{Episode, MAX_METRICS, Outcome, Task, TaskError};
pub use threads::Threads;
pub use trace::{Detail, Frame, Tick, Trace, Visit};
pub use validation::FIRST_VALIDATION_SEED;
