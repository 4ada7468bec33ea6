//! A study file, spelt out as systems.

use std::collections::{HashMap, HashSet};

use serde::de::DeserializeOwned;

use super::file::{Group, StudyFile, Value, fault};
use super::name::check_name;
use super::{Job, MAX_RUNS, MAX_SYSTEMS, Recipe};
use crate::{Settings, SettingsError};

/// The systems that a study file compares, each checked and complete in itself.
#[derive(Clone, Debug)]
pub struct Study {
    pub(super) title: Option<String>,
    pub(super) systems: Vec<System>,
}

/// One combination of settings, which is run with consecutive seeds.
#[derive(Clone, Debug)]
pub struct System {
    pub(super) name: String,
    pub(super) runs: usize,
    pub(super) settings: Settings,
    pub(super) recipe: Recipe,
}

impl Study {
    /// Reads a study file, in which `task_keys` are allowed beside [`Settings::KEYS`].
    ///
    /// `prepare` is called for each system, with the task's keys read as a `T`. It checks them and
    /// finds the grammar. If it fails with [`SettingsError::of`] a key, the error gets that key's line.
    pub fn parse<T: DeserializeOwned>(
        text: &str,
        task_keys: &[&str],
        mut prepare: impl FnMut(&Settings, T) -> Result<Recipe, SettingsError>,
    ) -> Result<Self, SettingsError> {
        let file = StudyFile::parse(text, task_keys)?;
        check_size(&file.groups)?;
        let mut systems = Vec::new();
        let mut names = HashSet::new();
        for group in &file.groups {
            let mut recipes = HashMap::new();
            for index in 0..combinations(group) {
                let choice = Choice::new(group, index);
                let system = choice.system(task_keys, &mut prepare)?;
                let name = &system.name;
                if !names.insert(name.to_lowercase()) {
                    let message = format!("two systems are named `{name}`");
                    return Err(fault(choice.line(), message));
                }
                let same: &mut Vec<usize> = recipes
                    .entry(system.recipe.settings().to_owned())
                    .or_default();
                let mut earlier = same.iter().map(|&at| -> &System { &systems[at] });
                if let Some(twin) = earlier.find(|other| other.recipe == system.recipe) {
                    let message = format!("`{}` and `{name}` would be the same runs", twin.name);
                    return Err(fault(choice.line(), message));
                }
                same.push(systems.len());
                systems.push(system);
            }
        }
        let title = file.title;
        Ok(Self { title, systems })
    }

    /// The file's `title`.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// In the file's order, with the last list changing fastest.
    pub fn systems(&self) -> &[System] {
        &self.systems
    }

    /// How many runs all its systems have.
    pub fn runs(&self) -> usize {
        self.systems.iter().map(System::runs).sum()
    }

    /// What all its runs spend.
    pub fn evaluations(&self) -> u64 {
        let each = |system: &System| system.runs as u64 * system.evaluations();
        self.systems.iter().map(each).sum()
    }

    /// Every run, seed by seed across the systems, so that a study that stops early is balanced.
    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        self.order().map(|(system, seed)| system.job(seed))
    }

    pub(super) fn order(&self) -> impl Iterator<Item = (&System, u64)> {
        let most = self.systems.iter().map(System::runs).max().unwrap_or(0);
        (0..most).flat_map(|run| {
            let systems = self.systems.iter().filter(move |system| run < system.runs);
            systems.map(move |system| (system, system.settings.seed + run as u64))
        })
    }
}

impl System {
    /// Its name, which is also its directory's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many runs it has.
    pub fn runs(&self) -> usize {
        self.runs
    }

    /// The settings of its first run. The others differ in `seed` alone.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// What one run spends.
    pub(super) fn evaluations(&self) -> u64 {
        self.settings.generations() * self.settings.evaluations_per_generation()
    }

    pub(super) fn job(&self, seed: u64) -> Job {
        Job::new(self, seed)
    }
}

impl SettingsError {
    /// A fault in the value of one of a task's keys, for [`Study::parse`] to place.
    pub fn of(key: &'static str, message: impl Into<String>) -> Self {
        let mut error = Self::new(message);
        error.key = Some(key);
        error
    }
}

pub(super) fn too_many_systems() -> SettingsError {
    fault(None, format!("a study has at most {MAX_SYSTEMS} systems"))
}

fn combinations(group: &Group) -> usize {
    let lengths = group.entries.iter().map(|entry| entry.values.len());
    lengths.fold(1, usize::saturating_mul)
}

fn check_size(groups: &[Group]) -> Result<(), SettingsError> {
    let systems = groups.iter().map(combinations);
    if systems.fold(0, usize::saturating_add) > MAX_SYSTEMS {
        return Err(too_many_systems());
    }
    let runs = groups.iter().map(|group| group.runs * combinations(group));
    match runs.sum::<usize>() {
        ..=MAX_RUNS => Ok(()),
        runs => {
            let message = format!("a study has at most {MAX_RUNS} runs, and this one has {runs}");
            Err(fault(None, message))
        }
    }
}

/// One value for each key of a group.
struct Choice<'a> {
    group: &'a Group<'a>,
    values: Vec<(&'a str, &'a Value<'a>)>,
    /// The line of the first list that has moved on from its first value.
    moved: Option<usize>,
}

impl<'a> Choice<'a> {
    fn new(group: &'a Group<'a>, mut index: usize) -> Self {
        let (mut values, mut moved) = (Vec::new(), None);
        for entry in group.entries.iter().rev() {
            let at = index % entry.values.len();
            index /= entry.values.len();
            values.insert(0, (entry.key.as_str(), &entry.values[at]));
            if at > 0 {
                moved = Some(entry.values[at].line);
            }
        }
        Self {
            group,
            values,
            moved,
        }
    }

    /// The line that makes this choice a new one.
    fn line(&self) -> Option<usize> {
        self.moved.or(self.group.line)
    }

    fn name(&self) -> String {
        let labels = self.values.iter().map(|(_, value)| &value.label);
        let parts = std::iter::once(&self.group.name).chain(labels).flatten();
        match parts.map(String::as_str).collect::<Vec<_>>() {
            parts if parts.is_empty() => "default".to_owned(),
            parts => parts.join("-"),
        }
    }

    fn system<T: DeserializeOwned>(
        &self,
        task_keys: &[&str],
        prepare: impl FnOnce(&Settings, T) -> Result<Recipe, SettingsError>,
    ) -> Result<System, SettingsError> {
        let mut text = String::new();
        let mut lines = Vec::new();
        for (key, value) in &self.values {
            text += &format!("{key} = {}\n", value.source);
            lines.extend((value.line..).take(value.source.split('\n').count()));
        }
        let (settings, task) = Settings::from_toml_with(&text, task_keys).map_err(|error| {
            let line = error.line().and_then(|line| lines.get(line - 1));
            fault(line.copied(), error.message())
        })?;

        let name = self.name();
        let place = |error: SettingsError| {
            let entry = self.values.iter().find(|(key, _)| Some(*key) == error.key);
            let line = entry.map(|(_, value)| value.line).or(self.line());
            fault(line, format!("system `{name}`: {}", error.message()))
        };
        let runs = self.group.runs;
        settings.validate().map_err(place)?;
        if settings.seed > i64::MAX as u64 - (runs as u64 - 1) {
            let message = format!("`seed` is too large to count {runs} runs from");
            return Err(place(SettingsError::of("seed", message)));
        }
        let recipe = prepare(&settings, task).map_err(place)?;
        check_name(&name).map_err(|cause| fault(self.line(), cause))?;
        Ok(System {
            name,
            runs,
            settings,
            recipe,
        })
    }
}
