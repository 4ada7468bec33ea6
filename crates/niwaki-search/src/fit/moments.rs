//! The mean and the spread of a measure.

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
