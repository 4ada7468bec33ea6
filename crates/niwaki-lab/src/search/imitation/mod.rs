//! Fits trees to a teacher's examples.
//!
//! Two kinds of list choose the action: one of plain [rules](super::rules), as the memetic search
//! makes them, and one of `linear_rules`. `numbers` fits what an action is given. Both of those use
//! `regression`. `dagger` gathers examples from a teacher that can be asked, and `given` has the
//! searches of runs that do not go on to edit the fitted trees.

mod dagger;
mod given;
mod linear_rules;
mod numbers;
mod regression;

use std::collections::BTreeMap;

use niwaki_bt::syntax::Node;
use niwaki_bt::{Tree, Vocabulary};

use super::rules::{DecisionList, Example, Fitter, Observed};
use crate::support::{Error, check_stop};
use crate::tools::edit::{complexity, count_numbers, rounded, without_dead_code};
use crate::tools::examples::Examples;
pub(crate) use dagger::{Lessons, learn};
pub(crate) use given::{BestGiven, FirstGiven};
use regression::Standardised;

/// The most rows that trees are fitted to and compared on, and the most for sums.
const MAX_ROWS: usize = 30_000;
const MAX_REGRESSION_ROWS: usize = 6000;
/// The most different states that plain rules are fitted to.
const MAX_STATES: usize = 8000;
/// Each unit of a tree's size has to lower its error by this share.
const SIZE_PENALTY: f64 = 0.01;
/// So has each of its lines, and a tree with sums has at most this many.
const LINE_PENALTY: f64 = 0.01;
const MAX_LINES: usize = 15;
/// An error of this many rows counts as none, since so few may be luck.
const NEGLIGIBLE_ROWS: f64 = 2.0;
/// The most trees that are offered beside the chosen one.
const LARGER_TREES: usize = 2;
const SMALLER_TREES: usize = 3;

/// How large a fitted tree may be.
#[derive(Clone, Copy)]
pub(crate) struct SizeLimits {
    pub blocks: usize,
    /// This holds for trees with sums.
    pub numbers: usize,
    /// In nodes and terms.
    pub size: usize,
}

/// The tree that agrees best for its size, and then trees of other sizes that no smaller one matches.
pub(crate) fn fit(
    examples: &Examples,
    vocabulary: &Vocabulary,
    limits: SizeLimits,
) -> Result<Vec<Tree>, Error> {
    let examples = &examples.thinned(MAX_ROWS);
    let mut scored = Vec::new();
    for tree in candidates(examples, vocabulary, limits)? {
        let tree = tidied(&tree, vocabulary);
        if scored.iter().all(|(_, _, other)| *other != tree) {
            scored.push((
                complexity(&tree),
                examples.likeness(&tree, vocabulary)?.error,
                tree,
            ));
        }
    }
    scored.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    scored.dedup_by(|larger, smaller| larger.1 >= smaller.1);
    scored.truncate(scored.partition_point(|it| it.0 <= limits.size).max(1));
    let floor = NEGLIGIBLE_ROWS / examples.rows.len() as f64;
    let cost = |&at: &usize| {
        libm::log(scored[at].1 + floor)
            + SIZE_PENALTY * scored[at].0 as f64
            + LINE_PENALTY * count_lines(&scored[at].2) as f64
    };
    let best = (0..scored.len())
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))
        .unwrap_or(0);
    let chosen = scored.remove(best).2;
    // Larger trees show what more size would bring.
    let larger = scored.split_off(best).into_iter().take(LARGER_TREES);
    let stride = scored.len().div_ceil(SMALLER_TREES).max(1);
    let others = larger.chain(scored.into_iter().rev().step_by(stride));
    Ok([chosen].into_iter().chain(others.map(|it| it.2)).collect())
}

fn tidied(tree: &Tree, vocabulary: &Vocabulary) -> Tree {
    without_dead_code(&rounded(tree, 3, vocabulary).folded(), vocabulary)
}

fn count_lines(tree: &Tree) -> usize {
    tree.to_string().lines().count()
}

fn candidates(
    examples: &Examples,
    vocabulary: &Vocabulary,
    limits: SizeLimits,
) -> Result<Vec<Tree>, Error> {
    let observed = Observed::new(&examples.measures, vocabulary);
    let mut leaves: Vec<_> = examples.rows.iter().map(|it| it.action.leaf).collect();
    leaves.sort_unstable();
    leaves.dedup();
    let few = examples.thinned(MAX_REGRESSION_ROWS);
    let table = Standardised::new(&few, &observed);
    let is_within_limits = |tree: &Tree| {
        count_numbers(tree) <= limits.numbers
            && tree.block_nodes().len() <= limits.blocks
            && count_lines(&tidied(tree, vocabulary)) <= MAX_LINES
    };
    if let [only] = leaves[..] {
        let mut trees = numbers::piecewise_trees(only, &table);
        let smallest = trees.iter().map(complexity).min();
        trees.retain(|tree| is_within_limits(tree) || Some(complexity(tree)) == smallest);
        return Ok(trees);
    }
    let actions: Vec<Node> = leaves
        .iter()
        .map(|&leaf| numbers::action(leaf, &table))
        .collect();
    let mut trees = linear_rules::trees(&leaves, &actions, &table);
    trees.retain(is_within_limits);
    check_stop()?;

    let states = costed_states(examples, &leaves);
    let mut fitter = Fitter::new(&states, &observed);
    (fitter.weights, fitter.least_gain) = (vec![1.0; states.len()], 2.0 * SIZE_PENALTY);
    let lists = fitter.fit(DecisionList::default(), limits.blocks.saturating_sub(1));
    trees.extend(lists.iter().map(|list| list.tree(&actions, &observed)));
    Ok(trees)
}

/// Each different state, in which an action costs the rows that have another.
fn costed_states(examples: &Examples, leaves: &[usize]) -> Vec<Example> {
    let mut states = BTreeMap::<Vec<u64>, Example>::new();
    for row in &examples.rows {
        let example = states
            .entry(row.state.iter().map(|it| it.to_bits()).collect())
            .or_insert_with(|| Example {
                state: row.state.clone(),
                costs: leaves
                    .iter()
                    .map(|leaf| (!row.failed.contains(leaf)).then_some(0.0))
                    .collect(),
                idle_cost: 0.0,
            });
        example.idle_cost += 1.0;
        for (cost, &leaf) in example.costs.iter_mut().zip(leaves) {
            *cost = cost.map(|cost| cost + f64::from(leaf != row.action.leaf));
        }
    }
    match states.len() > MAX_STATES {
        true => costed_states(&examples.thinned(MAX_STATES), leaves),
        false => states.into_values().collect(),
    }
}
