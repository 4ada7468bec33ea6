//! A value against evaluations, averaged over runs.

use std::collections::BTreeSet;

use niwaki_lab::statistics::{deviation, mean};
use niwaki_lab::{Row, SavedRun};

use super::system::System;

#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub evaluations: f64,
    pub mean: f64,
    pub deviation: Option<f64>,
}

/// At each point, every shown run counts with its latest value, so that a curve never jumps because
/// a run drops out. One that has finished carries its last value on; one that has not ends the curve.
pub(super) fn curve(system: &System, of: impl Fn(&SavedRun, &Row) -> Option<f64>) -> Vec<Point> {
    let series = |run: &SavedRun| -> Vec<_> {
        let value = |row: &Row| {
            Some((
                row.evaluations,
                of(run, row).filter(|value| value.is_finite())?,
            ))
        };
        run.history().iter().filter_map(value).collect()
    };
    let runs: Vec<_> = system.shown().into_iter().map(series).collect();
    let ends = runs.iter().map(|run| run.last().map_or(0, |last| last.0));
    let end = ends
        .min()
        .filter(|_| system.is_provisional())
        .unwrap_or(u64::MAX);
    let places: BTreeSet<_> = runs.iter().flatten().map(|&(place, _)| place).collect();
    let point = |&place: &u64| {
        let latest = |run: &Vec<(u64, f64)>| {
            Some(run[run.partition_point(|it| it.0 <= place).checked_sub(1)?].1)
        };
        let values = runs.iter().map(latest).collect::<Option<Vec<_>>>()?;
        Some(Point {
            evaluations: place as f64,
            mean: mean(&values)?,
            deviation: deviation(&values),
        })
    };
    places.range(..=end).filter_map(point).collect()
}
