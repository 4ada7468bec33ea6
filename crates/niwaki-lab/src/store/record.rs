//! What a run tells about itself.

use niwaki_play::{Episode, MAX_METRICS, Outcome};
use niwaki_search::Individual;
use niwaki_support::Estimate;
use serde::{Deserialize, Serialize};

use crate::game::Score;
use crate::store::any_numbers;

/// One finished generation: a row of `generations.csv`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    /// Its number, counted from 1.
    pub generation: u64,
    /// The evaluations spent up to its end.
    pub evaluations: u64,
    /// The best training fitness.
    pub best_fitness: f64,
    /// The mean training fitness.
    pub mean_fitness: f64,
    /// The effective length of the best genome.
    pub best_length: usize,
    /// The mean effective length.
    pub mean_length: f64,
    /// How many blocks the best tree has.
    pub best_blocks: usize,
    /// The mean number of blocks.
    pub mean_blocks: f64,
    /// The best validated tree's mean score for a validation seed, if the run validates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validation_score: Option<f64>,
    /// The best tree's mean score for a test seed, if it was tested.
    pub test_score: Option<f64>,
    /// Its mean of each metric for a test seed, NaN if unknown; empty if it was not tested.
    #[serde(with = "any_numbers")]
    pub test_metrics: Vec<f64>,
    /// The steps of the search's episodes up to its end; 0 if they were not counted.
    #[serde(default)]
    pub steps: u64,
    /// How the best tree did on seeds that nothing is chosen on, if that was due. It is kept in the checkpoint alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fresh_score: Option<Estimate>,
    /// The episodes of the test, which are not saved.
    #[serde(skip)]
    pub test: Option<Score>,
}

impl Row {
    /// Describes a population that is sorted fittest first.
    pub(crate) fn of(
        population: &[Individual],
        generation: u64,
        evaluations: u64,
        test: Option<Score>,
    ) -> Self {
        let best = &population[0];
        let mean = |of: fn(&Individual) -> f64| {
            population.iter().map(of).sum::<f64>() / population.len() as f64
        };
        let mut row = Self {
            generation,
            evaluations,
            best_fitness: best.fitness(),
            mean_fitness: mean(Individual::fitness),
            best_length: best.effective,
            mean_length: mean(|individual| individual.effective as f64),
            best_blocks: best.tree().blocks().len(),
            mean_blocks: mean(|individual| individual.tree().blocks().len() as f64),
            ..Self::default()
        };
        row.set_test(test.as_ref());
        Self { test, ..row }
    }

    pub(crate) fn set_test(&mut self, test: Option<&Score>) {
        self.test_score = test.map(Score::mean);
        self.test_metrics = test.map(Score::metric_means).unwrap_or_default();
    }
}

/// A [`Score`] as it is saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SavedScore {
    seeds: usize,
    episodes: Vec<SavedEpisode>,
}

/// Its seed, its case, its steps, its score and its metrics.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedEpisode(
    i64,
    usize,
    u64,
    f64,
    #[serde(with = "any_numbers")] Vec<f64>,
);

impl SavedScore {
    pub fn of(score: &Score) -> Self {
        let saved = |&(Episode { seed, case }, it): &(Episode, Outcome)| {
            SavedEpisode(seed, case, it.steps(), it.score(), it.metrics().to_vec())
        };
        Self {
            seeds: score.seeds(),
            episodes: score.outcomes().iter().map(saved).collect(),
        }
    }

    /// `None` unless it is a score of a game with these metrics.
    pub fn restore(&self, names: &[String]) -> Option<Score> {
        let outcome = |&SavedEpisode(seed, case, steps, score, ref metrics): &SavedEpisode| {
            let outcome = Outcome::new(score).with_steps(steps);
            let metrics = &metrics[..metrics.len().min(MAX_METRICS)];
            (Episode { seed, case }, outcome.with_metrics(metrics))
        };
        Score::of(
            self.seeds,
            names,
            self.episodes.iter().map(outcome).collect(),
        )
    }
}
