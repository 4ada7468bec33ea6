//! The *advantage* of a tick: how much better than usual the next few ticks turned out.

use niwaki_ge::Random;
use niwaki_play::{TakenAction, Trace};

/// How many ticks an advantage looks ahead.
const HORIZONS: [usize; 5] = [2, 4, 7, 12, 20];
/// A tick has an advantage for each horizon, against each of two baselines.
pub(super) const ADVANTAGES: usize = 2 * HORIZONS.len();
/// The worst fifth of the ticks gives up to this many samples, and the rest as many.
const SAMPLES: usize = 1200;

/// One tick of play.
pub(super) struct Sample<'a> {
    pub state: &'a [f64],
    pub action: Option<&'a TakenAction>,
    /// The index of its trace.
    pub episode: usize,
    pub advantages: [f64; ADVANTAGES],
    /// How many ticks it stands for.
    pub weight: f64,
}

/// For each tick number, the mean score still to come in the episodes that got that far.
fn mean_returns(traces: &[Trace]) -> Vec<f64> {
    let longest = traces.iter().map(|it| it.ticks.len()).max().unwrap_or(0);
    let mut totals = vec![(0.0, 0.0); longest];
    for (last, played) in traces.iter().filter_map(|it| it.ticks.split_last()) {
        for (tick, (sum, count)) in played.iter().zip(&mut totals) {
            *sum += last.score - tick.score;
            *count += 1.0;
        }
    }
    let mean = |(sum, count): (f64, f64)| sum / count.max(1.0);
    totals.into_iter().map(mean).collect()
}

/// By how much the expected final score rose in the `horizon` ticks from `now`. The `baseline` has
/// the score that is expected to come after each tick number.
fn advantage(trace: &Trace, now: usize, horizon: usize, baseline: &[f64]) -> f64 {
    let end = trace.ticks.len() - 1;
    let expected = |at: usize| trace.ticks[at].score + if at < end { baseline[at] } else { 0.0 };
    expected(end.min(now + horizon)) - expected(now)
}

/// A stratified sample of the ticks that have a finite value for each of that many `measures`.
pub(super) fn samples<'a>(
    traces: &'a [Trace],
    measures: usize,
    random: &mut Random,
) -> Vec<Sample<'a>> {
    let by_time = mean_returns(traces);
    // If all episodes end at about one time, only a baseline that ignores the time shows the end as a loss.
    let constant = vec![by_time.first().copied().unwrap_or(0.0); by_time.len()];
    let (baselines, mut all) = ([by_time, constant], Vec::new());
    for (episode, trace) in traces.iter().enumerate() {
        for (now, tick) in trace.ticks.iter().enumerate().rev().skip(1) {
            let state = &tick.measures[..];
            if state.len() == measures && state.iter().all(|it| it.is_finite()) {
                let of_kind =
                    |kind: usize| advantage(trace, now, HORIZONS[kind / 2], &baselines[kind % 2]);
                all.push(Sample {
                    state,
                    action: tick.action.as_ref(),
                    episode,
                    advantages: std::array::from_fn(of_kind),
                    weight: 1.0,
                });
            }
        }
    }
    let worst = |it: &Sample| it.advantages.into_iter().fold(f64::INFINITY, f64::min);
    random.shuffle(&mut all);
    all.sort_by(|a, b| worst(a).total_cmp(&worst(b)));
    let others = all.split_off(all.len() / 5);
    [all, others]
        .into_iter()
        .flat_map(|it| thinned(it, random))
        .collect()
}

fn thinned<'a>(mut samples: Vec<Sample<'a>>, random: &mut Random) -> Vec<Sample<'a>> {
    let weight = (samples.len() as f64 / SAMPLES as f64).max(1.0);
    random.shuffle(&mut samples);
    samples.truncate(SAMPLES);
    samples.iter_mut().for_each(|it| it.weight = weight);
    samples
}
