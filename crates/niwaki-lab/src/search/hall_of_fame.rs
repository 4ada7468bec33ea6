//! The best tree at each size.

use serde::{Deserialize, Serialize};

use super::{Difference, Individual};
use crate::support::statistics::standard_error;
use crate::tools::edit::complexity;

/// A tree that no smaller one matches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HallOfFameEntry {
    /// The tree, in the notation.
    pub tree: String,
    /// Its nodes and the terms of its sums.
    pub size: usize,
    /// Its mean score. After a final selection, all entries have played the same fresh seeds.
    pub score: f64,
    /// The standard error of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub standard_error: Option<f64>,
}

/// The Pareto front of size and score among the trees that were offered.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HallOfFame(Vec<HallOfFameEntry>);

impl HallOfFame {
    /// Its trees, smallest first.
    pub fn entries(&self) -> &[HallOfFameEntry] {
        &self.0
    }

    /// Whether nothing has been offered.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Enters a tree with this score, unless one that is no larger scores as well.
    pub fn offer(&mut self, individual: &Individual, score: f64) {
        let (tree, size) = (individual.tree().to_string(), complexity(individual.tree()));
        self.0.retain(|entry| entry.tree != tree);
        self.0.push(HallOfFameEntry {
            tree,
            size,
            score,
            standard_error: standard_error(individual.scores()),
        });
        self.0
            .sort_by(|a, b| a.size.cmp(&b.size).then(b.score.total_cmp(&a.score)));
        self.0
            .dedup_by(|larger, smaller| larger.score <= smaller.score);
    }

    /// Offers the trees of a race, the winner first. One that left early is scored by its
    /// difference from the winner on the seeds that both played.
    pub fn offer_all(&mut self, ranked: &[Individual]) {
        for one in ranked {
            let difference = Difference::between(one, &ranked[0]);
            self.offer(one, ranked[0].fitness() + difference.mean);
        }
    }
}
