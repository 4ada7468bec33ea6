//! How the champions of a run of self-play did against each other.

use niwaki_lab::{Estimate, Standing};

use super::system::System;
use super::table::{Cell, Table};
use super::text;

/// `number` tells the files of different systems apart.
pub(super) fn table(system: &System, number: usize) -> Option<Table> {
    let standings = system.champion()?.0.standings();
    let caption = format!(
        "{}: each tree's mean score against the others, ± its standard error. The names are those of the run's files.",
        system.label()
    );
    let cell = |estimate: Option<Estimate>| {
        let shown = |it: Estimate| {
            format!(
                "{} ± {}",
                text::score(it.mean),
                text::score(it.standard_error.unwrap_or(0.0))
            )
        };
        Cell::text(estimate.map_or("–".to_owned(), shown))
    };
    let table = Table::new(format!("champions-{number}"), caption)
        .column("tree", standings, |it| Cell::text(&it.name))
        .column("overall", standings, |it| cell(Some(it.overall)));
    let with_opponent = |table: Table, (index, opponent): (usize, &Standing)| {
        table.column(&opponent.name, standings, |it| {
            cell(it.against.get(index).copied().flatten())
        })
    };
    (standings.len() > 1).then(|| standings.iter().enumerate().fold(table, with_opponent))
}
