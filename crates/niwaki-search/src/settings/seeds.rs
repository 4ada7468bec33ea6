//! Which seeds are for testing, validating and training.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use niwaki_support::SettingsError;
use serde::{Deserialize, Serialize};

/// The default seeds of the test set. Training passes over them.
pub const TEST_SEEDS: RangeInclusive<i64> = 666..=685;

/// The first validation seed. Training must stay below it.
pub const FIRST_VALIDATION_SEED: i64 = 1_000_000_001;

const MAX_SEEDS: u64 = 100_000;
pub(crate) const MAX_SEED: i64 = 1_000_000_000_000_000_000;

/// Consecutive seeds, written `666-685`. The default is [`TEST_SEEDS`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "String")]
pub struct SeedRange(RangeInclusive<i64>);

impl SeedRange {
    /// The seeds, of which there is at least one.
    pub fn seeds(&self) -> RangeInclusive<i64> {
        self.0.clone()
    }

    /// The seed that is `place` further than `first`, counting none of these.
    pub(crate) fn passing_over(&self, first: i64, place: u64) -> i64 {
        let from = first.max(*self.0.start());
        match first.saturating_add_unsigned(place) {
            seed if seed < from => seed,
            seed => seed.saturating_add((self.0.end() + 1 - from).max(0)),
        }
    }

    /// Fails if one of `seeds` is among these, which are a test set. `work` selects by score.
    #[doc(hidden)]
    pub fn keep_from(&self, work: &str, seeds: &[i64]) -> Result<(), SettingsError> {
        match seeds.iter().find(|seed| self.0.contains(seed)) {
            Some(seed) => Err(SettingsError::new(format!(
                "seed {seed} is in the test set ({self}); \
                 {work} selects by score, so it needs other seeds"
            ))),
            None => Ok(()),
        }
    }
}

impl Default for SeedRange {
    fn default() -> Self {
        Self(TEST_SEEDS)
    }
}

impl FromStr for SeedRange {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        // A dash in first place is a sign.
        let dash = text.trim().match_indices('-').find(|&(at, _)| at > 0);
        let (first, last) = match dash {
            Some((at, _)) => (&text.trim()[..at], &text.trim()[at + 1..]),
            None => (text, text),
        };
        let end = |word: &str| word.trim().parse().ok();
        let end = |word| end(word).filter(|seed| (-MAX_SEED..=MAX_SEED).contains(seed));
        Err(SettingsError::new(match (end(first), end(last)) {
            (Some(first), Some(last)) if first > last => {
                format!("the range `{text}` runs backwards")
            }
            (Some(first), Some(last)) if last.abs_diff(first) >= MAX_SEEDS => {
                format!("`{text}` has more than {MAX_SEEDS} seeds")
            }
            (Some(first), Some(last)) => return Ok(Self(first..=last)),
            _ => format!("`{text}` is neither a seed nor a range such as \"666-685\""),
        }))
    }
}

impl TryFrom<toml::Value> for SeedRange {
    type Error = SettingsError;

    fn try_from(value: toml::Value) -> Result<Self, SettingsError> {
        match value {
            toml::Value::String(text) => text.parse(),
            other => other.to_string().parse(),
        }
    }
}

impl fmt::Display for SeedRange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.0.start(), self.0.end())
    }
}

impl From<SeedRange> for String {
    fn from(range: SeedRange) -> Self {
        range.to_string()
    }
}
