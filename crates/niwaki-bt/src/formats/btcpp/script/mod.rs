//! The subset of the library's scripts that is arithmetic and logic on measures.

mod read;
mod rounding;
mod write;

use std::collections::BTreeMap;

pub(super) use read::{read_condition, read_sum};
pub(super) use write::{write, write_one_of};

use crate::syntax::{Expr, key};

/// A longer sum is written in groups of this many terms, which bounds its nesting.
const GROUP: usize = 250;

/// An entry of the blackboard that is known when the file is read.
#[derive(Clone)]
pub(in crate::formats) enum Entry {
    /// A port's constant. The library keeps it as text.
    Text(f64),
    Number(Expr),
}

impl Entry {
    pub fn into_sum(self) -> Expr {
        match self {
            Self::Text(number) => number.into(),
            Self::Number(sum) => sum,
        }
    }
}

/// The blackboard that a node sees. Each sub-tree has its own.
#[derive(Clone)]
pub(in crate::formats) struct Scope {
    pub entries: BTreeMap<String, Entry>,
    /// Whether the main tree's entries, which are the measures, can be named without an `@`.
    pub sees_measures: bool,
}

impl Scope {
    pub fn new(sees_measures: bool) -> Self {
        Self {
            entries: BTreeMap::new(),
            sees_measures,
        }
    }

    /// Like the names of measures, those of entries match in any letter case.
    pub fn entry(&self, name: &str) -> Option<&Entry> {
        let alike = || {
            self.entries
                .iter()
                .find(|(own, _)| own.eq_ignore_ascii_case(name) || **own == key(name))
        };
        let found = self
            .entries
            .get(name)
            .or_else(|| alike().map(|(_, entry)| entry));
        found.filter(|_| !name.starts_with('@'))
    }
}
