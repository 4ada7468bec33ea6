//! The settings of a run, and their limits.

use std::fmt::Display;
use std::ops::RangeInclusive;

use niwaki_ge::{Method, nearest};
use serde::{Deserialize, Serialize};

use crate::validation::FINALISTS;
use crate::{FIRST_VALIDATION_SEED, Noise, Schedule, Variation};

const MAX_EVALUATIONS: u64 = 1_000_000_000_000;
const MAX_FIRST_SEED: i64 = 1_000_000_000_000_000_000;
const MAX_DEPTH: usize = 1_000_000;

/// Everything that decides a run, apart from its task and grammar. The defaults are the papers'.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// How the training seeds change.
    pub schedule: Schedule,
    /// The budget. One evaluation is one individual on one seed.
    pub evaluations: u64,
    /// How many individuals a generation has.
    pub population: usize,
    /// The seed of evolution's own random choices.
    pub seed: u64,
    /// The first training seed.
    pub first_seed: i64,
    /// How many evaluations pass between tests of the best individual; 0 tests only at the end.
    pub test_every: u64,
    /// The least initial depth limit. By default, 7 past the grammar's shallowest derivation.
    pub min_depth: Option<usize>,
    /// The greatest initial depth limit. By default, 17 past the grammar's shallowest derivation.
    pub max_depth: Option<usize>,
    /// The length of an initial genome's random tail, as a share of its effective length.
    pub tail: f64,
    /// The share of the population in each tournament, which has at least two entrants.
    pub tournament: f64,
    /// The probability that a pair is crossed.
    pub crossover: f64,
    /// The probability of a swap, for each of a pair that was not crossed.
    pub swap: f64,
    /// How many effective codons of a child mutate, on average.
    pub mutations: f64,
    /// The share of the parents that is kept.
    pub elitism: f64,
    /// A child cannot grow to more blocks than this; 0 sets no limit.
    pub max_blocks: usize,
    /// How many validation seeds the champion is chosen on; 0 takes the best of the last generation.
    pub validation: u64,
    /// The run ends after this many generations without a better champion; 0 never ends it early.
    pub patience: u64,
    /// What is done about noise in the fitness.
    pub noise: Noise,
    /// Whether children lose blocks that never acted, and crossover passes on those that often did.
    pub guided: bool,
    /// Objectives for NSGA-II, separated by commas: `score`, `size`, and the task's metrics, with
    /// `-` before one that should be low. Empty for the score alone.
    pub objectives: String,
    /// What crossover and mutation work on.
    pub variation: Variation,
}

impl Default for Settings {
    fn default() -> Self {
        let Method {
            tournament,
            crossover,
            swap,
            mutations,
            elitism,
            ..
        } = Method::default();
        Self {
            schedule: Schedule::default(),
            evaluations: 250_000,
            population: 500,
            seed: 1,
            first_seed: 1,
            test_every: 5_000,
            min_depth: None,
            max_depth: None,
            tail: 0.5,
            tournament,
            crossover,
            swap,
            mutations,
            elitism,
            max_blocks: 10,
            validation: 0,
            patience: 0,
            noise: Noise::default(),
            guided: false,
            objectives: String::new(),
            variation: Variation::default(),
        }
    }
}

impl Settings {
    /// The keys of a settings file, which are the names of the fields.
    pub const KEYS: &[&str] = &[
        "schedule",
        "evaluations",
        "population",
        "seed",
        "first_seed",
        "test_every",
        "min_depth",
        "max_depth",
        "tail",
        "tournament",
        "crossover",
        "swap",
        "mutations",
        "elitism",
        "max_blocks",
        "validation",
        "patience",
        "noise",
        "guided",
        "objectives",
        "variation",
    ];

    /// Checks that a run with these settings is possible. A run does this before it starts.
    pub fn validate(&self) -> Result<(), SettingsError> {
        self.validate_each()?;
        let Self {
            evaluations,
            population,
            ..
        } = *self;
        if evaluations < population as u64 {
            let fault =
                format!("is {evaluations}, too few to play a population of {population} even once");
            return Err(SettingsError::about("evaluations", fault));
        }
        if (self.elitism * population as f64).round() as usize >= population {
            let fault = format!(
                "is {}, which keeps all {population} parents and no offspring",
                self.elitism
            );
            return Err(SettingsError::about("elitism", fault));
        }
        self.validate_additions()?;
        match (self.min_depth, self.max_depth) {
            (Some(min), Some(max)) if min > max => Err(SettingsError::about(
                "min_depth",
                format!("is {min}, above `max_depth`, which is {max}"),
            )),
            _ => Ok(()),
        }
    }

