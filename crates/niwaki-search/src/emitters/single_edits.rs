//! Tries every single edit of the incumbent in turn. Random edits can miss the one that helps.

use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;
use niwaki_support::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::emitter::Emitter;
use super::proposer::{Proposer, Sieve};
use super::turn::Turn;
use crate::context::Context;
use crate::edit::{differing, leaves, neighbours, replaced};
use crate::fit::VisitedStates;
use crate::individual::Individual;

/// How many edits of a given tree are kept for [`best_single_edits`].
const REPORTED_EDITS: usize = 5;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SingleEdits {
    /// The checksum of an edit for each time that it has been tried in this pass, in order. It stands for the edit whatever
    /// else the tree has.
    tried: Vec<u32>,
    /// How often it has been through all of them.
    passes: u32,
    /// How many turns it has had with an incumbent that has actions of the game's own which can fail.
    #[serde(default)]
    fallible_turns: usize,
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

/// The edits of the tree whose states were `visited`, kind by kind. The first are inserted actions, and the last are the guards
/// of the game's own actions.
fn kinds_of_edit(tree: &Tree, visited: &VisitedStates) -> Vec<Vec<Tree>> {
    let (observed, mut longer) = (&visited.observed, Vec::new());
    for (leaf, path) in leaves(tree) {
        let forms = visited
            .real_columns()
            .into_iter()
            .filter_map(|it| visited.with_a_term(leaf, it));
        longer.extend(forms.flatten().map(|it| replaced(tree, &path, it)));
    }
    let mut kinds = neighbours(
        tree,
        &visited.listed_actions(),
        observed.cell,
        observed.vocabulary,
    );
    kinds.push(longer);
    let [own, paths] = visited.guarded(tree);
    kinds.extend([paths, own]);
    kinds
}

impl SingleEdits {
    /// The index of the only kind that the next turn tries, if it has one. Where the game's own actions can fail, most gains are
    /// inserted actions and guards, and among all edits those would get too few tries and seeds. So they have every third turn each.
    fn only_kind(&mut self, kinds: &[Vec<Tree>]) -> Option<usize> {
        let guards = Some(kinds.len() - 1).filter(|&it| !kinds[it].is_empty())?;
        self.fallible_turns += 1;
        [None, Some(0), Some(guards)][self.fallible_turns % 3]
    }

    fn tries(&self, checksum: u32) -> usize {
        self.tried.partition_point(|&it| it <= checksum)
            - self.tried.partition_point(|&it| it < checksum)
    }

    /// All the edits with their checksums, in an order that gives each kind an equal share. One try easily misses a gain, so
    /// the edits of a small kind come again before a large kind is through.
    fn queue<'k>(
        &self,
        kinds: &'k [Vec<Tree>],
        tree: &Tree,
        random: &mut Random,
    ) -> Vec<(u32, &'k Tree)> {
        let mut queue = Vec::new();
        for kind in kinds {
            for edit in kind {
                let checksum = checksum(edit, tree);
                let wait = (self.tries(checksum) as f64 + random.uniform()) * kind.len() as f64;
                queue.push((wait, (checksum, edit)));
            }
        }
        queue.sort_by(|a, b| a.0.total_cmp(&b.0));
        queue.into_iter().map(|it| it.1).collect()
    }
}

impl Emitter for SingleEdits {
    const NAME: &str = "single-edits";

    fn new(turn: &mut Turn) -> Result<Option<Self>, Error> {
        Ok(Proposer::new(turn.context)
            .has_plain_rules()
            .then(Self::default))
    }

    fn optimism(&self, incumbent: Option<&Tree>, context: &Context) -> f64 {
        let first = match context.original {
            Some(_) => 6.0,
            None if self.fallible_turns > 0 => 4.0,
            None => 2.0,
        };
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
        let mut kinds = kinds_of_edit(incumbent, &visited);
        // A given tree's fault can be of any kind.
        let only = self
            .only_kind(&kinds)
            .filter(|_| turn.context.original.is_none());
        if let Some(index) = only {
            kinds = vec![kinds.swap_remove(index)];
        }
        let mut sieve = Sieve::new(Some(&visited), &turn.elite[..1]);
        let (queue, mut edits) = (self.queue(&kinds, incumbent, &mut turn.random), Vec::new());
        for &(checksum, edit) in &queue {
            if edits.len() == count {
                break;
            }
            self.tried.push(checksum);
            edits.extend(
                proposer
                    .tidied(edit, incumbent)
                    .filter(|it| sieve.passes(it)),
            );
        }
        self.tried.sort_unstable();
        if only.is_none() && queue.iter().all(|it| self.tries(it.0) > 0) {
            self.passes += 1;
            self.tried.clear();
        }
        turn.context.work += sieve.work();
        Ok(edits)
    }

    fn tell(&mut self, ranked: &[Individual]) {
        if self.edits_original {
            let new = ranked.iter().take(REPORTED_EDITS / 2 + 1);
            let new = Vec::from_iter(new.map(|it| it.tree().to_string()));
            self.best.retain(|it| !new.contains(it));
            self.best.splice(..0, new);
            self.best.truncate(REPORTED_EDITS);
        }
    }
}

/// The given tree after each of the single edits that looked best, from the saved state of a memetic search.
pub fn best_single_edits(state: &Value) -> Vec<String> {
    let saved = SingleEdits::deserialize(&state["emitters"][SingleEdits::NAME]);
    saved.map_or(Vec::new(), |it| it.best)
}
