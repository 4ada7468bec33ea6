//! A game that is a program in any language, and speaks lines of JSON.
//!
//! `process` is one copy of it, whose `greeting` declares its `measures`, `actions` and `world`. `workers`
//! spreads episodes over the copies. `batch` turns the driver's requests into messages, and keeps the
//! `state` of each slot up to date with each `answer`.

mod actions;
mod answer;
mod batch;
mod greeting;
mod group;
mod measures;
mod process;
mod state;
mod workers;
mod world;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::episode::{Description, Determinism, MAX_METRICS};
use crate::evaluator::Evaluator;
use crate::interface::Interface;
use crate::support::{Error, Threads};
use greeting::Greeting;
use process::Process;
pub use process::end_programs;

/// How many episodes a slot gets in one batch of a deterministic game. With fewer, more are recalled.
const EPISODES_A_SLOT: usize = 8;

/// How a copy of the program is started.
struct Launcher {
    words: Vec<String>,
    /// How long it may take over one message.
    patience: Duration,
}

struct Shared {
    launcher: Launcher,
    greeting: Arc<Greeting>,
    /// The copies that wait for an episode.
    spare: Mutex<Vec<Process>>,
}

/// A game that is a program.
pub struct ProgramGame(Arc<Shared>);

impl ProgramGame {
    /// Starts a first copy, and reads what that says of itself. `patience` is for each answer.
    pub fn start(command: &str, patience: Duration) -> Result<Self, Error> {
        let words = crate::support::split_command(command).filter(|words| !words.is_empty());
        let words = words.ok_or_else(|| {
            Error::Setup(format!(
                "`run:{command}` needs a command with all its quotes closed, as in \"run:node game.js\""
            ))
        })?;
        let launcher = Launcher { words, patience };
        let (process, greeting) = workers::greet(&launcher)?;
        Ok(Self(Arc::new(Shared {
            launcher,
            greeting: Arc::new(greeting),
            spare: Mutex::new(vec![process]),
        })))
    }

    /// What it calls itself.
    pub fn name(&self) -> &str {
        &self.0.greeting.name
    }

    /// Its measures and actions.
    pub fn interface(&self) -> &Interface {
        &self.0.greeting.interface
    }

    /// Its leaves with their ranges, which tell it from other games.
    pub fn identity(&self) -> String {
        self.0.greeting.identity()
    }

    /// 1 or 2.
    pub fn sides(&self) -> usize {
        self.0.greeting.sides
    }

    /// Plays it in `threads` copies, or in one a core for 0.
    pub fn evaluator(&self, threads: usize) -> Result<Evaluator, Error> {
        let (game, greeting, threads) = (self.0.clone(), &self.0.greeting, Threads::new(threads)?);
        let copies = threads.count();
        let mut evaluator = Evaluator::new(
            greeting.interface.vocabulary().clone(),
            Description::new(1, greeting.recorded_metrics()),
            move |jobs, plan| workers::play(&game, copies, jobs, plan),
        );
        evaluator.batch_size = EPISODES_A_SLOT * copies * greeting.slots;
        evaluator.threads = threads;
        if !greeting.is_deterministic {
            evaluator.assume(Determinism::Noisy);
        }
        let count = greeting.metrics.len();
        if count > MAX_METRICS {
            evaluator.warn(&format!(
                "the game has {count} metrics, and only the first {MAX_METRICS} are recorded"
            ))?;
        }
        Ok(evaluator)
    }
}
