//! Ranges of numbers.

use serde::{Deserialize, Serialize};

/// The usual values of a parameter or a measure.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
    /// Whether only whole numbers count.
    #[serde(default, rename = "whole", skip_serializing_if = "std::ops::Not::not")]
    pub is_whole: bool,
}

// A vocabulary refuses ends that are not finite.
impl Eq for Span {}

impl Span {
    /// Any number from `low` to `high`.
    pub const fn real(low: f64, high: f64) -> Self {
        let is_whole = false;
        Self {
            low,
            high,
            is_whole,
        }
    }

    /// The whole numbers from `low` to `high`.
    pub const fn whole(low: i32, high: i32) -> Self {
        let is_whole = true;
        Self {
            is_whole,
            ..Self::real(low as f64, high as f64)
        }
    }

    /// The number halfway between its ends.
    pub fn middle(self) -> f64 {
        self.low / 2.0 + self.high / 2.0
    }

    /// The one of its numbers that is nearest to `value`; for NaN, to its middle.
    pub fn nearest(self, value: f64) -> f64 {
        let value = if value.is_nan() { self.middle() } else { value };
        let value = if self.is_whole { value.round() } else { value };
        value.max(self.low).min(self.high) + 0.0
    }
}
