//! The settings that belong to the platformer.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{self, Path, PathBuf};
use std::str::FromStr;

use niwaki_agent::{Controller, vocabulary};
use niwaki_lab::{Error, Inputs, SavedRun, SettingsError, one_or_more};
use niwaki_platformer::{Mode, Rules};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use toml::Table;

use crate::{Benchmark, LevelFile, Mapset};

niwaki_lab::settings! {
    /// What a run on the platformer needs besides its [`Settings`](niwaki_lab::Settings): the
    /// game's own settings, and some of the [`Inputs`]. The defaults are the journal paper's.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    #[non_exhaustive]
    pub struct Setup {
        /// Decides the built-in grammar and the reference behaviour: reactive, planning, extended or predictive.
        #[serde(deserialize_with = "controller_named")]
        controller: Controller = Controller::default(), Text("NAME");
        /// See [`Inputs::grammar`].
        grammar: Option<PathBuf> = None, File;
        /// See [`Inputs::threads`].
        #[serde(skip_serializing)]
        threads: usize = 0, Number("N");
        /// A number or a range; each is played overground and underground.
        difficulties: Difficulties = Difficulties(Mapset::default().difficulties), Text("RANGE");
        /// The difficulties of the test set, if they are others.
        test_difficulties: Option<Difficulties> = None, Text("RANGE");
        /// The number of columns of each level.
        length: u32 = Mapset::default().length, Number("N");
        /// Seconds on the clock.
        time_limit: u32 = Rules::default().time_limit, Number("N"), 1..=Rules::MAX_TIME_LIMIT;
        /// The player's mode at the start: small, large or fire.
        #[serde(skip_serializing_if = "is_fire", deserialize_with = "mode_named")]
        mode: Mode = Mode::Fire, Text("NAME");
        /// Modes in which training starts by turns, as in small,large,fire. Tests start in `mode`.
        #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "modes_named")]
        training_modes: Vec<Mode> = Vec::new(), Text("NAMES");
        /// Whether levels have enemies other than cannons.
        enemies: bool = true, Switch;
        /// Whether levels have dead ends.
        dead_ends: bool = true, Switch;
        /// Points that training adds for each level won. Test scores do not include them.
        #[serde(skip_serializing_if = "is_zero")]
        win_bonus: u32 = 0, Number("POINTS");
        /// Text levels to play, as the mapset of every seed, instead of generated ones.
        #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "some_levels")]
        level_file: Vec<LevelFile> = Vec::new(), Files;
        /// See [`Inputs::start_from`].
        #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_more")]
        start_from: Vec<PathBuf> = Vec::new(), Trees;
        /// See [`Inputs::shortcuts`].
        #[serde(skip_serializing)]
        shortcuts: bool = true, Switch;
    }
}

impl Setup {
    /// The setup that a run was made with.
    pub fn of(run: &SavedRun) -> Result<Self, Error> {
        let table = run.task_settings();
        let foreign = |cause: String| {
            Error::Input(format!(
                "the run is of another task, or of a newer release of Niwaki: {cause}"
            ))
        };
        let known = [Self::KEYS, Inputs::KEYS].concat();
        if let Some(key) = table.keys().find(|key| !known.contains(&key.as_str())) {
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

    /// The game's own settings, checked, with the text of its level files in place of their paths.
    pub(crate) fn own_settings(&self) -> Result<Table, SettingsError> {
        let fault = |key| move |error: Error| SettingsError::of(key, error.to_string());
        self.check_limits()?;
        // The key at fault is found by adding one at a time to the defaults.
        let mut own = Self {
            controller: self.controller,
            time_limit: self.time_limit,
            length: self.length,
            win_bonus: self.win_bonus,
            mode: self.mode,
            training_modes: self.training_modes.clone(),
            ..Self::default()
        };
        own.benchmark().map_err(fault("length"))?;
        own.difficulties = self.difficulties.clone();
        own.benchmark().map_err(fault("difficulties"))?;
        own.test_difficulties = self.test_difficulties.clone();
        own.benchmark().map_err(fault("test_difficulties"))?;
        (own.enemies, own.dead_ends) = (self.enemies, self.dead_ends);
        let levels = self.level_file.iter().map(LevelFile::inlined);
        own.level_file = (levels.collect::<Result<_, _>>()).map_err(fault("level_file"))?;
        own.benchmark().map_err(fault("level_file"))?;
        Ok(Table::try_from(own).expect("TOML can hold it"))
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
        let checked = self.check_limits();
        checked.map_err(|fault| Error::Input(fault.to_string()))?;
        let (limit, bonus) = (self.time_limit, self.win_bonus.into());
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
            return Ok(Benchmark::on_levels(levels, Rules::new(limit, self.mode))
                .with_win_bonus(bonus)
                .with_training_modes(self.training_modes.clone()));
        }
        let tested = self.test_difficulties.as_ref();
        let benchmark = Benchmark::new(Mapset {
            difficulties: self.difficulties.range(),
            length: self.length,
            dead_ends: self.dead_ends,
            enemies: self.enemies,
            rules: Rules::new(limit, self.mode),
        })
        .and_then(|task| task.tested_on(tested.unwrap_or(&self.difficulties).range()));
        benchmark
            .map(|task| {
                task.with_win_bonus(bonus)
                    .with_training_modes(self.training_modes.clone())
            })
            .map_err(|error| Error::Input(error.to_string()))
    }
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

/// The variant that a word names, in any letter case.
fn named<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    what: &str,
    input: D,
) -> Result<T, D::Error> {
    let name = String::deserialize(input)?.trim().to_lowercase();
    T::deserialize(Value::String(name))
        .map_err(|error| D::Error::custom(error.to_string().replace("variant", what)))
}

fn controller_named<'de, D: Deserializer<'de>>(input: D) -> Result<Controller, D::Error> {
    named("controller", input)
}

fn mode_named<'de, D: Deserializer<'de>>(input: D) -> Result<Mode, D::Error> {
    named("mode", input)
}

/// A list of modes, or their names with commas between.
fn modes_named<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Mode>, D::Error> {
    let texts: Vec<String> = one_or_more(input)?;
    let names = texts
        .iter()
        .flat_map(|text| text.split(','))
        .filter(|name| !name.trim().is_empty());
    names
        .map(|name| mode_named(Value::from(name)).map_err(D::Error::custom))
        .collect()
}

fn some_levels<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<LevelFile>, D::Error> {
    let levels = Some(one_or_more(input)?).filter(|levels| !levels.is_empty());
    levels.ok_or_else(|| D::Error::custom("the list is empty; leave it out for generated levels"))
}

fn is_fire(mode: &Mode) -> bool {
    *mode == Mode::Fire
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}
