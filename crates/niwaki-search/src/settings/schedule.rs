//! Which seeds each generation trains on, and what it costs.

use std::ops::Range;

use super::choices::Schedule;

impl Schedule {
    /// How many seeds a generation trains on.
    pub fn width(self) -> usize {
        match self {
            Self::Single | Self::Change1 => 1,
            Self::Five | Self::Change5 | Self::Slide => 5,
        }
    }

    /// How many of them are new each generation. Parents are played on these.
    pub(crate) fn stride(self) -> usize {
        match self {
            Self::Single | Self::Five => 0,
            Self::Change1 | Self::Slide => 1,
            Self::Change5 => 5,
        }
    }

    /// The places of a generation's training seeds among all, both counted from 0.
    pub fn places(self, generation: u64) -> Range<u64> {
        let oldest = generation * self.stride() as u64;
        oldest..oldest + self.width() as u64
    }
}
