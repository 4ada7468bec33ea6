//! A program as a [`Game`], and the `run:` names of such games.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use niwaki_bt::{Leaf, Vocabulary};
use niwaki_play::{Evaluator, ProgramGame};
use niwaki_support::{Error, SettingsError};
use toml::Table;

use super::{Game, declared_sides};
use crate::settings::Inputs;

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
    let words: Vec<_> = niwaki_play::split_command(command)?
        .into_iter()
        .map(beside)
        .collect();
    Some(format!(
        "run:{}",
        niwaki_play::join_command(words.iter().map(String::as_str))?
    ))
}

/// Starts a game that is a program, and reads what it says of itself.
pub(crate) fn load_program(command: &str, answer_seconds: f64) -> Result<Arc<dyn Game>, Error> {
    let patience = Duration::from_secs_f64(answer_seconds);
    Ok(Arc::new(ProgramGame::start(command, patience)?))
}

/// The leaves of a program's identity, each with its ranges in a fixed order.
///
/// Idle actions are left out. A program may have gained one for protocol 2, and a run of protocol 1
/// may have one of its own, which is `Idle` or, if that name was taken, `Idle2` and so on.
fn unordered<'a>(identity: &'a str, idle: &str) -> BTreeSet<Vec<&'a str>> {
    let is_idle = |leaf: &str| leaf == idle || leaf.trim_end_matches(char::is_numeric) == "Idle";
    let sorted = |leaf: &'a str| {
        let mut words: Vec<_> = leaf.split(' ').collect();
        // The order of a category's names counts, since its values are stored as numbers.
        if leaf.contains("..") {
            words.sort_unstable();
        }
        words
    };
    identity
        .split(", ")
        .filter(|it| !is_idle(it))
        .map(sorted)
        .collect()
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
        let leaves = own.get("leaves").cloned().unwrap_or(ours.as_str().into());
        let idle = self.vocabulary().idle().map_or("", Leaf::name);
        let (before, now) = (
            unordered(leaves.as_str().unwrap_or_default(), idle),
            unordered(&ours, idle),
        );
        if before != now {
            let only = |a: &BTreeSet<Vec<&str>>, b| {
                Vec::from_iter(a.difference(b).map(|it| it.join(" "))).join(", ")
            };
            let fault = format!(
                "`leaves` has ({}) where this program has ({})",
                only(&before, &now),
                only(&now, &before)
            );
            return Err(SettingsError::of("game", fault));
        }
        Ok(Table::from_iter([("leaves".to_owned(), leaves)]))
    }

    fn sides(&self, stated: Option<&str>) -> Result<usize, Error> {
        declared_sides(self.sides(), stated, self.name())
    }

    fn defaults(&self) -> String {
        format!("total_steps = {}{DEFAULTS}", TOTAL_STEPS[self.sides() - 1])
    }
}
