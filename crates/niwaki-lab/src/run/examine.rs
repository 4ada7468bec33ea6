//! Plays a few episodes of a game, to find its faults before a run does.

use std::time::Instant;

use niwaki_bt::syntax::Node;
use niwaki_bt::{Leaf, LeafKind, Tree};
use niwaki_ge::Grammar;
use niwaki_play::{Detail, Determinism, Episode, Evaluator, Player, Trace, check_stop};
use niwaki_search::episodes;
use niwaki_support::Error;
use serde::Serialize;

use crate::run::Experiment;

/// How many of the grammar's trees are played, after each action has been on its own.
const TREES: usize = 12;
/// Episodes are given up here, so that the check stays short.
const TICKS: usize = 5000;
/// The speed is taken over about this many seconds.
const SECONDS: f64 = 1.0;
/// So many replays find chance that changes one episode in 500. They get at most this many seconds.
const REPLAYS: (usize, f64) = (2000, 3.0);

/// What [`examine`] found.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Examination {
    /// The game's name.
    pub name: String,
    /// Each of its measures.
    pub measures: Vec<MeasureRange>,
    /// Each of its actions.
    pub actions: Vec<ActionUse>,
    /// The names of its conditions.
    pub conditions: Vec<String>,
    /// Its kinds of things, each with what is declared of it.
    pub kinds: Vec<String>,
    /// The actions that move its player, each with its step.
    pub moves: Vec<String>,
    /// The names of its metrics.
    pub metrics: Vec<String>,
    /// How many episodes were looked at.
    pub episodes: usize,
    /// Their lowest and highest score.
    pub scores: [f64; 2],
    /// Their least and greatest length.
    pub steps: [usize; 2],
    /// On one worker.
    pub steps_a_second: f64,
    /// Whether it is taken to be deterministic, as it is unless it declares otherwise.
    pub declared_deterministic: bool,
    /// Whether it is, as far as replaying showed. One that is declared not to be is believed.
    pub deterministic: bool,
    /// How many whole episodes were played again to tell that.
    pub replays: usize,
    /// Whether it draws frames.
    pub frames: bool,
    /// How its declarations were understood.
    pub notes: Vec<String>,
    /// What looks wrong, but would not stop a run.
    pub warnings: Vec<String>,
}

/// The values that a measure had.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MeasureRange {
    /// Its name.
    pub name: String,
    /// Its usual range.
    pub declared: [f64; 2],
    /// The least and the greatest.
    pub seen: [f64; 2],
}

/// How an action's calls went.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ActionUse {
    /// Its name.
    pub name: String,
    /// How many acted.
    pub acted: u64,
    /// How many failed.
    pub failed: u64,
}

fn widen<T: PartialOrd + Copy>(range: &mut [T; 2], value: T) {
    range[0] = if value < range[0] { value } else { range[0] };
    range[1] = if value > range[1] { value } else { range[1] };
}

/// Plays each action on its own, and some of the grammar's trees, on training seeds. A fault that
/// would stop a run is the error.
pub fn examine(experiment: &Experiment) -> Result<Examination, Error> {
    let mut alone = experiment.clone();
    (alone.inputs.threads, alone.inputs.shortcuts) = (1, false);
    let (evaluator, vocabulary) = (&mut alone.evaluator()?, &experiment.vocabulary()?);
    let of_kind = |kind| {
        vocabulary
            .leaves()
            .iter()
            .filter(move |it| it.kind() == kind && !it.is_comparison() && !it.is_avoiding())
    };
    let with_middle_arguments = |leaf: &Leaf| {
        let middle = |index| {
            leaf.spans()
                .get(index)
                .map_or(0.0, |span: &niwaki_bt::Span| span.nearest(span.middle()))
        };
        let args = (0..leaf.parameters().len())
            .map(|index| middle(index).into())
            .collect();
        Tree::from(Node::Named {
            name: leaf.name().to_owned(),
            args,
        })
    };
    let grammar = Grammar::parse(&experiment.grammar()?)
        .map_err(|fault| experiment.in_grammar(fault.into()))?;
    let mut samples: Vec<_> = grammar
        .samples()
        .filter_map(|it| Tree::parse(it.text(), vocabulary).ok())
        .collect();
    samples.sort_by_key(|tree| std::cmp::Reverse(tree.size()));
    let trees = samples
        .into_iter()
        .take(TREES)
        .chain(of_kind(LeafKind::Action).map(with_middle_arguments));
    let players = trees
        .map(|tree| Player::new(tree, vocabulary))
        .collect::<Result<Vec<_>, _>>()?;
    let episodes = episodes(
        &experiment.settings.first_seeds(),
        0..evaluator.description().cases,
    )?;

    let mut found = Examination {
        name: experiment.game.name(),
        notes: experiment.game.notes(&experiment.inputs),
        actions: of_kind(LeafKind::Action)
            .map(|it| ActionUse {
                name: it.name().to_owned(),
                acted: 0,
                failed: 0,
            })
            .collect(),
        conditions: of_kind(LeafKind::Condition)
            .map(|it| it.name().to_owned())
            .collect(),
        kinds: vocabulary
            .world()
            .iter()
            .flat_map(|it| &it.kinds)
            .map(ToString::to_string)
            .collect(),
        moves: vocabulary
            .world()
            .iter()
            .flat_map(|it| &it.moves)
            .map(|it| format!("{} {:?}", it.action, it.by))
            .collect(),
        metrics: evaluator.description().metrics.clone(),
        scores: [f64::INFINITY, f64::NEG_INFINITY],
        steps: [usize::MAX, 0],
        declared_deterministic: evaluator.determinism() != Determinism::Noisy,
        ..Examination::default()
    };
    for (player, &episode) in players.iter().zip(episodes.iter().cycle()) {
        check_stop()?;
        let frames = 0..usize::from(found.episodes == 0);
        let detail = Detail {
            measures: true,
            frames,
            limit: Some(TICKS),
            ..Detail::default()
        };
        for trace in evaluator.trace(player, &[episode], &detail)? {
            found.add(&trace, vocabulary);
        }
    }
    evaluator.verify(&players.iter().collect::<Vec<_>>(), &episodes)?;
    found.deterministic = evaluator.determinism() != Determinism::Noisy;
    found.replay(&players, &episodes, evaluator)?;

    let (start, mut steps) = (Instant::now(), 0);
    for player in players
        .iter()
        .cycle()
        .take_while(|_| start.elapsed().as_secs_f64() < SECONDS)
    {
        check_stop()?;
        let detail = Detail {
            limit: Some(TICKS),
            ..Detail::default()
        };
        let traces = evaluator.trace(player, &episodes[..episodes.len().min(4)], &detail)?;
        steps += traces
            .iter()
            .map(|trace| trace.ticks.len().saturating_sub(1))
            .sum::<usize>();
    }
    found.steps_a_second = (steps as f64 / start.elapsed().as_secs_f64()).round();
    found.warnings = found.warnings();
    found.notes.extend(found.unchanged());
    Ok(found)
}

