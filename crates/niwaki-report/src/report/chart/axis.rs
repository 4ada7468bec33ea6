//! The range and the tick labels of an axis.

use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::PX;
use super::labels::width_of;
use crate::report::text;

pub(super) struct Axis {
    pub range: Range<f64>,
    pub ticks: usize,
    decimals: usize,
}

impl Axis {
    /// An axis that holds all `values` with a little room, and has at most so many ticks.
    pub fn around(values: impl Iterator<Item = f64>, ticks: usize) -> Self {
        // Beyond this, the length of the axis could overflow.
        let values = values.filter(|value| value.abs() < 1e300);
        let ends = values.map(|value| (value, value));
        let (low, high) = ends
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default();
        let size = low.abs().max(high.abs());
        let room = if high - low > (size * 1e-9).max(1e-12) {
            (high - low) * 0.08
        } else {
            (size * 0.05).max(1.0)
        };
        Self::over(low - room..high + room, ticks)
    }

    pub fn over(range: Range<f64>, ticks: usize) -> Self {
        let mut axis = Self {
            range,
            ticks,
            decimals: 0,
        };
        if let [first, second, ..] = axis.marks()[..] {
            // Steps are 1, 2 or 5 times a power of ten, give or take rounding.
            axis.decimals = text::decimals((second - first) * 1.01, 1);
        }
        axis
    }

    /// The same, with no mark between whole numbers.
    pub fn whole(self) -> Self {
        self.thinned(|axis| axis.decimals > 0)
    }

    /// The same, with few enough marks for their labels to fit side by side in `length`.
    pub fn fitted(self, length: i32) -> Self {
        self.thinned(|axis| match axis.marks()[..] {
            [first, second, ..] => {
                (second - first) / (axis.range.end - axis.range.start) * f64::from(length)
                    < f64::from(axis.label_width() + 8 * PX)
            }
            _ => false,
        })
    }

    fn thinned(mut self, is_crowded: impl Fn(&Self) -> bool) -> Self {
        while self.ticks > 1 && is_crowded(&self) {
            self = Self::over(self.range, self.ticks - 1);
        }
        self
    }

    pub fn label(&self, value: f64) -> String {
        if value.abs() < 1e12 {
            text::number(value, self.decimals)
        } else {
            format!("{value:.3e}")
        }
    }

    pub fn label_width(&self) -> i32 {
        let marks = self.marks().into_iter();
        let widths = marks.map(|mark| width_of(&self.label(mark)));
        widths.max().unwrap_or(0)
    }

    fn marks(&self) -> Vec<f64> {
        RangedCoordf64::from(self.range.clone()).key_points(self.ticks)
    }
}
