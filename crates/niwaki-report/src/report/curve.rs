//! A value against evaluations, averaged over runs.

use std::collections::BTreeMap;

use niwaki_lab::statistics::{deviation, mean};
use niwaki_lab::{Row, SavedRun};

use super::system::System;

#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub evaluations: f64,
    pub mean: f64,
    pub deviation: Option<f64>,
}

/// The points that all shown runs have, so that a curve never jumps because a run drops out.
pub(super) fn curve(system: &System, of: impl Fn(&SavedRun, &Row) -> Option<f64>) -> Vec<Point> {
    let runs = system.shown();
    let mut samples = BTreeMap::<u64, Vec<f64>>::new();
    for run in &runs {
        for row in run.history() {
            let value = of(run, row).filter(|value| value.is_finite());
            samples.entry(row.evaluations).or_default().extend(value);
        }
    }
    samples.retain(|_, values| values.len() == runs.len());
    let point = |(&evaluations, values): (&u64, &Vec<f64>)| {
        Some(Point {
            evaluations: evaluations as f64,
            mean: mean(values)?,
            deviation: deviation(values),
        })
    };
    samples.iter().filter_map(point).collect()
}
