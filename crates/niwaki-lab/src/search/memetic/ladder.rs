//! The best tree at each size.

use serde::{Deserialize, Serialize};

use crate::search::Individual;
use crate::tools::edit::size;

/// A tree that no smaller one matches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rung {
    /// The tree, in the notation.
    pub tree: String,
    /// Its nodes and the terms of its sums.
    pub size: usize,
    /// Its mean score. In a finished run, all rungs have played the same fresh seeds.
    pub score: f64,
}

/// Rungs, smallest first.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ladder(pub Vec<Rung>);

impl Ladder {
    pub fn offer(&mut self, one: &Individual, score: f64) {
        let (tree, size) = (one.tree().to_string(), size(one.tree()));
        self.0.retain(|rung| rung.tree != tree);
        self.0.push(Rung { tree, size, score });
        self.0
            .sort_by(|a, b| a.size.cmp(&b.size).then(b.score.total_cmp(&a.score)));
        self.0
            .dedup_by(|larger, smaller| larger.score <= smaller.score);
    }
}
