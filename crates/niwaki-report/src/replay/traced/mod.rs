//! The stage of any game, from its trace.

mod agents;
mod clip;
mod encode;
mod page;
mod scene;

use std::ops::Range;

use niwaki_play::{Tick, Trace};

pub use clip::gif;
pub use encode::png;
pub use page::{Occasion, page};

/// Those of `ticks` that the trace has.
fn chosen(trace: &Trace, ticks: Range<usize>) -> &[Tick] {
    let end = ticks.end.min(trace.ticks.len());
    trace.ticks.get(ticks.start..end).unwrap_or_default()
}
