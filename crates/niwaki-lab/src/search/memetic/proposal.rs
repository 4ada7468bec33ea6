//! The new trees of an attempt: random ones, or edits of the elite.

use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;

use super::linear::Linear;
use super::variation::{Editor, pick};
use crate::search::Generation;
use crate::support::Error;
use crate::tools::edit::{Knobs, count_numbers, live, rounded};

/// How often a restart keeps to the incumbent's actions, and an edit is one of the incumbent.
const LOYALTY: f64 = 0.6;
/// How many edits are drawn for each that is wanted, since many do not apply.
const DRAWS: usize = 20;

pub(super) struct Proposer<'a> {
    generation: &'a Generation<'a>,
    linear: Option<Linear<'a>>,
}

impl<'a> Proposer<'a> {
    pub fn new(generation: &'a Generation<'a>) -> Self {
        let Generation {
            settings,
            vocabulary,
            ..
        } = generation;
        let linear = Linear::new(vocabulary, settings.max_numbers).filter(|_| settings.linear);
        Self { generation, linear }
    }

    /// How many real numbers a tree has.
    pub fn knobs(&self, tree: &Tree) -> usize {
        Knobs::of(tree, self.generation.vocabulary).count()
    }

    fn max_blocks(&self) -> usize {
        Some(self.generation.settings.max_blocks)
            .filter(|&most| most > 0)
            .unwrap_or(usize::MAX)
    }

    /// Whether `tree` is within the limits, or no further past them than its `parent`.
    pub fn fits(&self, tree: &Tree, parent: &Tree) -> bool {
        tree.blocks().len() <= self.max_blocks().max(parent.blocks().len())
            && count_numbers(tree)
                <= self
                    .generation
                    .settings
                    .max_numbers
                    .max(count_numbers(parent))
    }

    fn donors(
        &self,
        linear: Option<&Linear>,
        is_dense: bool,
        random: &mut Random,
    ) -> Result<Vec<Tree>, Error> {
        let Some(linear) = linear else {
            let population = self.generation.random_population()?;
            return Ok(population.iter().map(|one| one.tree().folded()).collect());
        };
        let tree = |_| {
            rounded(
                &linear.tree(is_dense, self.max_blocks(), random),
                3,
                self.generation.vocabulary,
            )
        };
        Ok((0..self.generation.settings.population).map(tree).collect())
    }

    /// At least one random tree, and at most `count`.
    pub fn fresh(
        &self,
        count: usize,
        is_dense: bool,
        elite: &[Tree],
        random: &mut Random,
    ) -> Result<Vec<Tree>, Error> {
        let like = elite
            .first()
            .filter(|_| random.chance(LOYALTY))
            .zip(self.linear.as_ref());
        let like = like.map(|(incumbent, linear)| linear.like(incumbent));
        let mut trees = self.donors(like.as_ref().or(self.linear.as_ref()), is_dense, random)?;
        let bare = Tree::new(Node::Selector(Vec::new()));
        if trees.iter().any(|tree| self.fits(tree, &bare)) {
            trees.retain(|tree| self.fits(tree, &bare));
        }
        trees.truncate(count);
        Ok(trees)
    }

    /// Up to `count` edits, and the incumbent. Edits that are to be combined are all of the incumbent.
    pub fn edits(
        &self,
        count: usize,
        elite: &[Tree],
        random: &mut Random,
    ) -> Result<Vec<Tree>, Error> {
        let (vocabulary, donors) = (
            self.generation.vocabulary,
            self.donors(self.linear.as_ref(), false, random)?,
        );
        let editor = Editor {
            vocabulary,
            donors: &donors,
            rivals: elite,
        };
        let parents = if self.knobs(&elite[0]) > 0 {
            elite
        } else {
            &elite[..1]
        };
        let edits = (0..DRAWS * count).filter_map(|_| {
            let parent = if random.chance(LOYALTY) {
                &elite[0]
            } else {
                pick(parents, random)
            };
            let edited = live(&editor.edit(parent, random)?, vocabulary);
            (self.fits(&edited, parent) && !elite.contains(&edited)).then_some(edited)
        });
        Ok(edits.take(count).chain([elite[0].clone()]).collect())
    }

    /// `tree` and, if it differs, the same with as many terms as fit.
    pub fn with_filled(&self, tree: &Tree, random: &mut Random) -> Vec<Tree> {
        let filled = self
            .linear
            .iter()
            .map(|linear| linear.with_terms(tree, 200, random));
        filled
            .filter(|filled| filled != tree)
            .chain([tree.clone()])
            .collect()
    }

    /// Up to `count` trees that play as the incumbent does, with more numbers to tune.
    pub fn growths(&self, count: usize, incumbent: &Tree, random: &mut Random) -> Vec<Tree> {
        let grown = self
            .linear
            .iter()
            .cycle()
            .take(8)
            .map(|linear| linear.grown(incumbent, random));
        grown
            .filter(|tree| self.fits(tree, incumbent))
            .take(count)
            .collect()
    }
}