impl Examination {
    /// Plays episodes again and again, to find chance that seldom strikes.
    fn replay(
        &mut self,
        players: &[Player],
        episodes: &[Episode],
        evaluator: &mut Evaluator,
    ) -> Result<(), Error> {
        let detail = Detail {
            measures: true,
            limit: Some(TICKS),
            ..Detail::default()
        };
        let (start, mut players) = (Instant::now(), players.iter().cycle());
        while self.deterministic
            && self.replays < REPLAYS.0
            && start.elapsed().as_secs_f64() < REPLAYS.1
            && let Some(player) = players.next()
        {
            check_stop()?;
            let some = &episodes[..episodes.len().min(1 + self.replays)];
            let mut play = || evaluator.trace(player, some, &detail);
            // A measure may be NaN, which is equal to itself only as text.
            self.deterministic =
                serde_json::to_vec(&play()?).ok() == serde_json::to_vec(&play()?).ok();
            self.replays += some.len();
        }
        Ok(())
    }

    fn add(&mut self, trace: &Trace, vocabulary: &niwaki_bt::Vocabulary) {
        self.episodes += 1;
        widen(&mut self.scores, trace.outcome.score());
        widen(&mut self.steps, trace.ticks.len().saturating_sub(1));
        for name in &trace.measures[self.measures.len().min(trace.measures.len())..] {
            let span = vocabulary
                .measure_index(name)
                .map(|index| vocabulary.measures()[index].1);
            self.measures.push(MeasureRange {
                name: name.clone(),
                declared: span.map_or([0.0, 1.0], |span| [span.low, span.high]),
                seen: [f64::INFINITY, f64::NEG_INFINITY],
            });
        }
        for tick in &trace.ticks {
            self.frames |= tick.frame.is_some();
            for (measure, &value) in self.measures.iter_mut().zip(&tick.measures) {
                widen(&mut measure.seen, value);
            }
            for visit in &tick.visits {
                let name = vocabulary.leaves()[visit.leaf].name();
                if let Some(action) = self.actions.iter_mut().find(|action| action.name == name) {
                    action.acted += u64::from(visit.acted);
                    action.failed += u64::from(visit.failed);
                }
            }
        }
    }

    /// What has not moved or shown. Play this poor may never get to a key or a potion, so that is no fault.
    fn unchanged(&self) -> Option<String> {
        let phrase = |MeasureRange {
                          name,
                          seen: [least, most],
                          ..
                      }: &MeasureRange| match name.split_once('.') {
            Some((kind, "X")) if least > most => Some(format!("no {kind} was seen")),
            None if least == most => Some(format!("{name} stayed {least}")),
            _ => None,
        };
        let phrases = Vec::from_iter(self.measures.iter().filter_map(phrase));
        (!phrases.is_empty()).then(|| {
            format!(
                "in this short and aimless play, {}; better play may change that",
                phrases.join(", ")
            )
        })
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.measures.is_empty()
            && self.steps[1] > 1
            && self.measures.iter().all(|it| it.seen[0] >= it.seen[1])
            && self.kinds.is_empty()
        {
            warnings.push("no measure ever changed, so a tree has nothing to react to".to_owned());
        }
        if self.declared_deterministic && !self.deterministic {
            warnings.push("the same seed and actions gave two different episodes. Runs still work, but more slowly; let the seed decide all chance if you can".to_owned());
        }
        if self.steps[1] >= TICKS {
            warnings.push(format!("an episode had not ended after {TICKS} steps; every one must end, whatever a tree does"));
        }
        if self.scores[0] == self.scores[1] {
            warnings.push(
                "every episode had the same score, which gives a search nothing to go by"
                    .to_owned(),
            );
        }
        for MeasureRange {
            name,
            declared: [low, high],
            seen: [least, most],
        } in &self.measures
        {
            // The ranges of places are not declared.
            if !name.contains('.')
                && least < most
                && (low - least > high - low || most - high > high - low)
            {
                warnings.push(format!(
                    "{name} went far outside the range in which thresholds are sought"
                ));
            }
        }
        warnings
    }
}
