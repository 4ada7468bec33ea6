//! Finds the episodes that a tree loses, and groups them by how they ended.

use std::cmp::Reverse;

use niwaki_bt::Tree;
use niwaki_play::{Detail, Evaluator, Player, Tick, Trace};
use niwaki_support::Error;
use serde::Serialize;

use super::Bound;
use crate::game::score;

/// How many episodes' traces are held at once.
const BATCH: usize = 32;
/// Without a bound, the worst of so many episodes count as losses: one in five.
const WORST: usize = 5;
/// A replay starts this many seconds before the end.
const LEAD_IN: usize = 3;
/// A tree *dithers* if just two blocks act in so many of its last turns, and they alternate so often.
const DITHERING: (usize, usize) = (24, 4);

/// The episodes that a tree has lost.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Losses {
    /// How many were played.
    pub episodes: usize,
    /// The lost ones, the worst first.
    pub losses: Vec<Loss>,
    /// Those with the same cause, the commonest first.
    pub groups: Vec<LossGroup>,
}

/// How an episode came to its end.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LossCause {
    /// What the game calls that. If it does not say, `out of time` or `ended`.
    pub outcome: String,
    /// The block that acted last, from 1. Of two that the tree dithered between, it is the first.
    pub block: Option<usize>,
    /// The second of those, if it dithered until time ran out.
    pub dithered_with: Option<usize>,
}

/// One lost episode.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Loss {
    /// Its seed.
    pub seed: i64,
    /// Which of that seed's episodes it is.
    pub case: usize,
    /// Its score.
    pub score: f64,
    /// Its last tick.
    pub tick: usize,
    /// The tick from which a replay shows how it came about.
    pub watch_from: usize,
    /// How it ended.
    #[serde(flatten)]
    pub cause: LossCause,
}

/// The losses that have one cause.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LossGroup {
    /// That cause.
    #[serde(flatten)]
    pub cause: LossCause,
    /// How many they are.
    pub count: usize,
    /// Their mean score.
    pub mean_score: f64,
    /// The index of the worst among all [losses](Losses::losses).
    pub worst: usize,
}

/// Plays `tree` on `seeds`. The losses are the episodes within a `bound` such as `won<1` or, without one,
/// the worst fifth.
pub fn losses(
    evaluator: &mut Evaluator,
    tree: &Tree,
    seeds: &[i64],
    bound: Option<&str>,
) -> Result<Losses, Error> {
    let bound = bound
        .map(|it| Bound::parse(it, &evaluator.description().metrics))
        .transpose()?;
    let tree = &tree.opened(evaluator.vocabulary());
    let mut lost = score(evaluator, tree, seeds.iter().copied())?
        .outcomes()
        .to_vec();
    let episodes = lost.len();
    lost.sort_by(|a, b| a.1.score().total_cmp(&b.1.score()));
    let admits = |outcome: &_| bound.as_ref().is_none_or(|it| it.admits(outcome));
    lost.retain(|it| admits(&it.1));
    lost.truncate(episodes.div_ceil(if bound.is_some() { 1 } else { WORST }));

    let (player, mut losses) = (
        Player::new(tree.clone(), evaluator.vocabulary())?,
        Vec::new(),
    );
    for batch in Vec::from_iter(lost.iter().map(|it| it.0)).chunks(BATCH) {
        let traces = evaluator.trace(&player, batch, &Detail::default())?;
        // In a game that is not deterministic, an episode may go well when it is played again.
        for (episode, trace) in batch.iter().zip(traces).filter(|it| admits(&it.1.outcome)) {
            let Some(tick) = trace.ticks.len().checked_sub(1) else {
                let fault = "this game does not trace its episodes; see `Task::trace`";
                return Err(Error::Input(fault.to_owned()));
            };
            losses.push(Loss {
                seed: episode.seed,
                case: episode.case,
                score: trace.outcome.score(),
                tick,
                watch_from: tick.saturating_sub(LEAD_IN * trace.rate as usize),
                cause: cause(&trace, tree),
            });
        }
    }
    let groups = groups(&losses);
    Ok(Losses {
        episodes,
        losses,
        groups,
    })
}

fn cause(trace: &Trace, tree: &Tree) -> LossCause {
    let actor = |tick: &Tick| {
        let visit = tick.visits.iter().rfind(|it| it.acted)?;
        Some(tree.block_of(visit.node) + 1)
    };
    // The last tick is the end. In a squad, the turns are those of the agent that had the last.
    let turns = trace.ticks.iter().rev().skip(1);
    let agent = turns.clone().next().map(|it| it.agent);
    let actors = turns.filter(|it| Some(it.agent) == agent).map(actor);
    let mut changes = Vec::from_iter(actors.take(DITHERING.0));
    changes.dedup();
    let dithers = trace.is_truncated
        && changes.len() > DITHERING.1
        && changes.windows(3).all(|it| it[0] == it[2]);
    let (block, dithered_with) = match changes[..] {
        [Some(one), Some(other), ..] if dithers => (Some(one.min(other)), Some(one.max(other))),
        _ => (changes.first().copied().flatten(), None),
    };
    let unnamed = if trace.is_truncated {
        "out of time"
    } else {
        "ended"
    };
    LossCause {
        outcome: trace
            .ending
            .as_deref()
            .unwrap_or(unnamed)
            .replace(char::is_control, " "),
        block,
        dithered_with,
    }
}

fn groups(losses: &[Loss]) -> Vec<LossGroup> {
    let mut groups: Vec<LossGroup> = Vec::new();
    for (index, Loss { cause, score, .. }) in losses.iter().enumerate() {
        match groups.iter_mut().find(|it| it.cause == *cause) {
            Some(group) => {
                group.count += 1;
                group.mean_score += (score - group.mean_score) / group.count as f64;
            }
            None => groups.push(LossGroup {
                cause: cause.clone(),
                count: 1,
                mean_score: *score,
                worst: index,
            }),
        }
    }
    groups.sort_by_key(|it| Reverse(it.count));
    groups
}
