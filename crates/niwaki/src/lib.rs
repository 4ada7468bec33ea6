//! Evolves behaviour trees that people can read, to play games.
//!
//! [`lab`] evolves trees for any game, [`app`] is the command line for one, and [`bt`] runs the trees.
//! [`Platformer`] is the game of the papers, and [`platformer`] is its world.
//!
//! This crate has what the manual shows. The crates `niwaki-*` that it is made of have more, and may
//! change with each release.

mod benchmark;
#[doc(hidden)]
pub mod cli;
mod episode_worker;
mod game;
mod level_file;
mod level_play;
mod losses;
mod original;
mod raw;
mod report;
mod setup;
mod watch;

pub use game::Platformer;
// These serve the Python package and the benchmarks.
#[doc(hidden)]
pub use {
    benchmark::Benchmark, episode_worker::EpisodeWorker, episode_worker::Shortcuts,
    level_file::LevelFile, level_play::play, setup::Setup, watch::watch,
};

/// The command line, for any game.
pub mod app {
    pub use niwaki_app::{Frontend, main, run};
}

/// Behaviour trees: a [`Tree`](bt::Tree) is read against a [`Vocabulary`](bt::Vocabulary) and compiled
/// to a [`Program`](bt::Program), which a [`Runner`](bt::Runner) ticks.
pub mod bt {
    pub use niwaki_bt::{
        Answers, Call, CompileError, Format, Leaves, LockstepGroup, Node, ParseError, Program,
        Runner, SharedLeaves, Span, Status, Tree, Vocabulary, VocabularyBuilder, VocabularyError,
    };

    /// The parts of a tree, to build one without text.
    pub mod syntax {
        pub use niwaki_bt::syntax::{Expr, Node, Relation, Term, Tree};
    }
}

/// Grammars, and the random numbers of a search.
pub mod ge {
    pub use niwaki_ge::{Grammar, GrammarError, Random};
}

/// Games, and the runs and studies that evolve trees for them.
///
/// A game is a [`Simulation`](lab::Simulation), or else a [`Game`](lab::Game) whose episodes a
/// [`Batch`](lab::Batch) or a [`Task`](lab::Task) plays. An [`Experiment`](lab::Experiment) joins it
/// with settings.
pub mod lab {
    pub use niwaki_lab::search::{Individual, Progress, register_search};
    pub use niwaki_lab::{
        Error, Experiment, Game, Inputs, Job, Layers, RunFiles, Score, Setting, Settings,
        SettingsError, Study, StudyDirectory, Summary, Trait, do_job, settings,
    };
    pub use niwaki_play::{
        Action, Answer, Batch, Description, Detail, Determinism, Episode, Error as PlayError,
        Evaluator, Frame, Interface, Kind, MapSighting, Measure, Move, Outcome, Registry, Request,
        Sighting, Simulated, Simulation, Slot, Task, TaskError, Thing, Trace, WorldBuilder,
    };

    /// What a search of your own works with.
    pub mod search {
        pub use niwaki_lab::search::{
            Aim, Axis, Budget, Cast, Character, Context, Emitter, HallOfFame, Individual, Search,
            Turn, register_emitter, register_search,
        };
    }
}

/// The game of the Mario AI Benchmark 0.1.5: a [`World`](platformer::World) plays a
/// [`Level`](platformer::Level) one tick at a time.
pub mod platformer {
    pub use niwaki_platformer::{
        Keys, Level, LevelError, LevelSpec, LevelType, Mode, Outcome, Rules, Summary, World,
    };

    /// Pictures of it.
    pub mod art {
        pub use niwaki_platformer::art::{Picture, draw};
    }
}
