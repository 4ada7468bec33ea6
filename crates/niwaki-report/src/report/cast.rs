//! The map of a cast: a grid whose cells open their trees.

use minijinja::{Value, context};
use niwaki_lab::Estimate;
use niwaki_lab::search::{Axis, Cast, Character};

use super::system::System;
use super::trees::{Replayer, Showing};
use super::{Host, sources, text};

fn with_error(estimate: Estimate, decimals: usize) -> String {
    let error = estimate
        .standard_error
        .map(|it| format!(" ± {}", text::number(it, decimals)));
    text::number(estimate.mean, decimals) + &error.unwrap_or_default()
}

/// A score in at most five characters, for a cell on a phone.
fn short(score: f64) -> String {
    match score.abs() {
        1e6.. => format!("{score:.0e}"),
        1e3.. => format!(
            "{}k",
            text::number(score / 1e3, usize::from(score.abs() < 1e4))
        ),
        size => text::number(score, text::decimals(size, 2).min(2)),
    }
}

fn range(axis: &Axis, cell: usize) -> String {
    let [low, high] = [cell, cell + 1].map(|it| text::number(axis.edge(it), axis.decimals()));
    format!("{low} to {high}")
}

/// The first trait runs across and the second upward. A third has a grid for each of its cells.
fn grids(cast: &Cast) -> Vec<Value> {
    let cells = |axis: usize| 0..cast.axes.get(axis).map_or(1, |it| it.cells);
    let edge = |axis: usize, cell| {
        cast.axes
            .get(axis)
            .map(|it| text::number(it.edge(cell), it.decimals()))
    };
    let grid = |layer: usize| {
        let row = |up: usize| {
            let holder = |across| {
                cast.characters
                    .iter()
                    .position(|it| [across, up, layer].starts_with(&it.cell))
            };
            context! { label => edge(1, up), cells => Vec::from_iter(cells(0).map(holder)) }
        };
        context! {
            caption => cast.axes.get(2).map(|it| format!("{}: {}", it.name, range(it, layer))),
            rows => Vec::from_iter(cells(1).rev().map(row)),
            labels => Vec::from_iter(cells(0).map(|it| edge(0, it))),
        }
    };
    cells(2).map(grid).collect()
}

/// `number` tells the files of different systems apart.
pub(super) fn show(
    system: &System,
    number: usize,
    host: &dyn Host,
    replayer: Replayer,
) -> Option<Showing> {
    let run = system.champion()?.0;
    let cast = Some(run.cast()).filter(|it| !it.is_empty())?;
    let scores = || cast.characters.iter().map(|it| it.score.mean);
    let (worst, best) = (scores().reduce(f64::min)?, scores().reduce(f64::max)?);
    let mut files = Vec::new();
    let character = |(index, it): (usize, &Character)| {
        let name = format!("replay-{number}-{}.html", index + 1);
        let replay = system
            .parse(&it.tree)
            .filter(|_| run.is_finished())
            .and_then(|tree| replayer(run, &tree, &it.file));
        let has_replay = replay
            .map(|page| files.push((name.clone(), page)))
            .is_some();
        let traits = cast
            .axes
            .iter()
            .zip(&it.traits)
            .map(|(axis, &value)| (&axis.name, with_error(value, axis.decimals() + 1)));
        let path = run.directory().join(&it.file);
        context! {
            file => it.file,
            cell => it.cell,
            eval => it.seed_span.and_then(|seeds| sources::eval_command(run, &it.file, seeds, host)),
            tree => it.tree,
            seeds => it.seeds,
            score => with_error(it.score, text::decimals(best.abs().max(worst.abs()), 3)),
            short_score => short(it.score.mean),
            shade => if best > worst { (it.score.mean - worst) / (best - worst) } else { 1.0 },
            is_best => it.score.mean == best,
            traits => Vec::from_iter(traits),
            replay => has_replay.then_some(name),
            command => niwaki_play::join_command(["niwaki", "export", &path.to_string_lossy(), "--to", "python"]).filter(|_| run.is_finished()),
        }
    };
    let characters: Vec<_> = cast.characters.iter().enumerate().map(character).collect();
    let context = context! {
        cast => context! {
            number,
            system => system.label(),
            against => sources::trained_against(run),
            axes => Vec::from_iter(cast.axes.iter().map(|it| &it.name)),
            cells => cast.axes.iter().map(|it| it.cells).product::<usize>(),
            grids => grids(cast),
            characters,
        },
    };
    Some(Showing { context, files })
}
