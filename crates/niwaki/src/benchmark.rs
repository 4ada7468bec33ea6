//! The platformer as a [`Task`]: a seed stands for a mapset, and each of its levels is one case.

use std::ops::Range;

use niwaki_bt::{Runner, Vocabulary};
use niwaki_lab::Error;
use niwaki_platformer::{Level, LevelSpec, LevelType, Rules};
use niwaki_play::{Description, Detail, Determinism, Episode, Outcome, Task, TaskError, Trace};

use crate::level_play::{LevelPlay, outcome};
use crate::{EpisodeWorker, LevelFile, Setup, Shortcuts};

const LEVEL_TYPES: [LevelType; 2] = [LevelType::Overground, LevelType::Underground];
/// The papers' parents and offspring together.
pub(crate) const LOCKSTEP_SIZE: usize = 1000;

/// The Mario AI Benchmark 0.1.5 as a task for evolution.
#[derive(Debug)]
pub struct Benchmark {
    setup: Setup,
    /// If there are any, they are the mapset of every seed.
    own_levels: Vec<Level>,
    shortcuts: Shortcuts,
}

impl Benchmark {
    /// The names of the numbers that each episode reports beside its score.
    pub(crate) const METRICS: [&str; 7] = [
        "wins",
        "ticks",
        "cells",
        "kills",
        "time_left",
        "coins",
        "items",
    ];

    /// The task that `setup` describes. Fails if the levels or the clock are impossible.
    pub fn new(setup: &Setup) -> Result<Benchmark, Error> {
        let checked = setup.check_limits();
        checked.map_err(|fault| Error::Input(fault.to_string()))?;
        if !setup.level_file.is_empty() && setup.shapes_levels() {
            let fault = "difficulties, length, enemies and dead ends do not apply to level files";
            return Err(Error::Input(fault.to_owned()));
        }
        for difficulties in [setup.difficulties.range(), setup.tested_difficulties()] {
            let hardest = setup.spec(0, *difficulties.end(), LevelType::Overground);
            (hardest.validate()).map_err(|error| Error::Input(error.to_string()))?;
        }
        let own_levels = setup.level_file.iter().map(LevelFile::read);
        Ok(Benchmark {
            setup: setup.clone(),
            own_levels: own_levels.collect::<Result<_, _>>()?,
            shortcuts: Shortcuts::all(true),
        })
    }

    /// The clock and the starting mode of its tests.
    pub(crate) fn rules(&self) -> Rules {
        Rules::new(self.setup.time_limit, self.setup.mode)
    }

    /// The clock and the starting mode of an episode.
    pub(crate) fn rules_of(&self, episode: Episode) -> Rules {
        let (rules, modes) = (self.rules(), &self.setup.training_modes);
        if modes.is_empty() || episode.case >= self.cases() {
            return rules;
        }
        let turn = episode.seed.rem_euclid(modes.len() as i64) as usize + episode.case;
        Rules::new(rules.time_limit, modes[turn % modes.len()])
    }

    /// The points for winning an episode. A test has none.
    pub(crate) fn win_bonus(&self, episode: Episode) -> f64 {
        f64::from(self.setup.win_bonus) * f64::from(episode.case < self.cases())
    }

    /// Plays each tree by itself, with every path search and tick made anew, for the same results more slowly.
    #[must_use]
    pub fn without_shortcuts(self) -> Benchmark {
        self.with_shortcuts(Shortcuts::all(false))
    }

    /// Takes only these shortcuts, so that a benchmark can measure what each gains.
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
            None => (self.setup.difficulties.range(), episode.case),
            Some(place) => (self.setup.tested_difficulties(), place),
        };
        let difficulty = difficulties.start() + (place / LEVEL_TYPES.len()) as u32;
        Ok(self.setup.spec(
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
        (spec.length != Setup::default().length).then(|| format!("{} columns", spec.length)),
        (!spec.dead_ends).then(|| "no dead ends".to_owned()),
        (!spec.enemies).then(|| "no enemies".to_owned()),
    ];
    Vec::from_iter(options.into_iter().flatten()).join(", ")
}

impl Default for Benchmark {
    fn default() -> Benchmark {
        Benchmark::new(&Setup::default()).expect("the papers' mapsets are valid")
    }
}

impl Benchmark {
    /// How many levels a training seed has.
    pub fn cases(&self) -> usize {
        match self.own_levels.len() {
            0 => self.setup.difficulties.range().count() * LEVEL_TYPES.len(),
            own => own,
        }
    }

    /// The cases of a test seed.
    pub(crate) fn test_cases(&self) -> Range<usize> {
        let count = match self.own_levels.len() {
            0 => self.setup.tested_difficulties().count() * LEVEL_TYPES.len(),
            own => own,
        };
        let setup = &self.setup;
        let is_alike = setup.tested_difficulties() == setup.difficulties.range();
        let first = if is_alike && setup.win_bonus == 0 && setup.training_modes.is_empty() {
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
        self.setup.controller.vocabulary()
    }

    fn description(&self) -> Description {
        let mut description = Description::new(self.cases(), &Benchmark::METRICS);
        description.test_cases = self.test_cases();
        if self.own_levels.is_empty() {
            description.seeds = i32::MIN.into()..=i32::MAX.into();
        }
        let leaves = 0..self.vocabulary().leaves().len();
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
                .rem_euclid(self.setup.training_modes.len().max(1) as i64)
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
        let bonus = self.win_bonus(episode);
        Ok(ends.iter().map(|end| outcome(end, bonus)).collect())
    }
}
