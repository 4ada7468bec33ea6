//! [`niwaki_lab::explain`] in the platformer's terms.

use niwaki_bt::Tree;
use niwaki_lab::{Block, Error, LocalEvaluator, Share};

use crate::Benchmark;

/// What a tree's blocks did on some mapsets.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The whole tree's mean score for a mapset.
    pub score: f64,
    /// How many levels were played.
    pub levels: usize,
    /// An entry for each of [`Tree::blocks`], in order.
    pub blocks: Vec<BlockReport>,
    /// The ticks in which no block acted.
    pub idle: Control,
}

/// What one block did, in total over all levels.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct BlockReport {
    /// How often the root started it.
    pub tried: u64,
    /// How many of those tries went on to act.
    pub fired: u64,
    /// The ticks in which it acted.
    pub control: Control,
    /// The mean score for a mapset of the tree without it.
    pub score_without: f64,
}

/// What happened in the ticks that one block controlled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Control {
    /// How many there were.
    pub ticks: u64,
    /// Enemies killed.
    pub kills: u64,
    /// Hits that shrank the player, and deaths.
    pub damage: u64,
}

/// Plays `tree` on the mapsets of `seeds`, and then once more without each of its blocks.
pub fn explain(
    evaluator: &mut LocalEvaluator<Benchmark>,
    tree: &Tree,
    seeds: &[i64],
) -> Result<Explanation, Error> {
    let found = niwaki_lab::explain(evaluator, tree, seeds)?;
    let control = |share: &Share| Control {
        ticks: share.ticks,
        kills: share.tallies[0] as u64,
        damage: share.tallies[1] as u64,
    };
    let report = |block: &Block| BlockReport {
        tried: block.tried,
        fired: block.fired,
        control: control(&block.share),
        score_without: block.without.mean(),
    };
    Ok(Explanation {
        score: found.score.mean(),
        levels: found.score.outcomes().len(),
        blocks: found.blocks.iter().map(report).collect(),
        idle: control(&found.idle),
    })
}
