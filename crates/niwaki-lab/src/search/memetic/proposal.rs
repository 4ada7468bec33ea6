//! The candidates of an attempt: random trees, or mutations of the elite.

use std::collections::HashSet;

use niwaki_bt::syntax::Node;
use niwaki_bt::{Leaf, Tree, Vocabulary};
use niwaki_ge::Random;

use super::linear::{LinearTrees, useful_actions};
use super::mutation::Mutator;
use super::neighbourhood::neighbours;
use super::plain::{PlainMutator, donors};
use crate::search::rules::VisitedStates;
use crate::search::{Context, pick};
use crate::settings::{Change, Settings};
use crate::support::Error;
use crate::tools::edit::{
    Parameters, adds_bare_condition, count_numbers, is_game_of_measures, rounded, without_dead_code,
};

/// How often a restart keeps to the incumbent's actions, and a mutation's parent is the incumbent.
const INCUMBENT_SHARE: f64 = 0.6;
/// How many mutations are drawn for each that is wanted, since many do not apply.
const DRAWS: usize = 20;
/// How many states of random play a survey looks at.
const SURVEYED_STATES: usize = 1000;
/// The most rules of a random plain tree.
const MAX_RANDOM_RULES: usize = 4;

pub(super) struct Proposer<'a> {
    settings: &'a Settings,
    vocabulary: &'a Vocabulary,
    /// Makes the random trees for a game of measures. Otherwise they come from the grammar.
    linear: Option<LinearTrees<'a>>,
    /// The actions that new rules can have.
    pub actions: Vec<&'a Leaf>,
}

