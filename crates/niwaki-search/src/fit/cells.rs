//! Stored states have their things in a grid around the player. A game without a map needs a size for its cells.

use niwaki_play::{Nearby, Trace};

use super::condition::{is_offset, short_number_between};

/// The width and the height that suit some play: about a third of the way to the nearest thing, unless places are whole numbers.
pub(crate) fn cell_size(traces: &[Trace]) -> [f64; 2] {
    [".X", ".Y"].map(|axis| {
        let values = traces.iter().flat_map(|trace| {
            let ticks = trace.ticks.iter();
            ticks.flat_map(|it| trace.measures.iter().zip(&it.measures))
        });
        let offsets = values.filter(|it| is_offset(it.0, axis) && it.1.abs() > 0.0);
        let mut offsets = Vec::from_iter(offsets.map(|it| it.1.abs()));
        offsets.sort_by(f64::total_cmp);
        let far = offsets.get(offsets.len() * 9 / 10).copied().unwrap_or(1.0);
        match offsets.iter().all(|it| it.fract() == 0.0) && far <= f64::from(2 * Nearby::REACH) {
            true => 1.0,
            false => short_number_between(far / 8.0, far / 2.0),
        }
    })
}
