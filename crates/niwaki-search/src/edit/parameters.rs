//! A tree's real numbers as a vector, for a numerical optimiser.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Span, Tree, Vocabulary};

use super::scale::{Scale, span_of, unit_of};
use super::{Path, has_whole_bound, node_at, nodes};

/// One real number of a tree, and how an offset of 1 changes it.
struct Parameter {
    path: Path,
    /// Which of the leaf's expressions it is in.
    argument: usize,
    /// The term whose weight it is, or `None` for the constant.
    term: Option<usize>,
    /// What is added to it.
    step: f64,
    /// What is added to the constant with that, so that the expression keeps its value where the
    /// term's measure is at its centre.
    compensation: f64,
    /// The range of an argument that is a plain number.
    span: Option<Span>,
}

/// A tree as a function of offsets to its real numbers, in units that make them about equally weighty.
pub(crate) struct Parameters {
    tree: Tree,
    parameters: Vec<Parameter>,
}

impl Parameters {
    pub fn of(tree: &Tree, vocabulary: &Vocabulary) -> Self {
        let mut parameters = Vec::new();
        for (leaf, path) in nodes(tree) {
            match leaf {
                Node::Chance(..) => parameters.push(Parameter {
                    path: path.clone(),
                    argument: 0,
                    term: None,
                    step: 0.25,
                    compensation: 0.0,
                    span: Some(Span::real(0.0, 1.0)),
                }),
                _ if has_whole_bound(leaf, vocabulary) => continue,
                _ => {}
            }
            for (argument, expr) in leaf.exprs().iter().enumerate() {
                let unit = unit_of(leaf, argument, vocabulary);
                // A threshold, or a difference of two measures, stays one.
                let is_plain_test =
                    leaf.is_comparison() && expr.terms.iter().all(|it| it.weight.abs() == 1.0);
                for (index, term) in expr.terms.iter().enumerate().filter(|_| !is_plain_test) {
                    let scale = Scale::of_term(term, vocabulary);
                    parameters.push(Parameter {
                        path: path.clone(),
                        argument,
                        term: Some(index),
                        step: unit / scale.unit,
                        compensation: -unit / scale.unit * scale.centre,
                        span: None,
                    });
                }
                let is_plain = expr.terms.is_empty();
                let span = is_plain.then(|| span_of(leaf, argument, vocabulary));
                if span.is_none_or(|span| !span.is_whole) {
                    parameters.push(Parameter {
                        path: path.clone(),
                        argument,
                        term: None,
                        step: unit / 2.0,
                        compensation: 0.0,
                        span,
                    });
                }
            }
        }
        let tree = tree.clone();
        Self { tree, parameters }
    }

    pub fn count(&self) -> usize {
        self.parameters.len()
    }

    /// An action's sum that has no constant does not get one.
    #[must_use]
    pub fn without_new_constants(mut self) -> Self {
        let mut root = self.tree.root().clone();
        self.parameters.retain_mut(|parameter| {
            let leaf = &*node_at(&mut root, &parameter.path);
            let expr = leaf
                .exprs()
                .get(parameter.argument)
                .filter(|_| !leaf.is_comparison());
            if expr.is_some_and(|it| it.constant == 0.0 && !it.is_constant()) {
                parameter.compensation = 0.0;
                return parameter.term.is_some();
            }
            true
        });
        self
    }

    /// Keeps at most `most`, from the one at `first` on and around the end.
    #[must_use]
    pub fn limited(mut self, first: usize, most: usize) -> Self {
        let first = first % self.count().max(1);
        self.parameters.rotate_left(first);
        self.parameters.truncate(most);
        self
    }

    /// The tree with each parameter moved by its offset.
    pub fn with_offsets(&self, offsets: &[f64]) -> Tree {
        let mut root = self.tree.root().clone();
        for (parameter, offset) in self.parameters.iter().zip(offsets) {
            let number = match node_at(&mut root, &parameter.path) {
                Node::Chance(probability, _) => probability,
                leaf => {
                    let expr = &mut leaf.exprs_mut()[parameter.argument];
                    expr.constant += offset * parameter.compensation;
                    match parameter.term {
                        Some(term) => &mut expr.terms[term].weight,
                        None => &mut expr.constant,
                    }
                }
            };
            let value = *number + offset * parameter.step;
            *number = parameter.span.map_or(value, |span| span.nearest(value));
        }
        self.tree.with_root(root)
    }
}
