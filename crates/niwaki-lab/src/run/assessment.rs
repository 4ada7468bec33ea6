//! What a run's result is worth: its score on fresh seeds, beside that of constant actions.

use niwaki_bt::{LeafKind, Tree};

use crate::game::{Evaluator, Player, Score, episodes, play_with_traits, score};
use crate::search::{AimResult, Aims};
use crate::settings::FIRST_VALIDATION_SEED;
use crate::store::FreshScore;
use crate::support::Error;
use crate::tools::Estimate;
use crate::tools::edit::{constant_trees, is_game_of_measures};

/// No search plays the seeds from this one on.
const FIRST_SEED: i64 = FIRST_VALIDATION_SEED + 400_000_000;
/// A run gets a seed for each so many of its evaluations, up to the most.
const EVALUATIONS_PER_SEED: u64 = 50;
const MAX_SEEDS: u64 = 10_000;
const MAX_AIM_SEEDS: u64 = 2000;
/// The fewest seeds on which it is compared with a constant action.
const MIN_COMPARISON_SEEDS: usize = 10;
/// A lead of this many standard errors on those makes more seeds needless.
const CLEAR_GAIN: f64 = 5.0;

const REMEDIES: &str = "Try a larger budget, measures that show what the choice depends on, a reward for \
    partial progress, or `--start-from` with a tree that sometimes succeeds";

#[derive(Default)]
pub(super) struct Assessment {
    /// On more seeds than the test set has, if the run was long enough to afford them.
    pub fresh: Option<Score>,
    pub advice: Option<String>,
    /// The result and the best constant action, on those seeds.
    pub scores: Vec<FreshScore>,
}

/// Assesses the result of a run of that many `evaluations`, in a game of measures.
pub(super) fn assess(
    result: &Tree,
    test: &Score,
    evaluations: u64,
    evaluator: &mut dyn Evaluator,
) -> Result<Assessment, Error> {
    let vocabulary = evaluator.vocabulary().clone();
    if !is_game_of_measures(&vocabulary) {
        return Ok(Assessment::default());
    }
    let count = (evaluations / EVALUATIONS_PER_SEED).min(MAX_SEEDS) as usize;
    let seeds = |count| (FIRST_SEED..).take(count);
    let fresh = (count > test.seeds())
        .then(|| score(evaluator, result, seeds(count)))
        .transpose()?;
    let mut scores = Vec::from_iter(fresh.iter().map(|it| FreshScore::new(None, &it.by_seed())));
    let root = result.root_node();
    let is_action = vocabulary
        .leaf_of(root)
        .is_some_and(|it| it.kind() == LeafKind::Action);
    if is_action && root.exprs().iter().all(|it| it.is_constant()) {
        let advice = Some(format!("The result is a constant action. {REMEDIES}."));
        return Ok(Assessment {
            fresh,
            advice,
            scores,
        });
    }
    let (constants, mut advice) = (constant_trees(&vocabulary), None);
    let mut rivals = Vec::new();
    for constant in constants.iter().filter(|_| fresh.is_some()) {
        let mut theirs = Vec::new();
        let mut gain_on = |count: usize| {
            theirs = score(evaluator, constant, seeds(count))?.by_seed();
            let pairs = fresh.iter().flat_map(Score::by_seed).zip(&theirs);
            let gain = Estimate::of(&Vec::from_iter(pairs.map(|(a, b)| a - b)));
            Ok::<_, Error>((gain.mean, gain.standard_error.unwrap_or(0.0)))
        };
        let (mut gain, mut error) = gain_on(MIN_COMPARISON_SEEDS)?;
        if gain <= CLEAR_GAIN * error {
            (gain, error) = gain_on((count / constants.len()).max(MIN_COMPARISON_SEEDS))?;
        }
        rivals.push(FreshScore::new(Some(constant.to_string()), &theirs));
        if gain <= error {
            advice = Some(format!(
                "The result is not measurably better than always taking {constant}. {REMEDIES}."
            ));
            break;
        }
    }
    scores.extend(
        rivals
            .into_iter()
            .max_by(|a, b| a.score.mean.total_cmp(&b.score.mean)),
    );
    Ok(Assessment {
        fresh,
        advice,
        scores,
    })
}

/// How a tree meets some aims.
pub(super) struct Fulfilment {
    pub results: Vec<AimResult>,
    /// Its score on each seed, less the penalties.
    pub merits: Vec<f64>,
}

/// Plays the result of a run of that many `evaluations` on fresh seeds, if the run has aims.
pub(super) fn fulfilment(
    aims: &Aims,
    tree: &Tree,
    evaluations: u64,
    evaluator: &mut dyn Evaluator,
) -> Result<Fulfilment, Error> {
    if aims.is_empty() {
        return Ok(Fulfilment {
            results: Vec::new(),
            merits: Vec::new(),
        });
    }
    let count =
        (evaluations / EVALUATIONS_PER_SEED).clamp(MIN_COMPARISON_SEEDS as u64, MAX_AIM_SEEDS);
    let (cases, player) = (
        evaluator.description().cases,
        Player::new(tree.clone(), evaluator.vocabulary())?,
    );
    let episodes = episodes(
        &Vec::from_iter((FIRST_SEED..).take(count as usize)),
        0..cases,
    )?;
    let played = play_with_traits(
        evaluator,
        &[&player],
        &episodes,
        &Vec::from_iter(aims.traits()),
    )?
    .remove(0);
    let scores: Vec<f64> = played
        .outcomes
        .chunks(cases)
        .map(|seed| seed.iter().map(|it| it.score()).sum())
        .collect();
    let by_seed = |values: &Vec<f64>| {
        values
            .chunks(cases)
            .map(|seed| seed.iter().sum::<f64>() / cases as f64)
            .collect()
    };
    let values: Vec<Vec<f64>> = played.traits.iter().map(by_seed).collect();
    Ok(Fulfilment {
        results: aims.results(&values),
        merits: aims.penalised(&scores, &values),
    })
}
