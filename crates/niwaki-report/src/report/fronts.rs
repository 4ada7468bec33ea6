//! The Pareto front of a run with several objectives.

use niwaki_lab::search::Tradeoff;

use super::chart::Drawing;
use super::figures::Figure;
use super::system::System;
use super::table::{Cell, Table};
use super::{chart, text};

/// The front of a system's best run: a plot of its first two objectives, and a table of its trees.
/// `number` tells the files of different systems apart.
pub(super) fn front(system: &System, number: usize) -> Option<(Option<Figure>, Table)> {
    let (run, _) = system.champion()?;
    let (front, names): (_, Vec<_>) = (run.front(), run.settings().objective_names().collect());
    if front.is_empty()
        || front
            .iter()
            .any(|tradeoff| tradeoff.values.len() != names.len())
    {
        return None;
    }
    let name = format!("front-{number}");
    let (label, seed) = (system.label(), run.settings().seed);
    let caption = format!(
        "The trees of {label}, seed {seed}, that no other beats in every objective, on the last training seeds."
    );

    let figure = (names.len() >= 2 && front.len() > 1).then(|| {
        let points: Vec<_> = front
            .iter()
            .map(|it| (it.values[1], it.values[0]))
            .collect();
        let [x, y] = [names[1], names[0]].map(|name| match name {
            "score" => "Training score".to_owned(),
            "size" => "Size, in nodes".to_owned(),
            metric => format!(
                "{} in training",
                text::heading(metric.trim_start_matches('-'))
            ),
        });
        Figure {
            name: name.clone(),
            caption: caption.clone(),
            drawing: Some(Drawing::new(|width| {
                chart::scatter([&x, &y], &points, width)
            })),
            data: None,
        }
    });
    let names = Vec::from_iter(names.into_iter().map(str::to_owned));
    let table = niwaki_lab::free_names(&names, &["tree"])
        .iter()
        .enumerate()
        .fold(Table::new(name, caption), |table, (place, objective)| {
            table.column(objective, front, |it| Cell::number(it.values[place]))
        });
    let one_line = |it: &Tradeoff| Cell::text(text::one_line(&it.tree));
    Some((figure, table.column("tree", front, one_line)))
}
