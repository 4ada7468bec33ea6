//! Makes running out of time the last resort, under aims and in casts.
//!
//! The cheapest way to be weak is to stand still or to step back and forth, and players call that broken. So where the best episodes
//! come to an end of their own, one that runs out of time ranks below any other. Where the best ones last to the limit,
//! lasting is the game's goal, and costs nothing. Scores that are shown never have this penalty.

use niwaki_play::Outcome;
use serde::{Deserialize, Serialize};

/// A time-out ranks below the worst episode by this share of the range of all scores.
const MARGIN: f64 = 0.5;

/// The least and the greatest score so far.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Stalling {
    /// Of the episodes that ended by themselves.
    ended: Option<[f64; 2]>,
    /// Of those that ran out of time.
    timed_out: Option<[f64; 2]>,
}

impl Stalling {
    pub fn observe(&mut self, outcome: &Outcome) {
        let (range, score) = (
            if outcome.is_truncated() {
                &mut self.timed_out
            } else {
                &mut self.ended
            },
            outcome.score(),
        );
        *range = Some(range.map_or([score; 2], |[low, high]| [low.min(score), high.max(score)]));
    }

    /// What an episode loses in the ranking.
    pub fn penalty(&self, outcome: &Outcome) -> f64 {
        match self.ended.zip(self.timed_out) {
            Some(([low, high], [least, most])) if outcome.is_truncated() && high > most => {
                let worst = low.min(least);
                outcome.score() - worst + MARGIN * (high - worst)
            }
            _ => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn penalties(episodes: [(f64, bool); 3]) -> [f64; 3] {
        let (mut stalling, outcomes) = (
            Stalling::default(),
            episodes.map(|(score, is_cut)| Outcome::new(score).with_truncation(is_cut)),
        );
        outcomes.iter().for_each(|it| stalling.observe(it));
        outcomes.map(|it| stalling.penalty(&it))
    }

    #[test]
    fn a_time_out_ranks_below_a_death_only_in_a_game_that_is_won_by_ending_it() {
        assert_eq!(
            penalties([(30.0, false), (-10.0, false), (5.0, true)]),
            [0.0, 0.0, 35.0]
        );
        assert_eq!(
            penalties([(30.0, false), (10.0, false), (500.0, true)]),
            [0.0; 3]
        );
    }
}
