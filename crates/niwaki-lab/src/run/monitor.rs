//! Scores a run's best tree now and then, on seeds that nothing is chosen on.

use niwaki_bt::Tree;
use niwaki_play::Evaluator;
use niwaki_search::{FIRST_VALIDATION_SEED, is_game_of_measures};
use niwaki_support::{Error, Estimate};

use crate::game::score;

const FIRST_SEED: i64 = FIRST_VALIDATION_SEED + 450_000_000;
/// Monitoring gets a seed for each so many evaluations of the search, and is not charged.
const EVALUATIONS_PER_SEED: u64 = 60;
const MIN_SEEDS: u64 = 6;
/// In a game of measures, whose episodes may be mostly luck, and in any other.
const MAX_SEEDS: [u64; 2] = [2000, 20];
/// A score is due when the evaluations have grown by one part in this many.
const GROWTH: u64 = 8;

/// The score of `best`, if one is due after `evaluations`. The last was taken after `earlier` ones.
pub(super) fn fresh_score(
    best: &Tree,
    earlier: u64,
    evaluations: u64,
    evaluator: &mut Evaluator,
) -> Result<Option<Estimate>, Error> {
    let since = evaluations.saturating_sub(earlier);
    let most = MAX_SEEDS[usize::from(!is_game_of_measures(evaluator.vocabulary()))];
    let count = (since / EVALUATIONS_PER_SEED).min(most);
    let seeds = FIRST_SEED..FIRST_SEED + count as i64;
    if count < MIN_SEEDS
        || since < earlier / GROWTH
        || !evaluator.description().seeds.contains(&seeds.end)
    {
        return Ok(None);
    }
    Ok(Some(Estimate::of(
        &score(evaluator, best, seeds)?.by_seed(),
    )))
}
