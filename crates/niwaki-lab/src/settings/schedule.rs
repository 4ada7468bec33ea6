//! Which seeds each generation trains on, and what it costs.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::support::SettingsError;

/// How the training seeds change from one generation to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
#[non_exhaustive]
pub enum Schedule {
    /// One seed throughout.
    Single,
    /// The same five seeds throughout.
    Five,
    /// One new seed each generation.
    Change1,
    /// Five new seeds each generation.
    Change5,
    /// Five seeds, of which the oldest is replaced each generation.
    #[default]
    Slide,
}

impl Schedule {
    /// Every schedule, in the journal paper's order.
    pub const ALL: &[Self] = &[
        Self::Single,
        Self::Five,
        Self::Change1,
        Self::Change5,
        Self::Slide,
    ];

    /// Its name in settings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Single => "single",
            Self::Five => "five",
            Self::Change1 => "change1",
            Self::Change5 => "change5",
            Self::Slide => "slide",
        }
    }

    /// How many seeds a generation trains on.
    pub(crate) fn width(self) -> usize {
        match self {
            Self::Single | Self::Change1 => 1,
            Self::Five | Self::Change5 | Self::Slide => 5,
        }
    }

    /// How many of them are new each generation. Parents are played on these.
    pub(crate) fn stride(self) -> usize {
        match self {
            Self::Single | Self::Five => 0,
            Self::Change1 | Self::Slide => 1,
            Self::Change5 => 5,
        }
    }

    /// The places of a generation's training seeds among all, both counted from 0.
    pub(crate) fn places(self, generation: u64) -> Range<u64> {
        let oldest = generation * self.stride() as u64;
        oldest..oldest + self.width() as u64
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Schedule {
    type Err = SettingsError;

    /// Takes a name in any case, and the conference paper's `Run1` and `Run5`.
    fn from_str(text: &str) -> Result<Self, SettingsError> {
        match text.trim().to_lowercase().as_str() {
            "run1" => Ok(Self::Single),
            "run5" => Ok(Self::Five),
            name => Self::ALL
                .iter()
                .copied()
                .find(|schedule| schedule.name() == name)
                .ok_or_else(|| {
                    let names: Vec<_> = Self::ALL.iter().map(|schedule| schedule.name()).collect();
                    SettingsError::unknown("schedule", text, &names)
                }),
        }
    }
}

impl TryFrom<String> for Schedule {
    type Error = SettingsError;

    fn try_from(text: String) -> Result<Self, SettingsError> {
        text.parse()
    }
}

impl From<Schedule> for &str {
    fn from(schedule: Schedule) -> Self {
        schedule.name()
    }
}
