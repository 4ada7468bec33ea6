//! Where nearly every episode is lost alike, those that last longer lead the way.
//!
//! The bonus only guides the search. The final selection, and every score that is shown, go without it.

use niwaki_support::statistics::{deviation, mean};
use serde::{Deserialize, Serialize};

use crate::individual::Individual;

/// The share of the incumbent's episodes that must have its lowest score.
const TIED_SHARE: f64 = 0.75;
/// What an episode that is e times as long gains, in steps of the score. A longer one gains no more, or a tree that only
/// keeps out of harm's way would beat one that scores.
const WEIGHT: f64 = 2.0;

/// A bonus for long episodes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TieBreak {
    /// The score of most episodes.
    floor: f64,
    /// How far the next score is above that.
    gap: f64,
    /// The mean length of the incumbent's episodes.
    usual_steps: f64,
}

impl TieBreak {
    /// `None` unless most of the incumbent's episodes end with its lowest score, and at different times.
    pub fn for_incumbent(played: &Individual) -> Option<Self> {
        let floor = played.scores.iter().copied().reduce(f64::min)?;
        let tied = played
            .scores
            .iter()
            .zip(&played.lengths)
            .filter(|it| *it.0 == floor);
        let lengths = Vec::from_iter(tied.map(|it| *it.1));
        let gaps = played
            .scores
            .iter()
            .map(|it| it - floor)
            .filter(|&it| it > 0.0);
        let (usual_steps, gap) = (
            mean(&lengths)?,
            gaps.reduce(f64::min)
                .unwrap_or(floor.abs().clamp(1e-3, 1.0)),
        );
        let is_tied = lengths.len() as f64 >= TIED_SHARE * played.scores.len() as f64;
        // A tree that never fails can tie at the top, as one that always reaches a goal does.
        let is_lost = floor <= 0.0 && deviation(&lengths)? > 0.1 * usual_steps;
        (is_tied && is_lost).then_some(Self {
            floor,
            gap,
            usual_steps,
        })
    }

    /// An episode that scores more is never charged for being short.
    pub fn bonus(self, score: f64, steps: f64) -> f64 {
        let bonus = WEIGHT * self.gap * libm::log(steps.max(1.0) / self.usual_steps).min(1.0);
        if score > self.floor {
            bonus.max(0.0)
        } else {
            bonus
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TieBreak;

    #[test]
    fn lasting_breaks_ties_and_does_not_outweigh_a_good_score() {
        let tie_break = TieBreak {
            floor: -1.0,
            gap: 1.0,
            usual_steps: 25.0,
        };
        let guide = |score: f64, steps| score + tie_break.bonus(score, steps);
        assert!(guide(-1.0, 20.0) < guide(-1.0, 40.0));
        assert!(guide(0.0, 10_000.0) < guide(3.0, 25.0));
    }
}
