//! The platformer as a [`Task`]: a seed stands for a mapset, and each of its levels is one case.

use std::ops::{Range, RangeInclusive};

use niwaki_agent::vocabulary;
use niwaki_bt::{Runner, Vocabulary};
use niwaki_platformer::{Level, LevelError, LevelSpec, LevelType, Mode, Rules};
use niwaki_play::{Description, Detail, Determinism, Episode, Outcome, Task, TaskError, Trace};

use crate::level_play::{LevelPlay, outcome};
use crate::{EpisodeWorker, Shortcuts};

const LEVEL_TYPES: [LevelType; 2] = [LevelType::Overground, LevelType::Underground];
/// The papers' parents and offspring together.
const LOCKSTEP_SIZE: usize = 1000;

/// Which levels make up the mapset of a seed, and on what terms they are played.
/// The default is the papers'.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mapset {
    /// Each difficulty is played overground and underground.
    pub difficulties: RangeInclusive<u32>,
    /// Columns of each level.
    pub length: u32,
    /// Whether levels have dead ends.
    pub dead_ends: bool,
    /// Whether levels have walkers and plants.
    pub enemies: bool,
    /// The clock and the starting mode.
    pub rules: Rules,
}

impl Default for Mapset {
    fn default() -> Mapset {
        Mapset {
            difficulties: 0..=4,
            length: 320,
            dead_ends: true,
            enemies: true,
            rules: Rules::default(),
        }
    }
}

impl Mapset {
    fn spec(&self, seed: i32, difficulty: u32, level_type: LevelType) -> LevelSpec {
        let mut spec = LevelSpec::new(seed, difficulty, level_type);
        (spec.length, spec.dead_ends, spec.enemies) = (self.length, self.dead_ends, self.enemies);
        spec
    }
}

/// The Mario AI Benchmark 0.1.5 as a task for evolution.
#[derive(Debug)]
pub struct Benchmark {
    mapset: Mapset,
    test_difficulties: RangeInclusive<u32>,
    /// If there are any, they are the mapset of every seed.
    own_levels: Vec<Level>,
    shortcuts: Shortcuts,
    win_bonus: f64,
    /// If there are any, training episodes start in them by turns.
    training_modes: Vec<Mode>,
}

impl Benchmark {
    /// The names of the numbers that each episode reports beside its score.
    pub const METRICS: [&str; 7] = [
        "wins",
        "ticks",
        "cells",
        "kills",
        "time_left",
        "coins",
        "items",
    ];

    /// The benchmark on mapsets of this kind.
    pub fn new(mapset: Mapset) -> Result<Benchmark, LevelError> {
        mapset
            .spec(0, *mapset.difficulties.end(), LevelType::Overground)
            .validate()?;
        Ok(Benchmark {
            test_difficulties: mapset.difficulties.clone(),
            mapset,
            own_levels: Vec::new(),
            shortcuts: Shortcuts::all(true),
            win_bonus: 0.0,
            training_modes: Vec::new(),
        })
    }

    /// The benchmark on levels of your own, which make up the mapset of every seed.
    pub fn on_levels(levels: Vec<Level>, rules: Rules) -> Benchmark {
        Benchmark {
            mapset: Mapset {
                rules,
                ..Mapset::default()
            },
            own_levels: levels,
            ..Benchmark::default()
        }
    }

    /// The clock and the starting mode of its episodes.
    pub fn rules(&self) -> Rules {
        self.mapset.rules
    }

    /// Gives a run's test mapsets other difficulties than its training mapsets.
    pub fn tested_on(self, difficulties: RangeInclusive<u32>) -> Result<Benchmark, LevelError> {
        self.mapset
            .spec(0, *difficulties.end(), LevelType::Overground)
            .validate()?;
        Ok(Benchmark {
            test_difficulties: difficulties,
            ..self
        })
    }

    /// Adds `points` to the score of each level that is won in training. Tests keep the game's own score.
    #[must_use]
    pub fn with_win_bonus(self, points: f64) -> Benchmark {
        Benchmark {
            win_bonus: points,
            ..self
        }
    }

    /// Starts training episodes in these modes by turns. Tests keep the mode of the mapset's rules.
    #[must_use]
    pub fn with_training_modes(self, training_modes: Vec<Mode>) -> Benchmark {
        Benchmark {
            training_modes,
            ..self
        }
    }

    /// The clock and the starting mode of an episode.
    pub fn rules_of(&self, episode: Episode) -> Rules {
        let (rules, modes) = (self.mapset.rules, &self.training_modes);
        if modes.is_empty() || episode.case >= self.cases() {
            return rules;
        }
        let turn = episode.seed.rem_euclid(modes.len() as i64) as usize + episode.case;
        Rules::new(rules.time_limit, modes[turn % modes.len()])
    }

    /// Plays each tree by itself, with every path search and tick made anew, for the same results more slowly.
    #[must_use]
    pub fn without_shortcuts(self) -> Benchmark {
        self.with_shortcuts(Shortcuts::all(false))
    }

    /// Takes only these shortcuts, so that a benchmark can measure what each gains.
    #[doc(hidden)]
    #[must_use]
    pub fn with_shortcuts(self, shortcuts: Shortcuts) -> Benchmark {
        Benchmark { shortcuts, ..self }
    }

