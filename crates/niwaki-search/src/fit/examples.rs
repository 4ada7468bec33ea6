//! States with the action that a teacher took in each, and how well a tree agrees with them.

use std::collections::HashMap;
use std::convert::Infallible;

use niwaki_bt::{Call, LeafKind, Program, Reading, Runner, Sense, Status, Tree, Vocabulary};
use niwaki_play::{Nearby, TakenAction, Trace};
use niwaki_support::Error;
use serde::{Deserialize, Serialize};

/// An action's number agrees with another if they differ by at most this share of its range.
const TOLERANCE: f64 = 0.1;
/// One episode in this many is held out.
const HELD_OUT_EVERY: usize = 10;
/// With too few episodes for that, stretches of up to this many rows stand for them.
const STRETCH: usize = 20;
/// A sample to fit to has so many rows of each action, if there are that many.
const MIN_ROWS_OF_ACTION: usize = 30;

/// Draws about `count` of `all` rows, one after another.
pub struct Sampler {
    share: f64,
    /// A Weyl sequence. It is spread evenly, but unlike a stride it misses no state that recurs at regular steps.
    phase: f64,
    /// The rows that were taken, by their action's leaf.
    taken: HashMap<usize, usize>,
}

impl Sampler {
    /// One that has drawn nothing yet.
    pub fn new(count: usize, all: usize) -> Self {
        Self {
            share: count as f64 / all.max(1) as f64,
            phase: 0.0,
            taken: HashMap::new(),
        }
    }

    fn draws(&mut self) -> bool {
        self.phase = (self.phase + 5.0_f64.sqrt() / 2.0 - 0.5).fract();
        self.phase < self.share
    }

    /// Whether the next row is drawn, or is needed so that its action is not lost.
    pub fn takes(&mut self, leaf: usize) -> bool {
        let is_drawn = self.draws();
        let taken = self.taken.entry(leaf).or_default();
        let takes = is_drawn || *taken < MIN_ROWS_OF_ACTION;
        *taken += usize::from(takes);
        takes
    }
}

/// A state, and the teacher's action in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Demonstration {
    /// The value of each measure, or NaN if it is unknown.
    #[serde(deserialize_with = "null_as_nan")]
    pub state: Vec<f64>,
    /// In a game of things, those of each kind around the player.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nearby: Vec<Nearby>,
    /// What the teacher did.
    pub action: TakenAction,
    /// The leaves of the actions that were seen to fail there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<usize>,
    /// The index of its episode.
    #[serde(skip)]
    pub episode: usize,
}

fn null_as_nan<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<f64>, D::Error> {
    let values = Vec::<Option<f64>>::deserialize(input)?;
    Ok(values
        .into_iter()
        .map(|it| it.unwrap_or(f64::NAN))
        .collect())
}

/// A teacher's choices.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Examples {
    /// The names of a state's measures.
    pub measures: Vec<String>,
    /// One for each choice.
    pub rows: Vec<Demonstration>,
    /// In a game without a map, the width and the height of the cells that their things are in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<[f64; 2]>,
}

/// How a tree's choices compare with the examples.
#[derive(Clone, Copy)]
pub struct Likeness {
    /// The share of the rows in which it takes the same action, with about the same numbers.
    pub agreement: f64,
    /// The mean distance: 1 for another action, and else that of the numbers as a share of their range.
    pub error: f64,
}

impl Examples {
    /// The ticks that have an action, and a finite or unknown value for each measure.
    pub fn of(traces: &[Trace], vocabulary: &Vocabulary) -> Self {
        let measures = traces.first().map_or(Vec::new(), |it| it.measures.clone());
        let mut rows = Vec::new();
        for (episode, trace) in traces.iter().enumerate() {
            for tick in &trace.ticks {
                let is_whole = tick.measures.len() == measures.len()
                    && !tick.measures.iter().any(|it| it.is_infinite());
                let Some(action) = tick.action.clone().filter(|_| is_whole) else {
                    continue;
                };
                let failed = tick.visits.iter().filter(|it| it.failed).map(|it| it.leaf);
                let failed = failed.filter(|&leaf| {
                    leaf != action.leaf && vocabulary.leaves()[leaf].kind() == LeafKind::Action
                });
                rows.push(Demonstration {
                    state: tick.measures.clone(),
                    nearby: tick.nearby.clone(),
                    failed: failed.collect(),
                    action,
                    episode,
                });
            }
        }
        Self {
            measures,
            rows,
            cell: None,
        }
    }

    /// About `count` of the rows, evenly spread, to measure on.
    pub fn thinned(&self, count: usize) -> Self {
        let mut sampler = Sampler::new(count, self.rows.len());
        self.filtered(|_| sampler.draws())
    }

