//! The settings of a search, and how they must fit together.

use std::ops::Range;

use niwaki_ge::Method;
use niwaki_support::{Layers, MAX_FILE, Setting, SettingsError};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::choices::{Change, Noise, Schedule, Variation};
use super::seeds::{FIRST_VALIDATION_SEED, MAX_SEED, SeedRange};

const MAX_EVALUATIONS: u64 = 1_000_000_000_000;
const MAX_DEPTH: usize = 1_000_000;

/// How many of a generation's best trees are validated.
pub const FINALISTS: usize = 3;

niwaki_support::settings! {
    /// Everything that decides a run, apart from its task and grammar. The defaults are the papers'.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    #[non_exhaustive]
    pub struct Settings {
        /// How training seeds change: single, five, change1, change5 or slide.
        schedule: Schedule = Schedule::default(), Text("NAME");
        /// The budget; one evaluation is one tree on one seed.
        evaluations: u64 = 250_000, Number("N"), 1..=MAX_EVALUATIONS;
        /// Individuals in a generation.
        population: usize = 500, Number("N"), 2..=1_000_000;
        /// Seeds the search's own random choices.
        seed: u64 = 1, Number("N"), 0..=i64::MAX as u64;
        /// The first training seed.
        first_seed: i64 = 1, Number("N"), -MAX_SEED..=MAX_SEED;
        /// Whether each run of a study starts its training seeds one further on: at `first_seed` + `seed` - 1.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        seeds_by_run: bool = false, Switch;
        /// Evaluations between tests of the best tree; 0 tests only at the end.
        test_every: u64 = 5_000, Number("N"), 0..=MAX_EVALUATIONS;
        /// The least depth limit of random trees; by default the grammar's shallowest + 7.
        min_depth: Option<usize> = None, Number("N"), 1..=MAX_DEPTH;
        /// The greatest depth limit of random trees; by default the grammar's shallowest + 17.
        max_depth: Option<usize> = None, Number("N"), 1..=MAX_DEPTH;
        /// A random genome's tail, as a share of its effective length.
        tail: f64 = 0.5, Number("SHARE"), 0.0..=10.0;
        /// The share of the population in each tournament, which has at least two entrants.
        tournament: f64 = Method::default().tournament, Number("SHARE"), 0.0..=1.0;
        /// The probability that a pair is crossed.
        crossover: f64 = Method::default().crossover, Number("P"), 0.0..=1.0;
        /// The probability of a swap, for each of a pair that was not crossed.
        swap: f64 = Method::default().swap, Number("P"), 0.0..=1.0;
        /// The mean number of codons that mutate in a child.
        mutations: f64 = Method::default().mutations, Number("MEAN"), 0.0..=1000.0;
        /// The share of the parents that is kept.
        elitism: f64 = Method::default().elitism, Number("SHARE"), 0.0..=1.0;
        /// The most blocks that a child can grow to; 0 sets no limit.
        max_blocks: usize = 10, Number("N");
        /// Chooses the result on this many validation seeds; 0 takes the last generation's best.
        validation: u64 = 0, Number("N"), 0..=100_000;
        /// Stops after this many generations without a better validated tree; 0 never does.
        patience: u64 = 0, Number("N"), 0..=MAX_EVALUATIONS;
        /// Against luck in the fitness: ignore, moving-average or memory.
        noise: Noise = Noise::default(), Text("NAME");
        /// Whether to drop blocks that never act, and cross over those that often do.
        guided: bool = false, Switch;
        /// For NSGA-II, with commas: score, size and the game's metrics, `-` before one to lower.
        objectives: String = String::new(), Text("LIST");
        /// What crossover and mutation work on: codons or subtrees.
        variation: Variation = Variation::default(), Text("NAME");
        /// The search: ga, memetic, map-elites, or random as a control.
        #[serde(deserialize_with = "super::choices::name")]
        search: String = "ga".to_owned(), Text("NAME");
        /// The seeds of the test set, which nothing is trained or chosen on.
        test_seeds: SeedRange = SeedRange::default(), Text("RANGE");
        /// Stops once the search's episodes add up to this many steps; 0 sets no limit.
        total_steps: u64 = 0, Number("N"), 0..=i64::MAX as u64;
        /// Stops after about this many seconds; 0 sets no limit.
        max_seconds: f64 = 0.0, Number("SECONDS"), 0.0..=1e9;
        /// Stops once the best tree has this mean score on 100 fresh seeds.
        target_score: f64 = f64::INFINITY, Number("SCORE"), -1e15..=f64::INFINITY;
        /// Whether the memetic search makes linear conditions and actions, if the game has measures.
        linear: bool = true, Switch;
        /// The most numbers that the memetic search grows a tree to.
        max_numbers: usize = 30, Number("N"), 1..=10_000;
        /// Whether the memetic search begins anew with random trees when it stalls.
        restarts: bool = true, Switch;
        /// What the memetic search may change in a given tree: all, or only its numbers.
        change: Change = Change::default(), Text("WHAT");
        /// Whether the memetic search may add `timeout`, `cooldown` and `loop` nodes.
        timers: bool = true, Switch;
        /// Whether the memetic search may add `chance` and `random_selector` nodes.
        chance: bool = false, Switch;
        /// Whether the memetic search may ask about the past, with `change` and `since`.
        #[serde(skip_serializing_if = "Clone::clone")]
        memory: bool = true, Switch;
        /// Emitters that the search leaves out, with commas, to see what they are worth.
        #[serde(skip_serializing_if = "String::is_empty", deserialize_with = "niwaki_support::list")]
        without: String = String::new(), List("LIST");
        /// Asks for a metric or an action's share of the ticks, as in won=0.3 or "Wait<0.1"; several can be given.
        #[serde(skip_serializing_if = "String::is_empty", deserialize_with = "niwaki_support::list")]
        aim: String = String::new(), List("AIM");
    }
}