    /// The level of an episode.
    pub fn level(&self, episode: Episode) -> Result<Level, TaskError> {
        match self.own_levels.get(episode.case % self.cases()) {
            Some(level) => Ok(level.clone()),
            None => Level::generate(&self.spec(episode)?)
                .map_err(|error| TaskError::new(error.to_string())),
        }
    }

    /// What an episode's level is generated from, unless it is one of your own.
    pub(crate) fn origin(&self, episode: Episode) -> Option<LevelSpec> {
        self.spec(episode)
            .ok()
            .filter(|_| self.own_levels.is_empty())
    }

    fn spec(&self, episode: Episode) -> Result<LevelSpec, TaskError> {
        let seed = i32::try_from(episode.seed)
            .map_err(|_| TaskError::new("the seeds of the benchmark have 32 bits"))?;
        let (difficulties, place) = match episode.case.checked_sub(self.cases()) {
            None => (&self.mapset.difficulties, episode.case),
            Some(place) => (&self.test_difficulties, place),
        };
        let difficulty = difficulties.start() + (place / LEVEL_TYPES.len()) as u32;
        Ok(self.mapset.spec(
            seed,
            difficulty,
            LEVEL_TYPES[episode.case % LEVEL_TYPES.len()],
        ))
    }
}

/// What people call a generated level.
pub(crate) fn level_name(seed: i64, difficulty: u32, level_type: LevelType) -> String {
    format!("seed {seed}, difficulty {difficulty}, {level_type}")
}

/// [`level_name`], with the options that are not the defaults.
pub(crate) fn full_level_name(spec: &LevelSpec) -> String {
    let options = [
        Some(level_name(
            spec.seed.into(),
            spec.difficulty,
            spec.level_type,
        )),
        (spec.length != Mapset::default().length).then(|| format!("{} columns", spec.length)),
        (!spec.dead_ends).then(|| "no dead ends".to_owned()),
        (!spec.enemies).then(|| "no enemies".to_owned()),
    ];
    Vec::from_iter(options.into_iter().flatten()).join(", ")
}

impl Default for Benchmark {
    fn default() -> Benchmark {
        Benchmark::new(Mapset::default()).expect("the papers' mapsets are valid")
    }
}

impl Benchmark {
    /// How many levels a training seed has.
    pub fn cases(&self) -> usize {
        match self.own_levels.len() {
            0 => self.mapset.difficulties.clone().count() * LEVEL_TYPES.len(),
            own => own,
        }
    }

    /// The cases of a test seed.
    pub fn test_cases(&self) -> Range<usize> {
        let count = match self.own_levels.len() {
            0 => self.test_difficulties.clone().count() * LEVEL_TYPES.len(),
            own => own,
        };
        let is_alike =
            self.test_difficulties == self.mapset.difficulties || !self.own_levels.is_empty();
        let first = if is_alike && self.win_bonus == 0.0 && self.training_modes.is_empty() {
            0
        } else {
            self.cases()
        };
        first..first + count
    }
}

impl Task for Benchmark {
    type Worker = EpisodeWorker;

    fn vocabulary(&self) -> &Vocabulary {
        vocabulary()
    }

    fn description(&self) -> Description {
        let mut description = Description::new(self.cases(), &Benchmark::METRICS);
        description.test_cases = self.test_cases();
        if self.own_levels.is_empty() {
            description.seeds = i32::MIN.into()..=i32::MAX.into();
        }
        let leaves = 0..vocabulary().leaves().len();
        description.pure_leaves = leaves.filter(|&it| niwaki_agent::only_looks(it)).collect();
        description.revision = 2;
        description
    }

    fn representative(&self, episode: Episode) -> Episode {
        let seed = if self.own_levels.is_empty() {
            episode.seed
        } else {
            episode
                .seed
                .rem_euclid(self.training_modes.len().max(1) as i64)
        };
        Episode { seed, ..episode }
    }

    fn play(
        &self,
        worker: &mut EpisodeWorker,
        episode: Episode,
        runner: &mut Runner,
    ) -> Result<Outcome, TaskError> {
        Ok(self.play_together(worker, episode, std::slice::from_mut(runner))?[0])
    }

    fn trace(
        &self,
        _: &mut EpisodeWorker,
        episode: Episode,
        runner: &mut Runner,
        detail: &Detail,
    ) -> Result<Trace, TaskError> {
        let level = self.level(episode)?;
        Ok(LevelPlay::new(runner.program(), &level, self.rules_of(episode)).trace(detail))
    }

    fn determinism(&self) -> Determinism {
        Determinism::Certain
    }

    fn lockstep_size(&self) -> usize {
        if self.shortcuts.lockstep {
            LOCKSTEP_SIZE
        } else {
            1
        }
    }

    fn play_together(
        &self,
        worker: &mut EpisodeWorker,
        episode: Episode,
        runners: &mut [Runner],
    ) -> Result<Vec<Outcome>, TaskError> {
        let level = self.level(episode)?;
        runners
            .iter_mut()
            .for_each(|runner| runner.reset_with_seed(level.seed().into()));
        let ends = worker.play(runners, &level, self.rules_of(episode), self.shortcuts);
        let bonus = if episode.case < self.cases() {
            self.win_bonus
        } else {
            0.0
        };
        Ok(ends.iter().map(|end| outcome(end, bonus)).collect())
    }
}
