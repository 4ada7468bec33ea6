//! What every page holds: a tree, and what it did in each tick.

use std::collections::HashSet;
use std::hash::Hash;

use serde::Serialize;

use super::Line;
use super::catalogue::Catalogue;

/// Consecutive ticks. The page reads the `node`, `leaf` and `answer` of each visit `V`.
#[derive(Debug, Serialize)]
pub(super) struct Timeline<V> {
    title: String,
    first: usize,
    rate: u32,
    tree: Vec<Line>,
    visits: Catalogue<V>,
    /// The places of each tick's visits.
    ticks: Vec<Vec<usize>>,
}

impl<V: Clone + Eq + Hash> Timeline<V> {
    /// An empty timeline that starts at tick `first`, and has `rate` ticks a second.
    pub fn new(title: &str, tree: Vec<Line>, first: usize, rate: u32) -> Self {
        Timeline {
            title: title.to_owned(),
            first,
            rate: rate.max(1),
            tree,
            visits: Catalogue::default(),
            ticks: Vec::new(),
        }
    }

    /// Adds the next tick. A tree that spins asks the same things hundreds of times, so only the
    /// last of equal visits is kept.
    pub fn push(&mut self, visits: impl IntoIterator<Item = V>) {
        let place = |visit| self.visits.place(visit);
        let all: Vec<_> = visits.into_iter().map(place).collect();
        let mut known = HashSet::new();
        let latest = all.into_iter().rev().filter(|&place| known.insert(place));
        let mut places: Vec<_> = latest.collect();
        places.reverse();
        self.ticks.push(places);
    }
}

impl<V: Clone + Eq + Hash> Default for Timeline<V> {
    fn default() -> Self {
        Self::new("", Vec::new(), 0, 1)
    }
}
