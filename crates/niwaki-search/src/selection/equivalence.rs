//! Makes a tree smaller without changing the choices that it makes in the states that it visits.
//!
//! In a noisy game, two trees that play alike still score differently. Scores would therefore reject
//! some harmless cuts by luck, and leave redundant rules in the result. Choices have no such noise.

use niwaki_bt::syntax::{Category, Expr, Node, Operand, Relation, Term};
use niwaki_bt::{Tree, Vocabulary};
use niwaki_support::{Deadline, Error};

use crate::context::Context;
use crate::edit::{complexity, count_numbers, cuts_of, is_game_of_measures, leaves, replaced};
use crate::fit::{Demonstration, Examples, SizeLimits, fit};

/// How many visited states the choices are compared in.
const STATES: usize = 2000;
/// A tree that is fitted anew may choose differently in this share of them, since its thresholds are
/// only estimates.
const MAX_REFIT_ERROR: f64 = 0.002;

impl Context<'_> {
    /// The smallest tree that it finds to make the same choices as `tree`, in the states that that visits.
    /// In a deterministic game that is `tree`, since scores show a tie there.
    pub(crate) fn smallest_equivalent(&mut self, tree: &Tree) -> Result<Tree, Error> {
        let vocabulary = self.vocabulary;
        if !self.is_noisy() || !is_game_of_measures(vocabulary) {
            return Ok(tree.clone());
        }
        let examples = Examples::of(&self.trace_steps(tree, STATES)?, vocabulary);
        if examples.rows.len() < STATES / 2 {
            return Ok(tree.clone());
        }
        let pruned = without_redundant_parts(tree.clone(), &examples, vocabulary)?;
        match self.settings.linear {
            true => refitted(pruned, &examples, vocabulary, self.budget.deadline()),
            false => Ok(pruned),
        }
    }
}

/// `tree` after every cut that changes none of its choices in `examples`, which are of its own play.
fn without_redundant_parts(
    mut tree: Tree,
    examples: &Examples,
    vocabulary: &Vocabulary,
) -> Result<Tree, Error> {
    // A state alone does not tell what a block with a memory does. So those blocks and the ones before them stay, and the
    // states in which they may have acted are left out.
    let fixed = tree.blocks()[..tree
        .blocks()
        .iter()
        .rposition(has_memory)
        .map_or(0, |it| it + 1)]
        .to_vec();
    let may_be_theirs = |row: &Demonstration| {
        let name = vocabulary.leaves()[row.action.leaf].name();
        fixed
            .iter()
            .flat_map(Node::walk)
            .any(|it| it.name() == Some(name))
    };
    let mut likenesses = examples
        .likeness_by_row(&tree.completed(vocabulary), vocabulary)?
        .into_iter();
    let examples = examples
        .filtered(|row| likenesses.next().is_some_and(|it| it.error == 0.0) || !may_be_theirs(row));
    let own_error = examples.likeness(&tree, vocabulary)?.error;
    // Nor does it tell what a timer or a chance does.
    if own_error > MAX_REFIT_ERROR {
        return Ok(tree);
    }
    let first_equivalent = |candidates: Vec<Tree>| {
        for candidate in candidates
            .into_iter()
            .filter(|it| it.blocks().starts_with(&fixed))
        {
            if examples.likeness(&candidate, vocabulary)?.error <= own_error {
                return Ok(Some(candidate));
            }
        }
        Ok::<_, Error>(None)
    };
    while let Some(smaller) = first_equivalent(smaller_trees(&tree, vocabulary))? {
        tree = smaller;
    }
    Ok(tree)
}

fn has_memory(block: &Node) -> bool {
    let mut terms = block.walk().flat_map(Node::exprs).flat_map(|it| &it.terms);
    terms.any(|it| matches!(it.operand, Operand::Change(_) | Operand::Since(_)))
}

/// Each cut of `tree`, and then each way to let one rule do the work of another block, which goes.
fn smaller_trees(tree: &Tree, vocabulary: &Vocabulary) -> Vec<Tree> {
    let after_cuts = |tree: &Tree, count: usize| {
        let cuts = cuts_of(tree, vocabulary).into_iter().take(count);
        Vec::from_iter(cuts.filter_map(|cut| cut.apply(tree, vocabulary)))
    };
    let mut trees = after_cuts(tree, usize::MAX);
    for wider in with_an_equality_widened(tree) {
        // The cuts of whole blocks come first.
        trees.extend(after_cuts(&wider, tree.blocks().len()));
    }
    trees
}

