//! A tree of sums of every measure, as a function of offsets to its numbers.
//!
//! The sums are the numbers of a game's only action or, if its actions have none, one condition for each action but the last.
//! Measures are standardised by the states seen so far, so that all weights are alike in size.

use niwaki_bt::syntax::{Node, Relation};
use niwaki_bt::{Leaf, Tree};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::fit::{
    Feature, MeasureKind, Moments, Shrinking, Sum, VisitedStates, independent_inputs,
};

/// More numbers than these would take too long to tune.
const MAX_DENSE_NUMBERS: usize = 300;
/// With more numbers than this, measures that others explain are left out.
const MANY_NUMBERS: usize = 80;
const MAX_ACTIONS: usize = 6;
/// Starts vary widely if a measure's deviation over them is this share of that over all states.
const VARIED_START: f64 = 0.4;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct DenseSums {
    measures: Vec<String>,
    moments: Vec<Moments>,
    /// The names of the actions, in the tree's order.
    actions: Vec<String>,
    pub sums: Vec<Sum>,
}

impl DenseSums {
    /// Sums of 0, and whether episodes start in widely different states. `None` unless the game suits them. `visited` is from random play.
    pub fn new(visited: &VisitedStates, actions: &[&Leaf]) -> Option<(Self, bool)> {
        let (observed, mut actions) = (&visited.observed, actions.to_vec());
        actions.sort_by_key(|&action| Some(action) == observed.vocabulary.idle());
        let sums = match actions[..] {
            [only] => only.spans().len(),
            _ if actions.len() <= MAX_ACTIONS && actions.iter().all(|it| it.spans().is_empty()) => {
                actions.len() - 1
            }
            _ => 0,
        };
        let kind = |index| observed.kind(Feature::Measure(index));
        let is_number = |&index: &usize| kind(index).is_some_and(|it| it != MeasureKind::Category);
        let most = MAX_DENSE_NUMBERS.checked_div(sums)?.saturating_sub(1);
        let states = visited.measures();
        let mut inputs: Vec<_> = (0..observed.names.len()).filter(is_number).collect();
        if sums * (inputs.len() + 1) > MANY_NUMBERS {
            inputs = independent_inputs(&inputs, &states);
        }
        inputs.truncate(most);
        // Sums of flags and counts read badly, and seldom beat rules.
        let real = inputs
            .iter()
            .filter(|&&index| kind(index) == Some(MeasureKind::Real))
            .count();
        if 2 * real <= inputs.len() {
            return None;
        }
        let sum = Sum {
            terms: inputs.iter().map(|&index| (index, 0.0)).collect(),
            constant: 0.0,
        };
        let mut dense = Self {
            measures: observed.names.clone(),
            moments: vec![Moments::default(); observed.names.len()],
            actions: actions.iter().map(|it| it.name().to_owned()).collect(),
            sums: vec![sum; sums],
        };
        dense.observe(&states);
        let has_varied_starts = inputs.iter().any(|&index| {
            let mut starts = Moments::default();
            visited
                .first_states
                .iter()
                .for_each(|&at| starts.add(states[at][index]));
            starts.scale() > 0.0 && VARIED_START * starts.scale() < dense.moments[index].scale()
        });
        Some((dense, has_varied_starts))
    }

    pub fn observe(&mut self, states: &[Vec<f64>]) {
        for state in states {
            self.moments
                .iter_mut()
                .zip(state)
                .for_each(|(moments, &value)| moments.add(value));
        }
    }

    pub fn count_numbers(&self) -> usize {
        self.sums.iter().map(|it| it.terms.len() + 1).sum()
    }

    fn sums_at(&self, offsets: &[f64]) -> Vec<Sum> {
        let (mut sums, mut offsets) = (self.sums.clone(), offsets.iter());
        for sum in &mut sums {
            let numbers = sum
                .terms
                .iter_mut()
                .map(|term| &mut term.1)
                .chain([&mut sum.constant]);
            numbers
                .zip(&mut offsets)
                .for_each(|(number, offset)| *number += offset);
        }
        sums
    }

    pub fn tree_at(&self, offsets: &[f64], context: &Context) -> Tree {
        let sums = self.sums_at(offsets);
        let tree = Tree::from(match context.vocabulary.leaf(&self.actions[0]) {
            Some(only) if self.actions.len() == 1 => {
                let arguments = sums.iter().zip(only.spans());
                only.node(
                    arguments
                        .map(|(sum, span)| {
                            sum.expr(
                                &self.measures,
                                &self.moments,
                                span.middle(),
                                (span.high - span.low) / 2.0,
                            )
                        })
                        .collect(),
                )
            }
            _ => {
                let tests = sums.iter().map(|sum| Node::Comparison {
                    expr: sum.expr(&self.measures, &self.moments, 0.0, 1.0),
                    relation: Relation::Greater,
                });
                let mut blocks: Vec<_> = self.actions.iter().map(Node::named).collect();
                blocks
                    .iter_mut()
                    .zip(tests)
                    .for_each(|(block, test)| *block = Node::Sequence(vec![test, block.clone()]));
                Node::Selector(blocks)
            }
        });
        context.with_kept_rules(&tree)
    }

    /// Takes the `offsets` in, and drops the terms that matter least in `states`, until it has the `wanted` numbers.
    pub fn shrink(&mut self, offsets: &[f64], wanted: usize, states: &[Vec<f64>]) {
        let standardised = |state: &Vec<f64>| {
            let scaled = state
                .iter()
                .zip(&self.moments)
                .map(|(value, it)| (value - it.mean) * it.scale());
            scaled
                .map(|value| if value.is_finite() { value } else { 0.0 })
                .collect()
        };
        let inputs: Vec<Vec<f64>> = states.iter().map(standardised).collect();
        let sums = self.sums_at(offsets).into_iter();
        let mut sums: Vec<_> = sums
            .map(|it| Shrinking::new(it.terms, it.constant, &inputs))
            .collect();
        for _ in wanted..self.count_numbers() {
            let offers = sums
                .iter_mut()
                .filter(|it| it.terms.len() > 1)
                .filter_map(|it| Some((it.cheapest()?, it)));
            if let Some(((position, _), sum)) = offers.min_by(|a, b| a.0.1.total_cmp(&b.0.1)) {
                sum.drop_term(position);
            }
        }
        self.sums = sums
            .into_iter()
            .map(|it| Sum {
                terms: it.terms,
                constant: it.constant,
            })
            .collect();
    }
}