    fn validate_additions(&self) -> Result<(), SettingsError> {
        let trained = self.generations().saturating_add(5).saturating_mul(5) as i64;
        let (key, fault) = if self.patience > 0 && self.validation == 0 {
            ("patience", "needs `validation` seeds to watch".to_owned())
        } else if self.validation > 0
            && self.first_seed.saturating_add(trained + 20) >= FIRST_VALIDATION_SEED
        {
            (
                "validation",
                format!("uses seeds from {FIRST_VALIDATION_SEED}, which training would reach"),
            )
        } else if self.objective_names().next().is_some() && self.noise != Noise::Ignore {
            (
                "noise",
                "does not apply to several `objectives`; set it to `ignore`".to_owned(),
            )
        } else {
            return Ok(());
        };
        Err(SettingsError::about(key, fault))
    }

    /// The names in `objectives`.
    pub fn objective_names(&self) -> impl Iterator<Item = &str> {
        self.objectives
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
    }

    /// The checks that no other setting can change the result of.
    pub(crate) fn validate_each(&self) -> Result<(), SettingsError> {
        within("evaluations", self.evaluations, 1..=MAX_EVALUATIONS)?;
        within("population", self.population, 2..=1_000_000)?;
        within("seed", self.seed, 0..=i64::MAX as u64)?;
        within(
            "first_seed",
            self.first_seed,
            -MAX_FIRST_SEED..=MAX_FIRST_SEED,
        )?;
        within("test_every", self.test_every, 0..=MAX_EVALUATIONS)?;
        within("min_depth", self.min_depth.unwrap_or(1), 1..=MAX_DEPTH)?;
        within("max_depth", self.max_depth.unwrap_or(1), 1..=MAX_DEPTH)?;
        within("validation", self.validation, 0..=100_000)?;
        within("patience", self.patience, 0..=MAX_EVALUATIONS)?;
        within("tail", self.tail, 0.0..=10.0)?;
        within("tournament", self.tournament, 0.0..=1.0)?;
        within("crossover", self.crossover, 0.0..=1.0)?;
        within("swap", self.swap, 0.0..=1.0)?;
        within("mutations", self.mutations, 0.0..=1000.0)?;
        within("elitism", self.elitism, 0.0..=1.0)
    }

    /// What each generation is charged: its offspring on every seed, and their parents on the new
    /// ones, and its finalists on the validation seeds. As in the papers, the first is charged the same, though it has no parents.
    pub fn evaluations_per_generation(&self) -> u64 {
        (self.population as u64)
            .saturating_mul((self.schedule.width() + self.schedule.stride()) as u64)
            .saturating_add(self.validation.saturating_mul(FINALISTS as u64))
    }

    /// How many generations it takes to spend the budget. The last one is always finished.
    pub fn generations(&self) -> u64 {
        self.evaluations
            .div_ceil(self.evaluations_per_generation().max(1))
    }

    pub(crate) fn method(&self) -> Method {
        let mut method = Method::default();
        method.tournament = self.tournament;
        method.crossover = self.crossover;
        method.swap = self.swap;
        method.mutations = self.mutations;
        method.elitism = self.elitism;
        method.subtrees = self.variation == Variation::Subtrees;
        method
    }
}

fn within<T: PartialOrd + Display>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), SettingsError> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(SettingsError::about(
        key,
        format!(
            "must be from {} to {}, not {value}",
            range.start(),
            range.end()
        ),
    ))
}

/// A setting that is unknown, unreadable or impossible.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct SettingsError {
    pub(crate) key: Option<&'static str>,
    pub(crate) line: Option<usize>,
    message: String,
}

impl SettingsError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self {
            key: None,
            line: None,
            message: message.into(),
        }
    }

    pub(crate) fn about(key: &'static str, fault: String) -> Self {
        Self {
            key: Some(key),
            ..Self::new(format!("`{key}` {fault}"))
        }
    }

    pub(crate) fn unknown(what: &str, word: &str, known: &[&str]) -> Self {
        Self::new(match nearest(word, known.iter().copied()) {
            Some(near) => format!("unknown {what} `{word}`; did you mean `{near}`?"),
            None => format!(
                "unknown {what} `{word}`; the {what}s are {}",
                known.join(", ")
            ),
        })
    }

    /// The line of the settings file, counted from 1, if the fault is in one.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}
