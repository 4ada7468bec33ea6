//! The one source of chance.

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::Codon;

/// A PCG-64 generator. Every draw is defined here on 64-bit words, so that neither the platform nor
/// a library's choice of sampling algorithm can change a run.
#[derive(Clone, Debug)]
pub struct Random(Pcg64);

impl Random {
    /// One of the many independent generators that belong to `seed`.
    pub fn new(seed: u64, stream: u64) -> Self {
        let base = Pcg64::seed_from_u64(seed).next_u64();
        Self(Pcg64::seed_from_u64(base.wrapping_add(stream)))
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// Two different numbers in `0..bound`, the smaller first. The bound is at least 2.
    pub(crate) fn two_below(&mut self, bound: usize) -> (usize, usize) {
        let (first, second) = (self.below(bound), self.below(bound - 1));
        if second < first {
            (second, first)
        } else {
            (first, second + 1)
        }
    }

    /// A number from 0 up to, and without, 1.
    pub fn uniform(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    pub(crate) fn codon(&mut self) -> Codon {
        (self.0.next_u64() >> 32) as Codon
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
