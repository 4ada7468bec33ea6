//! Gives a comparison one more term, of a size that matters in the visited states.

use niwaki_bt::Node;
use niwaki_bt::syntax::{Expr, Term};

use super::clause::State;
use super::condition::{Feature, MeasureKind};
use super::moments::Moments;
use super::visited::VisitedStates;
use crate::edit::{as_comparison, is_on_map, with_rounded_numbers};

/// By how much a new term varies, for each unit that the comparison's sum does.
const SHARES: [f64; 4] = [-0.8, -0.25, 0.25, 0.8];
/// A comparison with this many terms gets no more.
const MAX_TERMS: usize = 4;

impl VisitedStates<'_> {
    /// The columns that a sum can have: real measures, and their changes.
    pub fn real_columns(&self) -> Vec<usize> {
        let is_real = |&it: &usize| {
            self.observed.kind(Feature::Measure(it)) == Some(MeasureKind::Real)
                && !is_on_map(&self.observed.operands[it], self.observed.vocabulary)
        };
        (0..self.observed.operands.len()).filter(is_real).collect()
    }

    /// A comparison of real numbers with `column` added in each of a few sizes. It agrees with `leaf` where that column
    /// has its mean.
    pub fn with_a_term(&self, leaf: &Node, column: usize) -> Option<[Node; SHARES.len()]> {
        let (operands, leaf) = (
            &self.observed.operands,
            as_comparison(leaf, self.observed.vocabulary).unwrap_or_else(|| leaf.clone()),
        );
        let Node::Comparison { expr, relation } = &leaf else {
            return None;
        };
        let with_column = |term: &Term| {
            Some((
                term.weight,
                operands.iter().position(|it| *it == term.operand)?,
            ))
        };
        let terms = expr
            .terms
            .iter()
            .map(with_column)
            .collect::<Option<Vec<_>>>()?;
        let (mut sum, mut new) = (Moments::default(), Moments::default());
        for State { values, .. } in self.states.iter().step_by(1 + self.states.len() / 200) {
            sum.add(terms.iter().map(|&(weight, at)| weight * values[at]).sum());
            new.add(values[column]);
        }
        let is_possible = relation.is_strict()
            && terms.len() < MAX_TERMS
            && terms.iter().all(|it| it.1 != column);
        let unit = Some(new.scale() / sum.scale()).filter(|it| is_possible && it.is_normal())?;
        // Games put their zeros where they mean something, so a mean near 0 is taken for that.
        let mean = if new.mean.abs() * new.scale() < 1.0 {
            0.0
        } else {
            new.mean
        };
        Some(SHARES.map(|share| {
            let terms = [
                &expr.terms[..],
                &[Term::of(share * unit, operands[column].clone())],
            ]
            .concat();
            let longer = Node::Comparison {
                expr: Expr::new(terms, expr.constant - share * unit * mean),
                relation: *relation,
            };
            with_rounded_numbers(&longer.into(), 3, self.observed.vocabulary)
                .root()
                .clone()
        }))
    }
}
