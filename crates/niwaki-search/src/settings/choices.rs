//! The settings that choose between named ways of doing one thing.

use std::str::FromStr;

use niwaki_support::SettingsError;
use serde::{Deserialize, Deserializer, Serialize};

/// Reads a name in any letter case, for `#[serde(deserialize_with)]`.
pub(crate) fn name<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Ok(String::deserialize(input)?.trim().to_lowercase())
}

/// Declares an enum that is read and written by name, in any letter case.
macro_rules! choice {
    ($(#[$doc:meta])* $type:ident, $what:literal { $($(#[$meta:meta])* $variant:ident = $name:literal $(| $alias:literal)*,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(try_from = "String")]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$meta])* #[serde(rename = $name)] $variant,)*
        }

        impl $type {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl FromStr for $type {
            type Err = SettingsError;

            fn from_str(name: &str) -> Result<Self, SettingsError> {
                match name.trim().to_lowercase().replace('_', "-").as_str() {
                    $($name $(| $alias)* => Ok(Self::$variant),)*
                    _ => Err(SettingsError::unknown($what, name, &[$($name),*])),
                }
            }
        }

        impl TryFrom<String> for $type {
            type Error = SettingsError;

            fn try_from(name: String) -> Result<Self, SettingsError> {
                name.parse()
            }
        }
    };
}

choice! {
    /// How the training seeds change from one generation to the next. The conference paper calls the
    /// first two `Run1` and `Run5`.
    Schedule, "schedule" {
        /// One seed throughout.
        Single = "single" | "run1",
        /// The same five seeds throughout.
        Five = "five" | "run5",
        /// One new seed each generation.
        Change1 = "change1",
        /// Five new seeds each generation.
        Change5 = "change5",
        /// Five seeds, of which the oldest is replaced each generation.
        #[default]
        Slide = "slide",
    }
}

choice! {
    /// What is done about the luck in a fitness that comes from a few seeds.
    Noise, "noise treatment" {
        /// Nothing, as in the papers.
        #[default]
        Ignore = "ignore",
        /// An individual is judged half by its own result and half by the running average of its line.
        MovingAverage = "moving-average",
        /// A tree is judged on every seed that it has been played on while it stayed unchanged.
        Memory = "memory",
    }
}

choice! {
    /// What crossover and mutation work on.
    Variation, "variation" {
        /// Marked stretches and single codons, as in the papers.
        #[default]
        Codons = "codons",
        /// Subtrees of the derivation, each replaced by one of the same rule.
        Subtrees = "subtrees",
    }
}

choice! {
    /// What the memetic search may change in a tree.
    Change, "kind of change" {
        /// Its nodes, terms and numbers.
        #[default]
        All = "all",
        /// Only the numbers of the trees that it starts from.
        Numbers = "numbers",
    }
}
