//! The ways in which designers make an opponent weaker, as parts of its tree: a slip, a late reaction and short sight.

use niwaki_bt::syntax::{Expr, Operand, Relation, Term};
use niwaki_bt::{LeafKind, Node, Tree, Vocabulary};
use niwaki_ge::Random;

use crate::chance::{choose, pick};
use crate::edit::{leaves, region_of, replaced, rule, spliced};

/// The chances with which a slip is first tried. Tuning then moves them.
const SLIPS: [f64; 5] = [0.05, 0.1, 0.2, 0.3, 0.5];
/// The ticks of a delay, and the cells of short sight.
const STRENGTHS: [f64; 5] = [1.0, 2.0, 3.0, 4.0, 6.0];

/// `tree` with one more handicap, if the one that is drawn applies.
pub(super) fn with_handicap(
    tree: &Tree,
    vocabulary: &Vocabulary,
    random: &mut Random,
) -> Option<Tree> {
    let is_action = |node: &Node| {
        vocabulary
            .leaf_of(node)
            .is_some_and(|it| it.kind() == LeafKind::Action)
    };
    let (first, blocks) = (tree.kept_blocks().len(), tree.blocks());
    let (slip, strength) = (*pick(&SLIPS, random), *pick(&STRENGTHS, random));
    let index = choose(first..blocks.len().checked_sub(1)?, random)?;
    let with_block = |block: Node| Some(spliced(tree, index..index + 1, [block]));
    match random.below(5) {
        // Now and then it takes another of its actions.
        0 => {
            let action = choose(
                leaves(tree).into_iter().filter(|it| is_action(it.0)),
                random,
            )?
            .0;
            Some(spliced(
                tree,
                first..first,
                [Node::Chance(slip, Box::new(action.clone()))],
            ))
        }
        // Now and then it overlooks a rule.
        1 => with_block(Node::Chance(1.0 - slip, Box::new(blocks[index].clone()))),
        // It needs a pause between two uses of a rule.
        2 => with_block(Node::Cooldown(
            strength as u32,
            Box::new(blocks[index].clone()),
        )),
        3 => {
            let (condition, path) = choose(leaves(tree), random)?;
            Some(replaced(
                tree,
                &path,
                delayed(condition, strength, vocabulary)?,
            ))
        }
        _ => with_block(short_sighted(&blocks[index], strength, vocabulary)?),
    }
}

fn comparison(operand: Operand, relation: Relation, bound: f64) -> Node {
    Node::Comparison {
        expr: Expr::new(vec![Term::of(1.0, operand)], -bound),
        relation,
    }
}

/// A condition that holds once `condition` has held for more than so many ticks: `since(Hp > 5) > 2` for `Hp <= 5`.
fn delayed(condition: &Node, ticks: f64, vocabulary: &Vocabulary) -> Option<Node> {
    let opposite = match condition {
        _ if region_of(condition).is_some() => comparison(
            Operand::Count(Box::new(region_of(condition)?.clone())),
            Relation::Less,
            1.0,
        ),
        Node::Comparison { expr, relation }
            if expr.terms.iter().all(|it| it.measure().is_some()) =>
        {
            let relation = match relation {
                Relation::Greater => Relation::AtMost,
                Relation::Less => Relation::AtLeast,
                Relation::AtMost => Relation::Greater,
                Relation::AtLeast => Relation::Less,
                _ => return None,
            };
            Node::Comparison {
                expr: expr.clone(),
                relation,
            }
        }
        _ => {
            let flag = condition
                .name()
                .filter(|it| vocabulary.measure_index(it).is_some())?;
            comparison(Operand::Measure(flag.to_owned()), Relation::Less, 1.0)
        }
    };
    Some(comparison(
        Operand::Since(Box::new(opposite)),
        Relation::Greater,
        ticks,
    ))
}

/// `block`, but only while the kind of thing that it is about is within that distance.
fn short_sighted(block: &Node, distance: f64, vocabulary: &Vocabulary) -> Option<Node> {
    let text = block.to_string();
    let words = Vec::from_iter(text.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let kind = vocabulary
        .world()?
        .kinds
        .iter()
        .find(|it| words.contains(&&*it.name))?;
    let measure = format!("{}.Distance", kind.name);
    vocabulary.measure_index(&measure)?;
    Some(rule(
        vec![comparison(
            Operand::Measure(measure),
            Relation::AtMost,
            distance,
        )],
        block.clone(),
    ))
}
