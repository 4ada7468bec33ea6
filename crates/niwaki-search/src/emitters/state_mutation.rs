//! Mutations whose new conditions are drawn from where a tree really goes.

use niwaki_bt::syntax::{Operand, Term};
use niwaki_bt::{Node, Tree};
use niwaki_ge::Random;

use crate::chance::{choose, normal, pick};
use crate::edit::{
    Parameters, Path, leaves, mirror_image, region_of, replaced, reshaped_boxes, rule, spliced,
    with_images_in_step, with_rounded_numbers,
};
use crate::fit::VisitedStates;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StateMutation {
    /// A random rule comes in, or takes another's place.
    InsertRule,
    /// So do a rule and its mirror image.
    InsertMirroredRules,
    /// A block gets its mirror image next to it.
    MirrorBlock,
    /// A box changes, and so does its mirror image in a neighbouring block.
    ReshapeBox,
    /// One real number takes a step of a random size.
    MoveNumber,
    /// A measure gives way to a similar one.
    SwapMeasure,
    /// A threshold becomes a difference with a similar measure, and agrees with it in some visited state.
    SubtractMeasure,
    /// A block becomes two, for the two sides of a new condition, and one of them changes.
    SplitBlock,
    /// A comparison gains a term.
    AddTerm,
}

impl StateMutation {
    /// `None` if it does not apply.
    pub fn apply(self, tree: &Tree, visited: &VisitedStates, random: &mut Random) -> Option<Tree> {
        let (vocabulary, blocks) = (visited.observed.vocabulary, tree.blocks());
        let (index, axis) = (choose(0..blocks.len(), random)?, random.below(2));
        match self {
            Self::InsertRule | Self::InsertMirroredRules => {
                let mut rules = vec![visited.rule(random)];
                if self == Self::InsertMirroredRules {
                    rules.push(mirror_image(&rules[0], axis, vocabulary)?);
                }
                // Early places are likelier, since a late rule is seldom asked.
                let index = index.min(random.below(blocks.len()));
                Some(spliced(
                    tree,
                    index..index + usize::from(random.chance(0.15)),
                    rules,
                ))
            }
            Self::MirrorBlock => {
                let image = mirror_image(&blocks[index], axis, vocabulary)
                    .filter(|it| !blocks.contains(it))?;
                Some(spliced(tree, index..index, [image]))
            }
            Self::ReshapeBox => {
                let (leaf, path) = choose(
                    leaves(tree)
                        .into_iter()
                        .filter(|it| region_of(it.0).is_some()),
                    random,
                )?;
                let reshaped = replaced(
                    tree,
                    &path,
                    choose(reshaped_boxes(leaf, visited.observed.cell), random)?,
                );
                Some(
                    with_images_in_step(&reshaped, tree, vocabulary)
                        .filter(|_| random.chance(0.7))
                        .unwrap_or(reshaped),
                )
            }
            Self::MoveNumber => {
                let parameters = Parameters::of(tree, vocabulary);
                let mut offsets = vec![0.0; parameters.count()];
                *choose(&mut offsets, random)? = normal(random) * *pick(&[0.05, 0.15, 0.5], random);
                Some(with_rounded_numbers(
                    &parameters.with_offsets(&offsets),
                    3,
                    vocabulary,
                ))
            }
            Self::AddTerm => {
                let (leaf, path) = choose(leaves(tree), random)?;
                let longer = visited.with_a_term(leaf, choose(visited.real_columns(), random)?)?;
                Some(replaced(tree, &path, choose(longer, random)?))
            }
            Self::SwapMeasure => swap_measure(tree, visited, random),
            Self::SubtractMeasure => subtract_measure(tree, visited, random),
            Self::SplitBlock => {
                let alone = tree.with_root(blocks[index].clone());
                let changed = pick(&[Self::SwapMeasure, Self::MoveNumber], random)
                    .apply(&alone, visited, random)?;
                let guard = visited.conditions(1, random).pop()?;
                let opposite = match guard.clone() {
                    Node::Comparison { expr, relation }
                        if relation.is_strict() && guard.as_test().is_none() =>
                    {
                        Node::Comparison {
                            expr,
                            relation: relation.flipped(),
                        }
                    }
                    other => Node::Non(Box::new(other)),
                };
                let halves = [(guard, changed), (opposite, alone)]
                    .map(|(test, block)| rule(vec![test], block.root().clone()));
                Some(spliced(tree, index..index + 1, halves).folded())
            }
        }
    }
}

fn swap_measure(tree: &Tree, visited: &VisitedStates, random: &mut Random) -> Option<Tree> {
    let has_terms = |(leaf, _): &(&Node, _)| leaf.exprs().iter().any(|it| !it.is_constant());
    let (leaf, path) = choose(leaves(tree).into_iter().filter(has_terms), random)?;
    let mut leaf = leaf.clone();
    let expr = choose(leaf.exprs_mut(), random)?;
    let index = choose(0..expr.terms.len(), random)?;
    let other = visited
        .similar_measure(expr.terms[index].measure()?, random)
        .filter(|it| !expr.measures().contains(it))?;
    expr.terms[index].operand = Operand::Measure(other.to_owned());
    Some(replaced(tree, &path, leaf))
}

fn subtract_measure(tree: &Tree, visited: &VisitedStates, random: &mut Random) -> Option<Tree> {
    let is_threshold = |(leaf, _): &(&Node, Path)| matches!(leaf, Node::Comparison { expr, relation } if relation.is_strict() && expr.terms.len() == 1);
    let (leaf, path) = choose(leaves(tree).into_iter().filter(is_threshold), random)?;
    let mut leaf = leaf.clone();
    let expr = &mut leaf.exprs_mut()[0];
    let (weight, other) = (
        expr.terms[0].weight,
        visited.similar_measure(expr.terms[0].measure()?, random)?,
    );
    expr.terms.push(Term::new(-weight, other));
    expr.constant += weight * visited.some_value(other, random)?;
    Some(with_rounded_numbers(
        &replaced(tree, &path, leaf),
        3,
        visited.observed.vocabulary,
    ))
}
