//! What selection goes by: fitness itself, fitness steadied against noise, or several objectives.

use niwaki_ge::pareto_merits;
use serde::{Deserialize, Serialize};

use crate::{Individual, Noise, Settings, SettingsError};

/// The weight of the past in a moving average.
const INERTIA: f64 = 0.5;

/// What an individual has earned besides its scores. The papers' method uses none of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    /// What selection goes by instead of the fitness.
    pub merit: Option<f64>,
    /// The sum of its leads over the population on seeds that have been left behind, and their number.
    pub memory: (f64, u32),
    /// For each training seed, its total of each metric that is an objective.
    pub measures: Vec<Vec<f64>>,
    /// For each block, the episodes in which it acted.
    pub uses: Vec<u32>,
}

impl Standing {
    pub fn is_blank(&self) -> bool {
        *self == Self::default()
    }
}

/// One of a run's objectives.
#[derive(Clone, Copy, Debug)]
enum Objective {
    Score,
    Size,
    /// The place of a metric among the measures, and 1 to raise it or -1 to lower it.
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

#[derive(Clone, Debug)]
pub(crate) struct Ranking {
    noise: Noise,
    objectives: Vec<Objective>,
    /// The task's metrics that are objectives.
    pub measured: Vec<usize>,
}

impl Ranking {
    pub fn new(settings: &Settings, metrics: &[String]) -> Result<Self, SettingsError> {
        let mut ranking = Self {
            noise: settings.noise,
            objectives: Vec::new(),
            measured: Vec::new(),
        };
        for name in settings.objective_names() {
            let (metric, sign) = name
                .strip_prefix('-')
                .map_or((name, 1.0), |metric| (metric, -1.0));
            let objective = match metrics
                .iter()
                .position(|known| known.eq_ignore_ascii_case(metric))
            {
                _ if name.eq_ignore_ascii_case("score") => Objective::Score,
                _ if name.eq_ignore_ascii_case("size") => Objective::Size,
                Some(metric) => {
                    ranking.measured.push(metric);
                    Objective::Measure(ranking.measured.len() - 1, sign)
                }
                None => {
                    let known: Vec<_> = ["score", "size"]
                        .into_iter()
                        .chain(metrics.iter().map(String::as_str))
                        .collect();
                    let mut error = SettingsError::unknown("objective", name, &known);
                    error.key = Some("objectives");
                    return Err(error);
                }
            };
            ranking.objectives.push(objective);
        }
        Ok(ranking)
    }

    pub fn has_objectives(&self) -> bool {
        !self.objectives.is_empty()
    }

    /// Drops the oldest `seeds` scores of each parent, which a memory keeps the gist of.
    pub fn age(&self, parents: &mut [Individual], seeds: usize) {
        let means = means(parents);
        for parent in parents {
            let measures = &mut parent.standing.measures;
            measures.drain(..seeds.min(measures.len()));
            for (score, mean) in parent.scores.drain(..seeds).zip(&means) {
                if self.noise == Noise::Memory {
                    let (lead, seeds) = parent.standing.memory;
                    parent.standing.memory = (lead + score - mean, seeds + 1);
                }
            }
        }
    }

    /// Gives merits to the offspring and their parents, all played on the same seeds.
    ///
    /// Seeds differ in how hard they are, so what is carried over is the lead over the others.
    pub fn judge(&self, offspring: &mut [Individual], parents: &mut [Individual]) {
        let level = means(offspring);
        let (seeds, level) = (
            level.len() as f64,
            level.iter().sum::<f64>() / level.len() as f64,
        );
        let mut everyone: Vec<_> = offspring.iter_mut().chain(parents).collect();
        if self.has_objectives() {
            let points: Vec<_> = everyone.iter().map(|one| self.point(one)).collect();
            for (one, merit) in everyone.iter_mut().zip(pareto_merits(&points)) {
                one.standing.merit = Some(merit);
            }
            return;
        }
        for one in everyone {
            let lead = one.fitness() - level;
            let Standing { merit, memory, .. } = &mut one.standing;
            *merit = match self.noise {
                Noise::Ignore => None,
                Noise::MovingAverage => {
                    Some(merit.map_or(lead, |past| INERTIA * past + (1.0 - INERTIA) * lead))
                }
                Noise::Memory => Some((memory.0 + lead * seeds) / (f64::from(memory.1) + seeds)),
            };
        }
    }

    /// The population's Pareto front, without repeats, best in the first objective first.
    pub fn front(&self, population: &[Individual]) -> Vec<Tradeoff> {
        let is_on_front = |one: &&Individual| self.has_objectives() && one.merit() >= 0.0;
        let mut front: Vec<_> = population
            .iter()
            .filter(is_on_front)
            .map(|one| (self.point(one), one))
            .collect();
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
            Objective::Measure(place, sign) => {
                let total: f64 = one
                    .standing
                    .measures
                    .iter()
                    .filter_map(|seed| seed.get(place))
                    .sum();
                (total / one.scores.len() as f64, sign)
            }
        })
    }

    fn point(&self, one: &Individual) -> Vec<f64> {
        // Adding zero turns -0 into 0, so that equal values sort as equal.
        self.values(one)
            .map(|(value, sign)| value * sign + 0.0)
            .collect()
    }
}

/// The mean score on each seed.
fn means(individuals: &[Individual]) -> Vec<f64> {
    let total = |seed: usize| individuals.iter().map(|one| one.scores[seed]).sum::<f64>();
    (0..individuals[0].scores.len())
        .map(|seed| total(seed) / individuals.len() as f64)
        .collect()
}
