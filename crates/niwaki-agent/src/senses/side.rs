//! The two directions along a level.

/// [`RIGHT`] or [`LEFT`], as a step in columns.
pub(crate) type Side = i32;
pub(crate) const RIGHT: Side = 1;
pub(crate) const LEFT: Side = -1;
