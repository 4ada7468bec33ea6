//! The settings that belong to the platformer.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use niwaki_agent::Controller;
use niwaki_lab::{Error, Inputs, SavedRun, SettingsError, one_or_more};
use niwaki_platformer::{LevelSpec, LevelType, Mode, Rules};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use toml::Table;

use crate::{Benchmark, LevelFile};

niwaki_lab::settings! {
    /// The platformer's own settings. The defaults are the journal paper's.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    #[non_exhaustive]
    pub struct Setup {
        /// Decides the built-in grammar and the reference behaviour: reactive, original, planning, extended, predictive or raw.
        #[serde(deserialize_with = "controller_named")]
        controller: Controller = Controller::default(), Text("NAME");
        /// A number or a range; each is played overground and underground.
        difficulties: Difficulties = Difficulties(0..=4), Text("RANGE");
        /// The difficulties of the test set, if they are others.
        test_difficulties: Option<Difficulties> = None, Text("RANGE");
        /// The number of columns of each level.
        length: u32 = 320, Number("N");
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
        let setup = Self::deserialize(table.clone())
            .map_err(|error| foreign(error.message().to_owned()))?;
        match setup.controller {
            Controller::Raw => Err(foreign("the controller `raw` has other leaves".to_owned())),
            _ => Ok(setup),
        }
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
        Benchmark::new(&own).map_err(fault("length"))?;
        own.difficulties = self.difficulties.clone();
        Benchmark::new(&own).map_err(fault("difficulties"))?;
        own.test_difficulties = self.test_difficulties.clone();
        Benchmark::new(&own).map_err(fault("test_difficulties"))?;
        (own.enemies, own.dead_ends) = (self.enemies, self.dead_ends);
        let levels = self.level_file.iter().map(LevelFile::inlined);
        own.level_file = (levels.collect::<Result<_, _>>()).map_err(fault("level_file"))?;
        Benchmark::new(&own).map_err(fault("level_file"))?;
        Ok(Table::try_from(own).expect("TOML can hold it"))
    }

    /// The difficulties of the test set.
    pub(crate) fn tested_difficulties(&self) -> RangeInclusive<u32> {
        (self
            .test_difficulties
            .as_ref()
            .unwrap_or(&self.difficulties))
        .range()
    }

    /// Whether it changes anything about the generated levels.
    pub(crate) fn shapes_levels(&self) -> bool {
        let usual = Self::default();
        self.difficulties != usual.difficulties
            || self.test_difficulties.is_some()
            || self.length != usual.length
            || !(self.enemies && self.dead_ends)
    }

    /// What one of its levels is generated from.
    pub fn spec(&self, seed: i32, difficulty: u32, level_type: LevelType) -> LevelSpec {
        let mut spec = LevelSpec::new(seed, difficulty, level_type);
        (spec.length, spec.dead_ends, spec.enemies) = (self.length, self.dead_ends, self.enemies);
        spec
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
