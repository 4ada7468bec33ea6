//! A table of actions as a tree, so that any evaluator can play it.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;

use crate::fit::{Condition, MeasureKind, Observed, Test};

/// A state, and the indices of the actions of which one is taken there at random.
pub(crate) type Entry<'a> = (&'a [f64], Vec<usize>);

/// A tree that follows `table` but, with the probability `epsilon` or after a failure, takes any action.
pub(crate) fn epsilon_greedy(
    table: Vec<Entry>,
    epsilon: f64,
    actions: &[Node],
    observed: &Observed,
) -> Tree {
    let any = Node::RandomSelector(actions.to_vec());
    let blocks = vec![
        Node::Chance(epsilon, Box::new(any.clone())),
        lookup(table, actions, observed),
        any,
    ];
    Node::Selector(blocks).into()
}

/// Splits the states in halves until all agree.
fn lookup(table: Vec<Entry>, actions: &[Node], observed: &Observed) -> Node {
    let is_uniform = table.iter().all(|entry| entry.1 == table[0].1);
    let Some(condition) = (!is_uniform)
        .then(|| most_even_split(&table, observed))
        .flatten()
    else {
        let chosen = table.first().into_iter().flat_map(|entry| &entry.1);
        return Node::RandomSelector(chosen.map(|&action| actions[action].clone()).collect());
    };
    let (inside, outside) = table
        .into_iter()
        .partition(|entry| condition.holds(entry.0));
    let test = observed.node(&condition);
    let branch = |test, table| Node::Sequence(vec![test, lookup(table, actions, observed)]);
    Node::Selector(vec![
        branch(test.clone(), inside),
        branch(Node::Non(Box::new(test)), outside),
    ])
}

fn most_even_split(table: &[Entry], observed: &Observed) -> Option<Condition> {
    let splits = observed.measures().into_iter().flat_map(|feature| {
        let mut values: Vec<_> = table.iter().map(|entry| feature.value(entry.0)).collect();
        values.sort_by(f64::total_cmp);
        let median = values[values.len() / 2];
        let tests = match observed.kind(feature) {
            Some(MeasureKind::Category) => {
                values.dedup();
                vec![Test::In(values[..values.len().div_ceil(2)].to_vec())]
            }
            _ => vec![Test::Below(median), Test::Above(median)],
        };
        tests
            .into_iter()
            .map(move |test| Condition { feature, test })
    });
    let with_smaller_side = |condition: Condition| {
        let inside = table
            .iter()
            .filter(|entry| condition.holds(entry.0))
            .count();
        (inside.min(table.len() - inside), condition)
    };
    let best = splits.map(with_smaller_side).max_by_key(|it| it.0);
    best.filter(|it| it.0 > 0).map(|it| it.1)
}
