//! An evolution strategy for noisy scores. It maximises, and has only arithmetic that is the same on every platform.
//!
//! Offspring come in mirrored pairs, and the mean moves toward the better of each, as in Augmented Random Search (Mania, Guy and
//! Recht, 2018). The step size follows Rechenberg's success rule. Each number's own step adapts as in PGPE (Sehnke and others, 2010).

use std::ops::Range;

use niwaki_ge::Random;
use serde::{Deserialize, Serialize};

use crate::chance::normal;

/// The least and the usual greatest step size. With larger steps, actions are mostly at the ends of their ranges, where no change shows.
const SIGMAS: [f64; 2] = [0.01, 0.4];
/// The share of offspring that should beat the mean, at first and in the end. A low one keeps steps large, which smooths out local optima.
const SUCCESS_RATES: [f64; 2] = [0.22, 0.42];
/// The share of a pair's step by which the mean would move if no other pair told its two apart.
const LEARNING_RATE: f64 = 0.9;
/// How fast the step size and each number's own step adapt.
const SIGMA_RATE: f64 = 0.5;
const SCALE_RATE: f64 = 0.07;
/// The share of its way back to the origin that the mean goes in an iteration, at first. Without that, numbers that hardly matter drift
/// until they do harm in rare states.
const DECAY: f64 = 0.007;
/// How far the average moves toward the mean in an iteration.
const AVERAGING: f64 = 0.15;

/// One number of the search distribution.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Coordinate {
    mean: f64,
    /// A running mean of that, which luck moves less (Polyak and Juditsky, 1992).
    average: f64,
    /// The logarithm of its step, relative to the others'.
    log_scale: f64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Strategy {
    coordinates: Vec<Coordinate>,
    sigma: f64,
    /// The greatest step size, if that is not the usual one.
    pub max_sigma: Option<f64>,
    updates: usize,
}

/// Two offspring, on opposite sides of the mean.
pub(crate) struct Pair {
    /// A standard normal number for each coordinate, and the step that it stands for.
    draws: Vec<f64>,
    steps: Vec<f64>,
    /// By how much each has beaten the mean on the same seed.
    pub gains: [f64; 2],
}

impl Strategy {
    /// Starts at the origin.
    pub fn new(count: usize, sigma: f64) -> Self {
        let origin = Coordinate {
            mean: 0.0,
            average: 0.0,
            log_scale: 0.0,
        };
        Self {
            coordinates: vec![origin; count],
            sigma,
            max_sigma: None,
            updates: 0,
        }
    }

    pub fn count(&self) -> usize {
        self.coordinates.len()
    }

    pub fn mean(&self) -> Vec<f64> {
        self.coordinates.iter().map(|it| it.mean).collect()
    }

    pub fn average(&self) -> Vec<f64> {
        self.coordinates.iter().map(|it| it.average).collect()
    }

    /// Keeps only the coordinates with these indices, and moves them so that they have these averages.
    pub fn keep(&mut self, indices: &[usize], averages: &[f64]) {
        let moved = |(&index, &average): (&usize, &f64)| {
            let old = self.coordinates[index];
            Coordinate {
                mean: old.mean + average - old.average,
                average,
                ..old
            }
        };
        self.coordinates = indices.iter().zip(averages).map(moved).collect();
    }

    /// The coordinates of each of the `sums` share the step size, which grows with them.
    pub fn draw(&self, sums: &[Range<usize>], random: &mut Random) -> Pair {
        let draws = Vec::from_iter(self.coordinates.iter().map(|_| normal(random)));
        let mut steps = draws.clone();
        for sum in sums {
            let (own, count) = (&self.coordinates[sum.clone()], sum.len() as f64);
            let size = (own.iter().map(|it| it.mean * it.mean).sum::<f64>() / count).sqrt();
            let unit = self.sigma * (1.5 * size).max(1.0) / count.sqrt();
            for (step, it) in steps[sum.clone()].iter_mut().zip(own) {
                *step *= unit * libm::exp(it.log_scale);
            }
        }
        Pair {
            draws,
            steps,
            gains: [0.0; 2],
        }
    }

    pub fn offspring(&self, pair: &Pair) -> [Vec<f64>; 2] {
        [1.0, -1.0].map(|side| {
            self.coordinates
                .iter()
                .zip(&pair.steps)
                .map(|(it, step)| it.mean + side * step)
                .collect()
        })
    }

