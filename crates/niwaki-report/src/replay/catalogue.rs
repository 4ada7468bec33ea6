//! Values that recur, stored once.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Serialize, Serializer};

/// Distinct values, in the order of their first use. It is serialised as a list.
#[derive(Debug)]
pub(super) struct Catalogue<T> {
    values: Vec<T>,
    places: HashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Catalogue<T> {
    /// The index of `value`, which is added if it is new.
    pub fn place(&mut self, value: T) -> usize {
        *self.places.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }

    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}

impl<T> Default for Catalogue<T> {
    fn default() -> Self {
        Catalogue {
            values: Vec::new(),
            places: HashMap::new(),
        }
    }
}

impl<T: Serialize> Serialize for Catalogue<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.values.serialize(serializer)
    }
}
