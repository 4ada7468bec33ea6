//! Selection by several objectives: NSGA-II.

use niwaki_ge::pareto_merits;
use niwaki_support::SettingsError;
use serde::{Deserialize, Serialize};

use crate::individual::Individual;
use crate::scoring::{free_names, known_mean};
use crate::settings::Settings;

/// What an objective counts for if its metric is unknown: less than any value.
const UNKNOWN: f64 = -1e150;

/// One of a run's objectives.
#[derive(Clone, Copy, Debug)]
enum Objective {
    Score,
    Size,
    /// The index of a metric among the measures, and 1 to raise it or -1 to lower it.
    Measure(usize, f64),
}

/// A tree that no other in its generation beats in every objective.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tradeoff {
    /// The tree, in the notation.
    pub tree: String,
    /// Its value in each objective, as a mean over the training seeds.
    pub values: Vec<f64>,
}

/// What NSGA-II selects on.
#[derive(Clone, Debug)]
pub struct Objectives {
    objectives: Vec<Objective>,
    /// The task's metrics that are objectives.
    pub measured: Vec<usize>,
}

impl Objectives {
    /// Reads the `objectives` setting, for a game with these `metrics`.
    pub fn new(settings: &Settings, metrics: &[String]) -> Result<Self, SettingsError> {
        let mut chosen = Self {
            objectives: Vec::new(),
            measured: Vec::new(),
        };
        let names = free_names(metrics, &["score", "size"]);
        for name in settings.objective_names() {
            let (metric, sign) = name
                .strip_prefix('-')
                .map_or((name, 1.0), |metric| (metric, -1.0));
            let position =
                |names: &[String]| names.iter().position(|it| it.eq_ignore_ascii_case(metric));
            let objective = match position(&names).or(position(metrics)) {
                _ if name.eq_ignore_ascii_case("score") => Objective::Score,
                _ if name.eq_ignore_ascii_case("size") => Objective::Size,
                Some(metric) => {
                    chosen.measured.push(metric);
                    Objective::Measure(chosen.measured.len() - 1, sign)
                }
                None => {
                    let known: Vec<_> = ["score", "size"]
                        .into_iter()
                        .chain(names.iter().map(String::as_str))
                        .collect();
                    let error = SettingsError::unknown("objective", name, &known);
                    return Err(error.in_key("objectives"));
                }
            };
            chosen.objectives.push(objective);
        }
        Ok(chosen)
    }

    /// Whether the run selects on the score alone.
    pub fn is_empty(&self) -> bool {
        self.objectives.is_empty()
    }

    /// The next population, for whose `size` places parents and offspring all compete. No one of
    /// them is the best, so the highest score comes first.
    pub fn select(&self, mut everyone: Vec<Individual>, size: usize) -> Vec<Individual> {
        let points: Vec<_> = everyone.iter().map(|one| self.point(one)).collect();
        for (one, merit) in everyone.iter_mut().zip(pareto_merits(&points)) {
            one.selection.merit = Some(merit);
        }
        if everyone.len() > size {
            everyone.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
            // There must be one to breed from, however good the fixed ones are.
            let fertile = everyone.iter().position(|one| !one.is_fixed());
            everyone.swap(0, fertile.unwrap_or(0));
            everyone.truncate(size);
        }
        everyone.sort_by(|a, b| b.fitness().total_cmp(&a.fitness()));
        everyone
    }

    /// The population's Pareto front, without repeats, best in the first objective first.
    pub fn front(&self, population: &[Individual]) -> Vec<Tradeoff> {
        let is_on_front = |one: &&Individual| !self.is_empty() && one.merit() >= 0.0;
        let mut front: Vec<_> = population
            .iter()
            .filter(is_on_front)
            .map(|one| (self.point(one), one))
            .collect();
        front.retain(|it| !it.0.contains(&UNKNOWN));
        front.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(std::cmp::Ordering::Equal));
        front.dedup_by(|a, b| a.0 == b.0);
        let tradeoff = |(_, one): (_, &Individual)| Tradeoff {
            tree: one.tree().to_string(),
            values: self.values(one).map(|(value, _)| value).collect(),
        };
        front.into_iter().map(tradeoff).collect()
    }

    /// Each objective's value, and its sign.
    fn values<'a>(&'a self, one: &'a Individual) -> impl Iterator<Item = (f64, f64)> + 'a {
        self.objectives.iter().map(|&objective| match objective {
            Objective::Score => (one.fitness(), 1.0),
            Objective::Size => (one.tree().size() as f64, -1.0),
            Objective::Measure(index, sign) => {
                let seeds = one.selection.measures.iter();
                let totals = seeds.filter_map(|seed| *seed.get(index)?);
                (known_mean(&Vec::from_iter(totals)), sign)
            }
        })
    }

    fn point(&self, one: &Individual) -> Vec<f64> {
        // Adding zero turns -0 into 0, so that equal values sort as equal.
        self.values(one)
            .map(|(value, sign)| {
                if value.is_nan() {
                    UNKNOWN
                } else {
                    value * sign + 0.0
                }
            })
            .collect()
    }
}
