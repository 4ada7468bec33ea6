//! Settings as flat TOML, with a task's own keys among them.

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use crate::{Settings, SettingsError};

const MAX_FILE: usize = 1 << 20;

impl Settings {
    /// Reads a settings file. Keys that it lacks take their defaults.
    pub fn from_toml(text: &str) -> Result<Self, SettingsError> {
        Self::from_toml_with::<IgnoredAny>(text, &[]).map(|(settings, _)| settings)
    }

    /// Reads a settings file that may also hold `task_keys`, which are read as a `T`.
    ///
    /// Each value is checked against its own limits. How they fit together is left to
    /// [`Settings::validate`], so that flags can still change them.
    pub fn from_toml_with<T: DeserializeOwned>(
        text: &str,
        task_keys: &[&str],
    ) -> Result<(Self, T), SettingsError> {
        if text.len() > MAX_FILE {
            return Err(SettingsError::new("the settings file is larger than 1 MiB"));
        }
        let file = File(text.trim_start_matches('\u{feff}'));
        let table = DeTable::parse(file.0)
            .map_err(|error| file.toml_error(&error, None))?
            .into_inner();

        let known = [Self::KEYS, task_keys].concat();
        if let Some(key) = table
            .keys()
            .find(|key| !known.contains(&key.get_ref().as_ref()))
        {
            let error = SettingsError::unknown("setting", key.get_ref(), &known);
            return Err(file.place(error, Some(key.span().start)));
        }

        let settings: Self = file.read(&table, Self::KEYS)?;
        settings.validate_each().map_err(|error| {
            let key = table
                .keys()
                .find(|key| Some(key.get_ref().as_ref()) == error.key);
            file.place(error, key.map(|key| key.span().start))
        })?;
        Ok((settings, file.read(&table, task_keys)?))
    }

    /// Writes a settings file: the fields of `task`, then these settings.
    pub fn to_toml_with(&self, task: &impl Serialize) -> Result<String, SettingsError> {
        #[derive(Serialize)]
        struct Both<'a, T> {
            #[serde(flatten)]
            task: &'a T,
            #[serde(flatten)]
            settings: &'a Settings,
        }
        toml::to_string(&Both {
            task,
            settings: self,
        })
        .map_err(|cause| {
            SettingsError::new(format!("the settings cannot be written as TOML: {cause}"))
        })
    }
}

struct File<'a>(&'a str);

impl File<'_> {
    /// Deserialises the entries that have one of `keys`.
    fn read<T: DeserializeOwned>(
        &self,
        table: &DeTable,
        keys: &[&str],
    ) -> Result<T, SettingsError> {
        let entries = table.clone().into_iter();
        let part: DeTable = entries
            .filter(|(key, _)| keys.contains(&key.get_ref().as_ref()))
            .collect();
        T::deserialize(Deserializer::from(Spanned::new(0..0, part))).map_err(|error| {
            let at = error.span().unwrap_or_default().start;
            let entry = table.iter().find(|(_, value)| value.span().contains(&at));
            self.toml_error(&error, entry.map(|(key, _)| key.get_ref().as_ref()))
        })
    }

    fn toml_error(&self, error: &toml::de::Error, key: Option<&str>) -> SettingsError {
        // serde names Rust's types, which mean little to someone writing a settings file.
        let cause = [
            ("expected u64", "expected a whole number, 0 or more"),
            ("expected usize", "expected a whole number, 0 or more"),
            ("expected u32", "expected a whole number, 0 or more"),
            ("expected i64", "expected a whole number"),
            ("expected f64", "expected a number"),
        ]
        .iter()
        .fold(error.message().to_owned(), |cause, (rust, plain)| {
            cause.replace(rust, plain)
        });
        let message = key.map_or(cause.clone(), |key| format!("`{key}`: {cause}"));
        self.place(
            SettingsError::new(message),
            error.span().map(|span| span.start),
        )
    }

    fn place(&self, mut error: SettingsError, offset: Option<usize>) -> SettingsError {
        error.line = offset.map(|offset| {
            1 + self
                .0
                .bytes()
                .take(offset)
                .filter(|&byte| byte == b'\n')
                .count()
        });
        error
    }
}
