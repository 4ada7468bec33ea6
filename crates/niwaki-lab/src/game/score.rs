//! Scores one tree.

use std::ops::Range;

use niwaki_bt::Tree;
use niwaki_play::{Description, Episode, Evaluator, Outcome, Player};
use niwaki_search::{Settings, Trait, episodes, known, known_mean, play_with_traits};
use niwaki_support::{Error, statistics};

/// How a tree did on some seeds.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    seeds: usize,
    metrics: Vec<String>,
    outcomes: Vec<(Episode, Outcome)>,
}

impl Score {
    /// The mean score of a seed, which is the sum over its cases.
    pub fn mean(&self) -> f64 {
        self.sum(Outcome::score) / self.seeds as f64
    }

    /// The score of each seed.
    pub fn by_seed(&self) -> Vec<f64> {
        let sets = self.outcomes.chunks(self.outcomes.len() / self.seeds);
        sets.map(|set| set.iter().map(|(_, outcome)| outcome.score()).sum())
            .collect()
    }

    /// The standard error of the mean, which takes at least two seeds.
    pub fn standard_error(&self) -> Option<f64> {
        statistics::standard_error(&self.by_seed())
    }

    /// How many seeds were played.
    pub fn seeds(&self) -> usize {
        self.seeds
    }

    /// Every episode with its outcome, seed by seed.
    pub fn outcomes(&self) -> &[(Episode, Outcome)] {
        &self.outcomes
    }

    /// Each metric's name and its total over the episodes in which it is known. If there are none, it is NaN.
    pub fn totals(&self) -> impl Iterator<Item = (&str, f64)> {
        self.known_metrics()
            .map(|(name, values)| match values.len() {
                0 => (name, f64::NAN),
                _ => (name, values.iter().sum()),
            })
    }

    /// Each metric's name, and its value in each episode in which it is known.
    pub fn known_metrics(&self) -> impl Iterator<Item = (&str, Vec<f64>)> {
        self.metrics.iter().enumerate().map(|(index, name)| {
            let values = self.outcomes.iter().map(|it| it.1.metrics()[index]);
            (name.as_str(), known(&Vec::from_iter(values)))
        })
    }

    /// Each metric's mean for a seed, as far as the episodes in which it is known tell.
    pub(crate) fn metric_means(&self) -> Vec<f64> {
        let cases = self.outcomes.len() / self.seeds;
        let mean =
            |values: Vec<f64>| values.iter().sum::<f64>() / (values.len() as f64 / cases as f64);
        self.known_metrics().map(|it| mean(it.1)).collect()
    }

    /// The score of these outcomes, if each seed has equally many, with all the metrics.
    pub(crate) fn of(
        seeds: usize,
        metrics: &[String],
        outcomes: Vec<(Episode, Outcome)>,
    ) -> Option<Self> {
        let is_whole = outcomes
            .iter()
            .all(|it| it.1.metrics().len() == metrics.len());
        (is_whole && !outcomes.is_empty() && outcomes.len().is_multiple_of(seeds)).then(|| Self {
            seeds,
            metrics: metrics.to_vec(),
            outcomes,
        })
    }

    /// One metric's total over all episodes, if the task has it.
    pub fn total(&self, metric: &str) -> Option<f64> {
        self.totals()
            .find_map(|(name, total)| (name == metric).then_some(total))
    }

    /// Adds the same tree's score on other seeds.
    pub(crate) fn extend(&mut self, other: Self) {
        self.seeds += other.seeds;
        self.outcomes.extend(other.outcomes);
    }

    fn sum(&self, of: impl Fn(&Outcome) -> f64) -> f64 {
        self.outcomes.iter().map(|(_, outcome)| of(outcome)).sum()
    }
}

/// Plays `tree` on every case of every seed.
pub fn score(
    evaluator: &mut Evaluator,
    tree: &Tree,
    seeds: impl IntoIterator<Item = i64>,
) -> Result<Score, Error> {
    let cases = 0..evaluator.description().cases;
    score_cases(evaluator, tree, seeds, cases)
}

/// [`score`], with each trait's value on each seed.
pub(crate) fn score_with_traits(
    evaluator: &mut Evaluator,
    tree: &Tree,
    seeds: &[i64],
    traits: &[&Trait],
) -> Result<(Score, Vec<Vec<f64>>), Error> {
    let player = Player::new(tree.clone(), evaluator.vocabulary())?;
    let Description { cases, metrics, .. } = evaluator.description().clone();
    let episodes = episodes(seeds, 0..cases)?;
    let played = play_with_traits(evaluator, &[&player], &episodes, traits)?.remove(0);
    let by_seed = |values: &Vec<f64>| values.chunks(cases).map(known_mean).collect();
    let score = Score {
        seeds: seeds.len(),
        metrics,
        outcomes: episodes.into_iter().zip(played.outcomes).collect(),
    };
    Ok((score, played.traits.iter().map(by_seed).collect()))
}

/// Plays `tree` on the test set.
pub(crate) fn test(
    evaluator: &mut Evaluator,
    tree: &Tree,
    settings: &Settings,
) -> Result<Score, Error> {
    let cases = evaluator.description().test_cases.clone();
    score_cases(evaluator, tree, settings.test_seeds.seeds(), cases)
}

fn score_cases(
    evaluator: &mut Evaluator,
    tree: &Tree,
    seeds: impl IntoIterator<Item = i64>,
    cases: Range<usize>,
) -> Result<Score, Error> {
    let player = Player::new(tree.clone(), evaluator.vocabulary())?;
    let seeds: Vec<_> = seeds.into_iter().collect();
    let episodes = episodes(&seeds, cases)?;
    evaluator.verify(&[&player], &episodes)?;
    let outcomes = evaluator.play(&[&player], &episodes)?.into_iter().flatten();
    Ok(Score {
        seeds: seeds.len(),
        metrics: evaluator.description().metrics.clone(),
        outcomes: episodes.into_iter().zip(outcomes).collect(),
    })
}
