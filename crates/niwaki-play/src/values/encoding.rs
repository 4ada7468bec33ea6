//! Turns what an agent sees into a network's inputs.

use niwaki_sight::Nearby;
use serde::{Deserialize, Serialize};

use super::network::vectorised;

/// What an agent sees in one tick, and what it remembers of its last.
pub struct Situation<'a> {
    /// The measures now.
    pub measures: &'a [f64],
    /// Those of its last tick, or the same again in its first.
    pub last_measures: &'a [f64],
    /// The index of the action that it took then.
    pub last_action: Option<usize>,
    /// The things of each kind around it.
    pub nearby: &'a [Nearby],
}

/// A measure, or its change, as inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The measure's index.
    pub measure: usize,
    /// Whether it is the change since the last tick.
    pub is_change: bool,
    /// The edges between its bins, in order. Each bin is an input that is 1 while the value is in it.
    pub edges: Vec<f64>,
    /// For a real number, which is an input as it is too: its mean, and the inverse of its standard deviation.
    pub standardisation: Option<[f64; 2]>,
}

impl Column {
    /// Its value, or NaN if that is unknown.
    pub fn value(&self, situation: &Situation) -> f64 {
        let now = situation.measures[self.measure];
        if self.is_change {
            now - situation.last_measures[self.measure]
        } else {
            now
        }
    }
}

/// The inputs are the real numbers, a constant, the last action, the bins of each column, and each cell of each kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    /// The measures and changes.
    pub columns: Vec<Column>,
    /// How many actions there are.
    pub actions: usize,
    /// How many kinds of thing there are.
    pub kinds: usize,
}

/// A real number counts as at most this many standard deviations from its mean.
const MAX_DEVIATIONS: f64 = 4.0;

impl Encoding {
    /// How many inputs are real numbers.
    pub fn count_reals(&self) -> usize {
        self.columns
            .iter()
            .filter(|it| it.standardisation.is_some())
            .count()
    }

    /// How many inputs there are.
    pub fn count_inputs(&self) -> usize {
        let bins: usize = self.columns.iter().map(|it| it.edges.len() + 1).sum();
        self.count_reals() + 1 + self.actions + bins + self.kinds * Nearby::SIDE * Nearby::SIDE
    }

    /// Appends a situation's [inputs](super::Inputs).
    pub fn encode(&self, situation: &Situation, flags: &mut Vec<u16>, reals: &mut Vec<f32>) {
        vectorised(
            #[inline(always)]
            || self.append(situation, flags, reals),
        );
    }

    #[inline(always)]
    fn append(&self, situation: &Situation, flags: &mut Vec<u16>, reals: &mut Vec<f32>) {
        let constant = self.count_reals();
        flags.push(constant as u16);
        flags.extend(situation.last_action.map(|it| (constant + 1 + it) as u16));
        let mut first = constant + 1 + self.actions;
        for column in &self.columns {
            let value = column.value(situation);
            if value.is_finite() && !column.edges.is_empty() {
                flags.push((first + column.edges.iter().filter(|&&it| it < value).count()) as u16);
            }
            if let Some([mean, scale]) = column.standardisation {
                let real = ((value - mean) * scale).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS);
                reals.push(if real.is_nan() { 0.0 } else { real as f32 });
            }
            first += column.edges.len() + 1;
        }
        for mut row in situation.nearby.iter().take(self.kinds).flat_map(|it| it.0) {
            while row != 0 {
                flags.push(first as u16 + row.trailing_zeros() as u16);
                row &= row - 1;
            }
            first += Nearby::SIDE;
        }
    }
}
