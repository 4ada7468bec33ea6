//! A set of stored states, as bits, so that a rule is tried on 64 of them at once.

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct StateSet(pub Vec<u64>);

impl StateSet {
    /// The empty set of that many states.
    pub fn none(states: usize) -> Self {
        Self(vec![0; states.div_ceil(64)])
    }

    /// The states whose value passes a test.
    pub fn of<T>(values: &[T], test: impl Fn(&T) -> bool) -> Self {
        let word = |values: &[T]| {
            values
                .iter()
                .rev()
                .fold(0, |word, it| word << 1 | u64::from(test(it)))
        };
        Self(values.chunks(64).map(word).collect())
    }

    pub fn contains(&self, state: usize) -> bool {
        self.0[state / 64] >> (state % 64) & 1 != 0
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&it| it == 0)
    }

    /// Whether the two share more than half of the states that either has.
    pub fn is_like(&self, other: &Self) -> bool {
        let count = |function: fn(u64, u64) -> u64| {
            self.0
                .iter()
                .zip(&other.0)
                .map(|(&a, &b)| function(a, b).count_ones())
                .sum::<u32>()
        };
        2 * count(|a, b| a & b) >= count(|a, b| a | b)
    }

    /// Replaces each word by a function of it and the other's.
    #[inline]
    pub fn update(&mut self, other: &Self, function: impl Fn(u64, u64) -> u64) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(own, &other)| *own = function(*own, other));
    }

    /// By how much the sum of the `values` of its states exceeds that of the other's.
    pub fn excess_over(&self, other: &Self, values: &[f32]) -> f32 {
        let mut excess = 0.0;
        for (word, (own, other)) in self.0.iter().zip(&other.0).enumerate() {
            let mut differing = own ^ other;
            while differing != 0 {
                let bit = differing.trailing_zeros() as usize;
                excess += values[64 * word + bit] * ((own >> bit & 1) as f32 * 2.0 - 1.0);
                differing &= differing - 1;
            }
        }
        excess
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_excess_counts_only_the_states_that_differ() {
        let values = Vec::from_iter((0..150).map(|it| it as f32));
        let [own, other] =
            [60.0, 140.0].map(|end| StateSet::of(&values, |&it| it < 10.0 || it == end));
        assert!(own.contains(60) && !own.contains(140) && own.is_like(&other));
        assert_eq!(own.excess_over(&other, &values), -80.0);
    }
}
