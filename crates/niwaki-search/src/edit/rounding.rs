//! Makes a tree's numbers short, and its conditions plain.

use niwaki_bt::syntax::{Expr, Node, Relation, Term};
use niwaki_bt::{Reading, Tree, Vocabulary};

use super::scale::{Scale, span_of, unit_of};
use super::{has_whole_bound, node_at, nodes};

/// The tree with its numbers rounded to that many digits, and its comparisons in their plainest form.
/// Each begins with its weightiest measure, a flag stands alone, and whole numbers have whole bounds.
pub(crate) fn rounded(tree: &Tree, digits: usize, vocabulary: &Vocabulary) -> Tree {
    with_nodes_changed(tree, |node| {
        sort_terms(node, vocabulary);
        round_numbers(node, digits, vocabulary);
        if let Some(plain) = on_whole_numbers(node, vocabulary) {
            *node = plain;
        }
    })
}

/// The tree with the same nodes and terms, and its numbers rounded to that many digits.
pub(crate) fn with_rounded_numbers(tree: &Tree, digits: usize, vocabulary: &Vocabulary) -> Tree {
    with_nodes_changed(tree, |node| round_numbers(node, digits, vocabulary))
}

pub(crate) fn without_zero_terms(tree: &Tree) -> Tree {
    with_nodes_changed(tree, |node| {
        node.exprs_mut()
            .iter_mut()
            .for_each(|it| it.terms.retain(|it| it.weight != 0.0))
    })
}

fn with_nodes_changed(tree: &Tree, change: impl Fn(&mut Node)) -> Tree {
    let mut root = tree.root().clone();
    for (_, path) in nodes(tree) {
        change(node_at(&mut root, &path));
    }
    tree.with_root(root)
}

/// Sorts a comparison's terms by their effect, and makes the first weight positive.
fn sort_terms(node: &mut Node, vocabulary: &Vocabulary) {
    if let Node::Comparison { expr, relation } = node {
        let effect = |term: &Term| (term.weight * Scale::of_term(term, vocabulary).unit).abs();
        expr.terms.sort_by(|a, b| effect(b).total_cmp(&effect(a)));
        if expr.terms.first().is_some_and(|term| term.weight < 0.0) {
            expr.numbers_mut().for_each(|number| *number = -*number);
            *relation = relation.flipped();
        }
    }
}

/// A comparison is first divided by the size of its first weight.
fn round_numbers(node: &mut Node, digits: usize, vocabulary: &Vocabulary) {
    match node {
        Node::Chance(probability, _) => *probability = round(*probability, 2, 0.1),
        _ if has_whole_bound(node, vocabulary) => return,
        Node::Comparison { expr, .. } => {
            let first = expr.terms.first().map_or(0.0, |term| term.weight.abs());
            expr.numbers_mut()
                .filter(|_| first > 0.0)
                .for_each(|number| *number /= first);
        }
        _ => {}
    }
    for argument in 0..node.exprs().len() {
        let is_plain = node.exprs()[argument].terms.is_empty();
        if is_plain && span_of(node, argument, vocabulary).is_whole {
            continue;
        }
        let unit = unit_of(
            node,
            argument,
            Scale::spread(&node.exprs()[argument], vocabulary),
            vocabulary,
        );
        let expr = &mut node.exprs_mut()[argument];
        for term in &mut expr.terms {
            let (scale, exact) = (Scale::of_term(term, vocabulary), term.weight);
            term.weight = round(exact, digits, unit / scale.unit);
            if expr.constant != 0.0 {
                expr.constant += (exact - term.weight) * scale.centre;
            }
        }
        expr.constant = round(expr.constant, digits, unit);
    }
}

/// A threshold on a measure as a comparison: `AngleAbove(0.1)` as `Angle > 0.1`.
pub(crate) fn as_comparison(leaf: &Node, vocabulary: &Vocabulary) -> Option<Node> {
    let (measure, relation) = match vocabulary.leaf_of(leaf)?.reading()? {
        Reading::Above(measure) => (measure, Relation::Greater),
        Reading::Below(measure) => (measure, Relation::Less),
        _ => return None,
    };
    vocabulary.measure_index(measure)?;
    let threshold = leaf.exprs().first().filter(|it| it.terms.is_empty())?;
    let expr = Expr::new(vec![Term::new(1.0, measure)], -threshold.constant);
    Some(Node::Comparison { expr, relation })
}

/// `Cell > 13.5` as `Cell >= 14`, and `Sees > 0.5` as `Sees`.
fn on_whole_numbers(node: &Node, vocabulary: &Vocabulary) -> Option<Node> {
    let node = as_comparison(node, vocabulary).unwrap_or_else(|| node.clone());
    let Node::Comparison { mut expr, relation } = node else {
        return None;
    };
    let is_whole = |term: &Term| term.weight.fract() == 0.0 && term.measure().is_some();
    if expr.is_constant()
        || !vocabulary.has_whole_measures(&expr)
        || !expr.terms.iter().all(is_whole)
    {
        return None;
    }
    let (relation, bound) = match relation {
        Relation::Greater => (Relation::AtLeast, (-expr.constant).floor() + 1.0),
        Relation::Less => (Relation::AtMost, (-expr.constant).ceil() - 1.0),
        relation => (relation, -expr.constant),
    };
    expr.constant = -bound;
    if let [term] = &expr.terms[..]
        && let Some(flag) = vocabulary.leaf(term.measure()?)
        && matches!(flag.reading(), Some(Reading::Holds(_)))
    {
        let flag = Node::named(flag.name());
        return Some(
            match [0.0, 1.0].map(|value| relation.holds(term.weight * value - bound)) {
                [false, true] => flag,
                [true, false] => Node::Non(Box::new(flag)),
                [true, true] => Node::Sequence(Vec::new()),
                [false, false] => Node::Selector(Vec::new()),
            },
        );
    }
    Some(Node::Comparison { expr, relation })
}

/// A number that is far larger than `unit` keeps more digits, and one far smaller fewer.
fn round(value: f64, digits: usize, unit: f64) -> f64 {
    let magnitude = |value: f64| libm::log10(value.abs()).floor();
    let leading = magnitude(value).clamp(magnitude(unit) - 1.0, magnitude(unit) + 1.0);
    with_decimals(value, digits as f64 - 1.0 - leading)
}

/// `value` rounded to that many decimals, which may be fewer than none.
pub(crate) fn with_decimals(value: f64, decimals: f64) -> f64 {
    // Powers of ten up to the 22nd are exact, so the result is the float that its digits stand for.
    let power = (0..decimals.abs().min(300.0) as u32).fold(1.0, |power: f64, _| power * 10.0);
    let rounded = match decimals < 0.0 {
        true => (value / power).round() * power,
        false => (value * power).round() / power,
    };
    if rounded.is_finite() {
        rounded + 0.0
    } else {
        value
    }
}
