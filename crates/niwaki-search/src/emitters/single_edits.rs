//! Tries every single edit of the incumbent in turn. Random edits can miss the one that helps.

use std::collections::BTreeSet;

use niwaki_bt::{Node, Tree};
use niwaki_support::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::emitter::Emitter;
use super::proposer::{Proposer, Sieve};
use super::turn::Turn;
use crate::context::Context;
use crate::edit::{differing, leaves, neighbours, replaced};
use crate::individual::Individual;

/// How many edits of a given tree are kept for [`best_single_edits`].
const REPORTED_EDITS: usize = 5;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SingleEdits {
    /// A checksum of each edit that has been tried in this pass. It stands for the edit whatever else the tree has.
    tried: BTreeSet<u32>,
    /// How often it has been through all of them.
    passes: u32,
    /// The best edits of the tree that is being improved, as whole trees.
    best: Vec<String>,
    /// Whether this turn edits that tree.
    #[serde(skip)]
    edits_original: bool,
}

/// The blocks that `edited` has and `tree` has not, and the reverse, each with the block that follows it.
fn checksum(edited: &Tree, tree: &Tree) -> u32 {
    let [old, new] = differing(tree.blocks(), edited.blocks());
    let [old, new] = [(tree, old), (edited, new)].map(|(it, range)| {
        Node::Selector(
            it.blocks()
                .iter()
                .skip(range.start)
                .take(range.len() + 1)
                .cloned()
                .collect(),
        )
    });
    crc32fast::hash(format!("{new} {old}").as_bytes())
}

impl Emitter for SingleEdits {
    const NAME: &str = "single-edits";

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        Ok(Proposer::new(turn.context)
            .has_plain_rules()
            .then(Self::default))
    }

    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        let first = if context.original.is_some() { 6.0 } else { 2.0 };
        incumbent.map_or(0.0, |_| if self.passes == 0 { first } else { 0.7 })
    }

    fn ask(&mut self, turn: &mut Turn) -> Result<Vec<Tree>, Error> {
        turn.are_edits = true;
        let (Some(visited), count) = (turn.visited()?, turn.candidates()) else {
            self.passes += 1;
            return Ok(Vec::new());
        };
        let (proposer, incumbent) = (Proposer::new(turn.context), &turn.elite[0]);
        self.edits_original = turn.context.original == Some(incumbent);
        let mut groups = neighbours(
            incumbent,
            &visited.listed_actions(),
            visited.observed.cell,
            proposer.vocabulary,
        );
        for (leaf, path) in leaves(incumbent) {
            let longer = visited
                .real_columns()
                .into_iter()
                .filter_map(|it| visited.with_a_term(leaf, it));
            groups[1].extend(longer.flatten().map(|it| replaced(incumbent, &path, it)));
        }
        groups.iter_mut().for_each(|it| turn.random.shuffle(it));
        let mut sieve = Sieve::new(Some(&visited), &turn.elite[..1]);
        let untried = groups
            .iter()
            .flatten()
            .filter(|it| self.tried.insert(checksum(it, incumbent)));
        let edits = untried
            .filter_map(|it| proposer.tidied(it, incumbent))
            .filter(|it| sieve.passes(it));
        let edits = Vec::from_iter(edits.take(count));
        if edits.len() < count {
            self.passes += 1;
            self.tried.clear();
        }
        turn.context.work += sieve.work();
        Ok(edits)
    }

    fn tell(&mut self, ranked: &[Individual]) {
        if self.edits_original {
            self.best.splice(
                ..0,
                ranked
                    .iter()
                    .map(|it| it.tree().to_string())
                    .take(REPORTED_EDITS / 2 + 1),
            );
            self.best.truncate(REPORTED_EDITS);
        }
    }
}

/// The given tree after each of the single edits that looked best, from the saved state of a memetic search.
pub fn best_single_edits(state: &Value) -> Vec<String> {
    let saved = SingleEdits::deserialize(&state["emitters"][SingleEdits::NAME]);
    saved.map_or(Vec::new(), |it| it.best)
}
