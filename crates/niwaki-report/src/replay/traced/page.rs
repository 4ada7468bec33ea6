//! A trace as a page.

use std::collections::BTreeMap;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use niwaki_bt::syntax::{Expr, Node, Term};
use niwaki_bt::{Reading, Tree, Vocabulary};
use niwaki_play::{Frame, Tick, Trace};
use serde::{Serialize, Serializer};

use super::{chosen, scene};
use crate::replay::interner::Interner;
use crate::replay::outline::lines;
use crate::replay::timeline::Timeline;

#[derive(Serialize)]
struct StageData<'a> {
    /// The place of each tick's frame among the page's assets.
    frames: Vec<Option<usize>>,
    /// The names of the agents, and the index of the one whose turn each tick is.
    agents: &'a [String],
    turns: Vec<usize>,
    score: Series<'a>,
    tallies: Vec<Series<'a>>,
    measures: Vec<Series<'a>>,
    /// The name and the numbers of the action that the game took in each tick, if it tells.
    actions: Vec<Option<(&'a str, &'a [f64])>>,
    ending: Ending<'a>,
    /// For each line of the tree, the sums whose values it shows.
    sums: Vec<Vec<Expr>>,
    /// The names of the values of each measure that is a category.
    categories: BTreeMap<&'a str, &'a [String]>,
}

/// How the whole episode ended, whichever ticks are shown.
#[derive(Serialize)]
struct Ending<'a> {
    is_truncated: bool,
    last_reward: Option<f64>,
    metrics: Vec<(&'a String, f64)>,
}

impl<'a> Ending<'a> {
    fn of(trace: &'a Trace) -> Self {
        Self {
            is_truncated: trace.is_truncated,
            last_reward: trace
                .ticks
                .last_chunk()
                .map(|[before, last]| last.score - before.score),
            metrics: trace
                .metrics
                .iter()
                .zip(trace.outcome.metrics().iter().copied())
                .collect(),
        }
    }
}

/// The left side of a comparison, the measure that a condition reads, or an action's arguments.
fn sums(node: &Node, vocabulary: &Vocabulary) -> Vec<Expr> {
    let reading = vocabulary.leaf_of(node).and_then(|leaf| leaf.reading());
    match (node, reading) {
        (Node::OneOf { measure, .. }, _)
        | (_, Some(Reading::Holds(measure) | Reading::Above(measure) | Reading::Below(measure))) => {
            vec![Expr::new(vec![Term::new(1.0, measure)], 0.0)]
        }
        (Node::Comparison { expr, .. }, _) => vec![Expr::new(expr.terms.clone(), 0.0)],
        _ => node
            .exprs()
            .iter()
            .filter(|it| !it.is_constant())
            .cloned()
            .collect(),
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
struct Visit<'a> {
    node: usize,
    leaf: &'a str,
    answer: &'static str,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
enum Asset<'a> {
    Text(&'a str),
    Png(#[serde(serialize_with = "base64")] &'a [u8]),
    Svg(String),
}

impl<'a> Asset<'a> {
    fn of(tick: &'a Tick, extent: Option<scene::Extent>) -> Option<Self> {
        match tick.frame.as_ref()? {
            Frame::Text(text) => Some(Asset::Text(text)),
            Frame::Png(file) => Some(Asset::Png(file)),
            Frame::Scene(scene) => Some(Asset::Svg(scene::svg(scene, extent))),
            _ => None,
        }
    }
}

/// A number for each tick.
#[derive(Serialize)]
struct Series<'a> {
    name: &'a str,
    /// Little-endian doubles, since JSON has no NaN or infinity.
    #[serde(serialize_with = "base64")]
    values: Vec<u8>,
}

impl<'a> Series<'a> {
    fn new(name: &'a str, ticks: &[Tick], value: impl Fn(&Tick) -> f64) -> Self {
        let values = ticks.iter().map(value).flat_map(f64::to_le_bytes).collect();
        Series { name, values }
    }

    /// One for each of `names` that some tick has a place for in its `row`.
    fn columns(names: &'a [String], ticks: &[Tick], row: fn(&Tick) -> &[f64]) -> Vec<Self> {
        let count = ticks.iter().map(|tick| row(tick).len()).max().unwrap_or(0);
        let column = |(name, index): (&'a String, usize)| {
            let value = |tick: &Tick| row(tick).get(index).copied().unwrap_or(f64::NAN);
            Series::new(name, ticks, value)
        };
        names.iter().zip(0..count).map(column).collect()
    }
}

fn base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&STANDARD.encode(bytes))
}

/// A page for `trace.ticks[ticks]` that needs no other file. Index 0 is shown as tick 0, and ticks
/// past the end are left out.
///
/// It shows the frames, the score, the tallies and a plot of each measure, beside what `tree` did.
/// The trace is that of the [unfolded](crate::replay::unfold) tree.
pub fn page(
    title: &str,
    tree: &Tree,
    vocabulary: &Vocabulary,
    trace: &Trace,
    ticks: Range<usize>,
) -> String {
    let (lines, nodes): (Vec<_>, Vec<_>) = lines(tree, vocabulary).into_iter().unzip();
    let mut timeline = Timeline::new(title, lines, ticks.start, trace.rate);
    let ticks = chosen(trace, ticks);
    let mut assets = Interner::default();
    let mut frames = Vec::new();
    let extent = scene::common_extent(ticks.iter().filter_map(|it| match &it.frame {
        Some(Frame::Scene(scene)) => Some(&**scene),
        _ => None,
    }));
    for tick in ticks {
        timeline.push(tick.visits.iter().map(|visit| Visit {
            node: visit.node,
            leaf: (vocabulary.leaves().get(visit.leaf)).map_or("", |leaf| leaf.name()),
            answer: match (visit.acted, visit.failed) {
                (true, _) => "acted",
                (false, true) => "failure",
                (false, false) => "success",
            },
        }));
        frames.push(Asset::of(tick, extent).map(|asset| assets.intern(asset)));
    }
    if ticks.is_empty() {
        // The controls need a tick to stand on.
        timeline.push([]);
    }
    let data = StageData {
        frames,
        actions: ticks
            .iter()
            .map(|tick| {
                let action = tick.action.as_ref()?;
                Some((
                    vocabulary.leaves().get(action.leaf)?.name(),
                    &action.numbers[..],
                ))
            })
            .collect(),
        ending: Ending::of(trace),
        agents: &trace.agents,
        turns: ticks.iter().map(|tick| tick.agent).collect(),
        sums: nodes
            .into_iter()
            .map(|node| sums(node, vocabulary))
            .collect(),
        categories: (vocabulary.measures().iter().enumerate())
            .map(|(index, (name, _))| (name.as_str(), vocabulary.categories(index)))
            .filter(|(_, names)| !names.is_empty())
            .collect(),
        score: Series::new("Score", ticks, |tick| tick.score),
        tallies: Series::columns(&trace.tallies, ticks, |tick| &tick.tallies),
        measures: Series::columns(&trace.measures, ticks, |tick| &tick.measures),
    };
    let script = concat!(
        include_str!("agents.js"),
        include_str!("frames.js"),
        include_str!("numbers.js"),
        include_str!("stage.js"),
    );
    timeline.page(include_str!("stage.html"), script, &data, &assets)
}
