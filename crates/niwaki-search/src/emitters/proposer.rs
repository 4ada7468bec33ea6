//! What all emitters need to know of a run: which trees it allows, and which kinds of tree suit its game.

use std::collections::HashMap;

use niwaki_bt::syntax::Operand;
use niwaki_bt::{Leaf, LeafKind, Node, Span, Tree, Vocabulary};
use niwaki_ge::Random;
use niwaki_support::Error;

use crate::context::Context;
use crate::edit::{
    Parameters, adds_bare_condition, complexity, count_numbers, is_game_of_measures, is_on_map,
    rounded, without_dead_code, without_hidden_rules,
};
use crate::fit::{LinearTrees, Preview, VisitedStates, useful_actions};
use crate::settings::{Change, Settings};

/// The most conditions of a new rule.
const MAX_CONDITIONS_OF_RULE: usize = 3;

pub(crate) struct Proposer<'a> {
    pub settings: &'a Settings,
    pub vocabulary: &'a Vocabulary,
    /// Makes trees of sums, in a game of measures.
    pub linear: Option<LinearTrees<'a>>,
    /// The actions that new rules can have.
    pub actions: Vec<&'a Leaf>,
}

impl<'a> Proposer<'a> {
    pub fn new(context: &Context<'a>) -> Self {
        let (settings, vocabulary) = (context.settings, context.vocabulary);
        let linear = LinearTrees::new(vocabulary, settings)
            .filter(|_| settings.linear && settings.change == Change::All);
        Self {
            settings,
            vocabulary,
            linear,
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
        Some(self.settings.max_blocks)
            .filter(|&it| it > 0)
            .unwrap_or(usize::MAX)
    }

    /// Whether `tree` may take the place of `parent`.
    pub fn fits(&self, tree: &Tree, parent: &Tree) -> bool {
        self.is_within_limits(tree, parent)
            && tree.keeps_rules_of(parent)
            && !adds_bare_condition(tree, parent, self.vocabulary)
    }

    /// Whether `tree` is within the limits on size, or no further past them than its `parent`.
    fn is_within_limits(&self, tree: &Tree, parent: &Tree) -> bool {
        let is_within = |size: &dyn Fn(&Tree) -> usize, most: usize| {
            size(tree) <= most || size(tree) <= size(parent)
        };
        let is_condition = |it: &&Node| {
            self.vocabulary
                .leaf_of(it)
                .is_some_and(|it| it.kind() == LeafKind::Condition)
        };
        let conditions = |it: &Tree| {
            it.blocks()
                .iter()
                .map(|it| it.walk().filter(is_condition).count())
                .max()
                .unwrap_or(0)
        };
        let lines = |it: &Tree| it.text_without_definitions().lines().count();
        is_within(&|it| it.blocks().len(), self.max_blocks())
            && is_within(&count_numbers, self.settings.max_numbers)
            && (!self.has_plain_rules()
                || is_within(
                    &conditions,
                    MAX_CONDITIONS_OF_RULE + usize::from(self.vocabulary.world().is_none()),
                ) && is_within(&lines, self.max_blocks().saturating_add(2)))
    }

    /// Whether rules can be made from visited states.
    pub fn has_plain_rules(&self) -> bool {
        self.settings.linear
            && self.settings.change == Change::All
            && is_game_of_measures(self.vocabulary)
            && !self.actions.is_empty()
    }

    /// Whether sums are likely to pay: most measures are real, or all choice lies in one action's numbers.
    pub fn suits_sums(&self) -> bool {
        let measures = self.vocabulary.measures();
        let is_real = |it: &&(String, Span)| {
            !it.1.is_whole && !is_on_map(&Operand::Measure(it.0.clone()), self.vocabulary)
        };
        self.linear.is_some()
            && (2 * measures.iter().filter(is_real).count() > measures.len()
                || self.actions.len() == 1)
    }

    /// At least one random tree, and at most `count`: of sums if `linear` is given, and else of the grammar.
    pub fn random_trees(
        &self,
        context: &Context,
        count: usize,
        linear: Option<(&LinearTrees, bool)>,
        random: &mut Random,
    ) -> Result<Vec<Tree>, Error> {
        let mut trees: Vec<_> = match linear {
            None => context
                .random_population()?
                .iter()
                .map(|one| one.tree().folded())
                .collect(),
            Some((linear, is_dense)) => {
                let trees =
                    (0..2 * count).map(|_| linear.tree(is_dense, self.max_blocks(), random));
                trees
                    .map(|tree| rounded(&tree, 3, self.vocabulary).folded())
                    .collect()
            }
        };
        let empty = Tree::from(Node::Selector(Vec::new()));
        let fitting = Vec::from_iter(
            trees
                .iter()
                .filter(|it| self.is_within_limits(it, &empty))
                .take(count)
                .cloned(),
        );
        if !fitting.is_empty() {
            trees = fitting;
        }
        Ok(trees
            .iter()
            .take(count)
            .map(|tree| context.with_kept_rules(tree))
            .collect())
    }

    /// An edited tree as it is raced, if that may take the place of `parent` and is not the same.
    pub fn tidied(&self, edited: &Tree, parent: &Tree) -> Option<Tree> {
        let tree = match self.has_plain_rules() {
            true => self.completed(&without_hidden_rules(
                &without_dead_code(&edited.folded(), self.vocabulary),
                self.vocabulary,
            )),
            false => self.completed(edited),
        };
        Some(tree).filter(|it| it != parent && self.fits(it, parent))
    }
}

/// Lets through only trees that would play differently from those before them, or are smaller.
pub(crate) struct Sieve<'v> {
    preview: Option<Preview<'v>>,
    /// The least size that each signature has come with.
    sizes: HashMap<u64, usize>,
}

impl<'v> Sieve<'v> {
    /// Without `visited` states it lets every tree through. It has already seen the `known` trees.
    pub fn new(visited: Option<&'v VisitedStates<'v>>, known: &[Tree]) -> Self {
        let mut sieve = Self {
            preview: visited.map(Preview::new),
            sizes: HashMap::new(),
        };
        for tree in known {
            sieve.passes(tree);
        }
        sieve
    }

    pub fn passes(&mut self, tree: &Tree) -> bool {
        self.preview.as_mut().is_none_or(|preview| {
            let (least, size) = (
                self.sizes
                    .entry(preview.signature(tree))
                    .or_insert(usize::MAX),
                complexity(tree),
            );
            size < std::mem::replace(least, size.min(*least))
        })
    }

    pub fn work(&self) -> usize {
        self.preview.as_ref().map_or(0, |it| it.work)
    }
}
