//! The memetic search's random trees, mutations and tuning, for any search to use.

use niwaki_bt::Tree;
use niwaki_ge::Random;

use super::proposal::Proposer;
use super::tuning::Tuning;
use crate::search::{Context, pick};
use crate::support::Error;

/// How many mutants one parent has at a time.
const MUTANTS_PER_PARENT: usize = 6;
/// The conditions of mutants come from about this many states, of one parent for so many of them.
const VISITED_STATES: usize = 150;
const PARENTS_PER_VISIT: usize = 4;
const TUNING_SIGMA: f64 = 0.3;

impl Context<'_> {
    /// Up to `count` random trees that keep the run's rules: plain rules and sums in a game of
    /// measures, and otherwise trees of the grammar.
    pub fn random_trees(&mut self, count: usize, random: &mut Random) -> Result<Vec<Tree>, Error> {
        let proposer = Proposer::new(self);
        let plain = if proposer.suits_sums() {
            count / 2
        } else {
            count
        };
        let mut trees = match proposer.survey(self)? {
            Some(visited) => proposer.plain_trees(self, &visited, plain, random),
            None => Vec::new(),
        };
        if trees.len() < count {
            trees.extend(proposer.random_trees(
                self,
                count - trees.len(),
                random.chance(0.5),
                &[],
                random,
            )?);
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
        let (proposer, mut mutants, mut visited) = (Proposer::new(self), Vec::new(), None);
        for family in (0..count.div_ceil(MUTANTS_PER_PARENT)).filter(|_| !parents.is_empty()) {
            let pair = [(); 2].map(|()| pick(parents, random).clone());
            if proposer.has_plain_rules() && family % PARENTS_PER_VISIT == 0 {
                visited = self.visited_states(&pair[0], VISITED_STATES)?;
            }
            let new = match visited
                .as_ref()
                .filter(|_| !proposer.suits_sums() || family % 2 == 0)
            {
                Some(visited) => proposer.plain_mutants(visited, MUTANTS_PER_PARENT, &pair, random),
                None => proposer.mutants(self, MUTANTS_PER_PARENT, &pair, random)?,
            };
            mutants.extend(
                new.iter()
                    .filter(|it| !parents.contains(it))
                    .map(|it| proposer.completed(it)),
            );
        }
        Ok(mutants)
    }

    /// `tree` after a few iterations of tuning, if it has real numbers.
    pub fn tuned(&mut self, tree: &Tree, random: &mut Random) -> Result<Option<Tree>, Error> {
        let mut tuning = Tuning::new(vec![tree.clone()], TUNING_SIGMA, self, random);
        if tuning.is_active() {
            tuning.stage(self, random, tree)?;
        }
        Ok(tuning.trees(self)?.into_iter().next())
    }
}
