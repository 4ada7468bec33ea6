//! The emitters' random trees, edits and tuning, for any search to use.

use niwaki_bt::Tree;
use niwaki_ge::Random;
use niwaki_support::Error;

use super::proposer::Proposer;
use super::random_edits::mutants;
use super::random_trees::plain_trees;
use super::tuned_tree::TunedTree;
use crate::chance::pick;
use crate::context::Context;

/// How many mutants one parent has at a time. Their conditions come from about so many of its steps.
const MUTANTS_PER_PARENT: usize = 12;
const STEPS_PER_PARENT: usize = 150;
/// The iterations of a short tuning.
const ITERATIONS: usize = 6;

impl Context<'_> {
    /// Up to `count` random trees that keep the run's rules: plain rules and sums in a game of
    /// measures, and otherwise trees of the grammar.
    pub fn random_trees(&mut self, count: usize, random: &mut Random) -> Result<Vec<Tree>, Error> {
        let proposer = Proposer::new(self);
        let visited = if proposer.has_plain_rules() {
            self.survey()?
        } else {
            None
        };
        let plain = if proposer.suits_sums() {
            count / 2
        } else {
            count
        };
        let mut trees = visited.map_or(Vec::new(), |it| plain_trees(&it, plain, self, random));
        if trees.len() < count {
            let linear = proposer.linear.as_ref().map(|it| (it, random.chance(0.5)));
            trees.extend(proposer.random_trees(self, count - trees.len(), linear, random)?);
        }
        Ok(trees.iter().map(|it| proposer.completed(it)).collect())
    }

    /// About `count` mutants of random ones of `parents`, which also lend them blocks. They keep the
    /// run's rules and its limits on size.
    pub fn mutants(
        &mut self,
        parents: &[Tree],
        count: usize,
        random: &mut Random,
    ) -> Result<Vec<Tree>, Error> {
        let (proposer, mut all) = (Proposer::new(self), Vec::new());
        for family in (0..count.div_ceil(MUTANTS_PER_PARENT)).filter(|_| !parents.is_empty()) {
            let pair = [(); 2].map(|()| pick(parents, random).clone());
            let visited = match proposer.has_plain_rules()
                && (!proposer.suits_sums() || family % 2 == 0)
            {
                true => {
                    self.visited_states(&pair[0], STEPS_PER_PARENT, 4 * STEPS_PER_PARENT, random)?
                }
                false => None,
            };
            let new = mutants(
                &pair,
                MUTANTS_PER_PARENT.min(count),
                visited.as_ref(),
                self,
                random,
            )?;
            all.extend(new.into_iter().filter(|it| !parents.contains(it)));
        }
        Ok(all)
    }

    /// `tree` after a few iterations of tuning, if it has real numbers.
    pub fn tuned(&mut self, tree: &Tree, random: &mut Random) -> Result<Option<Tree>, Error> {
        let Some(mut tuned) = TunedTree::new(tree, 0.3, &[], self)? else {
            return Ok(None);
        };
        for _ in 0..ITERATIONS {
            tuned.iterate(0.0, self, random)?;
        }
        tuned.tree(self).map(Some)
    }
}