    /// Learns from played pairs. `progress` goes from 0 to 1, and in its second half the mean moves ever less, so that it settles.
    /// Returns false if no pair has told its two apart; then only the step size grows.
    pub fn update(&mut self, pairs: &mut [Pair], progress: f64) -> bool {
        let (lead, count) = (|it: &Pair| it.gains[0] - it.gains[1], pairs.len() as f64);
        let leads: f64 = pairs.iter().map(|it| lead(it).abs()).sum();
        if leads == 0.0 {
            self.sigma = (1.2 * self.sigma).min(1.0);
            return false;
        }
        let [first, last] = SUCCESS_RATES;
        // Ties count for nothing. As successes, they would widen the steps around a mean that cannot be beaten, until it is lost.
        let decided = pairs.iter().flat_map(|it| it.gains).filter(|&it| it != 0.0);
        let excesses = decided.map(|it| f64::from(it > 0.0) - first - (last - first) * progress);
        let excess = excesses.sum::<f64>() / (2.0 * count);
        self.sigma = (self.sigma * libm::exp(SIGMA_RATE * excess))
            .clamp(SIGMAS[0], self.max_sigma.unwrap_or(SIGMAS[1]));

        self.updates += 1;
        let averaging = AVERAGING.max(3.0 / (2.0 + self.updates as f64));
        // A number's step shrinks if the pairs that went far along it lost most.
        pairs.sort_by(|a, b| (a.gains[0] + a.gains[1]).total_cmp(&(b.gains[0] + b.gains[1])));
        let rate = (2.0 * (1.0 - progress)).min(1.0) * LEARNING_RATE / leads;
        for (index, it) in self.coordinates.iter_mut().enumerate() {
            it.mean *= 1.0 - DECAY * (1.0 - progress * progress) * (1.0 - progress);
            it.log_scale *= 1.0 - DECAY;
            for (rank, pair) in pairs.iter().enumerate() {
                let utility = (4.0 * rank as f64 + 2.0 - 2.0 * count) / (count * count);
                it.log_scale += SCALE_RATE * utility * pair.draws[index] * pair.draws[index];
                it.mean += rate * lead(pair) * pair.steps[index];
            }
            it.average += averaging * (it.mean - it.average);
        }
        let usual = self.coordinates.iter().map(|it| it.log_scale).sum::<f64>()
            / self.coordinates.len() as f64;
        self.coordinates
            .iter_mut()
            .for_each(|it| it.log_scale -= usual);
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minimise(count: usize, cost: impl Fn(&[f64], &mut Random) -> f64) -> Strategy {
        let (mut strategy, random) = (Strategy::new(count, 0.3), &mut Random::new(1, 0));
        for iteration in 0..300 {
            let played = |_| {
                let mut pair = strategy.draw(std::slice::from_ref(&(0..count)), random);
                let usual = cost(&strategy.mean(), random);
                pair.gains = strategy
                    .offspring(&pair)
                    .map(|it| usual - cost(&it, random));
                pair
            };
            let mut pairs = Vec::from_iter((0..12).map(played));
            strategy.update(&mut pairs, f64::from(iteration) / 300.0);
        }
        strategy
    }

    #[test]
    fn it_finds_the_centre_of_a_narrow_ellipsoid() {
        let term = |(axis, x): (usize, &f64)| 10f64.powi(axis as i32) * (x - 1.0).powi(2);
        let found = minimise(4, |x, _| x.iter().enumerate().map(term).sum()).average();
        assert!(found.iter().all(|x| (x - 1.0).abs() < 0.02), "{found:?}");
    }

    #[test]
    fn noise_keeps_its_steps_large_and_does_not_hide_the_centre() {
        let cost = |x: &[f64]| x.iter().map(|x| (x - 2.0).powi(2)).sum::<f64>();
        let (exact, noisy) = (
            minimise(8, |x, _| cost(x)),
            minimise(8, |x, random| cost(x) + 0.2 * normal(random)),
        );
        assert!(noisy.sigma > 2.0 * exact.sigma, "{}", noisy.sigma);
        assert!(cost(&noisy.average()) < 0.1, "{:?}", noisy.average());
    }

    #[test]
    fn among_ties_one_loss_narrows_its_steps() {
        let (mut strategy, random) = (Strategy::new(3, 0.1), &mut Random::new(1, 0));
        let mut pairs = Vec::from_iter((0..12).map(|_| strategy.draw(&[], random)));
        pairs[0].gains[0] = -1.0;
        assert!(strategy.update(&mut pairs, 0.0) && strategy.sigma < 0.1);
    }

    #[test]
    fn on_a_plateau_it_stays_and_widens() {
        let found = minimise(3, |_, _| 0.0);
        assert_eq!((found.average(), found.sigma), (vec![0.0; 3], 1.0));
    }
}
