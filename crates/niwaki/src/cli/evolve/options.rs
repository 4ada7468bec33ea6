//! The flags of `niwaki evolve`, and how they combine with a settings file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use niwaki_agent::Controller;
use niwaki_lab::{Noise, Schedule, Settings, Variation};

use crate::cli::{grammar, input};
use crate::preset::over_preset;
use crate::{Difficulties, LevelFile, Setup};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(in crate::cli) struct Args {
    /// The directory for the run, which must be new or empty
    #[arg(long, value_name = "DIR")]
    pub(super) out: PathBuf,
    /// A TOML file of settings, named as these flags with `_` for `-`; flags win over it
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    /// Start from a set of settings, which the file and the flags can still change
    #[arg(long, value_name = "NAME", value_parser = crate::preset)]
    preset: Option<&'static str>,
    /// Decides the built-in grammar and the reference behaviour [default: planning]
    #[arg(long, value_name = "NAME", value_parser = grammar::parse_controller)]
    controller: Option<Controller>,
    /// A BNF grammar to use instead of the controller's
    #[arg(long, value_name = "FILE")]
    grammar: Option<PathBuf>,
    /// Put trees in the first generation: files, built-in names, or runs for their populations
    #[arg(long, value_name = "PATH", num_args = 1..)]
    start_from: Option<Vec<PathBuf>>,
    /// The number of threads, which never changes the result [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Play every tick of every episode, which gives the same run more slowly
    #[arg(long)]
    no_shortcuts: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    levels: LevelFlags,
    #[command(flatten)]
    method: MethodFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Levels")]
struct LevelFlags {
    /// A number or a range; each is played overground and underground [default: 0-4]
    #[arg(long, value_name = "RANGE")]
    difficulties: Option<Difficulties>,
    /// The difficulties of the test set [default: those of training]
    #[arg(long, value_name = "RANGE")]
    test_difficulties: Option<Difficulties>,
    /// The number of columns of each level [default: 320]
    #[arg(long, value_name = "N")]
    length: Option<u32>,
    /// Seconds on the clock [default: 100]
    #[arg(long, value_name = "N")]
    time_limit: Option<u32>,
    /// Leave out all enemies but cannons
    #[arg(long, overrides_with = "enemies")]
    no_enemies: bool,
    /// Have enemies, whatever the settings file says
    #[arg(long)]
    enemies: bool,
    /// Leave out dead ends
    #[arg(long, overrides_with = "dead_ends")]
    no_dead_ends: bool,
    /// Have dead ends, whatever the settings file says
    #[arg(long)]
    dead_ends: bool,
    /// Train and test on these text levels, as one mapset, instead of generated ones
    #[arg(long, alias = "level-files", value_name = "FILE", num_args = 1..)]
    level_file: Option<Vec<PathBuf>>,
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
                $(if let Some(value) = self.$field.clone() {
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
    /// The most blocks that a child can grow to; 0 sets no limit [default: 10]
    #[arg(value_name = "N")]
    max_blocks: usize,
    /// Choose the champion on this many validation mapsets [default: 0]
    #[arg(value_name = "N")]
    validation: u64,
    /// Stop after this many generations without a better champion; 0 never does [default: 0]
    #[arg(value_name = "N")]
    patience: u64,
    /// Against luck in the fitness: ignore, moving-average or memory [default: ignore]
    #[arg(value_name = "NAME")]
    noise: Noise,
    /// Drop blocks that never act, and cross over those that often do
    #[arg(value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    guided: bool,
    /// For NSGA-II, some of score, size, wins, cells, kills, time_left, coins and items, with commas
    #[arg(value_name = "LIST", allow_hyphen_values = true)]
    objectives: String,
    /// What crossover and mutation work on: codons or subtrees [default: codons]
    #[arg(value_name = "NAME")]
    variation: Variation,
}

impl Args {
    /// The defaults, overridden by the settings file, overridden by the flags.
    pub(super) fn resolve(&self) -> Result<(Settings, Setup)> {
        let (mut settings, file) = match &self.settings {
            Some(path) => read_settings(path, self.preset)?,
            None => Settings::from_toml_with(self.preset.unwrap_or_default(), Setup::KEYS)?,
        };
        self.method.apply(&mut settings);
        let levels = &self.levels;
        let setup = Setup {
            controller: self.controller.unwrap_or(file.controller),
            grammar: self.grammar.clone().or(file.grammar),
            threads: self.threads.unwrap_or(file.threads),
            difficulties: levels.difficulties.clone().unwrap_or(file.difficulties),
            test_difficulties: levels.test_difficulties.clone().or(file.test_difficulties),
            length: levels.length.unwrap_or(file.length),
            time_limit: levels.time_limit.unwrap_or(file.time_limit),
            enemies: levels.enemies || (file.enemies && !levels.no_enemies),
            dead_ends: levels.dead_ends || (file.dead_ends && !levels.no_dead_ends),
            level_file: levels.level_file.clone().map_or(file.level_file, |paths| {
                paths.into_iter().map(LevelFile::Path).collect()
            }),
            start_from: self.start_from.clone().unwrap_or(file.start_from),
            shortcuts: !self.no_shortcuts,
        };
        Ok((settings, setup))
    }
}

fn read_settings(path: &Path, preset: Option<&str>) -> Result<(Settings, Setup)> {
    let text = over_preset(&input::read_text(path)?, preset.unwrap_or_default());
    let (settings, setup): (_, Setup) = Settings::from_toml_with(&text, Setup::KEYS)
        .map_err(|error| input::fault(path.display(), error.line(), error.message()))?;
    Ok((settings, setup.relative_to(path)))
}

#[cfg(test)]
mod tests {
    use clap::Args as _;
    use niwaki_lab::Settings;

    use super::{Args, Setup};

    #[test]
    fn every_setting_has_a_flag_whose_help_gives_the_true_default() {
        let command = Args::augment_args(clap::Command::new("evolve"));
        let defaults = Settings::default().to_toml_with(&Setup::default()).unwrap();
        let (_, defaults): (_, serde_json::Value) =
            Settings::from_toml_with(&defaults, &[Settings::KEYS, Setup::KEYS].concat()).unwrap();
        for &key in Settings::KEYS.iter().chain(Setup::KEYS) {
            let flag = command.get_arguments().find(|flag| flag.get_id() == key);
            let help = flag.expect(key).get_help().unwrap().to_string();
            let default = match &defaults[key] {
                serde_json::Value::Number(number) => number.as_f64().unwrap().to_string(),
                serde_json::Value::String(name) if !name.is_empty() => name.clone(),
                _ => continue,
            };
            assert!(help.ends_with(&format!("[default: {default}]")), "{help}");
        }
    }
}