impl Settings {
    /// The keys that say when a run ends. A run can be resumed with other values for them.
    pub const LIMITS: &[&str] = &["evaluations", "total_steps", "max_seconds", "target_score"];

    /// Reads a settings file. Keys that it lacks take their defaults.
    pub fn from_toml(text: &str) -> Result<Self, SettingsError> {
        Self::from_toml_with::<IgnoredAny>(text, &[]).map(|(settings, _)| settings)
    }

    /// Reads a settings file that may also hold `task_keys`, which are read as a `T`.
    ///
    /// Each value is checked against its own limits. How they fit together is left to
    /// [`Settings::validate`], so that flags can still change them.
    pub fn from_toml_with<T: DeserializeOwned>(
        text: &str,
        task_keys: &[&str],
    ) -> Result<(Self, T), SettingsError> {
        let layers = Layers::parse(text)?;
        layers.refuse_unknown(&[Self::KEYS, task_keys].concat())?;
        Ok((Self::of(&layers)?, layers.get(task_keys)?))
    }

    /// The values in `layers`, each checked against its own limits.
    #[doc(hidden)]
    pub fn of(layers: &Layers) -> Result<Self, SettingsError> {
        let settings: Self = layers.get(Self::KEYS)?;
        let checked = settings.check_limits().map_err(|error| layers.place(error));
        checked.map(|()| settings)
    }

