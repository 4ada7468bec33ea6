//! What `change` and `since` remember from tick to tick.

use super::Program;
use super::program::{Remembered, Sense};

/// One agent's values of a program's `change`s and `since`s. A new one is for the start of an episode.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Memory {
    /// Each value, and for a `change` the last value of its expression.
    values: Vec<[f64; 2]>,
}

impl Memory {
    /// Works out the values. Call this once at the start of each tick. `read` is never asked for memory.
    #[inline]
    pub fn update<E>(
        &mut self,
        program: &Program,
        mut read: impl FnMut(Sense) -> Result<f64, E>,
    ) -> Result<(), E> {
        for (index, (_, remembered)) in program.code.remembered.iter().enumerate() {
            let last = self.values.get(index).copied();
            let read = |sense: Sense| match sense {
                Sense::Memory(index) => Ok(self.get(index)),
                other => read(other),
            };
            let new = remembered.next(last, read)?;
            match self.values.get_mut(index) {
                Some(value) => *value = new,
                None => self.values.push(new),
            }
        }
        Ok(())
    }

    /// The value for [`Sense::Memory`].
    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        self.values.get(index).map_or(f64::NAN, |it| it[0])
    }
}

impl Remembered {
    /// Its entry in a memory, given that of the last tick.
    #[inline]
    pub(super) fn next<E>(
        &self,
        last: Option<[f64; 2]>,
        mut read: impl FnMut(Sense) -> Result<f64, E>,
    ) -> Result<[f64; 2], E> {
        Ok(match self {
            Self::Change(sum) => {
                let now = sum.value(&mut read)?;
                [now - last.map_or(now, |it| it[1]), now]
            }
            Self::Since(condition) if condition.value(&mut read)? > 0.0 => [0.0; 2],
            Self::Since(_) => [last.map_or(f64::NAN, |it| it[0] + 1.0), 0.0],
        })
    }
}
