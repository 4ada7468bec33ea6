//! A study file, spelt out as systems.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use niwaki_search::{Settings, check_new_run};
use niwaki_support::{Error, Layers, SettingsError, read_text};
use toml::Table;

use super::comparisons::resolve;
use super::file::{Group, StudyFile, Value, fault, too_many_systems};
use super::job::{Job, NamedGame};
use super::layout::{MAX_RUNS, MAX_SYSTEMS, run_name};
use super::name::check_name;
use super::packing::pack;
use super::recipe::Recipe;
use crate::run::{Experiment, Loader};
use crate::settings::Inputs;

/// The systems that a study file compares, each checked and complete in itself.
#[derive(Clone, Debug)]
pub struct Study {
    pub(super) title: Option<String>,
    pub(super) systems: Vec<System>,
    pub(super) comparisons: Vec<[String; 2]>,
    pub(super) threads: usize,
}

/// One combination of settings, which is run with consecutive seeds.
#[derive(Clone, Debug)]
pub struct System {
    pub(super) name: String,
    pub(super) runs: usize,
    /// How many of the last of its runs the latest study file no longer asks for.
    pub(super) dropped: usize,
    pub(super) settings: Settings,
    pub(super) recipe: Recipe,
    /// Only a study file has it. It is never saved, so that no directory can start a program.
    pub(super) game: Option<NamedGame>,
}

/// A system's settings, recipe and `game`.
type Prepared = (Settings, Recipe, Option<NamedGame>);

impl Study {
    /// Reads a study file and checks every system. The grammars and trees that it names are read
    /// into it. `flags` win over the file.
    pub fn open(file: &Path, flags: &Table, load: Loader) -> Result<Self, Error> {
        let study = Self::parse(
            &read_text(file)?,
            file.parent().unwrap_or(file),
            flags,
            load,
        );
        Ok(study.map_err(|fault| fault.in_file(file))?)
    }

    /// [`Study::open`], for the text of a study file whose paths are relative to `folder`.
    pub fn parse(
        text: &str,
        folder: &Path,
        flags: &Table,
        load: Loader,
    ) -> Result<Self, SettingsError> {
        let (path, mut threads) = (&folder.join("study.toml"), None);
        let file = StudyFile::parse(text)?;
        check_size(&file.groups)?;
        let mut systems = Vec::new();
        let mut names = HashSet::new();
        for group in &file.groups {
            let mut recipes = HashMap::new();
            for index in 0..combinations(group) {
                let choice = Choice::new(group, index);
                let system = choice.system(|layers| {
                    let layers = Layers::of(flags.clone()).over(layers.in_file(path));
                    prepare(layers, load, &mut threads)
                })?;
                let name = &system.name;
                if !names.insert(name.to_lowercase()) {
                    let message = format!("two systems are named `{name}`");
                    return Err(fault(choice.line(), message));
                }
                let same: &mut Vec<usize> =
                    recipes.entry(system.recipe.settings.clone()).or_default();
                let mut earlier = same.iter().map(|&at| -> &System { &systems[at] });
                if let Some(twin) = earlier.find(|other| other.is_like(&system)) {
                    let message = format!("`{}` and `{name}` would be the same runs", twin.name);
                    return Err(fault(choice.line(), message));
                }
                same.push(systems.len());
                systems.push(system);
            }
        }
        Ok(Self {
            title: file.title,
            comparisons: resolve(&file.comparisons, &systems)?,
            systems,
            threads: threads.unwrap_or(0),
        })
    }

    /// The file's `threads`, or 0 for one a core.
    pub fn threads(&self) -> usize {
        self.threads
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
        self.settings.planned_evaluations()
    }

    fn is_like(&self, other: &Self) -> bool {
        (&self.recipe, &self.game) == (&other.recipe, &other.game)
    }

    pub(super) fn job(&self, seed: u64) -> Job {
        Job {
            name: run_name(&self.name, seed),
            evaluations: self.evaluations(),
            game: self.game.clone(),
            recipe: self.recipe.with_seed(seed),
        }
    }
}

/// Checks one system. `threads` is what the earlier ones had.
fn prepare(
    layers: Layers,
    load: Loader,
    threads: &mut Option<usize>,
) -> Result<Prepared, SettingsError> {
    let Inputs { start_from, .. } = layers.get(&["start_from"])?;
    let experiment = Experiment::new(layers, load).map_err(|error| match error {
        Error::Settings(fault) => fault,
        error => SettingsError::of("game", error.to_string()),
    })?;
    if *threads.get_or_insert(experiment.inputs.threads) != experiment.inputs.threads {
        let message = "`threads` never changes a result, so a study has one value for it";
        return Err(SettingsError::of("threads", message));
    }
    check_new_run(&experiment.settings)?;
    let recipe = pack(&experiment, start_from)?;
    let patience = Duration::from_secs_f64(experiment.inputs.answer_seconds);
    let game = experiment
        .inputs
        .game
        .map(|name| NamedGame { name, patience });
    Ok((experiment.settings, recipe, game))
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
    group: &'a Group,
    values: Vec<(&'a str, &'a Value)>,
    /// The line of the first list that has moved on from its first value.
    moved: Option<usize>,
}

impl<'a> Choice<'a> {
    fn new(group: &'a Group, mut index: usize) -> Self {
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

    fn system(
        &self,
        prepare: impl FnOnce(Layers) -> Result<Prepared, SettingsError>,
    ) -> Result<System, SettingsError> {
        let entry = |&(key, at): &(&str, &Value)| (key.into(), at.value.clone(), Some(at.line));
        let mut layers = Layers::on_lines(self.values.iter().map(entry));
        layers.other_keys = &["runs", "title", "system", "name", "compare"];
        let (name, runs) = (self.name(), self.group.runs);
        let place = |error: SettingsError| {
            let line = layers.place(error.clone()).line().or(self.line());
            fault(line, format!("system `{name}`: {}", error.message()))
        };
        let (settings, recipe, game) = prepare(layers.clone()).map_err(place)?;
        if settings.seed > i64::MAX as u64 - (runs as u64 - 1) {
            let message = format!("`seed` is too large to count {runs} runs from");
            return Err(place(SettingsError::of("seed", message)));
        }
        check_name(&name).map_err(|cause| fault(self.line(), cause))?;
        Ok(System {
            dropped: 0,
            name,
            runs,
            settings,
            recipe,
            game,
        })
    }
}
