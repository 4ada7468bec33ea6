//! The changes that make a tree smaller.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Tree, Vocabulary};

use super::boxes::plainer_boxes;
use super::rounding::with_decimals;
use super::scale::Scale;
use super::{Path, adds_bare_condition, complexity, leaves, nodes, replaced, without_detour};

/// One such change: a smaller node takes the place of the one at a path.
pub(crate) struct Cut {
    path: Path,
    pub replacement: Node,
    /// Whether it drops one term of an expression.
    pub drops_term: bool,
}

/// Every cut: from the top down so that whole blocks go first, later children before the earlier
/// ones that may hide them, and then the terms, the least weighty first.
pub(crate) fn cuts_of(tree: &Tree, vocabulary: &Vocabulary) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for (node, path) in nodes(tree) {
        cuts.extend(smaller_forms(node).into_iter().map(|replacement| Cut {
            path: path.clone(),
            replacement,
            drops_term: false,
        }));
    }
    let mut terms = Vec::new();
    for (leaf, path) in leaves(tree) {
        for (share, replacement) in without_a_term(leaf, vocabulary) {
            let cut = Cut {
                path: path.clone(),
                replacement,
                drops_term: true,
            };
            terms.push((share, cut));
        }
    }
    terms.sort_by(|a, b| a.0.total_cmp(&b.0));
    cuts.extend(terms.into_iter().map(|(_, cut)| cut));
    cuts
}

/// The plain form of a reactive node, a box or a path, and then the node's only child, or the node without each child.
fn smaller_forms(node: &Node) -> Vec<Node> {
    let plain = node.is_reactive().then(|| node.with_reactivity_toggled());
    let mut forms = Vec::from_iter(plain.flatten());
    forms.extend(plainer_boxes(node).into_iter().chain(without_detour(node)));
    if let Node::OneOf {
        measure,
        values,
        is_negated,
    } = node
    {
        let without = |index| Node::OneOf {
            measure: measure.clone(),
            values: [&values[..index], &values[index + 1..]].concat(),
            is_negated: *is_negated,
        };
        forms.extend((0..values.len()).filter(|_| values.len() > 1).map(without));
    }
    match node.children() {
        [only] => forms.push(only.clone()),
        children => forms.extend((0..children.len()).rev().map(|index| {
            node.with_children([&children[..index], &children[index + 1..]].concat())
        })),
    }
    forms
}

/// The leaf without each term in turn, and the term's share of its expression's spread.
fn without_a_term(leaf: &Node, vocabulary: &Vocabulary) -> Vec<(f64, Node)> {
    let (mut forms, fewest_terms) = (Vec::new(), usize::from(leaf.is_comparison()));
    let exprs = leaf.exprs().iter().enumerate();
    for (argument, expr) in exprs.filter(|(_, expr)| expr.terms.len() > fewest_terms) {
        for (index, term) in expr.terms.iter().enumerate() {
            let (scale, mut smaller) = (Scale::of_term(term, vocabulary), leaf.clone());
            let shorter = &mut smaller.exprs_mut()[argument];
            shorter.terms.remove(index);
            // The sum would else end in the noise of floats, as in 0.06199999999999999.
            shorter.constant = with_decimals(shorter.constant + term.weight * scale.centre, 12.0);
            let share = (term.weight * scale.unit).abs() / Scale::spread(expr, vocabulary);
            forms.push((share, smaller));
        }
    }
    forms
}

impl Cut {
    /// The folded result, unless it is no smaller or hides an action that `tree` names.
    pub fn apply(&self, tree: &Tree, vocabulary: &Vocabulary) -> Option<Tree> {
        let cut = replaced(tree, &self.path, self.replacement.clone());
        if_smaller(cut, tree, vocabulary)
    }
}

/// `edited`, folded and with its idle action written in, if that is smaller than `tree`, has its `keep`s, and names
/// every action that it takes whenever `tree` does.
pub(crate) fn if_smaller(edited: Tree, tree: &Tree, vocabulary: &Vocabulary) -> Option<Tree> {
    let edited = edited.folded().completed(vocabulary).folded();
    let hides_action = edited.may_idle(vocabulary) && !tree.may_idle(vocabulary)
        || adds_bare_condition(&edited, tree, vocabulary);
    (complexity(&edited) < complexity(tree) && !hides_action && edited.keeps_rules_of(tree))
        .then_some(edited)
}

#[cfg(test)]
mod tests {
    use super::*;
    use niwaki_play::{Action, Interface, Kind, WorldBuilder};

    #[test]
    fn a_path_can_stop_avoiding() {
        let world = WorldBuilder::default()
            .map()
            .kind(Kind::new("Rat"))
            .step("Left", [-1.0, 0.0]);
        let game = Interface::new(
            Vec::new(),
            vec![Action::new("Left", "it")],
            None,
            Some(&world),
        )
        .unwrap();
        let parse = |text| Tree::parse(text, game.vocabulary()).unwrap();
        for (long, short) in [
            ("flee(Rat, avoiding: Rat)", "flee(Rat)"),
            ("explore(avoiding: Rat)", "explore"),
        ] {
            let cuts = cuts_of(&parse(long), game.vocabulary());
            let cut = cuts
                .iter()
                .find_map(|it| it.apply(&parse(long), game.vocabulary()));
            assert_eq!(
                cut.map(|it| it.root().clone()),
                Some(parse(short).root().clone())
            );
        }
    }
}
