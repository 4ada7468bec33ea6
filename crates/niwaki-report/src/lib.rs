//! Shows what runs and studies found. It reads their directories, and knows nothing of how a run is
//! computed.
//!
//! [`report()`] writes a page, with each table as CSV and each figure as SVG.

pub mod replay;
mod report;

pub use report::{Host, Live, Published, RunState, Written, report};
