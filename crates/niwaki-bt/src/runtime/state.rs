//! The instructions of timers and chance, and the state that they keep during an episode.
//!
//! Exported code repeats this arithmetic, so all of it is exact in a double.

/// The generator is Park and Miller's "minimal standard", with the multiplier of C++'s `minstd_rand`.
pub(crate) const MODULUS: u64 = 2_147_483_647;
pub(crate) const MULTIPLIER: u64 = 48_271;
/// A prime below 2^16, by which a seed is scrambled so that neighbouring seeds draw unrelated numbers.
pub(crate) const SCRAMBLER: u64 = 65_521;
pub(crate) const SCRAMBLING_ROUNDS: usize = 4;

/// An instruction that reads or changes the [`NodeState`], and takes one of two ways out.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Operation {
    /// Sets a timer to expire in that many ticks.
    StartTimer { timer: u32, ticks: u32 },
    /// Takes the second way if the timer has expired, or was never started.
    CheckTimer { timer: u32 },
    /// Takes the first way with that probability.
    Chance { probability: f64 },
    /// Puts a random order of `count` children in the counters after `slot`, which then counts the
    /// children that have been started.
    Shuffle { slot: u32, count: u32 },
    /// Goes on to the next child in that order, or takes the second way if none is left.
    NextChild { slot: u32, count: u32 },
    /// Takes the first way if the current child is the one with this index.
    IsChild { slot: u32, index: u32 },
    /// Does nothing. It tells a [`Marker`](super::Marker) that a node starts, or whether it has succeeded.
    Mark(Option<bool>),
}

impl Operation {
    /// Its kind and operands, for hashing.
    pub fn bits(self) -> (u8, u32, u64) {
        match self {
            Self::StartTimer { timer, ticks } => (0, timer, ticks.into()),
            Self::CheckTimer { timer } => (1, timer, 0),
            Self::Chance { probability } => (2, 0, probability.to_bits()),
            Self::Shuffle { slot, count } => (3, slot, count.into()),
            Self::NextChild { slot, count } => (4, slot, count.into()),
            Self::IsChild { slot, index } => (5, slot, index.into()),
            Self::Mark(_) => (6, 0, 0),
        }
    }
}

/// What a runner's timers and chance remember.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct NodeState {
    /// How many ticks have begun.
    pub now: u64,
    /// The tick at which each timer expires.
    deadlines: Box<[u64]>,
    random: u64,
}

impl NodeState {
    pub fn new(timers: usize, seed: i64) -> Self {
        let mut random = seed.rem_euclid(MODULUS as i64 - 1) as u64 + 1;
        for _ in 0..SCRAMBLING_ROUNDS {
            random = random * MULTIPLIER % MODULUS;
            random = random * (random % SCRAMBLER + 1) % MODULUS;
        }
        Self {
            now: 0,
            deadlines: vec![0; timers].into(),
            random,
        }
    }

    /// In how many ticks a timer expires.
    pub fn ticks_left(&self, timer: u32) -> u64 {
        self.deadlines[timer as usize].saturating_sub(self.now)
    }

    /// A number from 1 to `MODULUS - 1`.
    fn draw(&mut self) -> u64 {
        self.random = self.random * MULTIPLIER % MODULUS;
        self.random
    }

    /// Executes an operation, and returns whether it takes the second way out.
    #[inline(never)]
    pub fn execute(&mut self, operation: Operation, counters: &mut [u32]) -> bool {
        match operation {
            Operation::StartTimer { timer, ticks } => {
                self.deadlines[timer as usize] = self.now + u64::from(ticks);
                false
            }
            Operation::Mark(_) => false,
            Operation::CheckTimer { timer } => self.now >= self.deadlines[timer as usize],
            Operation::Chance { probability } => {
                self.draw() as f64 > probability * (MODULUS - 1) as f64
            }
            Operation::Shuffle { slot, count } => {
                counters[slot as usize] = 0;
                // The inside-out form of the Fisher-Yates shuffle.
                let order = &mut counters[slot as usize + 1..];
                for index in 0..count as usize {
                    let other = (self.draw() % (index as u64 + 1)) as usize;
                    order[index] = order[other];
                    order[other] = index as u32;
                }
                false
            }
            Operation::NextChild { slot, count } => {
                counters[slot as usize] += 1;
                counters[slot as usize] > count
            }
            Operation::IsChild { slot, index } => {
                counters[(slot + counters[slot as usize]) as usize] != index
            }
        }
    }
}
