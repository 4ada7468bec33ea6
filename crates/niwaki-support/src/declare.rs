//! One declaration gives a setting its field, default, limits, key, flag and help.

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use toml::{Table, Value};

use crate::{Layers, SettingsError};

/// Declares a struct of settings. Each field's documentation is the help of its flag.
///
/// ```
/// niwaki_support::settings! {
///     /// The board.
///     #[derive(serde::Serialize, serde::Deserialize)]
///     #[serde(default)]
///     pub struct Board {
///         /// Cells along a side
///         side: u32 = 10, Number("N"), 3..=100;
///     }
/// }
/// assert_eq!(Board::KEYS, ["side"]);
/// assert!(Board { side: 2 }.check_limits().is_err());
/// ```
#[macro_export]
macro_rules! settings {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident {$(
            $(#[doc = $doc:literal])+
            $(#[serde $serde:tt])?
            $field:ident: $type:ty = $default:expr, $kind:ident $(($word:literal))? $(, $range:expr)?;
        )*}
    ) => {
        $(#[$meta])*
        $vis struct $name {
            $($(#[doc = $doc])+ $(#[serde $serde])? pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            /// Its keys in a settings file, which are the names of its fields.
            pub const KEYS: &[&str] = &[$(stringify!($field)),*];

            /// What flags, files and help are made from.
            pub fn declared() -> Vec<$crate::Setting> {
                static DECLARED: ::std::sync::OnceLock<Vec<$crate::Setting>> = ::std::sync::OnceLock::new();
                let declare = || $crate::Setting::all_of::<Self>(
                    &[$((stringify!($field), concat!($($doc),+), $crate::Kind::$kind $(($word))?)),*],
                    |layers| layers.get::<Self>(Self::KEYS)?.check_limits(),
                );
                DECLARED.get_or_init(declare).clone()
            }

            /// Checks each value against its own limits.
            pub fn check_limits(&self) -> Result<(), $crate::SettingsError> {
                $($($crate::within(stringify!($field), self.$field, $range)?;)?)*
                Ok(())
            }
        }
    };
}

/// What a setting's value is. The word stands for it in the help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A whole or a real number.
    Number(&'static str),
    /// A name, a range or a list with commas.
    Text(&'static str),
    /// On or off.
    Switch,
    /// A file. In a settings file, the path is relative to that.
    File,
    /// Several files, or texts of several lines that stand for them.
    Files,
    /// Like [`Kind::Files`], or names of built-in trees.
    Trees,
    /// A file with a game in it, or a game's address such as `gym:CartPole-v1`.
    Game,
    /// A list with commas, whose flag can be given several times.
    List(&'static str),
}

/// A setting as [`settings!`](crate::settings) declares it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setting {
    /// Its key in a file. The flag has `-` for `_`.
    pub key: &'static str,
    /// What it does.
    pub help: &'static str,
    /// What its value is.
    pub kind: Kind,
    /// Its default, if that is a value.
    pub default: Option<Value>,
    /// Whether only a run uses it, and not the commands that play a given tree.
    pub is_for_runs: bool,
    check: fn(&Layers, &str) -> Result<(), SettingsError>,
    /// Checks the values of its struct against their limits.
    pub check_limits: fn(&Layers) -> Result<(), SettingsError>,
}

impl Setting {
    /// The fields of `T`, from the key, help and kind of each.
    #[doc(hidden)]
    pub fn all_of<T: Default + Serialize + DeserializeOwned>(
        fields: &[(&'static str, &'static str, Kind)],
        check_limits: fn(&Layers) -> Result<(), SettingsError>,
    ) -> Vec<Self> {
        let defaults = Table::try_from(T::default()).unwrap_or_default();
        let setting = |&(key, help, kind): &(&'static str, &'static str, Kind)| Self {
            key,
            help: help.trim().trim_end_matches('.'),
            kind,
            default: defaults.get(key).cloned(),
            is_for_runs: false,
            check: |layers, key| layers.get::<T>(&[key]).map(drop),
            check_limits,
        };
        fields.iter().map(setting).collect()
    }

    /// The value that a word on the command line stands for.
    pub fn parse(&self, word: &str) -> Result<Value, SettingsError> {
        let typed = match self.kind {
            Kind::Number(_) => (word.trim().parse().map(Value::Integer).ok())
                .or_else(|| word.trim().parse().map(Value::Float).ok()),
            Kind::Switch => word.to_lowercase().parse().map(Value::Boolean).ok(),
            _ => None,
        };
        let value = typed.unwrap_or_else(|| word.into());
        let alone = Table::from_iter([(self.key.to_owned(), value.clone())]);
        (self.check)(&Layers::of(alone), self.key).map(|()| value)
    }
}

/// Checks the value of `key`, if it has one.
#[doc(hidden)]
pub fn within<T: PartialOrd + Display>(
    key: &'static str,
    value: impl Into<Option<T>>,
    range: RangeInclusive<T>,
) -> Result<(), SettingsError> {
    match value.into().filter(|value| !range.contains(value)) {
        None => Ok(()),
        Some(value) => {
            let (first, last) = range.into_inner();
            let fault = format!("must be from {first} to {last}, not {value}");
            Err(SettingsError::about(key, fault))
        }
    }
}

/// Reads a path or a list of paths, for `#[serde(deserialize_with)]`.
pub fn one_or_more<'de, D, P>(input: D) -> Result<Vec<P>, D::Error>
where
    D: Deserializer<'de>,
    P: Deserialize<'de>,
{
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

/// Reads a list with commas, or a list of texts as one, for `#[serde(deserialize_with)]`.
pub fn list<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a text or a list of texts")]
    enum Texts {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Texts::deserialize(input)? {
        Texts::One(text) => text,
        Texts::Many(texts) => texts.join(","),
    })
}
