//! `niwaki graph`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use niwaki_agent::{Agent, Chart, LinkKind, Node, vocabulary};
use niwaki_bt::{Program, Runner};
use niwaki_platformer::{Feature, Rules, Sighting, World};
use serde_json::json;

use super::level::LevelArgs;
use super::{input, output};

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

pub(super) fn run(args: &Args) -> Result<String> {
    let program = Program::compile(&input::read_tree(&args.tree, vocabulary())?, vocabulary())?;
    let (mut runner, mut agent) = (Runner::new(&program), Agent::default());
    let level = args.level.generate()?;
    let mut world = World::new(&level, Rules::default());
    let mut trail = vec![world.observe().cell()];
    while world.outcome().is_none() && trail.len() <= args.ticks.unwrap_or(usize::MAX).max(1) {
        world.step(agent.act(&mut runner, &world.observe()));
        trail.push(world.observe().cell());
    }

    let chart = agent.chart();
    let name = args.tree.display();
    ensure!(
        !chart.columns().is_empty(),
        "{name} has no planning leaf, so it keeps no map"
    );
    let nodes = (0..chart.columns().len() as i32).flat_map(|column| chart.nodes(column));
    if args.json {
        let nodes = nodes.map(
            |node| json!({ "column": node.column, "row": node.row, "links": chart.links(node) }),
        );
        let nodes: Vec<_> = nodes.collect();
        return output::json(&json!({ "nodes": nodes, "trail": trail, "path": chart.path() }));
    }
    let mut text = picture(chart, level.height(), &trail) + LEGEND;
    for from in nodes.filter(|_| args.links) {
        for link in chart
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

fn picture(chart: Chart<'_>, height: i32, trail: &[(i32, i32)]) -> String {
    let draw = |known: &Sighting| (0..height).map(|row| terrain(known, row)).collect();
    let mut cells: Vec<Vec<char>> = chart.columns().iter().map(draw).collect();
    let mut mark = |(column, row): (i32, i32), mark: char| {
        if let Some(cell) = cells
            .get_mut(column as usize)
            .and_then(|c| c.get_mut(row as usize))
        {
            *cell = mark;
        }
    };
    for node in (0..chart.columns().len() as i32).flat_map(|column| chart.nodes(column)) {
        let leaps = chart
            .links(node)
            .iter()
            .any(|link| link.kind != LinkKind::Walk);
        mark((node.column, node.row), if leaps { '^' } else { '.' });
    }
    trail.iter().for_each(|&cell| mark(cell, '+'));
    chart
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

fn terrain(known: &Sighting, row: i32) -> char {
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
