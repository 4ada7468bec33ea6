//! The matrix adaptation evolution strategy (MA-ES): CMA-ES without a decomposition of the covariance.
//!
//! It follows Beyer and Sendhoff, "Simplify Your Covariance Matrix Adaptation Evolution Strategy",
//! IEEE Transactions on Evolutionary Computation 21(5), 2017, and uses their symbols. It maximises,
//! and has only arithmetic that is the same on every platform. One iteration is [`MaEs::draw`], a
//! score for the [`MaEs::offspring`] of each draw, and [`MaEs::update`].

use niwaki_ge::Random;
use serde::{Deserialize, Serialize};

use crate::chance::normal;

/// The step size stays within these, so that every number stays finite.
const MIN_SIGMA: f64 = 1e-4;
const MAX_SIGMA: f64 = 3.0;

/// The search distribution: offspring are `y + sigma * M * z`, for standard normal vectors `z`.

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct MaEs {
    /// The mean.
    pub y: Vec<f64>,
    /// The step size.
    sigma: f64,
    /// The evolution path.
    s: Vec<f64>,
    /// The rows of the transformation matrix M.
    m: Vec<Vec<f64>>,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// The weights of the best `mu` offspring, best first.
fn recombination_weights(mu: usize) -> Vec<f64> {
    let raw_weight = |rank| libm::log((mu as f64 + 0.5) / rank as f64);
    let total: f64 = (1..=mu).map(raw_weight).sum();
    (1..=mu).map(|rank| raw_weight(rank) / total).collect()
}

impl MaEs {
    /// Starts at the origin of `n` dimensions, with M the identity.
    pub fn new(n: usize, sigma: f64) -> Self {
        let row = |row| (0..n).map(|column| f64::from(row == column)).collect();
        Self {
            y: vec![0.0; n],
            s: vec![0.0; n],
            m: (0..n).map(row).collect(),
            sigma,
        }
    }

    /// A vector `z` for each offspring. Their number, lambda, is `factor` times the usual one.
    pub fn draw(&self, factor: f64, random: &mut Random) -> Vec<Vec<f64>> {
        let usual = 5.0 + 3.0 * libm::log(self.y.len() as f64);
        self.draw_exactly((factor * usual) as usize + 1, random)
    }

    /// A vector `z` for each of `lambda` offspring.
    pub fn draw_exactly(&self, lambda: usize, random: &mut Random) -> Vec<Vec<f64>> {
        let z = |_| self.y.iter().map(|_| normal(random)).collect();
        (0..lambda).map(z).collect()
    }

    /// The root mean square of the offspring's distance from the mean, along one axis.
    pub fn mean_step(&self) -> f64 {
        let squares: f64 = self.m.iter().map(|row| dot(row, row)).sum();
        self.sigma * (squares / self.m.len() as f64).sqrt()
    }

    /// Lowers the step size until the [mean step](Self::mean_step) is at most that.
    pub fn limit_step(&mut self, most: f64) {
        self.sigma *= (most / self.mean_step()).min(1.0);
    }

    /// `y + sigma * M * z`.
    pub fn offspring(&self, z: &[f64]) -> Vec<f64> {
        let rows = self.y.iter().zip(&self.m);
        rows.map(|(y, row)| y + self.sigma * dot(row, z)).collect()
    }

    /// Moves only the mean, after offspring in mirrored pairs: toward the better of each, and the more
    /// the larger its lead. Each pair has a draw `z`, and the lead of `z` over `-z`.
    /// The move is multiplied by the `learning_rate`.
    pub fn move_mean(&mut self, mut pairs: Vec<(Vec<f64>, f64)>, learning_rate: f64) {
        if pairs.iter().all(|pair| pair.1 == 0.0) {
            self.sigma = (self.sigma * 1.3).min(MAX_SIGMA);
            return;
        }
        pairs.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let weights = recombination_weights(pairs.len());
        let decided = || weights.iter().zip(&pairs).filter(|(_, pair)| pair.1 != 0.0);
        let weighted_mean = |i: usize| {
            decided()
                .map(|(w, (z, lead))| learning_rate * w * lead.signum() * z[i])
                .sum::<f64>()
        };
        self.y = self.offspring(&Vec::from_iter((0..self.y.len()).map(weighted_mean)));
    }

    /// Adapts the distribution to the better half of the offspring. If all scored alike, it is on a
    /// plateau, and only the step size grows.
    pub fn update(&mut self, draws: &[Vec<f64>], scores: &[f64]) {
        let mut ranked: Vec<_> = scores.iter().zip(draws).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(a.0));
        if ranked[0].0 == ranked[ranked.len() - 1].0 {
            self.sigma = (self.sigma * 1.3).min(MAX_SIGMA);
            return;
        }
        let w = recombination_weights(ranked.len() / 2);
        let parents = || w.iter().zip(&ranked).map(|(w, (_, z))| (w, &z[..]));

        // The learning rates of the path, the rank-one update and the rank-mu update.
        let (n, mu_eff) = (self.y.len() as f64, 1.0 / dot(&w, &w));
        let c_s = (mu_eff + 2.0) / (mu_eff + n + 5.0);
        let c_1 = 2.0 / ((n + 1.3) * (n + 1.3) + mu_eff);
        let c_w = 2.0 * (mu_eff - 2.0 + 1.0 / mu_eff) / ((n + 2.0) * (n + 2.0) + mu_eff);
        let c_w = c_w.min(1.0 - c_1);

        // y <- y + sigma M <z>, where <z> is the weighted mean of the parents' draws.
        let weighted_mean = |i| parents().map(|(w, z)| w * z[i]).sum();
        let z_mean: Vec<f64> = (0..self.y.len()).map(weighted_mean).collect();
        self.y = self.offspring(&z_mean);

        // s <- (1 - c_s) s + sqrt(mu_eff c_s (2 - c_s)) <z>
        for (s, z) in self.s.iter_mut().zip(&z_mean) {
            *s = (1.0 - c_s) * *s + (mu_eff * c_s * (2.0 - c_s)).sqrt() * z;
        }

        // M <- M (I + c_1/2 (s s' - I) + c_w/2 (<z z'> - I)), a row at a time.
        for row in &mut self.m {
            let rank_mu = parents().map(|(w, z)| (c_w * w, z));
            let updates = rank_mu.chain([(c_1, &self.s[..])]);
            let updates: Vec<_> = updates.map(|(c, v)| (c * dot(row, v), v)).collect();
            for (i, value) in row.iter_mut().enumerate() {
                let sum: f64 = updates.iter().map(|(factor, v)| factor * v[i]).sum();
                *value += (sum - (c_1 + c_w) * *value) / 2.0;
            }
        }

        // sigma <- sigma exp(c_s/2 (|s|^2 / n - 1)), with a cap on its growth.
        let excess = dot(&self.s, &self.s) / n - 1.0;
        let factor = libm::exp((c_s * excess / 2.0).min(0.5));
        self.sigma = (self.sigma * factor).clamp(MIN_SIGMA, MAX_SIGMA);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minimise(n: usize, iterations: usize, cost: impl Fn(&[f64]) -> f64) -> MaEs {
        let (mut strategy, random) = (MaEs::new(n, 0.5), &mut Random::new(1, 0));
        for _ in 0..iterations {
            let draws = strategy.draw(1.0, random);
            let scores: Vec<_> = draws
                .iter()
                .map(|z| -cost(&strategy.offspring(z)))
                .collect();
            strategy.update(&draws, &scores);
        }
        strategy
    }

    #[test]
    fn it_finds_the_centre_of_a_sphere() {
        let found = minimise(8, 150, |x| x.iter().map(|x| (x - 2.0).powi(2)).sum());
        assert!(
            found.y.iter().all(|x| (x - 2.0).abs() < 1e-3),
            "{:?}",
            found.y
        );
    }

    #[test]
    fn it_follows_the_curved_valley_of_rosenbrocks_function() {
        let term = |x: &[f64]| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2);
        let found = minimise(4, 400, |x| x.windows(2).map(term).sum());
        assert!(
            found.y.iter().all(|x| (x - 1.0).abs() < 1e-2),
            "{:?}",
            found.y
        );
    }

    #[test]
    fn mirrored_pairs_lead_the_mean_to_the_centre() {
        let (mut strategy, random) = (MaEs::new(8, 0.1), &mut Random::new(1, 0));
        for _ in 0..200 {
            let cost = |z: &[f64]| {
                strategy
                    .offspring(z)
                    .iter()
                    .map(|x| (x - 2.0).powi(2))
                    .sum::<f64>()
            };
            let with_lead = |z: Vec<f64>| {
                let lead = cost(&Vec::from_iter(z.iter().map(|it| -it))) - cost(&z);
                (z, lead)
            };
            let pairs = strategy
                .draw_exactly(12, random)
                .into_iter()
                .map(with_lead)
                .collect();
            strategy.move_mean(pairs, 1.0);
        }
        assert!(strategy.y.iter().all(|x| (x - 2.0).abs() < 0.2));
    }

    #[test]
    fn on_a_plateau_it_stays_and_widens() {
        let found = minimise(3, 20, |_| 0.0);
        assert_eq!((found.y, found.sigma), (vec![0.0; 3], MAX_SIGMA));
    }
}
