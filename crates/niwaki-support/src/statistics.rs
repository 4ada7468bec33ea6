//! The statistics that compare runs. Each agrees with SciPy, and expects finite numbers.

use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::erf::erfc;
use statrs::statistics::Statistics;

/// A rank test is exact if there are no ties and one sample is no larger than this.
const EXACT_UP_TO: usize = 8;

/// The arithmetic mean, unless there are no values.
pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.mean())
}

/// The sample standard deviation, which takes at least two values.
pub fn deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}

/// The standard error of the mean, which takes at least two values.
pub fn standard_error(values: &[f64]) -> Option<f64> {
    Some(deviation(values)? / (values.len() as f64).sqrt())
}

/// The one-sided p-value of Student's test that the mean of `differences` is below zero.
/// With fewer than two there is no evidence, and it is 1.
pub fn p_below_zero(differences: &[f64]) -> f64 {
    let (Some(mean), Some(error)) = (mean(differences), standard_error(differences)) else {
        return 1.0;
    };
    match StudentsT::new(0.0, 1.0, (differences.len() - 1) as f64) {
        Ok(student) if error > 0.0 => student.cdf(mean / error),
        _ => f64::from(mean >= 0.0),
    }
}

/// A straight line fitted to points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// Its height where x is 0.
    pub intercept: f64,
    /// Its rise for each unit of x.
    pub slope: f64,
    /// The standard error of the slope, which takes at least three points.
    pub standard_error: Option<f64>,
    /// The residual standard error, √(Σ residual² / (n − 2)), likewise.
    pub residual: Option<f64>,
}

/// The least-squares line through `(x, y)` points, if they have two different values of x.
pub fn least_squares(points: &[(f64, f64)]) -> Option<Fit> {
    let (xs, ys): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
    let (mean_x, mean_y) = (mean(&xs)?, mean(&ys)?);
    let centred = || points.iter().map(|(x, y)| (x - mean_x, y - mean_y));
    let spread: f64 = centred().map(|(x, _)| x * x).sum();
    if spread == 0.0 {
        return None;
    }
    let slope = centred().map(|(x, y)| x * y).sum::<f64>() / spread;
    let squares: f64 = centred().map(|(x, y)| (y - slope * x).powi(2)).sum();
    let residual = (points.len() > 2).then(|| (squares / (points.len() - 2) as f64).sqrt());
    Some(Fit {
        intercept: mean_y - slope * mean_x,
        slope,
        standard_error: residual.map(|residual| residual / spread.sqrt()),
        residual,
    })
}

/// How two independent samples compare by rank.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RankTest {
    /// In how many pairs of values the first sample's is greater. A tie counts half.
    pub u: f64,
    /// The two-sided p-value.
    pub p: f64,
    /// Vargha and Delaney's A, which is `u` as a share of all pairs: 0.5 is no effect.
    pub effect: f64,
}

/// The two-sided Mann-Whitney U test, unless a sample is empty.
///
/// The p-value is exact if no values are tied and either sample has at most eight. Otherwise it is
/// the normal approximation, corrected for ties and for continuity.
pub fn mann_whitney(first: &[f64], second: &[f64]) -> Option<RankTest> {
    let (m, n) = (first.len(), second.len());
    if m == 0 || n == 0 {
        return None;
    }
    let mut pooled: Vec<_> = first.iter().map(|&value| (value, true)).collect();
    pooled.extend(second.iter().map(|&value| (value, false)));
    pooled.sort_by(|a, b| a.0.total_cmp(&b.0));

    let (mut u, mut ties, mut seconds_below) = (0.0, 0.0, 0.0);
    for equal in pooled.chunk_by(|a, b| a.0 == b.0) {
        let size = equal.len() as f64;
        let firsts = equal.iter().filter(|(_, is_first)| *is_first).count() as f64;
        u += firsts * (seconds_below + (size - firsts) / 2.0);
        seconds_below += size - firsts;
        ties += size.powi(3) - size;
    }

    let (pairs, total) = (m as f64 * n as f64, (m + n) as f64);
    let lesser = u.min(pairs - u);
    let p = if ties == 0.0 && m.min(n) <= EXACT_UP_TO {
        2.0 * exact_tail(lesser as usize, m.min(n), m.max(n))
    } else {
        let variance = pairs / 12.0 * (total + 1.0 - ties / (total * (total - 1.0)));
        erfc((pairs / 2.0 - lesser - 0.5) / variance.sqrt() / SQRT_2)
    };
    Some(RankTest {
        u,
        p: p.min(1.0),
        effect: u / pairs,
    })
}

/// The chance that U is at most `u`. The number of orderings that give each U is a coefficient of
/// the product of (1 − q^(large + i)) / (1 − q^i) for i from 1 to `small`.
fn exact_tail(u: usize, small: usize, large: usize) -> f64 {
    let mut counts = vec![0.0; u + 1];
    counts[0] = 1.0;
    let mut orderings = 1.0;
    for i in 1..=small {
        for power in (large + i..=u).rev() {
            counts[power] -= counts[power - large - i];
        }
        for power in i..=u {
            counts[power] += counts[power - i];
        }
        orderings = orderings * (large + i) as f64 / i as f64;
    }
    counts.iter().sum::<f64>() / orderings
}

/// Corrects p-values for their number by Holm's method, and keeps their order.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut ascending: Vec<_> = (0..p_values.len()).collect();
    ascending.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut corrected = vec![0.0; p_values.len()];
    let mut highest: f64 = 0.0;
    for (rank, index) in ascending.into_iter().enumerate() {
        highest = highest.max(p_values[index] * (p_values.len() - rank) as f64);
        corrected[index] = highest.min(1.0);
    }
    corrected
}

/// A mean score over some seeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its standard error, which takes at least two seeds.
    pub standard_error: Option<f64>,
}

impl Estimate {
    /// That of these scores, one for each seed.
    pub fn of(scores: &[f64]) -> Self {
        Self {
            mean: mean(scores).unwrap_or(0.0),
            standard_error: standard_error(scores),
        }
    }
}