    /// About `count` of the rows, with those of rare actions, to fit to.
    pub fn sampled(&self, count: usize) -> Self {
        let mut sampler = Sampler::new(count, self.rows.len());
        self.filtered(|it| sampler.takes(it.action.leaf))
    }

    /// The rows that pass a test.
    pub fn filtered(&self, mut stays: impl FnMut(&Demonstration) -> bool) -> Self {
        self.with_rows(self.rows.iter().filter(|it| stays(it)).cloned().collect())
    }

    /// Other rows of the same measures.
    pub fn with_rows(&self, rows: Vec<Demonstration>) -> Self {
        Self {
            measures: self.measures.clone(),
            rows,
            cell: self.cell,
        }
    }

    /// Takes a tenth of the rows out, in whole episodes, since neighbouring rows are nearly alike.
    pub fn hold_out(&mut self) -> Self {
        let episodes = self.rows.chunk_by(|a, b| a.episode == b.episode).count();
        let stretch = (self.rows.len() / HELD_OUT_EVERY.pow(2)).clamp(1, STRETCH);
        let (mut sampler, mut index) = (Sampler::new(1, HELD_OUT_EVERY), 0);
        let (mut last_group, mut is_drawn) = (None, false);
        let is_held_out = |row: &mut Demonstration| {
            let group = match episodes >= 2 * HELD_OUT_EVERY {
                true => row.episode,
                false => index / stretch,
            };
            index += 1;
            if last_group.replace(group) != Some(group) {
                is_drawn = sampler.draws();
            }
            is_drawn
        };
        let rows = self.rows.extract_if(.., is_held_out).collect();
        self.with_rows(rows)
    }

    /// The means of [`Self::likeness_by_row`], for a tree that takes the idle action if it takes no other.
    pub fn likeness(&self, tree: &Tree, vocabulary: &Vocabulary) -> Result<Likeness, Error> {
        let rows = self.likeness_by_row(&tree.completed(vocabulary), vocabulary)?;
        let count = rows.len().max(1) as f64;
        Ok(Likeness {
            agreement: rows.iter().map(|it| it.agreement).sum::<f64>() / count,
            error: rows.iter().map(|it| it.error).sum::<f64>() / count,
        })
    }

    /// Ticks `tree` once from its root in each state. An action fails only where it was seen to.
    pub fn likeness_by_row(
        &self,
        tree: &Tree,
        vocabulary: &Vocabulary,
    ) -> Result<Vec<Likeness>, Error> {
        let mut runner = Runner::new(&Program::compile(tree, vocabulary)?);
        let column = |name: &String| self.measures.iter().position(|it| it == name);
        let of_measure: Vec<_> = vocabulary
            .measures()
            .iter()
            .map(|it| column(&it.0))
            .collect();
        let mut likenesses = Vec::new();
        for (row, seed) in self.rows.iter().zip(0..) {
            let value = |column: Option<usize>| column.map_or(f64::NAN, |at| row.state[at]);
            let argument = |call: Call<'_>, index| {
                // A row has no past.
                let read = |sense: Sense| match sense {
                    Sense::Measure(at) => Ok::<_, Infallible>(value(of_measure[at])),
                    Sense::Count(kind, area) if kind < row.nearby.len() => Ok(row.nearby[kind]
                        .intersection(&Nearby::within(area, self.cell.unwrap_or([1.0; 2])))
                        .count()
                        .into()),
                    _ => Ok(f64::NAN),
                };
                let Ok(number) = call.argument(index, read);
                number
            };
            let mut distances = vec![1.0];
            runner.reset_with_seed(seed);
            runner.poll(|call| {
                let leaf = &vocabulary.leaves()[call.leaf()];
                Some(Status::from(match leaf.reading() {
                    Some(Reading::Holds(name)) => value(column(name)).abs() > 0.0,
                    Some(Reading::Above(name)) => value(column(name)) > argument(call, 0),
                    Some(Reading::Below(name)) => value(column(name)) < argument(call, 0),
                    _ if leaf.is_comparison() => argument(call, 0) > 0.0,
                    _ if leaf.kind() != LeafKind::Action || row.failed.contains(&call.leaf()) => {
                        false
                    }
                    _ => {
                        if call.leaf() == row.action.leaf {
                            let numbers = leaf.spans().iter().zip(&row.action.numbers).enumerate();
                            distances = Vec::from_iter(numbers.map(|(index, (span, theirs))| {
                                let gap =
                                    span.nearest(argument(call, index)) - span.nearest(*theirs);
                                gap.abs() / (span.high - span.low).max(f64::MIN_POSITIVE)
                            }));
                        }
                        return Some(Status::Acted);
                    }
                }))
            });
            likenesses.push(Likeness {
                agreement: f64::from(distances.iter().all(|&it| it <= TOLERANCE)),
                error: distances.iter().sum::<f64>() / distances.len().max(1) as f64,
            });
        }
        Ok(likenesses)
    }
}
