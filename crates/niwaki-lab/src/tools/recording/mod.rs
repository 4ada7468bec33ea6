//! Recorded play, as a CSV file.
//!
//! `write` makes such a file. `sheet` reads one as a spreadsheet saves it, and `columns` says what each
//! column is to a game. For a recording without a game, `inference` makes up the leaves.

mod columns;
mod inference;
mod sheet;
mod write;

use std::path::Path;

use niwaki_bt::Vocabulary;

use super::Estimate;
use super::examples::{Demonstration, Examples};
use crate::support::Error;
use columns::Columns;
use sheet::Sheet;
pub use write::record;

/// The names of the columns that are neither measures nor numbers of an action.
const ACTION: &str = "action";
const EPISODE: &str = "episode";
const REWARD: &str = "reward";

/// A name without its letter case, spaces and punctuation.
fn key(name: &str) -> String {
    name.chars()
        .filter(|it| it.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Recorded play: a row for each tick, with the measures and the action that was taken.
#[derive(Clone, Debug)]
pub struct Recording {
    pub(crate) examples: Examples,
    /// The mean of the episodes' rewards, if it has those.
    pub(crate) score: Option<Estimate>,
}

impl Recording {
    /// Whether a file's name is that of a table.
    pub fn is_named_by(path: &Path) -> bool {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("csv") || it.eq_ignore_ascii_case("tsv"))
    }

    /// Reads a CSV file of a game with these leaves.
    pub fn read(path: &Path, vocabulary: &Vocabulary) -> Result<Self, Error> {
        Self::of(&Sheet::open(path)?, vocabulary)
    }

    /// Reads a CSV file of an unknown game, whose leaves follow from the columns.
    pub(crate) fn read_alone(path: &Path) -> Result<(Self, crate::game::Interface), Error> {
        let sheet = Sheet::open(path)?;
        let interface = inference::interface(&sheet)?;
        Ok((Self::of(&sheet, interface.vocabulary())?, interface))
    }

    fn of(sheet: &Sheet, vocabulary: &Vocabulary) -> Result<Self, Error> {
        let columns = Columns::new(sheet, vocabulary)?;
        let (mut rows, mut scores, mut last_episode) = (Vec::new(), Vec::new(), None::<String>);
        sheet.for_each_row(|row| {
            let episode = columns.episode.map_or("", |at| row.text(at));
            if last_episode.as_deref() != Some(episode) {
                last_episode = Some(episode.to_owned());
                scores.push(0.0);
            }
            let episode = scores.len() - 1;
            scores[episode] += columns.reward.map_or(Ok(0.0), |at| row.number(at))?;
            let (state, action) = (columns.state(row)?, columns.action(row)?);
            rows.push(Demonstration {
                state,
                action,
                failed: Vec::new(),
                episode,
            });
            Ok(())
        })?;
        Ok(Self {
            examples: Examples {
                measures: columns.measure_names(),
                rows,
            },
            score: columns
                .reward
                .and(columns.episode)
                .map(|_| Estimate::of(&scores)),
        })
    }
}
