//! Beyer and Sendhoff's matrix adaptation evolution strategy: CMA-ES without the decomposition of a
//! covariance matrix. It uses only arithmetic that is the same on every platform.

use niwaki_ge::Random;
use serde::{Deserialize, Serialize};

/// The step size stays within these, so that every number stays finite.
const STEPS: (f64, f64) = (1e-4, 3.0);

/// A normal distribution over turns of a tree's knobs.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Strategy {
    pub mean: Vec<f64>,
    step: f64,
    path: Vec<f64>,
    /// The rows of what shapes a sample.
    shape: Vec<Vec<f64>>,
}

pub(super) fn normal(random: &mut Random) -> f64 {
    let radius = (-2.0 * libm::log(1.0 - random.uniform())).sqrt();
    radius * libm::cos(std::f64::consts::TAU * random.uniform())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Strategy {
    pub fn new(size: usize, step: f64) -> Self {
        let row = |row| (0..size).map(|column| f64::from(row == column)).collect();
        Self {
            mean: vec![0.0; size],
            path: vec![0.0; size],
            shape: (0..size).map(row).collect(),
            step,
        }
    }

    /// Standard normal vectors, one for each sample: `effort` times the usual number.
    pub fn draw(&self, effort: f64, random: &mut Random) -> Vec<Vec<f64>> {
        let usual = 5.0 + 3.0 * libm::log(self.mean.len() as f64);
        let vector = |_| self.mean.iter().map(|_| normal(random)).collect();
        (0..(effort * usual) as usize + 1).map(vector).collect()
    }

    /// The sample that a drawn vector stands for.
    pub fn sample(&self, drawn: &[f64]) -> Vec<f64> {
        let rows = self.mean.iter().zip(&self.shape);
        rows.map(|(mean, row)| mean + self.step * dot(row, drawn))
            .collect()
    }

    /// Moves towards the samples that scored best. Where all are alike it looks further afield.
    pub fn learn(&mut self, drawn: &[Vec<f64>], scores: &[f64]) {
        let mut ranked: Vec<_> = scores.iter().zip(drawn).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(a.0));
        if ranked[0].0 == ranked[ranked.len() - 1].0 {
            self.step = (self.step * 1.3).min(STEPS.1);
            return;
        }
        let parents = ranked.len() / 2;
        let weight = |rank| libm::log((parents as f64 + 0.5) / rank as f64);
        let total: f64 = (1..=parents).map(weight).sum();
        let weights: Vec<_> = (1..=parents).map(|rank| weight(rank) / total).collect();
        let best = || {
            weights
                .iter()
                .zip(&ranked)
                .map(|(weight, (_, drawn))| (weight, drawn))
        };

        let (size, mass) = (self.mean.len() as f64, 1.0 / dot(&weights, &weights));
        let path_rate = (mass + 2.0) / (mass + size + 5.0);
        let rank_one = 2.0 / ((size + 1.3) * (size + 1.3) + mass);
        let rank_mu = 2.0 * (mass - 2.0 + 1.0 / mass) / ((size + 2.0) * (size + 2.0) + mass);
        let rank_mu = rank_mu.min(1.0 - rank_one);

        let blend = |at| best().map(|(weight, drawn)| weight * drawn[at]).sum();
        let shift: Vec<f64> = (0..self.mean.len()).map(blend).collect();
        self.mean = self.sample(&shift);
        for (path, shift) in self.path.iter_mut().zip(&shift) {
            *path =
                (1.0 - path_rate) * *path + (mass * path_rate * (2.0 - path_rate)).sqrt() * shift;
        }
        for row in &mut self.shape {
            let pulls = best().map(|(weight, drawn)| (rank_mu * weight, &drawn[..]));
            let pulls = pulls.chain([(rank_one, &self.path[..])]);
            let pulls: Vec<_> = pulls
                .map(|(rate, along)| (rate * dot(row, along), along))
                .collect();
            for (at, value) in row.iter_mut().enumerate() {
                let pull: f64 = pulls.iter().map(|(size, along)| size * along[at]).sum();
                *value += (pull - (rank_one + rank_mu) * *value) / 2.0;
            }
        }
        let stride = dot(&self.path, &self.path) / size - 1.0;
        let factor = libm::exp((path_rate * stride / 2.0).min(0.5));
        self.step = (self.step * factor).clamp(STEPS.0, STEPS.1);
    }
}
