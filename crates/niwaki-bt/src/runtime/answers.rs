//! The known results of conditions in one state of a game, as bit sets.

/// Only leaves with a lower number have an entry in [`Answers`].
pub(crate) const CACHED_LEAVES: usize = 120;

/// Whether leaves without arguments hold, by the leaf's number. A tree passes a leaf whose answer is
/// here without calling it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Answers {
    pub(crate) known: [u64; 2],
    pub(crate) failing: [u64; 2],
}

impl Answers {
    /// Notes the answers of `leaves`, of which those in `holding` hold. Bit `n` stands for leaf `n`.
    #[inline(always)]
    pub fn add(&mut self, leaves: u128, holding: u128) {
        let leaves = leaves & ((1 << CACHED_LEAVES) - 1);
        for (half, shift) in [0, 64].into_iter().enumerate() {
            self.known[half] |= (leaves >> shift) as u64;
            self.failing[half] |= ((leaves & !holding) >> shift) as u64;
        }
    }

    #[inline(always)]
    pub(crate) fn add_one(&mut self, leaf: usize, holds: bool) {
        self.known[leaf / 64 % 2] |= 1 << (leaf % 64);
        self.failing[leaf / 64 % 2] |= u64::from(!holds) << (leaf % 64);
    }

    /// Whether a leaf below 128 fails, if that is known.
    #[inline(always)]
    pub(crate) fn fails(&self, leaf: u32) -> Option<bool> {
        let has = |set: &[u64; 2]| set[leaf as usize / 64 % 2] >> (leaf % 64) & 1 != 0;
        has(&self.known).then(|| has(&self.failing))
    }
}
