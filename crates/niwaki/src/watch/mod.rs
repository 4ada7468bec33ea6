//! Records a tree's play for people to look at.

mod scene;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use niwaki_agent::{Agent, Chart, vocabulary};
use niwaki_bt::{Node, Program, Runner, Status, Tree};
use niwaki_platformer::{Feature, Keys, Level, Outcome, Rules, World};
use niwaki_report::replay::{Line, Memory, Moment, Scene, Visit};

pub use scene::draw;

/// The longest link, in columns: one that starts this far off the screen can still cross it.
const LONGEST_LINK: i32 = 12;

/// Plays until the episode or `ticks` ends, and hands each of those ticks to `keep`. A moment holds
/// the world after that many ticks and the tree's answer to it; the last of an episode has no answer.
pub(crate) fn record(
    program: &Program,
    level: &Level,
    rules: Rules,
    ticks: RangeInclusive<u32>,
    mut keep: impl FnMut(Moment),
) {
    let (mut runner, mut agent) = (Runner::new(program), Agent::default());
    let mut world = World::new(level, rules);
    let mut mode_before = rules.mode;
    loop {
        let (seen, so_far) = (world.observe(), world.summary());
        let (mut visits, mut keys) = (Vec::new(), Keys::NONE);
        if so_far.outcome.is_none() {
            keys = agent.act_traced(&mut runner, &seen, |call, status, window| {
                visits.push(Visit {
                    node: call.node(),
                    leaf: vocabulary().leaves()[call.leaf()].name(),
                    answer: match status {
                        Status::Success => "success",
                        Status::Failure => "failure",
                        Status::Acted | Status::Running => "acted",
                    },
                    window: window.map(|window| {
                        let (columns, rows) = (window.columns(), window.rows());
                        [columns.0, columns.1, rows.0, rows.1]
                    }),
                });
            });
        }
        if ticks.contains(&so_far.ticks) {
            // A tree that spins asks the same things hundreds of times.
            let mut known = HashSet::new();
            visits.retain(|visit| known.insert(visit.clone()));
            let (scene, chart) = (scene::scene(&world), agent.chart());
            let path = chart.path().iter();
            let [time, coins, kills] =
                [so_far.time_left, so_far.coins, so_far.kills].map(i64::from);
            keep(Moment {
                cell: seen.cell(),
                visits,
                keys: keys.bits(),
                tally: [so_far.score.round() as i64, time, coins, kills],
                state: (so_far.outcome).map_or(seen.mode().to_string(), |end| end.to_string()),
                hurt: seen.mode() < mode_before || so_far.outcome == Some(Outcome::Dead),
                memory: memory(chart, &scene),
                path: path.map(|link| (link.to.column, link.to.row)).collect(),
                scene,
            });
        }
        if so_far.outcome.is_some() || so_far.ticks >= *ticks.end() {
            return;
        }
        mode_before = seen.mode();
        world.step(keys);
    }
}

/// What the chart holds of the columns in and around a scene.
fn memory(chart: Chart<'_>, scene: &Scene) -> Vec<(i32, Memory)> {
    let first = scene.tiles[0].0;
    let columns = first - LONGEST_LINK..first + scene.tiles.len() as i32 + LONGEST_LINK;
    let node = |from: niwaki_agent::Node| {
        let links = chart.links(from).into_iter();
        let offsets = links.map(|link| (link.to.column - from.column, link.to.row - from.row));
        (from.row, offsets.collect())
    };
    let remember = |column| {
        let known = chart.columns().get(usize::try_from(column).ok()?)?;
        let memory = Memory {
            map: [
                known.visible(),
                known.solid(),
                known.rows(Feature::Obstacle),
            ],
            nodes: chart.nodes(column).map(node).collect(),
        };
        Some((column, memory))
    };
    columns.filter_map(remember).collect()
}

/// The nodes of a tree, in pre-order.
pub(crate) fn outline(tree: &Tree) -> Vec<Line> {
    let mut lines = Vec::new();
    let has_blocks = matches!(tree.root(), Node::Selector(_));
    let mut waiting = vec![(tree.root(), None, (!has_blocks).then_some(0))];
    while let Some((node, parent, block)) = waiting.pop() {
        let children = node.children().iter().enumerate().rev();
        let here = Some(lines.len());
        waiting.extend(children.map(|(place, child)| (child, here, block.or(Some(place)))));
        let label = match node {
            Node::Sequence(_) => "sequence".to_owned(),
            Node::Selector(_) => "selector".to_owned(),
            Node::Loop(times, _) => format!("loop {times}"),
            Node::Non(_) => "non".to_owned(),
            Node::UntilFails(_) => "until_fails".to_owned(),
            Node::UntilFailsLimited(times, _) => format!("until_fails_limited {times}"),
            Node::Named { name, .. } => name.clone(),
        };
        let words = vocabulary();
        let leaf = (words.leaf_index(&label)).map(|leaf| words.leaves()[leaf].meaning());
        let meaning = leaf.or_else(|| Some(words.subtree(&label)?.meaning()));
        lines.push(Line {
            meaning: meaning.unwrap_or_default().to_owned(),
            label,
            parent,
            block,
        });
    }
    lines
}
