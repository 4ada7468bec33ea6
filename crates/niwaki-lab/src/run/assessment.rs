//! What a run's result is worth: its score on fresh seeds, beside that of constant actions.

use std::ops::ControlFlow;

use niwaki_bt::{LeafKind, Tree};
use niwaki_play::Evaluator;
use niwaki_search::{AimResult, Aims, FIRST_VALIDATION_SEED, constant_trees, is_game_of_measures};
use niwaki_support::{Error, Estimate};

use super::Run;
use crate::game::{Score, score, score_with_traits};
use crate::store::FreshScore;

/// No search plays the seeds from this one on.
const FIRST_SEED: i64 = FIRST_VALIDATION_SEED + 400_000_000;
/// A run gets a seed for each so many of its evaluations, up to the most.
const EVALUATIONS_PER_SEED: u64 = 50;
const MAX_SEEDS: u64 = 10_000;
/// The result may last far longer than the trees before it. So after these seeds, it has about this share of the run's steps.
const FIRST_SEEDS: usize = 100;
const STEP_SHARE: f64 = 0.03;
/// Aims are judged on at most this many seeds, and on no more steps than the run had, or than these.
const MAX_AIM_SEEDS: usize = 6000;
const MIN_AIM_STEPS: u64 = 1_000_000;
const AIM_STREAM: i64 = 2;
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

fn count_steps(score: &Score) -> u64 {
    score.outcomes().iter().map(|it| it.1.steps()).sum()
}

/// The score of `result` on at most `count` seeds, as far as a run of that many `steps` can afford them.
fn closing_score(
    result: &Tree,
    count: usize,
    steps: u64,
    evaluator: &mut Evaluator,
) -> Result<Score, Error> {
    let first = count.min(FIRST_SEEDS);
    let mut all = score(evaluator, result, (FIRST_SEED..).take(first))?;
    let affordable = STEP_SHARE * steps as f64 * first as f64 / count_steps(&all).max(1) as f64;
    let count = count.min(affordable as usize);
    if count > first {
        let others = (FIRST_SEED..).take(count).skip(first);
        all.extend(score(evaluator, result, others)?);
    }
    Ok(all)
}

/// Assesses the result of a `run` in a game of measures.
pub(super) fn assess(
    result: &Tree,
    test: &Score,
    run: &Run,
    evaluator: &mut Evaluator,
) -> Result<Assessment, Error> {
    let vocabulary = evaluator.vocabulary().clone();
    if !is_game_of_measures(&vocabulary) {
        return Ok(Assessment::default());
    }
    let count = (run.evaluations / EVALUATIONS_PER_SEED).min(MAX_SEEDS) as usize;
    let seeds = |count| (FIRST_SEED..).take(count);
    let fresh = (count > test.seeds())
        .then(|| closing_score(result, count, run.steps, evaluator))
        .transpose()?;
    let count = fresh.as_ref().map_or(0, Score::seeds);
    let mut scores = Vec::from_iter(fresh.iter().map(|it| FreshScore::new(None, &it.by_seed())));
    let root = result.root();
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

/// What a tree did on some seeds.
#[derive(Default)]
pub(super) struct Sample {
    pub score: Option<Score>,
    /// For each aim, its trait on each seed.
    values: Vec<Vec<f64>>,
}

impl Sample {
    pub fn extend(
        &mut self,
        tree: &Tree,
        seeds: &[i64],
        aims: &Aims,
        evaluator: &mut Evaluator,
    ) -> Result<(), Error> {
        let traits = Vec::from_iter(aims.traits());
        let (score, values) = score_with_traits(evaluator, tree, seeds, &traits)?;
        self.values.resize(values.len(), Vec::new());
        for (all, new) in self.values.iter_mut().zip(values) {
            all.extend(new);
        }
        match &mut self.score {
            Some(all) => all.extend(score),
            None => self.score = Some(score),
        }
        Ok(())
    }

    /// Its score on each seed, less the penalties.
    pub fn merits(&self, aims: &Aims) -> Vec<f64> {
        let scores = self.score.as_ref().map(Score::by_seed);
        aims.penalised(&scores.unwrap_or_default(), &self.values)
    }
}

impl Run {
    /// Plays `tree` on fresh seeds until each aim is clearly reached or missed, as far as that is affordable.
    pub(super) fn aim_results(
        &self,
        tree: &Tree,
        evaluator: &mut Evaluator,
    ) -> Result<Vec<AimResult>, Error> {
        let (mut sample, mut results) = (Sample::default(), Vec::new());
        if self.aims.is_empty() {
            return Ok(results);
        }
        let mut fresh = self.fresh_seeds(AIM_STREAM, self.evaluations, 1.0, evaluator);
        fresh.play(MAX_AIM_SEEDS, 1.0, |seeds| {
            sample.extend(tree, seeds, &self.aims, evaluator)?;
            results = self.aims.results(&sample.values);
            let steps = sample.score.as_ref().map_or(0, count_steps);
            let is_affordable = 3 * steps <= self.steps.max(MIN_AIM_STEPS);
            Ok(
                match is_affordable && results.iter().any(|it| it.undecided) {
                    true => ControlFlow::Continue(()),
                    false => ControlFlow::Break(()),
                },
            )
        })?;
        Ok(results)
    }
}
