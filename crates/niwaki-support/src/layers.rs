//! The one merge: flags or keywords over a file, over a preset, over a game's defaults.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::{Spanned, Table, Value};

use crate::{SettingsError, explained};

/// The most bytes of a settings file.
pub const MAX_FILE: usize = 1 << 20;

/// Settings as they were given, each with the place that it came from.
#[derive(Clone, Debug, Default)]
pub struct Layers {
    entries: Vec<Entry>,
    /// Keys of the same file that are no settings, to suggest for a misspelt one.
    pub other_keys: &'static [&'static str],
}

#[derive(Clone, Debug)]
struct Entry {
    key: String,
    value: Value,
    file: Option<PathBuf>,
    line: Option<usize>,
}

impl Layers {
    /// Values that come from no file, such as flags.
    pub fn of(table: Table) -> Self {
        Self::on_lines(table.into_iter().map(|(key, value)| (key, value, None)))
    }

    /// One layer of keys and values, each perhaps with its line in a file.
    pub fn on_lines(values: impl Iterator<Item = (String, Value, Option<usize>)>) -> Self {
        let entry = |(key, value, line)| Entry {
            key,
            value,
            file: None,
            line,
        };
        Self {
            entries: values.map(entry).collect(),
            other_keys: &[],
        }
    }

    /// Reads flat TOML.
    pub fn parse(text: &str) -> Result<Self, SettingsError> {
        if text.len() > MAX_FILE {
            return Err(SettingsError::new("the settings file is larger than 1 MiB"));
        }
        let ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        let line = |offset| 1 + ends.partition_point(|&end| end < offset);
        let table: BTreeMap<Spanned<String>, Value> = toml::from_str(text).map_err(|error| {
            let line = error.span().map(|span| line(span.start));
            SettingsError::new(explained(error.message(), text, line)).on_line(line)
        })?;
        let place = |(key, value): (Spanned<String>, _)| {
            let line = line(key.span().start);
            (key.into_inner(), value, Some(line))
        };
        let mut layers = Self::on_lines(table.into_iter().map(place));
        layers.entries.sort_by_key(|entry| entry.line);
        Ok(layers)
    }

    /// Reads a settings file.
    pub fn read(file: &Path) -> Result<Self, crate::Error> {
        let layers = Self::parse(&crate::read_text(file)?).map_err(|it| it.in_file(file))?;
        Ok(layers.in_file(file))
    }

    /// The same, known to come from `file`: faults name it, and paths are relative to it.
    #[must_use]
    pub fn in_file(mut self, file: &Path) -> Self {
        for entry in &mut self.entries {
            entry.file = Some(file.to_owned());
        }
        self
    }

    /// These values, and those of `lower` whose keys they leave open.
    #[must_use]
    pub fn over(mut self, mut lower: Self) -> Self {
        lower.entries.retain(|entry| !self.has(&entry.key));
        self.entries.append(&mut lower.entries);
        if self.other_keys.is_empty() {
            self.other_keys = lower.other_keys;
        }
        self
    }

    /// Whether `key` is given.
    pub fn has(&self, key: &str) -> bool {
        self.entry(key).is_some()
    }

    /// The values of those of `keys` that are given.
    pub fn table(&self, keys: &[&str]) -> Table {
        let entries = self
            .entries
            .iter()
            .filter(|entry| keys.contains(&&*entry.key));
        entries
            .map(|entry| (entry.key.clone(), entry.value.clone()))
            .collect()
    }

    /// Reads those of `keys` that are given as the fields of a `T`.
    pub fn get<T: DeserializeOwned>(&self, keys: &[&str]) -> Result<T, SettingsError> {
        serde_path_to_error::deserialize(self.table(keys)).map_err(|error| {
            let cause = in_plain_words(error.inner().message());
            let cause = niwaki_bt::with_confusable_hint(&cause, &cause);
            match error.path().iter().next().map(ToString::to_string) {
                Some(key) => {
                    self.place(SettingsError::new(format!("`{key}`: {cause}")).in_key(&key))
                }
                None => SettingsError::new(cause),
            }
        })
    }

    /// Gives a fault the file and line of its key.
    pub fn place(&self, error: SettingsError) -> SettingsError {
        match error.key.as_deref().and_then(|key| self.entry(key)) {
            Some(Entry { file, line, .. }) => SettingsError {
                file: file.clone(),
                line: *line,
                ..error
            },
            None => error,
        }
    }

    /// Takes these keys out.
    pub fn remove(&mut self, keys: &[&str]) {
        self.entries.retain(|entry| !keys.contains(&&*entry.key));
    }

    /// Fails if it has a key that is not `known`.
    pub fn refuse_unknown(&self, known: &[&str]) -> Result<(), SettingsError> {
        let mut keys = self.entries.iter().map(|entry| entry.key.as_str());
        let Some(key) = keys.find(|key| !known.contains(key)) else {
            return Ok(());
        };
        let fault = SettingsError::unknown("setting", key, &[known, self.other_keys].concat());
        Err(self.place(fault.in_key(key)))
    }

    /// Replaces each text in the value of `key` by what `resolve` makes of it and its file's folder.
    pub fn resolve(&mut self, key: &str, resolve: impl Fn(&str, &Path) -> Option<PathBuf>) {
        let entry = self.entries.iter_mut().find(|entry| entry.key == key);
        let Some(Entry {
            value,
            file: Some(file),
            ..
        }) = entry
        else {
            return;
        };
        let values = match value {
            Value::Array(values) => &mut values[..],
            value => std::slice::from_mut(value),
        };
        for value in values {
            let folder = file.parent().unwrap_or(file);
            if let Some(path) = value.as_str().and_then(|text| resolve(text, folder)) {
                *value = path.to_string_lossy().as_ref().into();
            }
        }
    }

    fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key == key)
    }
}

/// serde names Rust's types, which mean little to someone writing a settings file.
fn in_plain_words(cause: &str) -> String {
    let words = [
        ("expected u64", "expected a whole number, 0 or more"),
        ("expected usize", "expected a whole number, 0 or more"),
        ("expected u32", "expected a whole number, 0 or more"),
        ("expected i64", "expected a whole number"),
        ("expected f64", "expected a number"),
    ];
    let replace = |cause: String, (rust, plain)| cause.replace(rust, plain);
    words.into_iter().fold(cause.to_owned(), replace)
}
