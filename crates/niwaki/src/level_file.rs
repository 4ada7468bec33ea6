//! Users' own levels, as settings name or hold them.

use std::path::PathBuf;

use niwaki_lab::{Error, read_text};
use niwaki_platformer::Level;
use serde::{Deserialize, Serialize};

/// A level in the text format. In a settings file, a string of several lines is the level itself
/// and any other is a path. Runs record the former, so that they do not depend on the file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", untagged)]
pub enum LevelFile {
    /// Where it is.
    Path(PathBuf),
    /// Its rows.
    Text(String),
}

impl From<String> for LevelFile {
    fn from(text: String) -> Self {
        if text.contains('\n') {
            Self::Text(text)
        } else {
            Self::Path(text.into())
        }
    }
}

impl LevelFile {
    /// Reads the level. A fault is named with its file, line and column.
    pub fn read(&self) -> Result<Level, Error> {
        self.parse().map(|(level, _)| level)
    }

    /// The level as text, read and checked.
    pub(crate) fn inlined(&self) -> Result<Self, Error> {
        let (_, text) = self.parse()?;
        let rows = text.split_whitespace();
        Ok(Self::Text(rows.flat_map(|row| [row, "\n"]).collect()))
    }

    fn parse(&self) -> Result<(Level, String), Error> {
        let (name, text) = match self {
            Self::Path(path) => (path.display().to_string(), read_text(path)?),
            Self::Text(text) => ("a level in the settings".to_owned(), text.clone()),
        };
        match Level::from_text(&text) {
            Ok(level) => Ok((level, text)),
            Err(fault) => {
                let line = text.lines().nth(fault.line - 1).unwrap_or_default();
                let cause = niwaki_bt::with_confusable_hint(&fault.message, &line.replace('#', ""));
                Err(Error::Input(format!(
                    "{name}:{}:{}: {cause}",
                    fault.line, fault.column
                )))
            }
        }
    }
}
