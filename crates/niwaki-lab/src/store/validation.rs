//! The tree that has done best on a run's validation seeds.

use niwaki_search::{Individual, SavedIndividual, Settings};
use serde::{Deserialize, Serialize};

/// The individual with the best validation score so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct BestValidated<T = Individual> {
    pub individual: T,
    pub score: f64,
    /// The generation in which it was found.
    pub generation: u64,
}

/// Whether a run ends after `generation`: its budget is spent, or its best validated tree has gone unbeaten
/// for too long.
pub(crate) fn is_last<T>(
    settings: &Settings,
    generation: u64,
    evaluations: u64,
    best_validated: Option<&BestValidated<T>>,
) -> bool {
    let unbeaten = best_validated.map_or(0, |it| generation.saturating_sub(it.generation));
    evaluations >= settings.evaluations || (1..=unbeaten).contains(&settings.patience)
}

impl BestValidated {
    pub fn saved(&self) -> BestValidated<SavedIndividual> {
        BestValidated {
            individual: self.individual.saved(),
            score: self.score,
            generation: self.generation,
        }
    }
}
