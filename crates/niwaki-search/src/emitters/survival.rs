//! Doing nothing is often a local optimum, since it ends no episode. So while a tree that starts from nothing is tuned,
//! most of what mere survival earns does not count at first.

use serde::{Deserialize, Serialize};

use crate::individual::Individual;

/// The share that does not count: while every episode ends before its horizon, and while none does. Over 1, lasting costs something.
const DISCOUNTS: [f64; 2] = [0.8, 1.15];
/// The discount falls to 0 by this progress.
const DISCOUNTED_UNTIL: f64 = 0.6;
/// Survival is discounted only while length explains this share of the variance in scores. Otherwise it may be a mere sign of good play.
const MOSTLY_SURVIVAL: f64 = 0.6;
/// A game pays only for survival if length always explains this share of the variance in its scores. Nothing is discounted then.
const ONLY_SURVIVAL: f64 = 0.99;
/// The share of its sums that an iteration keeps.
const MEMORY: f64 = 0.8;

/// A running regression of scores on the lengths of episodes.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Survival {
    /// Sums of products of differences within pairs: of length and length, length and score, and score and score.
    sums: [f64; 3],
    /// The share of episodes that have reached their horizon.
    lasting: f64,
    pays_for_more: bool,
}

impl Survival {
    /// Takes an iteration's pairs of trees, each of which has played one seed, and the share of its episodes that lasted.
    pub fn note<'a>(&mut self, pairs: impl Iterator<Item = &'a [Individual]>, lasting: f64) {
        self.sums = self.sums.map(|it| MEMORY * it);
        self.lasting = MEMORY * self.lasting + (1.0 - MEMORY) * lasting;
        for pair in pairs {
            let longer = pair[0].steps as f64 - pair[1].steps as f64;
            let more = pair[0].fitness() - pair[1].fitness();
            self.sums
                .iter_mut()
                .zip([longer * longer, longer * more, more * more])
                .for_each(|(sum, it)| *sum += it);
        }
        let [lengths, both, scores] = self.sums;
        self.pays_for_more |= both * both < ONLY_SURVIVAL * lengths * scores;
    }

    /// A tree's fitness, less the discount.
    pub fn merit(self, one: &Individual, progress: f64) -> f64 {
        let [lengths, both, scores] = self.sums;
        let slope = if self.pays_for_more && both * both > MOSTLY_SURVIVAL * lengths * scores {
            (both / lengths).max(0.0)
        } else {
            0.0
        };
        let reward = slope * one.steps as f64 / one.scores.len() as f64;
        let [first, last] = DISCOUNTS;

        let left = (1.0 - libm::pow(progress / DISCOUNTED_UNTIL, 4.0)).max(0.0);
        one.guide() - left * (first + (last - first) * self.lasting) * reward
    }
}
