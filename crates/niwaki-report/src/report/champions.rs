//! How the champions of a run of self-play did against each other.

use niwaki_lab::{Estimate, Standing};

use super::system::System;
use super::table::{Cell, Table};

/// `number` tells the files of different systems apart.
pub(super) fn table(system: &System, number: usize) -> Option<Table> {
    let standings = system.champion()?.0.standings();
    let winner = standings
        .iter()
        .max_by(|a, b| a.overall.mean.total_cmp(&b.overall.mean))?;
    let caption = format!(
        "{}: each tree's mean score against the others. The winner, {}, has a star. The names are those of the run's files.",
        system.label(),
        winner.name
    );
    let rows = Vec::from_iter(standings.iter().zip(1..));
    let is_winner = |it: &Standing| it.name == winner.name;
    let table = Table::new(format!("champions-{number}"), caption)
        .headed_column("tree", None, &rows, |it| Cell::text(&it.0.name))
        .headed_column("label", Some("Tree"), &rows, |(it, place)| {
            Cell::text(format!(
                "{place}. {}{}",
                it.name,
                if is_winner(it) { " ★" } else { "" }
            ))
        })
        .column("overall", &rows, |it| Cell::number(it.0.overall.mean))
        .headed_column("overall_standard_error", Some("±"), &rows, |it| {
            Cell::Number(it.0.overall.standard_error)
        });
    let with_opponent = |table: Table, (opponent, place): &(&Standing, usize)| {
        let against = |it: &Standing| -> Option<Estimate> { *it.against.get(place - 1)? };
        table
            .headed_column(&opponent.name, Some(&format!("v. {place}")), &rows, |it| {
                Cell::Number(against(it.0).map(|it| it.mean))
            })
            .headed_column(
                &format!("{}_standard_error", opponent.name),
                None,
                &rows,
                |it| Cell::Number(against(it.0).and_then(|it| it.standard_error)),
            )
    };
    (standings.len() > 1).then(|| rows.iter().fold(table, with_opponent))
}
