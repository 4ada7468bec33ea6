//! Fits trees to a teacher's examples.
//!
//! Two kinds of list choose the action: one of plain rules, and one of `linear_rules`. `numbers` fits what an action is given.

use std::collections::{BTreeMap, BTreeSet};

use niwaki_bt::syntax::Node;
use niwaki_bt::{Tree, Vocabulary};
use niwaki_play::{Nearby, check_stop};
use niwaki_support::{Deadline, Error};

use super::clause::State;
use super::condition::Observed;
use super::decision_list::{DecisionList, Example, Fitter};
use super::examples::Examples;
use super::linear_rules::linear_lists;
use super::numbers::{fitted_action, piecewise_trees};
use super::regression::Standardised;
use crate::edit::{complexity, count_numbers, rounded, without_dead_code};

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
/// How many rows trees are compared on when the time is up.
const HURRIED_ROWS: usize = 1000;
/// Numbers get the fewest of these digits that raise the error by at most an amount and a share.
const DIGITS: [usize; 5] = [3, 4, 6, 9, 12];
const ROUNDING_ERROR: [f64; 2] = [0.001, 0.05];
/// The size of a rule with one condition.
const RULE_SIZE: f64 = 3.0;
/// The most trees that are offered beside the chosen one.
const LARGER_TREES: usize = 2;
const SMALLER_TREES: usize = 3;

/// How large a fitted tree may be.
#[derive(Clone, Copy)]
pub struct SizeLimits {
    /// Its last action counts as one.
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
    deadline: Deadline,
) -> Result<Vec<Tree>, Error> {
    let mut examples = examples.sampled(MAX_ROWS);
    let mut trees = candidates(&examples, vocabulary, limits, deadline)?;
    trees.dedup();
    if deadline.has_passed() {
        examples = examples.sampled(HURRIED_ROWS);
    }
    let mut scored = Vec::new();
    for tree in trees {
        check_stop()?;
        let (error, tree) = with_short_numbers(&tree, &examples, vocabulary)?;
        scored.push((complexity(&tree), error, tree));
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
    let length = description_length(&examples);
    let length = |&at: &usize| length(scored[at].1 * examples.rows.len() as f64, scored[at].0);
    // What a tree gains beyond the shortest description is noise.
    let shortest = (0..scored.len()).min_by(|a, b| length(a).total_cmp(&length(b)));
    let best = (0..=shortest.unwrap_or(0))
        .min_by(|a, b| cost(a).total_cmp(&cost(b)))
        .unwrap_or(0);
    let chosen = scored.remove(best).2;
    // Larger trees show what more size would bring.
    let larger = scored.split_off(best).into_iter().take(LARGER_TREES);
    let stride = scored.len().div_ceil(SMALLER_TREES).max(1);
    let others = larger.chain(scored.into_iter().rev().step_by(stride));
    Ok([chosen].into_iter().chain(others.map(|it| it.2)).collect())
}

/// The nats that it takes to describe a tree of some size and the rows in which it errs (Rissanen, 1978).
/// A rule has to name a measure and a place among the rows.
fn description_length(examples: &Examples) -> impl Fn(f64, usize) -> f64 + use<> {
    let rows = examples.rows.len() as f64;
    let other_actions = (action_leaves(examples).len() as f64 - 1.0).max(1.0);
    let per_unit = libm::log(rows * examples.measures.len().max(1) as f64) / RULE_SIZE;
    move |errors, size| {
        // More errors than guessing makes are no easier to describe.
        let errors = errors.min(rows * other_actions / (other_actions + 1.0));
        let part = |count: f64| count * libm::log(rows / count.max(f64::MIN_POSITIVE * rows));
        part(errors)
            + part(rows - errors)
            + errors * libm::log(other_actions)
            + per_unit * size as f64
    }
}

/// The tree with as few digits as its examples allow, after its error.
fn with_short_numbers(
    tree: &Tree,
    examples: &Examples,
    vocabulary: &Vocabulary,
) -> Result<(f64, Tree), Error> {
    let mut short = (examples.likeness(tree, vocabulary)?.error, tree.clone());
    let allowed = ROUNDING_ERROR[0] + (1.0 + ROUNDING_ERROR[1]) * short.0;
    for digits in DIGITS {
        let tidy = tidied(tree, digits, vocabulary);
        short = (examples.likeness(&tidy, vocabulary)?.error, tidy);
        if short.0 <= allowed {
            break;
        }
    }
    Ok(short)
}

fn tidied(tree: &Tree, digits: usize, vocabulary: &Vocabulary) -> Tree {
    without_dead_code(&rounded(tree, digits, vocabulary).folded(), vocabulary)
}

fn action_leaves(examples: &Examples) -> Vec<usize> {
    Vec::from_iter(BTreeSet::from_iter(
        examples.rows.iter().map(|it| it.action.leaf),
    ))
}

fn count_lines(tree: &Tree) -> usize {
    tree.to_string().lines().count()
}

fn candidates(
    examples: &Examples,
    vocabulary: &Vocabulary,
    limits: SizeLimits,
    deadline: Deadline,
) -> Result<Vec<Tree>, Error> {
    let mut observed =
        Observed::new(&examples.measures, vocabulary).with_cell(examples.cell.unwrap_or([1.0; 2]));
    observed.note_real_places(examples.rows.iter().map(|it| &it.state[..]));
    let (leaves, few) = (
        action_leaves(examples),
        examples.sampled(MAX_REGRESSION_ROWS),
    );
    let table = Standardised::new(&few, &observed, deadline);
    let is_within_limits = |tree: &Tree| {
        count_numbers(tree) <= limits.numbers
            && tree.blocks().len() <= limits.blocks
            && count_lines(&tidied(tree, DIGITS[0], vocabulary)) <= MAX_LINES
    };
    if let [only] = leaves[..] {
        let mut trees = piecewise_trees(only, &table);
        let smallest = trees.iter().map(complexity).min();
        trees.retain(|tree| is_within_limits(tree) || Some(complexity(tree)) == smallest);
        return Ok(trees);
    }
    let actions: Vec<Node> = leaves
        .iter()
        .map(|&leaf| fitted_action(leaf, &table))
        .collect();
    let mut states = costed_states(examples, &leaves);
    let mut length = description_length(examples);
    if states.len() > MAX_STATES {
        let fewer = examples.sampled(MAX_STATES);
        (states, length) = (costed_states(&fewer, &leaves), description_length(&fewer));
    }
    let mut fitter = Fitter::new(&states, &observed);
    (fitter.weights, fitter.least_gain) = (vec![1.0; states.len()], 2.0 * SIZE_PENALTY);
    (fitter.criterion, fitter.deadline) = (&length, deadline.halved());
    let lists = fitter.fit(DecisionList::default(), limits.blocks.saturating_sub(1));
    check_stop()?;
    let mut trees = linear_lists(&leaves, &actions, &table);
    trees.retain(is_within_limits);
    trees.extend(lists.iter().map(|list| list.tree(&actions, &observed)));
    Ok(trees)
}

/// Each different state, in which an action costs the rows that have another.
fn costed_states(examples: &Examples, leaves: &[usize]) -> Vec<Example> {
    let mut states = BTreeMap::<(Vec<u64>, &[Nearby]), Example>::new();
    for row in &examples.rows {
        let example = states
            .entry((
                row.state.iter().map(|it| it.to_bits()).collect(),
                &row.nearby,
            ))
            .or_insert_with(|| Example {
                state: State {
                    values: row.state.clone(),
                    nearby: row.nearby.clone(),
                },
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
    states.into_values().collect()
}
