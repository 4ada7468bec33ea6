//! Makes a tree's numbers short enough to read.

use niwaki_bt::syntax::{Expr, Node, Relation, Term};
use niwaki_bt::{Tree, Vocabulary};

use super::scale::{Scale, span_of, unit_of};
use super::{leaves, node_at};

/// The tree with its numbers rounded to that many digits. Each comparison begins with its
/// weightiest measure, whose weight is 1.
pub(crate) fn rounded(tree: &Tree, digits: usize, vocabulary: &Vocabulary) -> Tree {
    let mut root = tree.root_node().clone();
    for (_, path) in leaves(tree.root_node()) {
        let leaf = node_at(&mut root, &path);
        if let Node::Comparison { expr, relation } = leaf {
            normalise(expr, relation, vocabulary);
        }
        for argument in 0..leaf.exprs().len() {
            let is_plain = leaf.exprs()[argument].terms.is_empty();
            if is_plain && span_of(leaf, argument, vocabulary).is_whole {
                continue;
            }
            let unit = unit_of(leaf, argument, vocabulary);
            let expr = &mut leaf.exprs_mut()[argument];
            for term in &mut expr.terms {
                let (scale, exact) = (Scale::of(&term.measure, vocabulary), term.weight);
                term.weight = round(exact, digits, unit / scale.unit);
                expr.constant += (exact - term.weight) * scale.centre;
            }
            expr.constant = round(expr.constant, digits, unit);
        }
    }
    tree.with_root_node(root)
}

/// Sorts a comparison's terms by their effect, and divides it by the first weight.
fn normalise(expr: &mut Expr, relation: &mut Relation, vocabulary: &Vocabulary) {
    let effect = |term: &Term| (term.weight * Scale::of(&term.measure, vocabulary).unit).abs();
    expr.terms.sort_by(|a, b| effect(b).total_cmp(&effect(a)));
    let first = expr.terms.first().map_or(0.0, |term| term.weight);
    if first == 0.0 {
        return;
    }
    expr.terms.iter_mut().for_each(|term| term.weight /= first);
    expr.constant /= first;
    *relation = match (*relation == Relation::Greater) == (first > 0.0) {
        true => Relation::Greater,
        false => Relation::Less,
    };
}

/// A number that is far larger than `unit` keeps more digits, and one far smaller fewer.
fn round(value: f64, digits: usize, unit: f64) -> f64 {
    let magnitude = |value: f64| libm::log10(value.abs()).floor();
    let leading = magnitude(value).clamp(magnitude(unit) - 1.0, magnitude(unit) + 1.0);
    let decimals = digits as f64 - 1.0 - leading;
    let text = match decimals < 0.0 {
        true => format!("{:.0}e{}", value / libm::exp10(-decimals), -decimals),
        false => format!("{value:.*}", decimals.min(300.0) as usize),
    };
    text.parse().unwrap_or(value) + 0.0
}
