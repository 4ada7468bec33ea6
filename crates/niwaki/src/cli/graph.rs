//! `niwaki graph`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use niwaki_agent::{LinkKind, NavigationView, Node, vocabulary};
use niwaki_app::{Context, output};
use niwaki_bt::Program;
use niwaki_platformer::{Feature, ObservedColumn};
use serde_json::json;

use super::level::LevelArgs;
use super::rules::RulesArgs;
use crate::level_play::LevelPlay;

/// Columns in one band of the picture.
const BAND: usize = 100;
const LEGEND: &str = "\
# solid  % hill top  S brick  Q question  o coin  ~ unseen
. node  ^ node with a leap  + where the player went  * the path ahead  @ the player";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The tree that plays; it needs a planning leaf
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
    let program = Program::compile(&context.player(&args.tree)?.1, vocabulary())?;
    let level = args.level.generate()?;
    let (mut trail, ticks) = (Vec::new(), args.ticks.map(|it| it.max(1) as u64));
    let end = LevelPlay::new(&program, &level, args.rules.rules())
        .watched(ticks, |it| trail.push(it.world.observe().cell()));
    trail.push(end.world.observe().cell());
    let navigation = end.agent.navigation();
    ensure!(
        trail.len() > 1,
        "the level ends in its first tick, before any tree can act"
    );
    let name = args.tree.display();
    ensure!(
        !navigation.columns().is_empty(),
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
    let mut text = picture(navigation, level.height(), &trail) + LEGEND;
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

fn picture(navigation: NavigationView<'_>, height: i32, trail: &[(i32, i32)]) -> String {
    let draw = |known: &ObservedColumn| (0..height).map(|row| terrain(known, row)).collect();
    let mut cells: Vec<Vec<char>> = navigation.columns().iter().map(draw).collect();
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
