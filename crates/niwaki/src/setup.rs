//! The settings of a run that belong to the platformer, and whole runs on it.

use std::fmt;
use std::ops::{ControlFlow, RangeInclusive};
use std::path::{self, Path, PathBuf};
use std::str::FromStr;

use niwaki_agent::{Controller, vocabulary};
use niwaki_lab::{
    Error, Grammar, LocalEvaluator, Progress, SavedRun, Settings, Start, Summary, read_text,
};
use niwaki_platformer::{Mode, Rules};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::{Benchmark, LevelFile, Mapset};

/// The most text of levels that a run's settings hold.
const MAX_LEVEL_KIBIBYTES: usize = 512;

/// What a run on the platformer needs besides its [`Settings`]. The defaults are the journal paper's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Setup {
    /// Decides the built-in grammar and the reference behaviour.
    #[serde(deserialize_with = "controller_named")]
    pub controller: Controller,
    /// A BNF file to use instead of the controller's grammar.
    pub grammar: Option<PathBuf>,
    /// How many threads play; 0 is one a core. It never changes the result, and is not saved.
    #[serde(skip_serializing)]
    pub threads: usize,
    /// The difficulties of a training mapset.
    pub difficulties: Difficulties,
    /// The difficulties of a test mapset, if they are others.
    pub test_difficulties: Option<Difficulties>,
    /// Columns of each level.
    pub length: u32,
    /// Seconds on the clock.
    pub time_limit: u32,
    /// Whether levels have walkers and plants.
    pub enemies: bool,
    /// Whether levels have dead ends.
    pub dead_ends: bool,
    /// Levels to play, as the mapset of every seed, instead of generated ones.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "paths")]
    pub level_file: Vec<LevelFile>,
    /// Tree files, built-in names and run directories for the first generation; see [`Start::from`].
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "paths")]
    pub start_from: Vec<PathBuf>,
    /// Whether to skip play whose outcome is known. It never changes the result, and is not a key.
    #[serde(skip)]
    pub shortcuts: bool,
}

impl Default for Setup {
    fn default() -> Self {
        let mapset = Mapset::default();
        Self {
            controller: Controller::default(),
            grammar: None,
            threads: 0,
            difficulties: Difficulties(mapset.difficulties),
            test_difficulties: None,
            length: mapset.length,
            time_limit: mapset.rules.time_limit,
            enemies: mapset.enemies,
            dead_ends: mapset.dead_ends,
            level_file: Vec::new(),
            start_from: Vec::new(),
            shortcuts: true,
        }
    }
}

impl Setup {
    /// Its keys in a settings file.
    pub const KEYS: &[&str] = &[
        "controller",
        "grammar",
        "threads",
        "difficulties",
        "test_difficulties",
        "length",
        "time_limit",
        "enemies",
        "dead_ends",
        "level_file",
        "start_from",
    ];

    /// The setup that a run was made with.
    pub fn of(run: &SavedRun) -> Result<Self, Error> {
        let table = run.task_settings();
        let foreign = |cause: String| {
            Error::Input(format!(
                "the run is of another task, or of a newer release of Niwaki: {cause}"
            ))
        };
        if let Some(key) = table.keys().find(|key| !Self::KEYS.contains(&key.as_str())) {
            return Err(foreign(format!("it has the setting `{key}`")));
        }
        if !table.contains_key("controller") {
            return Err(foreign("it has no `controller`".to_owned()));
        }
        Self::deserialize(table.clone()).map_err(|error| foreign(error.message().to_owned()))
    }

    /// Takes its paths as relative to the settings file that it was read from.
    #[must_use]
    pub fn relative_to(mut self, file: &Path) -> Self {
        let folder = file.parent().unwrap_or(file);
        self.grammar = self.grammar.map(|path| folder.join(path));
        self.level_file
            .iter_mut()
            .for_each(|level| level.relative_to(folder));
        for path in &mut self.start_from {
            let beside = folder.join(&path);
            if beside.exists() || !vocabulary().contains(&path.to_string_lossy()) {
                *path = beside;
            }
        }
        self
    }

    /// The same with the text of its level files in place of their paths.
    pub(crate) fn with_levels_inlined(&self) -> Result<Self, Error> {
        let level_file: Vec<_> = self
            .level_file
            .iter()
            .map(LevelFile::inlined)
            .collect::<Result<_, _>>()?;
        let bytes = level_file.iter().map(|level| {
            if let LevelFile::Text(text) = level {
                text.len()
            } else {
                0
            }
        });
        if bytes.sum::<usize>() > MAX_LEVEL_KIBIBYTES << 10 {
            let fault = format!("a run's level files can be {MAX_LEVEL_KIBIBYTES} KiB in all");
            return Err(Error::Input(fault));
        }
        Ok(Self {
            level_file,
            ..self.clone()
        })
    }

    /// What a run directory records. It names the directory's own copy of the grammar, so the run
    /// can be repeated when the original has changed.
    #[must_use]
    pub fn recorded(&self) -> Self {
        let from_anywhere = |path: &PathBuf| match path::absolute(path) {
            Ok(absolute) if path.exists() => absolute,
            _ => path.clone(),
        };
        Self {
            grammar: self.grammar.as_ref().map(|_| "grammar.bnf".into()),
            start_from: self.start_from.iter().map(from_anywhere).collect(),
            threads: 0,
            shortcuts: true,
            ..self.clone()
        }
    }