    /// Writes a settings file: the fields of `task`, then these settings.
    pub fn to_toml_with(&self, task: &impl Serialize) -> Result<String, SettingsError> {
        #[derive(Serialize)]
        struct Both<'a, T> {
            #[serde(flatten)]
            task: &'a T,
            #[serde(flatten)]
            settings: &'a Settings,
        }
        let settings = self;
        Err(SettingsError::new(
            match toml::to_string(&Both { task, settings }) {
                Ok(text) if text.len() <= MAX_FILE => return Ok(text),
                Ok(_) => {
                    "a run's settings, with their levels and trees, can be 1 MiB in all".to_owned()
                }
                Err(cause) => format!("the settings cannot be written as TOML: {cause}"),
            },
        ))
    }

    /// Those of its [declared](Self::declared) settings that have these keys.
    pub fn declared_among(keys: &[&str]) -> Vec<Setting> {
        let mut settings = Self::declared();
        settings.retain(|setting| keys.contains(&setting.key));
        settings
    }

    /// Checks that the values fit together, whatever the search.
    pub(crate) fn check_consistency(&self) -> Result<(), SettingsError> {
        let population = self.population;
        let depths = self.min_depth.zip(self.max_depth);
        let trained = self.training_seed(self.generations().saturating_add(5).saturating_mul(5));
        let validates = self.validation > 0;
        let (key, fault) = if (self.elitism * population as f64).round() as usize >= population {
            let fault = format!("which keeps all {population} parents and no offspring");
            ("elitism", format!("is {}, {fault}", self.elitism))
        } else if self.patience > 0 && !validates {
            ("patience", "needs `validation` seeds to watch".to_owned())
        } else if validates && trained >= FIRST_VALIDATION_SEED {
            let fault = format!("from {FIRST_VALIDATION_SEED}, which training would reach");
            ("validation", format!("uses seeds {fault}"))
        } else if (self.test_seeds.seeds()).any(|seed| self.validation_seeds().contains(&seed)) {
            let fault = format!("the validation seeds, from {FIRST_VALIDATION_SEED}");
            ("test_seeds", format!("overlap {fault}"))
        } else if self.has_objectives() && self.noise != Noise::Ignore {
            let fault = "does not apply to several `objectives`; set it to `ignore`";
            ("noise", fault.to_owned())
        } else if let Some((min, max)) = depths.filter(|(min, max)| min > max) {
            let fault = format!("is {min}, above `max_depth`, which is {max}");
            ("min_depth", fault)
        } else {
            return Ok(());
        };
        Err(SettingsError::about(key, fault))
    }

    /// The names in `objectives`.
    pub fn objective_names(&self) -> impl Iterator<Item = &str> {
        let names = self.objectives.split(',').map(str::trim);
        names.filter(|name| !name.is_empty())
    }

    pub(crate) fn has_objectives(&self) -> bool {
        self.objective_names().next().is_some()
    }

    /// The training seed at `index`, counted from `first_seed` and passing over the test set.
    pub fn training_seed(&self, index: u64) -> i64 {
        let shift = u64::from(self.seeds_by_run) * self.seed;
        let first = self.first_seed.saturating_add_unsigned(shift) - i64::from(self.seeds_by_run);
        self.test_seeds.passing_over(first, index)
    }

    /// The first 20 training seeds, on which trees are explained and pruned.
    pub fn first_seeds(&self) -> Vec<i64> {
        (0..20).map(|index| self.training_seed(index)).collect()
    }

    /// The seeds on which the best trees are validated.
    #[doc(hidden)]
    pub fn validation_seeds(&self) -> Range<i64> {
        FIRST_VALIDATION_SEED..FIRST_VALIDATION_SEED + self.validation as i64
    }

    /// What each generation of the papers' method is charged: its offspring on every seed, their
    /// parents on the new ones, and its finalists on the validation seeds. As in the papers, the
    /// first is charged the same, though it has no parents.
    pub fn evaluations_per_generation(&self) -> u64 {
        (self.population as u64)
            .saturating_mul((self.schedule.width() + self.schedule.stride()) as u64)
            .saturating_add(self.validation.saturating_mul(FINALISTS as u64))
    }

    /// How many such generations it takes to spend the budget. The last one is always finished.
    pub fn generations(&self) -> u64 {
        self.evaluations
            .div_ceil(self.evaluations_per_generation().max(1))
    }

    /// Whether a generation that brings the evaluations from `before` to `after` is tested.
    #[doc(hidden)]
    pub fn is_test_due(&self, before: u64, after: u64) -> bool {
        before.checked_div(self.test_every) != after.checked_div(self.test_every)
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

/// Parts a settings file into the method's settings and the task's.
pub fn split(text: &str) -> Result<(Settings, toml::Table), String> {
    // A fault in the syntax is left to the reader below, which names its line.
    let table: toml::Table = text.parse().unwrap_or_default();
    let keys = table.keys().map(String::as_str);
    let keys: Vec<_> = keys.filter(|key| !Settings::KEYS.contains(key)).collect();
    Settings::from_toml_with(text, &keys).map_err(|error| error.to_string())
}
