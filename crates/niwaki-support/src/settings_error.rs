//! A fault in a setting, with its place.

use std::fmt;
use std::path::{Path, PathBuf};

use niwaki_ge::nearest;

/// A setting that is unknown, unreadable or impossible.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct SettingsError {
    /// The setting that is at fault.
    pub key: Option<String>,
    /// The file that gave its value.
    pub file: Option<PathBuf>,
    /// The line in that file, from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}

impl SettingsError {
    /// A fault of no one setting.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            key: None,
            file: None,
            line: None,
            message: message.into(),
        }
    }

    /// A fault in the value of a key. It gets that key's line, if the value came from a file.
    pub fn of(key: &'static str, message: impl Into<String>) -> Self {
        Self::new(message).in_key(key)
    }

    /// A fault of one setting. `fault` follows its key in a sentence.
    pub fn about(key: &'static str, fault: String) -> Self {
        Self::of(key, format!("`{key}` {fault}"))
    }

    /// `word` is none of the `known` names of a `what`.
    pub fn unknown(what: &str, word: &str, known: &[&str]) -> Self {
        let ending = if what.ends_with("ch") { "es" } else { "s" };
        Self::new(match nearest(word, known.iter().copied()) {
            Some(near) => format!("unknown {what} `{word}`; did you mean `{near}`?"),
            None => format!(
                "unknown {what} `{word}`; the {what}{ending} are {}",
                known.join(", ")
            ),
        })
    }

    /// The same fault, in this setting.
    pub fn in_key(self, key: &str) -> Self {
        let key = Some(key.to_owned());
        Self { key, ..self }
    }

    /// The same fault, on this line.
    pub fn on_line(self, line: Option<usize>) -> Self {
        Self { line, ..self }
    }

    /// The same fault, in this file.
    pub fn in_file(self, file: &Path) -> Self {
        let file = Some(file.to_owned());
        Self { file, ..self }
    }

    /// The line of the settings file, counted from 1, if the fault is in one.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for SettingsError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}
