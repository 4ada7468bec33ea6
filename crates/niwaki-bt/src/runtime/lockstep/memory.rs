//! What the `change`s and `since`s of a lockstep group remember.

use std::convert::Infallible;
use std::sync::Arc;

use crate::runtime::program::Code;
use crate::runtime::{Call, Program, Sense};

/// The [`Memory`](crate::Memory) of all trees that share a game. They have seen the same ticks, so a
/// value that several of them define is worked out once.
#[derive(Debug, Clone, Default)]
pub struct GroupMemory {
    /// A program that has the value, and its index there. Each comes after those that it uses.
    definitions: Vec<(Arc<Code>, usize)>,
    /// For each of those, its entry. It is `None` before the first tick.
    values: Vec<Option<[f64; 2]>>,
    /// The hash of each definition with its place among them, sorted.
    places: Vec<(u64, usize)>,
}

impl GroupMemory {
    /// That of these programs, at the start of an episode.
    pub fn new<'a>(programs: impl Iterator<Item = &'a Program>) -> Self {
        Self::default().part(programs)
    }

    /// A copy with only the values that these programs need.
    #[must_use]
    pub fn part<'a>(&self, programs: impl Iterator<Item = &'a Program>) -> Self {
        let mut part = Self::default();
        for Program { code, .. } in programs {
            for (index, &(hash, _)) in code.remembered.iter().enumerate() {
                if let Err(at) = part.places.binary_search_by_key(&hash, |it| it.0) {
                    part.places.insert(at, (hash, part.values.len()));
                    part.definitions.push((code.clone(), index));
                    part.values.push(self.entry(code, index));
                }
            }
        }
        part
    }

    /// Works out the values. Call this once at the start of each tick. `read` is never asked for memory.
    #[inline]
    pub fn update(&mut self, mut read: impl FnMut(Sense) -> f64) {
        for (place, (code, index)) in self.definitions.iter().enumerate() {
            let read = |sense: Sense| {
                Ok::<_, Infallible>(match sense {
                    Sense::Memory(index) => self.entry(code, index).map_or(f64::NAN, |it| it[0]),
                    other => read(other),
                })
            };
            let Ok(entry) = code.remembered[*index].1.next(self.values[place], read);
            self.values[place] = Some(entry);
        }
    }

    /// The value for a [`Sense::Memory`] of this call.
    #[inline]
    pub fn get(&self, call: Call<'_>, index: usize) -> f64 {
        self.entry(call.code, index).map_or(f64::NAN, |it| it[0])
    }

    /// Whether its values are those of an `earlier` copy. Two that are unknown are equal.
    pub fn has_values_of(&self, earlier: &Self) -> bool {
        let bits = |it: &Option<[f64; 2]>| it.map(|it| it.map(f64::to_bits));
        self.places == earlier.places
            && self
                .values
                .iter()
                .map(bits)
                .eq(earlier.values.iter().map(bits))
    }

    #[inline]
    fn entry(&self, code: &Code, index: usize) -> Option<[f64; 2]> {
        let at = self
            .places
            .binary_search_by_key(&code.remembered[index].0, |it| it.0);
        self.values[self.places[at.ok()?].1]
    }
}
