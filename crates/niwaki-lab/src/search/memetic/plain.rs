//! Mutants whose conditions stay plain, and are drawn from where a tree really goes.

use niwaki_bt::syntax::{Expr, Node, Operand, Term};
use niwaki_bt::{Leaf, Tree};
use niwaki_ge::Random;

use super::ma_es::normal;
use super::mutation::{Mutator, choose, insert_block};
use crate::search::pick;
use crate::search::rules::VisitedStates;
use crate::tools::edit::{Parameters, Path, leaves, replaced, with_rounded_numbers};

/// How many random rules the common mutations can take their parts from, for each mutant and at most.
const DONORS_PER_MUTANT: usize = 4;
const MAX_DONORS: usize = 400;
/// How often a mutant has a second mutation.
const DOUBLE_SHARE: f64 = 0.2;

/// Trees of one random rule and a last action, for that many `mutants`.
pub(super) fn donors(
    visited: &VisitedStates,
    mutants: usize,
    actions: &[&Leaf],
    random: &mut Random,
) -> Vec<Tree> {
    (0..MAX_DONORS.min(DONORS_PER_MUTANT * mutants))
        .map(|_| visited.tree(1, actions, random))
        .collect()
}

pub(super) struct PlainMutator<'a> {
    pub visited: &'a VisitedStates<'a>,
    /// Does the mutations that suit any game, with plain [`donors`].
    pub common: Mutator<'a>,
    /// How often a mutation is simply one more rule.
    pub new_rule_share: f64,
}

impl PlainMutator<'_> {
    /// One or two random mutations, if those that are drawn apply.
    pub fn mutate(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let once = self.mutate_once(tree, random)?;
        match random.chance(DOUBLE_SHARE) {
            true => self.mutate_once(&once, random),
            false => Some(once),
        }
    }

    fn mutate_once(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        if self.new_rule_share > 0.0 && random.chance(self.new_rule_share) {
            return insert_block(tree, pick(self.common.random_trees, random), random);
        }
        match random.below(12) {
            0 | 1 => self.move_number(tree, random),
            2 => self.swap_measure(tree, random),
            3 => self.split_block(tree, random),
            4 => self
                .common
                .guard_block(tree, pick(self.common.random_trees, random), random)
                .map(|it| it.folded()),
            5 => self.subtract_measure(tree, random),
            6 => self.make_plain(tree, random),
            _ => self.common.mutate(tree, random),
        }
    }

    /// One real number takes a step of a random size.
    fn move_number(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let parameters = Parameters::of(tree, self.common.vocabulary);
        let mut offsets = vec![0.0; parameters.count()];
        *choose(&mut offsets, random)? = normal(random) * *pick(&[0.1, 0.3, 1.0], random);
        Some(with_rounded_numbers(
            &parameters.with_offsets(&offsets),
            3,
            self.common.vocabulary,
        ))
    }

    /// A measure gives way to a similar one.
    fn swap_measure(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let has_terms = |(leaf, _): &(&Node, _)| leaf.exprs().iter().any(|it| !it.is_constant());
        let (leaf, path) = choose(leaves(tree).into_iter().filter(has_terms), random)?;
        let mut leaf = leaf.clone();
        let expr = choose(leaf.exprs_mut(), random)?;
        let index = choose(0..expr.terms.len(), random)?;
        let other = self
            .visited
            .similar_measure(expr.terms[index].measure()?, random)?;
        if expr.measures().contains(&other) {
            return None;
        }
        expr.terms[index].operand = Operand::Measure(other.to_owned());
        Some(replaced(tree, &path, leaf))
    }

    /// A threshold becomes a difference with a similar measure, and agrees with it in some visited state.
    fn subtract_measure(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let (mut leaf, path) = comparison(tree, |expr| expr.terms.len() == 1, random)?;
        let expr = &mut leaf.exprs_mut()[0];
        let (weight, other) = (
            expr.terms[0].weight,
            self.visited
                .similar_measure(expr.terms[0].measure()?, random)?,
        );
        expr.terms.push(Term::new(-weight, other));
        expr.constant += weight * self.visited.some_value(other, random)?;
        Some(with_rounded_numbers(
            &replaced(tree, &path, leaf),
            3,
            self.common.vocabulary,
        ))
    }

    /// A long sum becomes its first two terms, which are the weightiest, with equal weights.
    fn make_plain(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let (mut leaf, path) = comparison(tree, |expr| expr.terms.len() > 2, random)?;
        let expr = &mut leaf.exprs_mut()[0];
        for dropped in expr.terms.split_off(2) {
            expr.constant +=
                dropped.weight * self.visited.some_value(dropped.measure()?, random)?;
        }
        expr.terms[1].weight = expr.terms[0].weight.copysign(expr.terms[1].weight);
        Some(with_rounded_numbers(
            &replaced(tree, &path, leaf),
            3,
            self.common.vocabulary,
        ))
    }

    /// A block becomes two, for the two sides of a new condition, and one of them changes.
    fn split_block(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let mut blocks = tree.blocks().to_vec();
        let index = choose(0..blocks.len().saturating_sub(1), random)?;
        let alone = tree.with_root(blocks[index].clone());
        let changed = match random.chance(0.6) {
            true => self.swap_measure(&alone, random)?,
            false => self.move_number(&alone, random)?,
        };
        let guard = self.visited.conditions(1, random).pop()?;
        let opposite = match guard.clone() {
            Node::Comparison { expr, relation } if relation.is_strict() => Node::Comparison {
                expr,
                relation: relation.flipped(),
            },
            other => Node::Non(Box::new(other)),
        };
        let halves = [(guard, changed), (opposite, alone)];
        blocks.splice(
            index..=index,
            halves.map(|(test, block)| Node::Sequence(vec![test, block.root().clone()])),
        );
        Some(tree.with_blocks(blocks).folded())
    }
}

/// One of the tree's comparisons of real numbers whose expression `suits`.
fn comparison(
    tree: &Tree,
    suits: impl Fn(&Expr) -> bool,
    random: &mut Random,
) -> Option<(Node, Path)> {
    let is_wanted = |(leaf, _): &(&Node, Path)| matches!(leaf, Node::Comparison { expr, relation } if relation.is_strict() && suits(expr));
    choose(leaves(tree).into_iter().filter(is_wanted), random)
        .map(|(leaf, path)| (leaf.clone(), path))
}
