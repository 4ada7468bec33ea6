//! Scores the episodes of a game of two sides by who has won them.

use crate::driver::Played;
use crate::episode::{Description, Outcome};

/// What a draw is worth to the side with the higher score. While no game is decided, that alone leads a search.
const DRAW_ON_POINTS: f64 = 0.5;

/// The places of the metrics `won` and `lost`.
#[derive(Clone, Copy)]
pub(super) struct Wins([usize; 2]);

impl Wins {
    /// `None` unless the game has both.
    pub fn of(description: &Description) -> Option<Self> {
        let place = |name| {
            let mut metrics = description.metrics.iter();
            metrics.position(|it| it.eq_ignore_ascii_case(name))
        };
        Some(Self([place("won")?, place("lost")?]))
    }

    /// 1 for a win, and -1 for a loss. An episode that was cut short is a draw.
    fn result(self, outcome: &Outcome) -> f64 {
        let sign = |it: f64| f64::from(it > 0.0) - f64::from(it < 0.0);
        let [won, lost] = self.0.map(|it| outcome.metrics()[it]);
        match sign(won - lost) {
            0.0 => DRAW_ON_POINTS * sign(outcome.score()),
            decided => decided,
        }
    }

    /// Makes the result its score, and the only reward of its trace.
    pub fn rescore(self, played: &mut Played) {
        let result = self.result(&played.outcome);
        played.outcome = played.outcome.with_score(result);
        if let Some(trace) = &mut played.trace {
            trace.outcome = played.outcome;
            for (from_end, tick) in trace.ticks.iter_mut().rev().enumerate() {
                tick.score = if from_end == 0 { result } else { 0.0 };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_win_counts_whatever_the_score_and_a_draw_goes_by_it() {
        let result = |score, metrics: [f64; 2]| {
            Wins([0, 1]).result(&Outcome::new(score).with_metrics(&metrics))
        };
        assert_eq!(
            [result(-9.0, [1.0, 0.0]), result(9.0, [0.0, 1.0])],
            [1.0, -1.0]
        );
        assert_eq!(
            [9.0, 0.0, -0.1].map(|it| result(it, [0.0; 2])),
            [0.5, 0.0, -0.5]
        );
        assert_eq!(result(-9.0, [f64::NAN; 2]), -0.5);
    }
}
