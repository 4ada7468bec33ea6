//! A program as a [`Game`], and the `run:` names of such games.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use niwaki_bt::Vocabulary;
use niwaki_play::{Evaluator, ProgramGame};
use toml::Table;

use super::{Game, declared_sides};
use crate::settings::Inputs;
use crate::support::{Error, SettingsError};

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
pub(crate) fn load_program(command: &str, answer_seconds: f64) -> Result<Arc<dyn Game>, Error> {
    let patience = Duration::from_secs_f64(answer_seconds);
    Ok(Arc::new(ProgramGame::start(command, patience)?))
}

impl Game for ProgramGame {
    fn name(&self) -> String {
        self.name().to_owned()
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.interface().vocabulary()
    }

    fn evaluator(&self, _: &Table, inputs: &Inputs) -> Result<Evaluator, Error> {
        Ok(self.evaluator(inputs.threads)?)
    }

    fn grammar(&self, _: &Table) -> Result<String, Error> {
        Ok(self.interface().grammar())
    }

    fn record(&self, own: Table) -> Result<Table, SettingsError> {
        let ours = self.identity();
        match own.get("leaves").filter(|it| it.as_str() != Some(&ours)) {
            Some(theirs) => Err(SettingsError::of(
                "game",
                format!("`leaves` is {theirs}, and this program has {ours:?}"),
            )),
            None => Ok(Table::from_iter([("leaves".to_owned(), ours.into())])),
        }
    }

    fn sides(&self, stated: Option<&str>) -> Result<usize, Error> {
        declared_sides(self.sides(), stated, self.name())
    }

    fn defaults(&self) -> String {
        format!("total_steps = {}{DEFAULTS}", TOTAL_STEPS[self.sides() - 1])
    }
}
