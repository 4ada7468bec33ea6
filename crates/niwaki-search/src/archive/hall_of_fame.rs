//! The best tree at each size.

use niwaki_support::statistics::standard_error;
use serde::{Deserialize, Serialize};

use crate::edit::complexity;
use crate::individual::Individual;
use crate::selection::Difference;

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
    /// In a finished run that imitates, how often it acts as the teacher did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agreement: Option<f64>,
    /// The first and the last of the training seeds behind its figures, if those were consecutive.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed_span: Option<[i64; 2]>,
}

impl HallOfFameEntry {
    fn new(individual: &Individual, score: f64) -> Self {
        Self {
            tree: individual.tree().to_string(),
            size: complexity(individual.tree()),
            score,
            standard_error: standard_error(individual.scores()),
            agreement: None,
            seed_span: individual
                .seed_span
                .filter(|_| (score - individual.fitness()).abs() <= 1e-9 * score.abs()),
        }
    }
}

/// The Pareto front of size and score among the trees that were offered.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HallOfFame(Vec<HallOfFameEntry>);

impl HallOfFame {
    /// Its trees, smallest first.
    pub fn entries(&self) -> &[HallOfFameEntry] {
        &self.0
    }

    /// Its trees, to change their figures.
    #[doc(hidden)]
    pub fn entries_mut(&mut self) -> &mut [HallOfFameEntry] {
        &mut self.0
    }

    /// The first of these trees at each size, whatever its score.
    pub(crate) fn of_all(played: &[Individual]) -> Self {
        let mut entries: Vec<_> = played
            .iter()
            .map(|it| HallOfFameEntry::new(it, it.fitness()))
            .collect();
        entries.sort_by_key(|it| it.size);
        entries.dedup_by_key(|it| it.size);
        Self(entries)
    }

    /// Whether nothing has been offered.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Enters a tree with this score, unless one that is no larger scores as well.
    pub fn offer(&mut self, individual: &Individual, score: f64) {
        let new = HallOfFameEntry::new(individual, score);
        self.0.retain(|entry| entry.tree != new.tree);
        self.0.push(new);
        self.0
            .sort_by(|a, b| a.size.cmp(&b.size).then(b.score.total_cmp(&a.score)));
        self.0
            .dedup_by(|larger, smaller| larger.score <= smaller.score);
    }

    /// Offers the trees of a race, the winner first. One that left early is scored by its
    /// difference from the winner on the seeds that both played.
    pub fn offer_all(&mut self, ranked: &[Individual]) {
        // One seed says too little to displace an entry.
        let has_played_enough = |one: &&Individual| one.scores.len() > 1;
        let is_first = self.is_empty();
        for one in ranked
            .iter()
            .filter(|one| is_first || has_played_enough(one))
        {
            let difference = Difference::between(one, &ranked[0]);
            self.offer(one, ranked[0].fitness() + difference.mean);
        }
    }
}
