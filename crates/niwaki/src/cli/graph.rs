//! `niwaki graph`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use niwaki_agent::{LinkKind, NavigationView, Node};
use niwaki_app::{Context, output};
use niwaki_bt::Program;
use niwaki_platformer::{Feature, Observation, ObservedColumn, SIGHT};
use serde_json::json;

use super::level::LevelArgs;
use super::rules::RulesArgs;
use crate::level_play::LevelPlay;
use crate::raw::is_raw;

/// Columns in one band of the picture.
const BAND: usize = 100;
const LEGEND: &str = "\
# solid  % hill top  S brick  Q question  o coin  ~ unseen
. node  ^ node with a leap  + where the player went  * the path ahead  @ the player";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The tree that plays; it needs a planning leaf, or `--controller raw`
    #[arg(default_value = "DefaultGoRight")]
    tree: PathBuf,
    #[command(flatten)]
    level: LevelArgs,
    #[command(flatten)]
    rules: RulesArgs,
    /// Stop after this many ticks [default: at the end of the episode]
    #[arg(long, value_name = "N")]
    ticks: Option<usize>,
    /// List every link but the walks
    #[arg(long)]
    links: bool,
    /// Print the nodes with their links, the trail and the path as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Result<String> {
    let (experiment, tree) = context.player(&args.tree)?;
    let (leaves, level) = (experiment.game.vocabulary(), args.level.generate()?);
    let (mut trail, ticks) = (Vec::new(), args.ticks.map(|it| it.max(1) as u64));
    let play = LevelPlay::new(
        &Program::compile(&tree, leaves)?,
        &level,
        args.rules.rules(),
    );
    let mut seen = Vec::new();
    let end = play.with_leaves(leaves).watched(ticks, |it| {
        trail.push(it.world.observe().cell());
        add_columns(&mut seen, &it.world.observe());
    });
    trail.push(end.world.observe().cell());
    let navigation = end.agent.navigation();
    ensure!(
        trail.len() > 1,
        "the level ends in its first tick, before any tree can act"
    );
    // A tree of `raw` keeps no map and no graph, so the picture has all that it was shown.
    let columns = if is_raw(leaves) {
        &seen
    } else {
        navigation.columns()
    };
    let name = args.tree.display();
    ensure!(
        !columns.is_empty(),
        "{name} has no planning leaf, so it keeps no map"
    );
    let nodes = (0..navigation.columns().len() as i32).flat_map(|column| navigation.nodes(column));
    if args.json {
        let nodes = nodes.map(
            |node| json!({ "column": node.column, "row": node.row, "links": navigation.links(node) }),
        );
        let nodes: Vec<_> = nodes.collect();
        return output::json(&json!({ "nodes": nodes, "trail": trail, "path": navigation.path() }));
    }
    let mut text = picture(columns, navigation, level.height(), &trail) + LEGEND;
    for from in nodes.filter(|_| args.links) {
        for link in navigation
            .links(from)
            .iter()
            .filter(|link| link.kind != LinkKind::Walk)
        {
            let Node { column, row, .. } = link.to;
            text += &format!(
                "\n{},{} -> {column},{row}  {:?}",
                from.column, from.row, link.kind
            );
        }
    }
    Ok(text)
}

/// Adds the columns in sight to those that are `known`.
fn add_columns(known: &mut Vec<ObservedColumn>, seen: &Observation) {
    let own = seen.cell().0;
    for column in (own - SIGHT).max(0)..=own + SIGHT {
        known.resize(
            known.len().max(column as usize + 1),
            ObservedColumn::default(),
        );
        known[column as usize] = known[column as usize].updated(seen.column(column - own));
    }
}

fn picture(
    columns: &[ObservedColumn],
    navigation: NavigationView<'_>,
    height: i32,
    trail: &[(i32, i32)],
) -> String {
    let draw = |known: &ObservedColumn| (0..height).map(|row| terrain(known, row)).collect();
    let mut cells: Vec<Vec<char>> = columns.iter().map(draw).collect();
    let mut mark = |(column, row): (i32, i32), mark: char| {
        if let Some(cell) = cells
            .get_mut(column as usize)
            .and_then(|c| c.get_mut(row as usize))
        {
            *cell = mark;
        }
    };
    for node in (0..navigation.columns().len() as i32).flat_map(|column| navigation.nodes(column)) {
        let leaps = navigation
            .links(node)
            .iter()
            .any(|link| link.kind != LinkKind::Walk);
        mark((node.column, node.row), if leaps { '^' } else { '.' });
    }
    trail.iter().for_each(|&cell| mark(cell, '+'));
    navigation
        .path()
        .iter()
        .for_each(|link| mark((link.to.column, link.to.row), '*'));
    mark(trail[trail.len() - 1], '@');

    let mut text = String::new();
    for (band, first) in cells.chunks(BAND).zip((0..).step_by(BAND)) {
        let ruler: String = (first..first + band.len())
            .step_by(10)
            .map(|c| format!("{c:<10}"))
            .collect();
        let rows = (0..height as usize).map(|row| band.iter().map(|column| column[row]).collect());
        for line in [ruler].into_iter().chain(rows).chain([String::new()]) {
            text = text + line.trim_end() + "\n";
        }
    }
    text
}

fn terrain(known: &ObservedColumn, row: i32) -> char {
    let layers = [
        (!known.visible(), '~'),
        (known.rows(Feature::Brick), 'S'),
        (known.rows(Feature::Question), 'Q'),
        (known.rows(Feature::Coin), 'o'),
        (known.rows(Feature::OneWay), '%'),
        (known.solid(), '#'),
    ];
    layers
        .into_iter()
        .find(|(rows, _)| rows >> row & 1 != 0)
        .map_or(' ', |layer| layer.1)
}
