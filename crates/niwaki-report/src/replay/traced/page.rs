//! A trace as a page.

use std::collections::BTreeMap;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use niwaki_bt::syntax::{Expr, Node, Term};
use niwaki_bt::{Marker, Reading, Tree, Vocabulary};
use niwaki_play::{Frame, Tick, Trace};
use serde::{Serialize, Serializer};

use super::agents::{Part, parts};
use super::{chosen, scene};
use crate::replay::interner::Interner;
use crate::replay::outline::{lines, unfold};
use crate::replay::timeline::Timeline;

#[derive(Serialize)]
struct StageData<'a> {
    /// The place of each tick's frame among the page's assets.
    frames: Vec<Option<usize>>,

    score: Series<'a>,
    tallies: Vec<Series<'a>>,
    /// For each agent, what it saw and did.
    views: Vec<View<'a>>,
    /// The name of the other side's tree.
    opponent: Option<&'a str>,
    ending: Ending<'a>,
    /// For each line of each side's tree, the sums whose values it shows.
    sums: Vec<Vec<Vec<Expr>>>,
    /// The names of the values of each measure that is a category.
    categories: BTreeMap<&'a str, &'a [String]>,
}

/// An agent's turns.
#[derive(Serialize)]
struct View<'a> {
    measures: Vec<Series<'a>>,
    /// The name and the numbers of the action that the game took, if it tells.
    actions: Vec<Option<(&'a str, &'a [f64])>>,
}

/// What a page says of an episode besides its trace.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Occasion<'a> {
    /// The page's title.
    pub title: &'a str,
    /// The episode's seed.
    pub seed: i64,
    /// In a game of two sides, the other side's name and tree.
    pub opponent: Option<(&'a str, &'a Tree)>,
    /// Whether the same seed can give another episode.
    pub is_noisy: bool,
}

/// How the whole episode ended, whichever ticks are shown.
#[derive(Serialize)]
struct Ending<'a> {
    is_truncated: bool,
    name: Option<&'a str>,
    tick: usize,
    score: f64,
    is_noisy: bool,
    last_reward: Option<f64>,
    metrics: Vec<(&'a String, f64)>,
}

