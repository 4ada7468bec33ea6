//! Chooses a run's champion on seeds that it never trains on.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::checkpoint::Member;
use crate::evaluator::{episodes, play_checked};
use crate::{Error, Evaluator, Individual, Outcome, Settings};

/// The first validation seed. Training must stay below it.
pub const FIRST_VALIDATION_SEED: i64 = 1_000_000_001;

/// How many of a generation's best trees are validated.
pub(crate) const FINALISTS: usize = 3;

/// The individual with the best validation score so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Champion<T = Individual> {
    pub individual: T,
    pub score: f64,
    /// The generation in which it was found.
    pub generation: u64,
}

impl<T> Champion<T> {
    /// Whether it has gone unbeaten for so long that the run ends after `generation`.
    pub fn has_stalled(&self, settings: &Settings, generation: u64) -> bool {
        settings.patience > 0 && generation.saturating_sub(self.generation) >= settings.patience
    }
}

impl Champion {
    pub fn saved(&self) -> Champion<Member> {
        Champion {
            individual: self.individual.saved(),
            score: self.score,
            generation: self.generation,
        }
    }
}

fn seeds(settings: &Settings) -> Range<i64> {
    FIRST_VALIDATION_SEED..FIRST_VALIDATION_SEED + settings.validation as i64
}

/// The champion after `generation`, whose population is sorted best first.
pub(crate) fn crown(
    mut champion: Option<Champion>,
    population: &[Individual],
    generation: u64,
    settings: &Settings,
    evaluator: &mut dyn Evaluator,
) -> Result<Option<Champion>, Error> {
    if settings.validation == 0 {
        return Ok(None);
    }
    let mut seen = HashSet::new();
    let distinct = population
        .iter()
        .filter(|one| seen.insert(one.fitness().to_bits()));
    let finalists: Vec<_> = distinct.take(FINALISTS).collect();
    let players: Vec<_> = finalists.iter().map(|one| &*one.player).collect();
    let episodes = episodes(&seeds(settings).collect::<Vec<_>>(), 0..evaluator.cases())?;
    for (one, row) in finalists
        .into_iter()
        .zip(play_checked(evaluator, &players, &episodes)?)
    {
        let score = row.iter().map(Outcome::score).sum::<f64>() / settings.validation as f64;
        if champion
            .as_ref()
            .is_none_or(|champion| score > champion.score)
        {
            champion = Some(Champion {
                individual: one.clone(),
                score,
                generation,
            });
        }
    }
    Ok(champion)
}
