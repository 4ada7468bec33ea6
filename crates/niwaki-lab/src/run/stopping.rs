//! The rules that end a run, besides the budget and the patience of a search without a final generation.

use niwaki_search::{Context, FIRST_VALIDATION_SEED, Individual};
use niwaki_support::statistics::mean;
use niwaki_support::{Error, SettingsError};

use crate::store::Ending;

/// A target is confirmed on this many seeds, of which the first fifth must reach it too.
const CONFIRMATIONS: i64 = 100;
/// Far from those of training and validation.
const FIRST_CONFIRMATION_SEED: i64 = FIRST_VALIDATION_SEED + 200_000_000;

/// The rule, if any, that is met after a generation whose best tree is `best`.
pub(super) fn ending(best: &Individual, context: &mut Context) -> Result<Option<Ending>, Error> {
    if context.settings.total_steps > 0 && context.budget.progress.steps == 0 {
        let fault = "does not apply: the game does not count its steps".to_owned();
        return Err(SettingsError::about("total_steps", fault).into());
    }
    if reaches_target(best, context)? {
        return Ok(Some(Ending::TargetScore));
    }
    if context.is_search_over {
        return Ok(Some(Ending::Search));
    }
    let budget = context.budget();
    let (progress, limits) = (budget.progress, budget.limits);
    let is_near = |spent: f64, limit: f64| spent >= (1.0 - budget.final_share) * limit;
    Ok(if is_near(progress.steps as f64, limits.steps as f64) {
        Some(Ending::TotalSteps)
    } else if limits
        .seconds
        .is_some_and(|limit| is_near(budget.seconds(), limit))
    {
        Some(Ending::MaxSeconds)
    } else if budget.final_share > 0.0
        && is_near(progress.evaluations as f64, limits.evaluations as f64)
    {
        Some(Ending::Evaluations)
    } else {
        progress.finish_request.take().then_some(Ending::Callback)
    })
}

/// Whether `best` has the target score, on seeds that nothing has played before.
fn reaches_target(best: &Individual, context: &mut Context) -> Result<bool, Error> {
    let target = context.settings.target_score;
    if best.fitness() < target {
        return Ok(false);
    }
    let first = FIRST_CONFIRMATION_SEED + context.generation as i64 * CONFIRMATIONS;
    let (seeds, mut one) = (
        Vec::from_iter(first..first + CONFIRMATIONS),
        [best.unscored()],
    );
    let (early, late) = seeds.split_at(seeds.len() / 5);
    for seeds in [early, late] {
        context.play(&mut one, seeds)?;
        if mean(one[0].scores()) < Some(target) {
            return Ok(false);
        }
    }
    Ok(true)
}