impl<'a> Ending<'a> {
    fn of(trace: &'a Trace, is_noisy: bool) -> Self {
        Self {
            name: trace.ending.as_deref(),
            tick: trace.ticks.len().saturating_sub(1),
            score: trace.outcome.score(),
            is_noisy,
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

/// A number for each tick, or for each of an agent's turns.
#[derive(Serialize)]
struct Series<'a> {
    name: &'a str,
    /// Little-endian doubles, since JSON has no NaN or infinity.
    #[serde(serialize_with = "base64")]
    values: Vec<u8>,
}

impl<'a> Series<'a> {
    fn new(name: &'a str, ticks: &[&Tick], value: impl Fn(&Tick) -> f64) -> Self {
        let values = ticks
            .iter()
            .map(|it| value(it))
            .flat_map(f64::to_le_bytes)
            .collect();
        Series { name, values }
    }

    /// One for each of `names` that some tick has a place for in its `row`.
    fn columns(names: &'a [String], ticks: &[&Tick], row: fn(&Tick) -> &[f64]) -> Vec<Self> {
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

/// Adds an agent's turns among `ticks` to the timeline, with the one before them.
fn add_agent<'a>(
    timeline: &mut Timeline<Visit<'a>>,
    part: &Part<'a>,
    mut marker: Option<Marker>,
    ticks: &Range<usize>,
    (vocabulary, trace): (&'a Vocabulary, &'a Trace),
) -> View<'a> {
    timeline.add_agent(part.name, part.side, part.gone);
    let first = part
        .turns
        .partition_point(|it| it.0 <= ticks.start)
        .saturating_sub(1);
    let mut shown = Vec::new();
    for (index, &(at, tick)) in part
        .turns
        .iter()
        .enumerate()
        .take_while(|it| it.1.0 < ticks.end)
    {
        let answers = Vec::from_iter(tick.visits.iter().map(|it| (it.node, it.status())));
        let is_end = at + 1 == trace.ticks.len() && answers.is_empty();
        let marks = marker
            .as_mut()
            .filter(|_| !is_end)
            .map(|it| it.tick(&answers));
        if index >= first {
            let visits = tick.visits.iter().map(|visit| Visit {
                node: visit.node,
                leaf: (vocabulary.leaves().get(visit.leaf)).map_or("", |leaf| leaf.name()),
                answer: match (visit.acted, visit.failed) {
                    (true, _) => "acted",
                    (false, true) => "failure",
                    (false, false) => "success",
                },
            });
            timeline.push(at, visits, marks.unwrap_or_default());
            shown.push(tick);
        }
    }
    let action = |tick: &&'a Tick| {
        let action = tick.action.as_ref()?;
        Some((
            vocabulary.leaves().get(action.leaf)?.name(),
            &action.numbers[..],
        ))
    };
    View {
        measures: Series::columns(&trace.measures, &shown, |tick| &tick.measures),
        actions: shown.iter().map(action).collect(),
    }
}

/// A page for `trace.ticks[ticks]` that needs no other file. Index 0 is shown as tick 0, and ticks
/// past the end are left out.
///
/// It shows the frames, the score, the tallies and a plot of each measure, beside what `tree` did.
/// The trace is that of the [unfolded](crate::replay::unfold) trees.
pub fn page(
    occasion: Occasion,
    tree: &Tree,
    vocabulary: &Vocabulary,
    trace: &Trace,
    ticks: Range<usize>,
) -> String {
    let trees = Vec::from_iter([tree].into_iter().chain(occasion.opponent.map(|it| it.1)));
    let leaves = Vec::from_iter(trees.iter().map(|it| it.vocabulary(vocabulary)));
    let outlines = trees
        .iter()
        .zip(&leaves)
        .map(|(tree, leaves)| lines(tree, leaves).into_iter().unzip());
    let (lines, nodes): (Vec<Vec<_>>, Vec<Vec<_>>) = outlines.unzip();
    let shown = Vec::from_iter(chosen(trace, ticks.clone()));
    let ticks = ticks.start..ticks.start + shown.len();
    let rate = trace.rate * trace.agents.len().max(1) as u32;
    let mut timeline = Timeline::new(occasion.title, lines, ticks.clone(), rate);
    let parts = parts(trace).into_iter().filter(|it| it.side < trees.len());
    let views = parts.map(|part| {
        let unfolded = unfold(trees[part.side], &leaves[part.side]).0;
        let marker = Marker::new(&unfolded, vocabulary, part.seed.unwrap_or(occasion.seed));
        add_agent(
            &mut timeline,
            &part,
            marker.ok(),
            &ticks,
            (vocabulary, trace),
        )
    });
    let views = views.collect();

    let extent = scene::common_extent(shown.iter().filter_map(|it| match &it.frame {
        Some(Frame::Scene(scene)) => Some(&**scene),
        _ => None,
    }));
    let mut assets = Interner::default();
    let frames = shown
        .iter()
        .map(|tick| Asset::of(tick, extent).map(|asset| assets.intern(asset)));
    let data = StageData {
        frames: frames.collect(),
        views,
        opponent: occasion.opponent.map(|it| it.0),
        ending: Ending::of(trace, occasion.is_noisy),
        sums: nodes
            .iter()
            .map(|side| side.iter().map(|node| sums(node, vocabulary)).collect())
            .collect(),
        categories: (vocabulary.measures().iter().enumerate())
            .map(|(index, (name, _))| (name.as_str(), vocabulary.categories(index)))
            .filter(|(_, names)| !names.is_empty())
            .collect(),
        score: Series::new("Score", &shown, |tick| tick.score),
        tallies: Series::columns(&trace.tallies, &shown, |tick| &tick.tallies),
    };
    let script = concat!(
        include_str!("frames.js"),
        include_str!("numbers.js"),
        include_str!("stage.js")
    );
    timeline.page(include_str!("stage.html"), script, &data, &assets)
}
