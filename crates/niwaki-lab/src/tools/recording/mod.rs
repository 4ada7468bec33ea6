//! Recorded play, as CSV files.
//!
//! `write` makes such a file. `files` finds and decodes them, `sheet` reads one as a spreadsheet saves
//! it, with its `numbers`, and `columns` says what each column is to a game. For a recording without
//! a game, `inference` makes up the leaves.

mod columns;
mod files;
mod inference;
mod numbers;
mod sheet;
mod write;

use columns::{Columns, measure_names};
use niwaki_bt::Vocabulary;
use niwaki_play::Interface;
use niwaki_search::{Demonstration, Examples, Sampler};
use niwaki_support::{Error, Estimate};
use sheet::Sheet;

pub use files::RecordingFiles;
pub use write::record;

/// The names of the columns that are neither measures nor numbers of an action.
const ACTION: &str = "action";
const EPISODE: &str = "episode";
const REWARD: &str = "reward";
/// The cell of a measure that has no value.
const UNKNOWN: &str = "null";
/// Flags that are true in the last row of an episode.
const ENDS: [&str; 4] = ["done", "terminated", "truncated", "terminal"];
/// What a column's name can begin with, to say that it is a measure or a number of an action.
const MEASURE_PREFIX: &str = "measure.";
const NUMBER_PREFIX: &str = "action.";

/// Fewer rows leave none to judge a tree on.
const MIN_ROWS: usize = 10;
/// About the most rows that are kept of a recording.
const MAX_ROWS: usize = 40_000;

/// Whether two names of columns differ only in letter case, spaces and punctuation.
fn have_same_letters(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let kept = name.chars().filter(|it| it.is_alphanumeric());
        kept.flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

fn is_among(name: &str, names: &[&str]) -> bool {
    names.iter().any(|it| have_same_letters(name, it))
}

/// Recorded play: a row for each tick, with the measures and the action that was taken.
#[derive(Clone, Debug)]
pub struct Recording {
    /// The rows or, of too many, a sample.
    pub(crate) examples: Examples,
    /// The mean of the episodes' rewards, if it has those.
    pub(crate) score: Option<Estimate>,
}

impl Recording {
    /// Reads a recording of a game with these leaves, from a path or from [`RecordingFiles`].
    pub fn read(files: impl Into<RecordingFiles>, vocabulary: &Vocabulary) -> Result<Self, Error> {
        let files = files.into();
        if !(files.measure_columns.is_empty() && files.number_columns.is_empty()) {
            let fault = "`--measure-columns` and `--number-columns` are for a recording without a game; a game names its own";
            return Err(Error::Input(fault.to_owned()));
        }
        Self::of(&files.open()?, vocabulary)
    }

    /// Reads a recording of an unknown game, whose leaves follow from the columns.
    pub(crate) fn read_alone(files: &RecordingFiles) -> Result<(Self, Interface), Error> {
        let sheets = files.open()?;
        let interface = inference::interface(&sheets, files)?;
        Ok((Self::of(&sheets, interface.vocabulary())?, interface))
    }

    fn of(sheets: &[Sheet], vocabulary: &Vocabulary) -> Result<Self, Error> {
        let mut sampler = Sampler::new(MAX_ROWS, sheets.iter().map(|it| it.rows).sum());
        let (mut rows, mut scores, mut has_scores) = (Vec::new(), Vec::new(), true);
        for sheet in sheets {
            let columns = Columns::new(sheet, vocabulary)?;
            has_scores &= columns.tell_scores();
            // `gap` is the offset of a row without an action, which has to be its episode's last.
            let (mut label, mut has_ended, mut gap) = (String::new(), false, None);
            sheet.for_each_row(|row| {
                let has_action = !row.text(sheet.action).is_empty();
                let own_label = columns.episode.map_or("", |at| row.text(at));
                let has_new_label = !own_label.is_empty() && own_label != label;
                if row.is_first || has_new_label || has_ended && has_action {
                    own_label.clone_into(&mut label);
                    (has_ended, gap) = (false, None);
                    scores.push(None);
                } else if let Some(offset) = gap.filter(|_| has_action) {
                    let fault = "this row has no action, and is not the last of its episode; \
                                 write the name of the action that the game took, or delete the row";
                    return Err(sheet.fault_at(offset, fault));
                }
                let is_last = columns.ends_episode(row)?;
                has_ended |= is_last;
                let episode = scores.len() - 1;
                let reward = |at| row.number(at);
                if !has_action {
                    // A row that names no episode may hold a spreadsheet's totals.
                    let own = |&at: &usize| (is_last || !own_label.is_empty()) && !row.text(at).is_empty();
                    if let (Some(score), Some(at)) = (&mut scores[episode], columns.reward.filter(own)) {
                        *score += reward(at)?;
                    }
                    gap.get_or_insert(row.offset);
                    return Ok(());
                }
                *scores[episode].get_or_insert(0.0) += columns.reward.map_or(Ok(0.0), reward)?;
                let (state, action) = (columns.state(row)?, columns.action(row)?);
                rows.extend(sampler.takes(action.leaf).then_some(Demonstration { nearby: Vec::new(),
                    state,
                    action,
                    failed: Vec::new(),
                    episode,
                }));
                Ok(())
            })?;
        }
        check_length(rows.len(), sheets)?;
        let measures = measure_names(vocabulary).into_iter().map(str::to_owned);
        Ok(Self {
            examples: Examples {
                measures: measures.collect(),
                rows,
                cell: None,
            },
            score: has_scores.then(|| Estimate::of(&Vec::from_iter(scores.into_iter().flatten()))),
        })
    }
}

fn check_length(rows: usize, sheets: &[Sheet]) -> Result<(), Error> {
    match rows {
        MIN_ROWS.. => Ok(()),
        _ => Err(sheets[0].header_fault(&format!(
            "a recording needs at least {MIN_ROWS} rows with an action, and this has {rows}"
        ))),
    }
}
