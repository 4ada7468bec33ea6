//! The flags of `niwaki evolve`, and how they combine with a settings file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use niwaki_agent::Controller;
use niwaki_lab::{Schedule, Settings};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::cli::{grammar, input};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(in crate::cli) struct Args {
    /// The directory for the run, which must be new or empty
    #[arg(long, value_name = "DIR")]
    pub(super) out: PathBuf,
    /// A TOML file of settings, named as these flags with `_` for `-`; flags win over it
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Decides the built-in grammar and the reference behaviour [default: planning]
    #[arg(long, value_name = "NAME", value_parser = grammar::parse_controller)]
    controller: Option<Controller>,
    /// A BNF grammar to use instead of the controller's
    #[arg(long, value_name = "FILE")]
    grammar: Option<PathBuf>,
    /// The number of threads, which never changes the result [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Play every tick of every episode, which gives the same run more slowly
    #[arg(long)]
    pub(super) no_shortcuts: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    method: MethodFlags,
}

/// Declares a flag for each field of [`Settings`], and the code that copies it there.
macro_rules! method_flags {
    ($($(#[$attribute:meta])* $field:ident: $type:ty,)*) => {
        #[derive(clap::Args)]
        #[command(next_help_heading = "Method")]
        struct MethodFlags {
            $($(#[$attribute])* #[arg(long)] $field: Option<$type>,)*
        }

        impl MethodFlags {
            fn apply(&self, settings: &mut Settings) {
                $(if let Some(value) = self.$field {
                    settings.$field = value.into();
                })*
            }
        }
    };
}

method_flags! {
    /// How training seeds change: single, five, change1, change5 or slide [default: slide]
    #[arg(value_name = "NAME")]
    schedule: Schedule,
    /// The budget; one evaluation is one tree on one mapset [default: 250000]
    #[arg(value_name = "N")]
    evaluations: u64,
    /// Individuals in a generation [default: 500]
    #[arg(value_name = "N")]
    population: usize,
    /// Seeds evolution's own random choices [default: 1]
    #[arg(value_name = "N")]
    seed: u64,
    /// The seed of the first training mapset [default: 1]
    #[arg(value_name = "N")]
    first_seed: i64,
    /// Evaluations between tests of the best tree; 0 tests only at the end [default: 5000]
    #[arg(value_name = "N")]
    test_every: u64,
    /// The least depth limit of the first derivations [default: the grammar's shallowest + 7]
    #[arg(value_name = "N")]
    min_depth: usize,
    /// The greatest depth limit of the first derivations [default: the grammar's shallowest + 17]
    #[arg(value_name = "N")]
    max_depth: usize,
    /// A first genome's random tail, as a share of its effective length [default: 0.5]
    #[arg(value_name = "SHARE")]
    tail: f64,
    /// The share of the population in each tournament [default: 0.01]
    #[arg(value_name = "SHARE")]
    tournament: f64,
    /// The probability that a pair is crossed [default: 0.5]
    #[arg(value_name = "P")]
    crossover: f64,
    /// The probability of a swap in each of a pair that was not crossed [default: 0.5]
    #[arg(value_name = "P")]
    swap: f64,
    /// The mean number of codons that mutate in a child [default: 1]
    #[arg(value_name = "MEAN")]
    mutations: f64,
    /// The share of the parents that is kept [default: 0.1]
    #[arg(value_name = "SHARE")]
    elitism: f64,
}

/// The settings that are the command's own, not the method's.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Setup {
    #[serde(deserialize_with = "controller_named")]
    pub(super) controller: Controller,
    pub(super) grammar: Option<PathBuf>,
    #[serde(skip_serializing)]
    pub(super) threads: usize,
}

fn controller_named<'de, D: Deserializer<'de>>(value: D) -> Result<Controller, D::Error> {
    grammar::parse_controller(&String::deserialize(value)?).map_err(D::Error::custom)
}

impl Setup {
    const KEYS: &[&str] = &["controller", "grammar", "threads"];

    /// What the run directory records. It names the directory's own copy of the grammar, so the run
    /// can be repeated when the original has changed.
    pub(super) fn recorded(&self) -> Self {
        Self {
            grammar: self.grammar.as_ref().map(|_| "grammar.bnf".into()),
            ..*self
        }
    }
}

impl Args {
    /// The defaults, overridden by the settings file, overridden by the flags.
    pub(super) fn resolve(&self) -> Result<(Settings, Setup)> {
        let (mut settings, file) = match &self.settings {
            Some(path) => read_settings(path)?,
            None => Default::default(),
        };
        self.method.apply(&mut settings);
        let setup = Setup {
            controller: self.controller.unwrap_or(file.controller),
            grammar: self.grammar.clone().or(file.grammar),
            threads: self.threads.unwrap_or(file.threads),
        };
        Ok((settings, setup))
    }
}

fn read_settings(path: &Path) -> Result<(Settings, Setup)> {
    let (settings, mut setup): (_, Setup) =
        Settings::from_toml_with(&input::read_text(path)?, Setup::KEYS)
            .map_err(|error| input::fault(path.display(), error.line(), error.message()))?;
    setup.grammar = setup.grammar.map(|file| path.with_file_name(file));
    Ok((settings, setup))
}

#[cfg(test)]
mod tests {
    use clap::Args as _;
    use niwaki_lab::Settings;

    use super::{Args, Setup};

    #[test]
    fn every_setting_has_a_flag_whose_help_gives_the_true_default() {
        let command = Args::augment_args(clap::Command::new("evolve"));
        let defaults = serde_json::to_value(Settings::default()).unwrap();
        for &key in Settings::KEYS.iter().chain(Setup::KEYS) {
            let flag = command.get_arguments().find(|flag| flag.get_id() == key);
            let help = flag.expect(key).get_help().unwrap().to_string();
            let default = match &defaults[key] {
                serde_json::Value::Number(number) => number.as_f64().unwrap().to_string(),
                serde_json::Value::String(name) => name.clone(),
                _ => continue,
            };
            assert!(help.ends_with(&format!("[default: {default}]")), "{help}");
        }
    }
}
