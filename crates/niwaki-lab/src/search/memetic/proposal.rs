//! The candidates of an attempt: random trees, or mutations of the elite.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Tree, Vocabulary};
use niwaki_ge::Random;

use super::linear::LinearTrees;
use super::mutation::{Mutator, pick};
use crate::search::Context;
use crate::settings::{Change, Settings};
use crate::support::Error;
use crate::tools::edit::{Parameters, count_numbers, rounded};

/// How often a restart keeps to the incumbent's actions, and a mutation's parent is the incumbent.
const INCUMBENT_SHARE: f64 = 0.6;
/// How many mutations are drawn for each that is wanted, since many do not apply.
const DRAWS: usize = 20;

pub(super) struct Proposer<'a> {
    settings: &'a Settings,
    vocabulary: &'a Vocabulary,
    /// Makes the random trees for a game of measures. Otherwise they come from the grammar.
    linear: Option<LinearTrees<'a>>,
    /// A tree of the run, whose `keep`s all others must have.
    example: &'a Tree,
}

impl<'a> Proposer<'a> {
    pub fn new(context: &Context<'a>) -> Self {
        let (settings, vocabulary) = (context.settings, context.vocabulary);
        Self {
            linear: LinearTrees::new(vocabulary, settings.max_numbers)
                .filter(|_| settings.linear && settings.change == Change::All),
            settings,
            vocabulary,
            example: context.population[0].tree(),
        }
    }

    /// The tree with its idle action written in, unless only numbers may change.
    pub fn completed(&self, tree: &Tree) -> Tree {
        match self.settings.change {
            Change::Numbers => tree.clone(),
            _ => tree.completed(self.vocabulary),
        }
    }

    /// How many real numbers a tree has.
    pub fn count_parameters(&self, tree: &Tree) -> usize {
        Parameters::of(tree, self.vocabulary).count()
    }

    fn max_blocks(&self) -> usize {
        match self.settings.max_blocks {
            0 => usize::MAX,
            most => most,
        }
    }

    /// Whether `tree` may take the place of `parent`.
    pub fn fits(&self, tree: &Tree, parent: &Tree) -> bool {
        self.is_within_limits(tree, parent) && tree.keeps_rules_of(parent)
    }

    /// Whether `tree` is within the limits on size, or no further past them than its `parent`.
    fn is_within_limits(&self, tree: &Tree, parent: &Tree) -> bool {
        tree.block_nodes().len() <= self.max_blocks().max(parent.block_nodes().len())
            && count_numbers(tree) <= self.settings.max_numbers.max(count_numbers(parent))
    }

    /// A population of random trees, from `linear` or else from the grammar.
    fn random_population(
        &self,
        context: &Context,
        linear: Option<&LinearTrees>,
        is_dense: bool,
        random: &mut Random,
    ) -> Result<Vec<Tree>, Error> {
        let Some(linear) = linear else {
            let population = context.random_population()?;
            return Ok(population.iter().map(|one| one.tree().folded()).collect());
        };
        let trees =
            (0..self.settings.population).map(|_| linear.tree(is_dense, self.max_blocks(), random));
        Ok(trees
            .map(|tree| rounded(&tree, 3, self.vocabulary).folded())
            .collect())
    }

    /// At least one random tree, and at most `count`.
    pub fn random_trees(
        &self,
        context: &Context,
        count: usize,
        is_dense: bool,
        elite: &[Tree],
        random: &mut Random,
    ) -> Result<Vec<Tree>, Error> {
        let incumbent = elite.first().filter(|_| random.chance(INCUMBENT_SHARE));
        let linear = self.linear.as_ref().map(|linear| match incumbent {
            Some(incumbent) => linear.with_actions_of(incumbent),
            None => linear.clone(),
        });
        let mut trees = self.random_population(context, linear.as_ref(), is_dense, random)?;
        let empty = Tree::from(Node::Selector(Vec::new()));
        if trees.iter().any(|tree| self.is_within_limits(tree, &empty)) {
            trees.retain(|tree| self.is_within_limits(tree, &empty));
        }
        trees.truncate(count);
        // The grammar's trees have their rules already.
        let with_rules = |tree: Tree| {
            if tree.has_keep() {
                tree
            } else {
                self.example.kept_rules_before(&tree)
            }
        };
        Ok(trees.into_iter().map(with_rules).collect())
    }

    /// Up to `count` mutants, and the incumbent. Without real numbers they are to be combined, and
    /// so are all of the incumbent.
    pub fn mutants(
        &self,
        context: &Context,
        count: usize,
        elite: &[Tree],
        random: &mut Random,
    ) -> Result<Vec<Tree>, Error> {
        let mutator = Mutator {
            vocabulary: self.vocabulary,
            random_trees: &self.random_population(context, self.linear.as_ref(), false, random)?,
            elite,
            settings: self.settings,
        };
        let parents = match self.count_parameters(&elite[0]) {
            0 => &elite[..1],
            _ => elite,
        };
        let mutants = (0..DRAWS * count).filter_map(|_| {
            let parent = match random.chance(INCUMBENT_SHARE) {
                true => &elite[0],
                false => pick(parents, random),
            };
            let mutant = mutator.mutate(parent, random)?;
            (self.fits(&mutant, parent) && !elite.contains(&mutant)).then_some(mutant)
        });
        Ok(mutants.take(count).chain([elite[0].clone()]).collect())
    }

    /// `tree` with as many more terms of weight 0 as fit, if any do, and `tree` itself.
    pub fn dense_and_given(&self, tree: &Tree, random: &mut Random) -> Vec<Tree> {
        let dense = self
            .linear
            .as_ref()
            .map(|it| it.with_zero_terms(tree, 200, random));
        let dense = dense.filter(|dense| dense != tree && dense.keeps_rules_of(tree));
        dense.into_iter().chain([tree.clone()]).collect()
    }

    /// Up to `count` trees that play as the incumbent does, with more numbers to tune.
    pub fn neutral_extensions(
        &self,
        count: usize,
        incumbent: &Tree,
        random: &mut Random,
    ) -> Vec<Tree> {
        let tries = self.linear.iter().cycle().take(8);
        let extended = tries.map(|linear| linear.neutral_extension(incumbent, random));
        extended
            .filter(|tree| self.fits(tree, incumbent))
            .take(count)
            .collect()
    }
}
