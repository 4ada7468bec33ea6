//! A tree's real numbers as a vector, for a numerical optimiser.

use std::ops::Range;

use niwaki_bt::syntax::{Node, Operand, Term};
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
    /// In units of the measures' declared ranges.
    pub fn of(tree: &Tree, vocabulary: &Vocabulary) -> Self {
        Self::with_scales(tree, vocabulary, |it| Scale::of_term(it, vocabulary))
    }

    pub fn with_scales(
        tree: &Tree,
        vocabulary: &Vocabulary,
        scale_of: impl Fn(&Term) -> Scale,
    ) -> Self {
        let mut parameters = Vec::new();
        for (leaf, path) in nodes(tree) {
            match leaf {
                Node::Chance(..) => parameters.push(Parameter {
                    path: path.clone(),
                    argument: 0,
                    term: None,
                    step: 0.5,
                    compensation: 0.0,
                    span: Some(Span::real(0.0, 1.0)),
                }),
                _ if has_whole_bound(leaf, vocabulary) => continue,
                _ => {}
            }
            for (argument, expr) in leaf.exprs().iter().enumerate() {
                let unit = unit_of(
                    leaf,
                    argument,
                    Scale::spread_by(expr, &scale_of),
                    vocabulary,
                );
                // A threshold, or a difference of two measures, stays one.
                let is_plain_test =
                    leaf.is_comparison() && expr.terms.iter().all(|it| it.weight.abs() == 1.0);
                for (index, term) in expr.terms.iter().enumerate().filter(|_| !is_plain_test) {
                    let scale = scale_of(term);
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
                        step: unit,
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

    /// The parameters of each expression. Its constant comes last.
    pub fn sums(&self) -> Vec<Range<usize>> {
        let sums = self
            .parameters
            .chunk_by(|a, b| (&a.path, a.argument) == (&b.path, b.argument));
        sums.scan(0, |next, it| {
            Some(std::mem::replace(next, *next + it.len())..*next)
        })
        .collect()
    }

    /// What a parameter is the weight of.
    pub fn operand(&self, index: usize) -> Option<&Operand> {
        let Parameter {
            path,
            argument,
            term,
            ..
        } = &self.parameters[index];
        let leaf = path
            .iter()
            .fold(self.tree.root(), |node, &it| &node.children()[it]);
        Some(&leaf.exprs()[*argument].terms[(*term)?].operand)
    }

    /// The tree without the terms of the parameters that `is_dropped` picks by their indices.
    pub fn without_terms(&self, is_dropped: impl Fn(usize) -> bool) -> Tree {
        let mut root = self.tree.root().clone();
        for (index, parameter) in self.parameters.iter().enumerate().rev() {
            if let Some(term) = parameter.term.filter(|_| is_dropped(index)) {
                node_at(&mut root, &parameter.path).exprs_mut()[parameter.argument]
                    .terms
                    .remove(term);
            }
        }
        self.tree.with_root(root)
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
