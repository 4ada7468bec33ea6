//! Chooses a run's best tree so far, the incumbent, on seeds that it never trains on.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::game::{Evaluator, Outcome, episodes, is_noisy, play_checked};
use crate::search::{Individual, Member};
use crate::settings::{FINALISTS, Settings};
use crate::support::Error;

/// The individual with the best validation score so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Incumbent<T = Individual> {
    pub individual: T,
    pub score: f64,
    /// The generation in which it was found.
    pub generation: u64,
}

/// Whether a run ends after `generation`: its budget is spent, or its incumbent has gone unbeaten
/// for too long.
pub(crate) fn is_last<T>(
    settings: &Settings,
    generation: u64,
    evaluations: u64,
    incumbent: Option<&Incumbent<T>>,
) -> bool {
    let unbeaten = incumbent.map_or(0, |it| generation.saturating_sub(it.generation));
    evaluations >= settings.evaluations || (1..=unbeaten).contains(&settings.patience)
}

impl Incumbent {
    pub fn saved(&self) -> Incumbent<Member> {
        Incumbent {
            individual: self.individual.saved(),
            score: self.score,
            generation: self.generation,
        }
    }
}

/// The incumbent after `generation`, whose population is sorted best first.
pub(crate) fn challenge(
    mut incumbent: Option<Incumbent>,
    population: &[Individual],
    generation: u64,
    settings: &Settings,
    evaluator: &mut dyn Evaluator,
) -> Result<Option<Incumbent>, Error> {
    if settings.validation == 0 {
        return Ok(None);
    }
    let mut seen = HashSet::new();
    let distinct = population
        .iter()
        .filter(|one| seen.insert(one.fitness().to_bits()));
    // In a noisy game the incumbent may owe its score to luck, so it has to earn it again.
    let holder = incumbent.take_if(|_| is_noisy(evaluator));
    let holder = holder.iter().map(|it| (&it.individual, it.generation));
    let finalists = distinct.take(FINALISTS).map(|one| (one, generation));
    let finalists: Vec<_> = holder.chain(finalists).collect();
    let players: Vec<_> = finalists.iter().map(|(one, _)| &*one.player).collect();
    let seeds: Vec<_> = settings.validation_seeds().collect();
    let episodes = episodes(&seeds, 0..evaluator.cases())?;
    let rows = play_checked(evaluator, &players, &episodes)?;
    for ((one, generation), row) in finalists.into_iter().zip(rows) {
        let score = row.iter().map(Outcome::score).sum::<f64>() / settings.validation as f64;
        let is_beaten = |it: &Incumbent| score > it.score && it.individual.tree() != one.tree();
        if incumbent.as_ref().is_none_or(is_beaten) {
            incumbent = Some(Incumbent {
                individual: one.clone(),
                score,
                generation,
            });
        }
    }
    Ok(incumbent)
}
