//! Finds out whether a game is deterministic, by playing episodes again after others.

use std::time::{Duration, Instant};

use crate::game::{Detail, Evaluator, Player, Trace};
use crate::support::{Episode, Error};

const PLAYERS: usize = 3;
const EPISODES: usize = 3;
const TICKS: usize = 1000;
/// A further player is tried only while the check has been as cheap as this.
const CHEAP: (usize, Duration) = (2000, Duration::from_millis(300));

/// How a replayed episode differed from its first play, if one did.
pub(super) fn find_difference(
    evaluator: &mut dyn Evaluator,
    players: &[&Player],
    episodes: &[Episode],
) -> Result<Option<String>, Error> {
    let episodes = &episodes[..episodes.len().min(EPISODES)];
    // Each half has an episode twice, so two workers can share the list.
    let order = episodes.iter().cycle().take(2 * episodes.len() + 2);
    let order: Vec<_> = order.copied().collect();
    let detail = Detail {
        measures: true,
        limit: Some(TICKS),
        ..Detail::default()
    };
    let (start, mut ticks) = (Instant::now(), 0);
    for player in players.iter().take(PLAYERS) {
        if ticks > CHEAP.0 || start.elapsed() > CHEAP.1 {
            break;
        }
        let traces = evaluator.trace(player, &order, &detail)?;
        ticks += traces.iter().map(|it| it.ticks.len()).sum::<usize>();
        let pairs = traces.iter().zip(traces.iter().skip(episodes.len()));
        for ((first, second), episode) in pairs.zip(&order) {
            if let Some(difference) = difference(first, second, evaluator) {
                return Ok(Some(format!(
                    "one tree played {episode} twice, and {difference}"
                )));
            }
        }
    }
    Ok(None)
}

fn difference(first: &Trace, second: &Trace, evaluator: &dyn Evaluator) -> Option<String> {
    let score = ["the score".to_owned()];
    let in_ticks = first.ticks.iter().zip(&second.ticks).enumerate();
    let mut in_ticks = in_ticks.filter_map(|(tick, (a, b))| {
        let change = change(&first.measures, &a.measures, &b.measures)
            .or_else(|| change(&score, &[a.score], &[b.score]))
            .or_else(|| (a.visits != b.visits).then(|| "other leaves ran".to_owned()));
        Some(format!("in tick {tick} {}", change?))
    });
    let (a, b) = (first.outcome, second.outcome);
    let at_end = change(&score, &[a.score()], &[b.score()])
        .or_else(|| change(&evaluator.description().metrics, a.metrics(), b.metrics()));
    match (in_ticks.next(), at_end) {
        (Some(early), Some(late)) => Some(format!("{early}; in the end {late}")),
        (early, late) => early.or(late),
    }
}

/// The first of the named numbers that differs.
fn change(names: &[String], first: &[f64], second: &[f64]) -> Option<String> {
    let mut values = names.iter().zip(first.iter().zip(second));
    let (name, (a, b)) = values.find(|(_, (a, b))| a != b && !(a.is_nan() && b.is_nan()))?;
    Some(format!("{name} was first {a} and then {b}"))
}
