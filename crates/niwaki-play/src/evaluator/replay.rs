//! Finds out whether a game is deterministic, by playing episodes again after others.

use std::time::{Duration, Instant};

use super::{Evaluator, Player};
use crate::episode::{Detail, Determinism, Episode, Outcome, Trace};
use crate::support::Error;

const PLAYERS: usize = 3;
const EPISODES: usize = 3;
const TICKS: usize = 1000;
/// A further player is tried only while the check has been as cheap as this.
const CHEAP: (usize, Duration) = (2000, Duration::from_millis(300));

/// One episode is replayed for so many that are played: at first, and after the first replays.
/// Those find an event that changes one episode in 200 with a chance of over 99%.
const PLAYED_PER_REPLAY: [usize; 2] = [25, 200];
const FIRST_REPLAYS: usize = 500;
/// So many are replayed at once, since a game with slots plays a batch in the time of one episode.
const REPLAYS_AT_ONCE: usize = 16;

/// Replays a small share of the outcomes that the cache hands out, for chance too rare to show at first.
#[derive(Debug, Default)]
pub(super) struct SpotChecks {
    /// The episodes that have been played since the last was chosen.
    played: usize,
    chosen: usize,
    waiting: Vec<(Player, Episode, Outcome)>,
}

impl SpotChecks {
    /// Chooses among a batch's outcomes, of which `played` were not recalled.
    pub fn choose(
        &mut self,
        players: &[&Player],
        episodes: &[Episode],
        rows: &[Vec<Outcome>],
        played: usize,
    ) {
        self.played += played;
        let interval = PLAYED_PER_REPLAY[usize::from(self.chosen >= FIRST_REPLAYS)];
        for index in self.chosen..self.chosen + self.played / interval {
            let (row, column) = (index * 7 % players.len(), index % episodes.len());
            self.waiting
                .push((players[row].clone(), episodes[column], rows[row][column]));
        }
        self.chosen += self.played / interval;
        self.played %= interval;
    }

    /// Drops those that have not been replayed, whose outcomes no longer hold.
    pub fn forget(&mut self) {
        self.waiting.clear();
    }
}

impl Evaluator {
    /// Settles its [determinism](Evaluator::determinism), if that is only assumed, by replaying some
    /// of these. Scoring, pruning and runs call this before they begin.
    pub fn verify(&mut self, players: &[&Player], episodes: &[Episode]) -> Result<(), Error> {
        if self.determinism != Determinism::Assumed {
            return Ok(());
        }
        let evidence = find_difference(self, players, episodes)?;
        (self.determinism, self.spot_checks) = (Determinism::Certain, Some(SpotChecks::default()));
        (self.on_verdict)(Determinism::Certain);
        self.give_up_determinism(evidence)
    }

    /// Does the spot checks, if enough are waiting.
    pub(super) fn replay_if_due(&mut self) -> Result<(), Error> {
        let due = self
            .spot_checks
            .as_mut()
            .filter(|it| it.waiting.len() >= REPLAYS_AT_ONCE);
        let Some(waiting) = due.map(|it| std::mem::take(&mut it.waiting)) else {
            return Ok(());
        };
        let again = self.roll_out(&Vec::from_iter(waiting.iter().map(|it| (&it.0, it.1))))?;
        self.give_up_determinism(waiting.iter().zip(again).find_map(|(first, second)| {
            let change = outcome_change(first.2, second, self)?;
            Some(format!("one tree played {} twice, and {change}", first.1))
        }))
    }

    fn give_up_determinism(&mut self, evidence: Option<String>) -> Result<(), Error> {
        let Some(evidence) = evidence else {
            return Ok(());
        };
        self.determinism = Determinism::Noisy;
        (self.on_verdict)(Determinism::Noisy);
        self.warn(&format!(
            "the game is not deterministic: {evidence}. Niwaki goes on as if `deterministic` were \
             false, and recalls no outcome. Set it so, or make each episode follow from its seed"
        ))
    }
}

/// How a replayed episode differed from its first play, if one did.
fn find_difference(
    evaluator: &mut Evaluator,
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

fn difference(first: &Trace, second: &Trace, evaluator: &Evaluator) -> Option<String> {
    let score = ["the score".to_owned()];
    let in_ticks = first.ticks.iter().zip(&second.ticks).enumerate();
    let mut in_ticks = in_ticks.filter_map(|(tick, (a, b))| {
        let change = change(&first.measures, &a.measures, &b.measures)
            .or_else(|| change(&score, &[a.score], &[b.score]))
            .or_else(|| (a.visits != b.visits).then(|| "other leaves ran".to_owned()));
        Some(format!("in tick {tick} {}", change?))
    });
    let at_end = outcome_change(first.outcome, second.outcome, evaluator);
    match (in_ticks.next(), at_end) {
        (Some(early), Some(late)) => Some(format!("{early}; in the end {late}")),
        (early, late) => early.or(late),
    }
}

/// How two plays of an episode ended differently, if they did.
fn outcome_change(a: Outcome, b: Outcome, evaluator: &Evaluator) -> Option<String> {
    change(&["the score".to_owned()], &[a.score()], &[b.score()])
        .or_else(|| change(&evaluator.description().metrics, a.metrics(), b.metrics()))
}

/// The first of the named numbers that differs.
fn change(names: &[String], first: &[f64], second: &[f64]) -> Option<String> {
    let mut values = names.iter().zip(first.iter().zip(second));
    let (name, (a, b)) = values.find(|(_, (a, b))| a != b && !(a.is_nan() && b.is_nan()))?;
    Some(format!("{name} was first {a} and then {b}"))
}
