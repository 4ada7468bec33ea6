//! Values that recur, stored once.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Serialize, Serializer};

/// Distinct values, in the order of their first use. It is serialised as a list.
#[derive(Debug)]
pub(super) struct Interner<T> {
    values: Vec<T>,
    indices: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Interner<T> {
    /// The index of `value`, which is added if it is new.
    pub fn intern(&mut self, value: T) -> usize {
        *self.indices.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }

    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner {
            values: Vec::new(),
            indices: HashMap::new(),
        }
    }
}

impl<T: Serialize> Serialize for Interner<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.values.serialize(serializer)
    }
}
