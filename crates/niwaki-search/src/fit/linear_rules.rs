//! A decision list with one rule for each action but the last, whose condition is a sum.

use std::collections::HashMap;

use niwaki_bt::Tree;
use niwaki_bt::syntax::{Node, Relation};

use super::regression::{Loss, Sample, Standardised, TERM_PENALTIES, best_for_size};

/// With more actions there are too many orders to try.
const MAX_ACTIONS: usize = 6;
/// How many rows the orders are compared on.
const ORDERING_ROWS: usize = 1500;

/// Such lists with ever fewer terms. `actions` has the node for each of `leaves`.
pub(crate) fn linear_lists(leaves: &[usize], actions: &[Node], table: &Standardised) -> Vec<Tree> {
    if leaves.len() > MAX_ACTIONS || table.width() == 0 {
        return Vec::new();
    }
    let (_, order) = best_order(leaves, table, &mut HashMap::new());
    let node = |leaf| actions[leaves.partition_point(|&it| it < leaf)].clone();
    let path = |at| table.path(&samples(order[at], &order[at..], table, 1), Loss::Logistic);
    let paths: Vec<_> = (0..order.len() - 1).map(path).collect();
    let tree = |penalty: f64| {
        let rule = |(path, &leaf): (&Vec<_>, &usize)| {
            let expr = table.expr(best_for_size(path, penalty), 0.0, 1.0);
            Node::Sequence(vec![
                Node::Comparison {
                    expr,
                    relation: Relation::Greater,
                },
                node(leaf),
            ])
        };
        let blocks = paths
            .iter()
            .zip(&order)
            .map(rule)
            .chain([node(order[order.len() - 1])]);
        Node::Selector(blocks.collect()).into()
    };
    TERM_PENALTIES.map(tree).into()
}

/// Every `stride`th row, if it has one of the actions that are `left`. Its target is whether that is `leaf`.
fn samples(leaf: usize, left: &[usize], table: &Standardised, stride: usize) -> Vec<Sample> {
    let rows = table
        .rows
        .iter()
        .enumerate()
        .step_by(stride)
        .filter(|(_, it)| left.contains(&it.action.leaf));
    rows.map(|(row, it)| (row, if it.action.leaf == leaf { 1.0 } else { -1.0 }))
        .collect()
}

/// The order of the actions that are `left` with the fewest wrong rows, and their number.
fn best_order(
    left: &[usize],
    table: &Standardised,
    known: &mut HashMap<Vec<usize>, (usize, Vec<usize>)>,
) -> (usize, Vec<usize>) {
    if left.len() == 1 {
        return (0, left.to_vec());
    }
    if let Some(found) = known.get(left) {
        return found.clone();
    }
    let beginning_with = |&first: &usize| {
        let samples = samples(first, left, table, table.rows.len().div_ceil(ORDERING_ROWS));
        let model = table.fit(&samples, Loss::Logistic);
        let wrong = samples
            .iter()
            .filter(|&&(row, target)| table.value(&model, row) * target <= 0.0);
        let others: Vec<_> = left.iter().copied().filter(|&it| it != first).collect();
        let (later_wrong, later) = best_order(&others, table, known);
        (wrong.count() + later_wrong, [vec![first], later].concat())
    };
    let best = left.iter().map(beginning_with).min().unwrap_or_default();
    known.insert(left.to_vec(), best.clone());
    best
}
