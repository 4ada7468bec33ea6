//! Sums of measures that are scaled to a mean of 0 and a standard deviation of 1.

use niwaki_bt::syntax::{Expr, Term};
use serde::{Deserialize, Serialize};

/// The mean and the variance of a measure, by Welford's method.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Moments {
    count: f64,
    pub mean: f64,
    squares: f64,
}

impl Moments {
    pub fn add(&mut self, value: f64) {
        if value.is_finite() {
            let before = value - self.mean;
            self.count += 1.0;
            self.mean += before / self.count;
            self.squares += before * (value - self.mean);
        }
    }

    /// The inverse of the standard deviation, or 0 for a measure that has not varied.
    pub fn scale(&self) -> f64 {
        let deviation = (self.squares / self.count).sqrt();
        if deviation > 1e-9 * self.mean.abs() {
            1.0 / deviation
        } else {
            0.0
        }
    }
}

/// A sum of standardised measures, which the strategy's vector is an offset to.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sum {
    /// The index of each term's measure, and its weight.
    pub terms: Vec<(usize, f64)>,
    pub constant: f64,
}

impl Sum {
    /// `centre + radius * self`, in the game's own units.
    pub fn expr(&self, names: &[String], moments: &[Moments], centre: f64, radius: f64) -> Expr {
        let mut expr = Expr::from(centre + radius * self.constant);
        for &(index, weight) in self.terms.iter().filter(|it| moments[it.0].scale() > 0.0) {
            let weight = radius * weight * moments[index].scale();
            expr.terms.push(Term::new(weight, &names[index]));
            expr.constant -= weight * moments[index].mean;
        }
        expr
    }
}
