//! What the tools need to know of a game's episodes, as one plain value.

use std::ops::{Range, RangeInclusive};

/// The fixed facts of a game's episodes. Start from [`Description::new`] and set the fields that differ.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// How many episodes make up one seed's set. A seed's score is their sum.
    pub cases: usize,
    /// The cases of a test seed. By default they are those of training; a game that is tested on
    /// other terms numbers them from `cases` up.
    pub test_cases: Range<usize>,
    /// The names of an [`Outcome`](super::Outcome)'s metrics, in order.
    pub metrics: Vec<String>,
    /// The seeds that it can play. A run that would need others is refused.
    pub seeds: RangeInclusive<i64>,
    /// The numbers of the leaves that are known to have no side effects. That spares
    /// `explain` work.
    pub pure_leaves: Vec<usize>,
    /// Raise it when a change to the game or its leaves changes scores. A run that was saved with
    /// another number plays its population again before it goes on.
    pub revision: u32,
}

impl Description {
    /// A game with that many cases and these metrics, which can play any seed.
    pub fn new(cases: usize, metrics: &[impl AsRef<str>]) -> Self {
        Self {
            cases,
            test_cases: 0..cases,
            metrics: metrics.iter().map(|it| it.as_ref().to_owned()).collect(),
            seeds: i64::MIN..=i64::MAX,
            pure_leaves: Vec::new(),
            revision: 0,
        }
    }
}

/// Whether a game gives the same episode whenever it gets the same seed and actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Determinism {
    /// It does, unless replaying some episodes shows otherwise.
    Assumed,
    /// It does.
    Certain,
    /// It does not: no outcome is recalled or shared, and scores are means of fresh episodes.
    Noisy,
}
