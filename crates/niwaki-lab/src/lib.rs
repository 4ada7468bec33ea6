//! Evolves behaviour trees for any game, with any search.
//!
//! A [`Game`] gives leaves, a grammar and episodes; a [`Simulation`] is the short way to write one.
//! An [`Experiment`] joins it with settings, and evolves or resumes a run. A [`Search`] decides what
//! a run plays.
//!
//! One level down, implement [`Task`], wrap it in a [`LocalEvaluator`], and call [`evolve`] with
//! [`Settings`] and a [`Grammar`]. To drive the generations yourself, with no files, step a [`Run`].
//! [`SavedRun`] reads a run. [`score`], [`explain`] and [`prune`] work on one tree.

mod check;
mod checkpoint;
mod directory;
mod edit;
mod ending;
mod error;
mod evaluator;
mod evolve;
mod examine;
mod experiment;
mod explain;
mod feasibility;
mod game;
mod improve;
mod input;
mod local;
mod population;
mod program;
mod prune;
mod recall;
mod record;
mod rescoring;
mod restoring;
mod run;
mod saved;
mod score;
mod search;
mod settings;
mod start;
pub mod statistics;
mod stop;
mod study;
mod threads;
mod trainer;
mod validation;

pub use check::check_grammar;
pub use ending::{Ending, finish_early};
pub use error::Error;
pub use evaluator::{Evaluator, Played, Player, Rollout, play_each};
pub use evolve::{Summary, budget, evolve, evolve_from, resume};
pub use examine::{ActionUse, Examination, MeasureRange, examine};
pub use experiment::{Experiment, Loader, find_preset};
pub use explain::{Block, Explanation, Share, explain, json_number};
pub use game::{
    Action, Detail, Determinism, Environment, Episode, Frame, Game, Interface, MAX_METRICS,
    Measure, Observer, Outcome, Playthrough, Registry, Simulated, Simulation, Task, TaskError,
    Tick, Trace, Visit, play_through,
};
pub use improve::Improvement;
pub use input::{read_text, read_tree, write_file};
pub use local::LocalEvaluator;
pub use niwaki_ge::{Codon, DepthError, Grammar, GrammarError};
pub use population::Individual;
pub use program::{command_of, end_programs};
pub use prune::{PRUNING_TRIALS, Pruned, prune, prune_apart_from};
pub use recall::Recall;
pub use record::{Progress, Record, Row};
pub use run::Run;
pub use saved::{BestFigures, Reference, SavedRun};
pub use score::{Score, score};
pub use search::{Batch, Generation, Rung, Search, Tradeoff, register_search};
pub use settings::{
    FIRST_VALIDATION_SEED, Inputs, Kind, Layers, Noise, Schedule, SeedRange, Setting, Settings,
    SettingsError, TEST_SEEDS, Variation, one_or_more, within,
};
pub use start::Start;
pub use stop::{check_stop, stoppable};
pub use study::{
    Job, Recipe, RunFiles, SavedStudy, SavedSystem, Study, StudyDirectory, StudyProgress, System,
    do_job, run_study,
};
pub use threads::Threads;
