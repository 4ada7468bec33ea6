//! The numbers that an action is given, as sums of measures.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Leaf, Tree};

use super::condition::{Condition, Feature, MeasureKind, Test, short_number_between};
use super::regression::{LinearModel, Loss, Sample, Standardised, TERM_PENALTIES, best_for_size};

/// The most conditions of a tree for one action, each of which has sums of its own.
const MAX_SPLITS: usize = 3;
/// How many rows the conditions are compared on, and about how many conditions those are.
const SPLITTING_ROWS: usize = 700;
const CANDIDATE_SPLITS: usize = 48;
/// Each piece has at least this share of the rows, and a condition must take this share off the loss.
const MIN_PIECE: f64 = 0.02;
const MIN_GAIN: f64 = 0.1;

/// One action, and the examples to fit its numbers to.
struct OneAction<'a> {
    leaf: &'a Leaf,
    table: &'a Standardised<'a>,
}

impl<'a> OneAction<'a> {
    /// Also returns the indices of the rows that have the action.
    fn new(leaf: usize, table: &'a Standardised<'a>) -> (Self, Vec<usize>) {
        let rows = (0..table.rows.len()).filter(|&row| table.rows[row].action.leaf == leaf);
        (
            Self {
                leaf: &table.observed.vocabulary.leaves()[leaf],
                table,
            },
            rows.collect(),
        )
    }

    /// For each number, its values in `rows`, scaled to the range from -1 to 1.
    fn samples(&self, rows: &[usize]) -> impl Iterator<Item = Vec<Sample>> {
        self.leaf
            .spans()
            .iter()
            .enumerate()
            .map(move |(index, span)| {
                let radius = (span.high / 2.0 - span.low / 2.0).max(f64::MIN_POSITIVE);
                let target = |row: usize| {
                    (self.table.rows[row].action.numbers[index] - span.middle()) / radius
                };
                rows.iter()
                    .map(|&row| (row, target(row).clamp(-1.0, 1.0)))
                    .collect()
            })
    }

    fn paths(&self, rows: &[usize]) -> Vec<Vec<LinearModel>> {
        self.samples(rows)
            .map(|it| self.table.path(&it, Loss::Clipped))
            .collect()
    }

    fn node(&self, paths: &[Vec<LinearModel>], penalty: f64) -> Node {
        let arguments = paths.iter().zip(self.leaf.spans()).map(|(path, span)| {
            let mut expr = self.table.expr(
                best_for_size(path, penalty),
                span.middle(),
                span.high / 2.0 - span.low / 2.0,
            );
            if expr.terms.is_empty() {
                expr.constant = span.nearest(expr.constant);
            }
            expr
        });
        self.leaf.node(arguments.collect())
    }

    fn total_loss(&self, rows: &[usize]) -> f64 {
        self.samples(rows)
            .map(|it| self.table.fit(&it, Loss::Clipped).loss * rows.len() as f64)
            .sum()
    }

    /// The rows that each condition is the first to hold in, and then the rest.
    fn pieces(&self, conditions: &[Condition], rows: &[usize]) -> Vec<Vec<usize>> {
        let mut pieces = vec![Vec::new(); conditions.len() + 1];
        for &row in rows {
            let first = conditions
                .iter()
                .position(|it| it.holds(&self.table.rows[row].state));
            pieces[first.unwrap_or(conditions.len())].push(row);
        }
        pieces
    }

    /// Conditions on single measures, each with its opposite.
    fn splits(&self, rows: &[usize]) -> Vec<[Condition; 2]> {
        let (features, mut splits) = (self.table.observed.measures(), Vec::new());
        let parts = (CANDIDATE_SPLITS / features.len().max(1)).clamp(2, 16);
        for feature in features {
            let mut values: Vec<_> = rows
                .iter()
                .map(|&row| Feature::value(feature, &self.table.rows[row].state))
                .filter(|it| !it.is_nan())
                .collect();
            values.sort_by(f64::total_cmp);
            values.dedup();
            let tests: Vec<_> = match self.table.observed.kind(feature) {
                Some(MeasureKind::Category) => values
                    .iter()
                    .map(|&it| [Test::In(vec![it]), Test::Not(it)])
                    .collect(),
                _ => {
                    let stride = values.len().div_ceil(parts).max(1);
                    let margin = stride / 4;
                    let between = |at: usize| {
                        short_number_between(
                            values[at - 1 - margin],
                            values[(at + margin).min(values.len() - 1)],
                        )
                    };
                    (stride..values.len())
                        .step_by(stride)
                        .map(between)
                        .map(|it| [Test::Above(it), Test::Below(it)])
                        .collect()
                }
            };
            splits.extend(
                tests
                    .into_iter()
                    .map(|pair| pair.map(|test| Condition { feature, test })),
            );
        }
        splits
    }

    /// `conditions` with the one more, first or last, whose pieces are fitted best.
    fn extended(&self, conditions: &[Condition], rows: &[usize]) -> Option<Vec<Condition>> {
        let rows: Vec<_> = rows
            .iter()
            .copied()
            .step_by(rows.len().div_ceil(SPLITTING_ROWS).max(1))
            .collect();
        let least = (MIN_PIECE * rows.len() as f64).max(10.0) as usize;
        let with_loss = |conditions: Vec<Condition>| {
            let pieces = self.pieces(&conditions, &rows);
            let is_sound = pieces.iter().all(|it| it.len() >= least);
            is_sound.then(|| {
                (
                    pieces.iter().map(|it| self.total_loss(it)).sum::<f64>(),
                    conditions,
                )
            })
        };
        let mut candidates = Vec::new();
        for [condition, opposite] in self.splits(&rows) {
            candidates.push([conditions, std::slice::from_ref(&condition)].concat());
            for first in [condition, opposite]
                .into_iter()
                .filter(|_| !conditions.is_empty())
            {
                candidates.push([&[first], conditions].concat());
            }
        }
        let best = candidates
            .into_iter()
            .take_while(|_| !self.table.deadline.has_passed())
            .filter_map(with_loss)
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        (best.0 < (1.0 - MIN_GAIN) * with_loss(conditions.to_vec())?.0).then_some(best.1)
    }
}

/// The action with one short sum for each number, for a game that has other actions too.
pub(crate) fn fitted_action(leaf: usize, table: &Standardised) -> Node {
    let (fitting, rows) = OneAction::new(leaf, table);
    fitting.node(&fitting.paths(&rows), TERM_PENALTIES[5])
}

/// Trees that always take one action, with more or fewer conditions and terms.
pub(crate) fn piecewise_trees(leaf: usize, table: &Standardised) -> Vec<Tree> {
    let (fitting, rows) = OneAction::new(leaf, table);
    let extended = |it: &Vec<Condition>| {
        (it.len() < MAX_SPLITS)
            .then(|| fitting.extended(it, &rows))
            .flatten()
    };
    let with_each_penalty = |conditions: Vec<Condition>| {
        let paths: Vec<_> = fitting
            .pieces(&conditions, &rows)
            .iter()
            .map(|it| fitting.paths(it))
            .collect();
        TERM_PENALTIES.map(|penalty| {
            let mut blocks: Vec<_> = paths.iter().map(|it| fitting.node(it, penalty)).collect();
            for (block, condition) in blocks.iter_mut().zip(&conditions) {
                *block = Node::Sequence(vec![table.observed.node(condition), block.clone()]);
            }
            Tree::from(Node::Selector(blocks))
        })
    };
    std::iter::successors(Some(Vec::new()), extended)
        .flat_map(with_each_penalty)
        .collect()
}
