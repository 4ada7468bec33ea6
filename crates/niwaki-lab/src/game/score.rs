//! Scores one tree.

use std::ops::Range;

use niwaki_bt::Tree;
use niwaki_play::{Description, Episode, Evaluator, Outcome, Player};

use crate::game::{Trait, play_with_traits};
use crate::settings::Settings;
use crate::support::{Error, statistics};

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

    /// Each metric's name and its total over all episodes.
    pub fn totals(&self) -> impl Iterator<Item = (&str, f64)> {
        let names = self.metrics.iter().enumerate();
        names.map(|(index, name)| (name.as_str(), self.sum(|outcome| outcome.metrics()[index])))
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
    let by_seed = |values: &Vec<f64>| values.chunks(cases).filter_map(statistics::mean).collect();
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

/// Every case of every seed, seed by seed.
pub(crate) fn episodes(seeds: &[i64], cases: Range<usize>) -> Result<Vec<Episode>, Error> {
    if seeds.is_empty() || cases.is_empty() {
        return Err(Error::Input("there are no episodes to play".to_owned()));
    }
    let of_seed = |&seed| cases.clone().map(move |case| Episode { seed, case });
    Ok(seeds.iter().flat_map(of_seed).collect())
}
