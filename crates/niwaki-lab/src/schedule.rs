//! Which seeds each generation trains on, and what it costs.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::SettingsError;

/// The seeds of the test set. Training passes over them.
pub const TEST_SEEDS: RangeInclusive<i64> = 666..=685;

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

    /// The training seeds of a generation, counted from 0, oldest first.
    pub(crate) fn seeds(self, first_seed: i64, generation: u64) -> Vec<i64> {
        let (test_start, test_end) = TEST_SEEDS.into_inner();
        let (skip_from, skipped) = {
            let from = test_start.max(first_seed);
            (from, (test_end + 1 - from).max(0))
        };
        let oldest = first_seed + generation as i64 * self.stride() as i64;
        (oldest..)
            .take(self.width())
            .map(|seed| {
                if seed < skip_from {
                    seed
                } else {
                    seed + skipped
                }
            })
            .collect()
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