/// `tree` with each `==` in turn as `>=`, and as `<=`.
fn with_an_equality_widened(tree: &Tree) -> Vec<Tree> {
    let mut trees = Vec::new();
    for (leaf, path) in leaves(tree) {
        if let Some(expr) = equated_with_zero(leaf) {
            trees.extend([Relation::AtLeast, Relation::AtMost].map(|relation| {
                let expr = expr.clone();
                replaced(tree, &path, Node::Comparison { expr, relation })
            }));
        }
    }
    trees
}

/// The expression that `leaf` asks to be 0, if it is an `==` between numbers.
fn equated_with_zero(leaf: &Node) -> Option<Expr> {
    match leaf {
        Node::Comparison {
            expr,
            relation: Relation::Equal,
        } => Some(expr.clone()),
        Node::OneOf {
            measure,
            values,
            is_negated: false,
        } => match values[..] {
            [Category::Number(value)] => {
                Some(Expr::new(vec![Term::new(1.0, measure)], 0.0 - value as f64))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The smallest tree that is fitted to `examples` and agrees with them, or `tree` if that is no larger.
fn refitted(
    tree: Tree,
    examples: &Examples,
    vocabulary: &Vocabulary,
    deadline: Deadline,
) -> Result<Tree, Error> {
    let limits = SizeLimits {
        blocks: tree.blocks().len(),
        numbers: count_numbers(&tree),
        size: complexity(&tree),
    };
    let mut best = tree;
    for fitted in fit(examples, vocabulary, limits, deadline)? {
        let fitted = fitted.completed(vocabulary);
        if complexity(&fitted) < complexity(&best)
            && fitted.keeps_rules_of(&best)
            && examples.likeness(&fitted, vocabulary)?.error <= MAX_REFIT_ERROR
        {
            best = fitted;
        }
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    use niwaki_play::{Action, Interface, Measure, TakenAction};

    /// In the examples, the player shoots whenever it has one of these amounts of ammunition.
    fn assert_becomes(shoots_with: &[u8], given: &str, expected: &str) {
        let measures = vec![Measure::whole("Ammo", "", 0..=3)];
        let actions = ["Shoot", "Reload"].map(|name| Action::new(name, "").one_step());
        let game = Interface::new(measures, actions.into(), Some("Reload"), None).unwrap();
        let vocabulary = game.vocabulary();
        let row = |ammo: u8| {
            let name = match shoots_with.contains(&ammo) {
                true => "Shoot",
                false => "Reload",
            };
            let leaf = vocabulary.leaves().iter().position(|it| it.name() == name);
            Demonstration {
                state: vec![ammo.into()],
                nearby: Vec::new(),
                action: TakenAction {
                    leaf: leaf.unwrap(),
                    numbers: Vec::new(),
                },
                failed: Vec::new(),
                episode: 0,
            }
        };
        let examples = Examples {
            measures: vec!["Ammo".to_owned()],
            rows: (0..=3).map(row).collect(),
            cell: None,
        };
        let parse = |text| Tree::parse(text, vocabulary).unwrap();
        let pruned = without_redundant_parts(parse(given), &examples, vocabulary).unwrap();
        assert_eq!(pruned.to_string(), parse(expected).to_string());
    }

    #[test]
    fn rules_for_neighbouring_values_become_one() {
        assert_becomes(
            &[1, 2, 3],
            "selector { sequence { Ammo >= 3 Shoot } sequence { Ammo == 1 Shoot }
                sequence { Ammo == 2 Shoot } Reload }",
            "selector { sequence { Ammo >= 1 Shoot } Reload }",
        );
    }

    #[test]
    fn a_rule_that_an_earlier_one_hides_goes() {
        assert_becomes(
            &[2, 3],
            "selector { sequence { Ammo >= 2 Shoot } sequence { Ammo >= 3 Reload } Reload }",
            "selector { sequence { Ammo >= 2 Shoot } Reload }",
        );
    }

    #[test]
    fn a_rule_with_a_memory_stays_and_those_behind_it_are_pruned() {
        let first = "sequence { (change(Ammo) > 1) Reload }";
        assert_becomes(
            &[2, 3],
            &format!(
                "selector {{ {first} sequence {{ Ammo >= 2 Shoot }} sequence {{ Ammo >= 3 Reload }} Reload }}"
            ),
            &format!("selector {{ {first} sequence {{ Ammo >= 2 Shoot }} Reload }}"),
        );
    }

    #[test]
    fn rules_with_a_gap_between_them_stay() {
        let tree = "selector { sequence { Ammo == 1 Shoot } sequence { Ammo == 3 Shoot } Reload }";
        assert_becomes(&[1, 3], tree, tree);
    }
}