impl<'a> Proposer<'a> {
    pub fn new(context: &Context<'a>) -> Self {
        let (settings, vocabulary) = (context.settings, context.vocabulary);
        Self {
            linear: LinearTrees::new(vocabulary, settings.max_numbers)
                .filter(|_| settings.linear && settings.change == Change::All),
            settings,
            vocabulary,
            actions: useful_actions(vocabulary),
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

    pub fn max_blocks(&self) -> usize {
        match self.settings.max_blocks {
            0 => usize::MAX,
            most => most,
        }
    }

    /// Whether `tree` may take the place of `parent`.
    pub fn fits(&self, tree: &Tree, parent: &Tree) -> bool {
        self.is_within_limits(tree, parent)
            && tree.keeps_rules_of(parent)
            && !adds_bare_condition(tree, parent, self.vocabulary)
    }

    /// Whether `tree` is within the limits on size, or no further past them than its `parent`.
    fn is_within_limits(&self, tree: &Tree, parent: &Tree) -> bool {
        tree.blocks().len() <= self.max_blocks().max(parent.blocks().len())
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
        Ok(trees
            .iter()
            .map(|tree| context.with_kept_rules(tree))
            .collect())
    }

    /// Whether rules can be made from visited states.
    pub fn has_plain_rules(&self) -> bool {
        self.settings.linear
            && self.settings.change == Change::All
            && is_game_of_measures(self.vocabulary)
            && !self.actions.is_empty()
    }

    /// Whether a measure or an action has numbers that are not whole.
    pub fn has_real_numbers(&self) -> bool {
        let measures = self.vocabulary.measures().iter().map(|it| &it.1);
        measures
            .chain(self.actions.iter().flat_map(|it| it.spans()))
            .any(|span| !span.is_whole)
    }

    /// Whether sums are likely to pay: most measures are real, or all choice lies in one action's numbers.
    pub fn suits_sums(&self) -> bool {
        let measures = self.vocabulary.measures();
        let real = measures.iter().filter(|it| !it.1.is_whole).count();
        2 * real > measures.len() || self.actions.len() == 1
    }

    /// The states that random actions lead to, if the game has plain rules.
    pub fn survey(&self, context: &mut Context<'a>) -> Result<Option<VisitedStates<'a>>, Error> {
        if !self.has_plain_rules() {
            return Ok(None);
        }
        let random = &mut Random::new(self.settings.seed, u64::MAX / 2);
        let with_random_numbers = |action: &&Leaf| {
            let numbers = action.spans().iter().map(|it| {
                it.nearest(it.low + random.uniform() * (it.high - it.low))
                    .into()
            });
            action.node(numbers.collect())
        };
        let copies = if self.actions.iter().any(|it| !it.spans().is_empty()) {
            32
        } else {
            1
        };
        let choices = self
            .actions
            .iter()
            .cycle()
            .take(self.actions.len() * copies)
            .map(with_random_numbers);
        context.visited_states(
            &Node::RandomSelector(choices.collect()).into(),
            SURVEYED_STATES,
        )
    }

    /// `count` lists of random plain rules, mostly short.
    pub fn plain_trees(
        &self,
        context: &Context,
        visited: &VisitedStates,
        count: usize,
        random: &mut Random,
    ) -> Vec<Tree> {
        let tree = |_| {
            let most = 1 + random.below(MAX_RANDOM_RULES);
            let rules = (1 + random.below(most)).min(self.max_blocks() - 1);
            context.with_kept_rules(&visited.tree(rules, &self.actions, random))
        };
        (0..count).map(tree).collect()
    }

    /// Up to `count` mutants with plain conditions.
    pub fn plain_mutants(
        &self,
        visited: &VisitedStates,
        count: usize,
        elite: &[Tree],
        random: &mut Random,
    ) -> Vec<Tree> {
        let random_trees = &donors(visited, count, &self.actions, random);
        let common = Mutator {
            vocabulary: self.vocabulary,
            random_trees,
            elite,
            settings: self.settings,
        };
        // A game of flags and counts has few thresholds to adjust, and needs the right rules.
        let new_rule_share = if self.suits_sums() { 0.0 } else { 0.5 };
        let mutator = PlainMutator {
            visited,
            common,
            new_rule_share,
        };
        let mutate = |parent: &Tree, random: &mut Random| {
            mutator
                .mutate(parent, random)
                .map(|it| without_dead_code(&it, self.vocabulary))
                .filter(|it| self.count_repeats(it) <= self.count_repeats(parent))
        };
        self.distinct_mutants(count, elite, elite, mutate, random)
    }

    /// `tree` with one of `rules` as a new block, for each that fits. It goes as early as it may.
    pub fn with_each_rule(&self, tree: &Tree, rules: Vec<Node>) -> Vec<Tree> {
        let with_rule = |rule: Node| {
            let at = |index: usize| {
                let mut blocks = tree.blocks().to_vec();
                blocks.insert(index, rule.clone());
                without_dead_code(&tree.with_blocks(blocks).folded(), self.vocabulary)
            };
            (0..tree.blocks().len())
                .map(at)
                .find(|it| self.fits(it, tree))
        };
        rules.into_iter().filter_map(with_rule).collect()
    }

    /// Up to `count` of the [`neighbours`] of `tree`.
    pub fn neighbours(&self, tree: &Tree, count: usize, random: &mut Random) -> Vec<Tree> {
        let all = neighbours(tree, &self.actions, self.vocabulary).into_iter();
        let mut all: Vec<_> = all
            .map(|it| without_dead_code(&it.folded(), self.vocabulary))
            .collect();
        let mut seen = HashSet::from([tree.to_string()]);
        all.retain(|it| self.fits(it, tree) && seen.insert(it.to_string()));
        while all.len() > count {
            all.swap_remove(random.below(all.len()));
        }
        all
    }

    /// How many blocks repeat an earlier one, and how many conditions the one before them. In a noisy
    /// game, races cannot tell that those do nothing.
    fn count_repeats(&self, tree: &Tree) -> usize {
        let blocks = tree.blocks();
        let is_condition = |node: &Node| {
            self.vocabulary
                .leaf_of(node)
                .is_some_and(|it| it.reading().is_some())
        };
        let pairs = tree
            .root()
            .walk()
            .flat_map(|node| node.children().windows(2));
        pairs
            .filter(|pair| pair[0] == pair[1] && is_condition(&pair[0]))
            .count()
            + (0..blocks.len())
                .filter(|&index| blocks[..index].contains(&blocks[index]))
                .count()
    }

    fn distinct_mutants(
        &self,
        count: usize,
        parents: &[Tree],
        elite: &[Tree],
        mutate: impl Fn(&Tree, &mut Random) -> Option<Tree>,
        random: &mut Random,
    ) -> Vec<Tree> {
        let mutants = (0..DRAWS * count).filter_map(|_| {
            let parent = if random.chance(INCUMBENT_SHARE) {
                &elite[0]
            } else {
                pick(parents, random)
            };
            mutate(parent, random).filter(|it| self.fits(it, parent) && !elite.contains(it))
        });
        mutants.take(count).collect()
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
        let mutants = self.distinct_mutants(
            count,
            parents,
            elite,
            |it, random| mutator.mutate(it, random),
            random,
        );
        Ok([mutants, vec![elite[0].clone()]].concat())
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
