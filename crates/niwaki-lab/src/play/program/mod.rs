//! A game that is a program in any language, and speaks lines of JSON.
//!
//! `process` is one copy of it, whose `greeting` declares the leaves. `workers` spreads episodes over
//! the copies, and `slots` keeps many going in each. A `session` is one episode: it runs the agents'
//! trees on the `state` that each `answer` brings up to date.

mod answer;
mod greeting;
mod process;
mod session;
mod slots;
mod state;
mod workers;

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use niwaki_bt::Vocabulary;
use toml::Table;

use crate::game::{Determinism, Evaluator, Game};
use crate::play::EpisodeCache;
use crate::settings::Inputs;
use crate::support::{Error, SettingsError, Threads};
use greeting::Greeting;
use process::Process;
pub use process::end_programs;
use workers::Workers;

const DEFAULTS: &str = r#"
search = "memetic"
evaluations = 500_000
max_blocks = 13
max_numbers = 40
"#;

/// The default `total_steps` for one side and for two. With two, the opponents' steps count as well,
/// and their play adds luck.
const TOTAL_STEPS: [u64; 2] = [3_000_000, 10_000_000];

/// The command line in a game's name, as in `run:node game.js`.
pub fn command_of(game: &str) -> Option<&str> {
    let (scheme, command) = game.split_once(':')?;
    scheme.trim().eq_ignore_ascii_case("run").then_some(command)
}

/// The name of the game, with each word of `command` that is a file in `folder` leading there.
pub(crate) fn in_folder(command: &str, folder: &Path) -> Option<String> {
    let beside = |word: String| match folder.join(&word) {
        file if file.is_file() => file.to_string_lossy().into_owned(),
        _ => word,
    };
    let words: Vec<_> = shlex::split(command)?.into_iter().map(beside).collect();
    Some(format!(
        "run:{}",
        shlex::try_join(words.iter().map(String::as_str)).ok()?
    ))
}

/// Starts a game that is a program, and reads what it says of itself.
pub fn load_program(command: &str, answer_seconds: f64) -> Result<Arc<dyn Game>, Error> {
    let words = shlex::split(command).filter(|words| !words.is_empty());
    let words = words.ok_or_else(|| {
        Error::Input(format!(
            "`run:{command}` needs a command with all its quotes closed, as in \"run:node game.js\""
        ))
    })?;
    let launcher = Launcher {
        words,
        patience: Duration::from_secs_f64(answer_seconds),
    };
    let (process, greeting) = workers::greet(&launcher)?;
    let (greeting, spare) = (Arc::new(greeting), Mutex::new(vec![process]));
    Ok(Arc::new(ProgramGame(Arc::new(Shared {
        launcher,
        greeting,
        spare,
    }))))
}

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

struct ProgramGame(Arc<Shared>);

impl Game for ProgramGame {
    fn name(&self) -> String {
        self.0.greeting.name.clone()
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.0.greeting.interface.vocabulary()
    }

    fn evaluator(&self, _: &Table, inputs: &Inputs) -> Result<Box<dyn Evaluator>, Error> {
        let mut recall = EpisodeCache::new(Workers {
            game: self.0.clone(),
            opponents: Vec::new(),
            max_steps: inputs.max_episode_steps,
            threads: Threads::new(inputs.threads)?,
            determinism: match self.0.greeting.is_deterministic {
                true => Determinism::Assumed,
                false => Determinism::Noisy,
            },
        });
        for warning in self.0.greeting.warnings() {
            recall.warn(&warning)?;
        }
        Ok(Box::new(if inputs.shortcuts {
            recall
        } else {
            recall.turned_off()
        }))
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(self.0.greeting.interface.grammar())
    }

    fn record(&self, own: Table) -> Result<Table, SettingsError> {
        let ours = self.0.greeting.identity();
        match ours
            .iter()
            .find(|&(key, value)| own.get(key).is_some_and(|it| it != value))
        {
            Some((key, value)) => Err(SettingsError::of(
                "game",
                format!("`{key}` is {}, and this program has {value}", own[key]),
            )),
            None => Ok(ours),
        }
    }

    fn sides(&self) -> usize {
        self.0.greeting.sides
    }

    fn notes(&self) -> Vec<String> {
        self.0.greeting.notes()
    }

    fn defaults(&self) -> String {
        format!("total_steps = {}{DEFAULTS}", TOTAL_STEPS[self.sides() - 1])
    }
}
