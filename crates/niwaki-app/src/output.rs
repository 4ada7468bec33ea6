//! Standard output, and the forms in which results are printed.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
pub(crate) use niwaki_lab::json_number as count;
use niwaki_lab::{Experiment, Score};
use serde::Serialize;

/// Prints `text` and one line end. A reader that has gone, as `head` does, is no error.
pub(crate) fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match writeln!(out, "{}", text.trim_end()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Tells on standard error how the game was understood.
pub(crate) fn notes(experiment: &Experiment, context: &crate::Context) {
    let notes = experiment.game.notes(&experiment.inputs);
    for note in notes.iter().filter(|_| !context.wants_json()) {
        let _ = writeln!(io::stderr(), "note: {note}");
    }
}

/// One line of JSON.
pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// Two aligned columns.
pub fn table<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let rows = rows.into_iter().map(|(name, it)| vec![name.to_owned(), it]);
    columns(&rows.collect::<Vec<_>>(), |_| false)
}

/// Aligned columns, of which those that are `flush_right` end together.
pub(crate) fn columns(rows: &[Vec<String>], flush_right: impl Fn(usize) -> bool) -> String {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let cell = |(column, (text, &width)): (usize, (&String, &usize))| match flush_right(column) {
        true => format!("{text:>width$}  "),
        false => format!("{text:width$}  "),
    };
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().zip(&widths).enumerate().map(cell).collect();
        format!("{}\n", cells.trim_end())
    };
    rows.iter().map(line).collect()
}

/// A score with one decimal, or with as many as a small one needs.
pub(crate) fn number(value: f64) -> String {
    let decimals = 1 + [10.0, 1.0].iter().filter(|&&it| value.abs() < it).count();
    format!("{value:.*}", if value == 0.0 { 1 } else { decimals })
}

/// A mean score, with its standard error if that is wanted and known.
pub(crate) fn mean(score: &Score, shows_error: bool) -> String {
    with_error(score.mean(), score.standard_error().filter(|_| shows_error))
}

/// A mean, and its standard error if that is known.
pub(crate) fn with_error(mean: f64, error: Option<f64>) -> String {
    match error {
        Some(error) => format!("{} ± {}", number(mean), number(error)),
        None => number(mean),
    }
}

/// A bar on standard error, if that is a terminal. It is wiped when dropped.
pub(crate) fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left  {msg}");
    ProgressBar::new(length).with_style(style.expect("the template is valid"))
}
