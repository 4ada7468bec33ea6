//! Chooses a run's best tree so far on seeds that it never trains on.

use std::collections::HashSet;

use niwaki_play::{Evaluator, Outcome};
use niwaki_search::{FINALISTS, Individual, Settings, episodes};
use niwaki_support::Error;

use crate::store::BestValidated;

/// The best validated tree after `generation`, whose population is sorted best first.
pub(super) fn validate_best(
    mut incumbent: Option<BestValidated>,
    population: &[Individual],
    generation: u64,
    settings: &Settings,
    evaluator: &mut Evaluator,
) -> Result<Option<BestValidated>, Error> {
    if settings.validation == 0 {
        return Ok(None);
    }
    let mut seen = HashSet::new();
    let distinct = population
        .iter()
        .filter(|one| seen.insert(one.fitness().to_bits()));
    // In a noisy game the incumbent may owe its score to luck, so it has to earn it again.
    let retested = incumbent.take_if(|_| evaluator.is_noisy());
    let retested = retested.iter().map(|it| (&it.individual, it.generation));
    let finalists = distinct.take(FINALISTS).map(|one| (one, generation));
    let finalists: Vec<_> = retested.chain(finalists).collect();
    let players: Vec<_> = finalists.iter().map(|(one, _)| &*one.player).collect();
    let seeds: Vec<_> = settings.validation_seeds().collect();
    let episodes = episodes(&seeds, 0..evaluator.description().cases)?;
    let rows = evaluator.play(&players, &episodes)?;
    for ((one, generation), row) in finalists.into_iter().zip(rows) {
        let score = row.iter().map(Outcome::score).sum::<f64>() / settings.validation as f64;
        let is_beaten = |it: &BestValidated| score > it.score && it.individual.tree() != one.tree();
        if incumbent.as_ref().is_none_or(is_beaten) {
            incumbent = Some(BestValidated {
                individual: one.clone(),
                score,
                generation,
            });
        }
    }
    Ok(incumbent)
}