    /// The task that it describes. Fails if the levels or the clock are impossible.
    pub fn benchmark(&self) -> Result<Benchmark, Error> {
        let (limit, most) = (self.time_limit, Rules::MAX_TIME_LIMIT);
        if !(1..=most).contains(&limit) {
            let fault = format!("`time_limit` must be from 1 to {most}, not {limit}");
            return Err(Error::Input(fault));
        }
        if !self.level_file.is_empty() {
            let shapes_levels = |setup: &Self| {
                (
                    setup.difficulties.clone(),
                    setup.test_difficulties.clone(),
                    setup.length,
                    setup.enemies,
                    setup.dead_ends,
                )
            };
            if shapes_levels(self) != shapes_levels(&Self::default()) {
                let fault =
                    "difficulties, length, enemies and dead ends do not apply to level files";
                return Err(Error::Input(fault.to_owned()));
            }
            let levels = self
                .level_file
                .iter()
                .map(LevelFile::read)
                .collect::<Result<_, _>>()?;
            return Ok(Benchmark::on_levels(levels, Rules::new(limit, Mode::Fire)));
        }
        let tested = self.test_difficulties.as_ref();
        let benchmark = Benchmark::new(Mapset {
            difficulties: self.difficulties.range(),
            length: self.length,
            dead_ends: self.dead_ends,
            enemies: self.enemies,
            rules: Rules::new(limit, Mode::Fire),
        })
        .and_then(|task| task.tested_on(tested.unwrap_or(&self.difficulties).range()));
        benchmark.map_err(|error| Error::Input(error.to_string()))
    }

    fn evaluator(&self) -> Result<LocalEvaluator<Benchmark>, Error> {
        let task = self.benchmark()?;
        if self.shortcuts {
            return LocalEvaluator::new(task, self.threads);
        }
        Ok(LocalEvaluator::new(task.without_shortcuts(), self.threads)?.without_recall())
    }
}

/// Evolves a player, and writes the run to `directory`; see [`niwaki_lab::evolve`].
/// A fault in the grammar is an [`Error::Input`] that names the file.
pub fn evolve(
    settings: &Settings,
    setup: &Setup,
    directory: &Path,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    let setup = &setup.with_levels_inlined()?;
    let (origin, source) = match &setup.grammar {
        Some(path) => (path.display().to_string(), read_text(path)?),
        None => (
            format!("the {} grammar", setup.controller),
            setup.controller.grammar().to_owned(),
        ),
    };
    let locate = |error| match error {
        Error::Grammar(error) => {
            Error::Input(format!("{origin}:{}: {}", error.line(), error.message()))
        }
        Error::Depth(_) | Error::NoValidTree(_) => Error::Input(format!("{origin}: {error}")),
        _ => error,
    };
    let grammar = Grammar::parse(&source).map_err(|error| locate(error.into()))?;
    let mut start = Start::default();
    start.from.clone_from(&setup.start_from);
    start.reference = Some(setup.controller.reference().to_owned());
    niwaki_lab::evolve_from(
        &start,
        settings,
        &setup.recorded(),
        &grammar,
        &mut setup.evaluator()?,
        directory,
        report,
    )
    .map_err(locate)
}

/// Goes on with a run that [`evolve`] began, on `threads` threads or one a core for 0;
/// see [`niwaki_lab::resume`].
pub fn resume(
    directory: &Path,
    evaluations: Option<u64>,
    threads: usize,
    report: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<Summary, Error> {
    let setup = Setup {
        threads,
        ..Setup::of(&SavedRun::open(directory)?)?
    };
    niwaki_lab::resume(directory, evaluations, &mut setup.evaluator()?, report)
}

/// A range of difficulties, written `0-4`, or one, written `2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difficulties(RangeInclusive<u32>);

impl Difficulties {
    /// The range, which is never empty.
    pub fn range(&self) -> RangeInclusive<u32> {
        self.0.clone()
    }
}

impl FromStr for Difficulties {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self(first..=last)),
            (Ok(_), Ok(_)) => Err(format!("the range `{text}` runs backwards")),
            _ => Err(format!(
                "`{text}` is neither a difficulty nor a range such as \"0-4\""
            )),
        }
    }
}

impl fmt::Display for Difficulties {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.range().into_inner() {
            (first, last) if first == last => write!(f, "{first}"),
            (first, last) => write!(f, "{first}-{last}"),
        }
    }
}

impl Serialize for Difficulties {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Difficulties {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let parsed = match Value::deserialize(input)? {
            Value::String(text) => text.parse(),
            other => other.to_string().parse(),
        };
        parsed.map_err(D::Error::custom)
    }
}

fn controller_named<'de, D: Deserializer<'de>>(input: D) -> Result<Controller, D::Error> {
    let name = String::deserialize(input)?.trim().to_lowercase();
    Controller::deserialize(Value::String(name))
        .map_err(|error| D::Error::custom(error.to_string().replace("variant", "controller")))
}

fn paths<'de, D: Deserializer<'de>, P: Deserialize<'de>>(input: D) -> Result<Vec<P>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a path or a list of paths")]
    enum Paths<P> {
        One(P),
        Many(Vec<P>),
    }
    Ok(match Paths::deserialize(input)? {
        Paths::One(path) => vec![path],
        Paths::Many(paths) => paths,
    })
}
