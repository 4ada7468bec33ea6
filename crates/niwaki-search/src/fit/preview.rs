//! Works out what a tree would choose in stored states, without playing.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use niwaki_bt::syntax::{Category, Term};
use niwaki_bt::{LeafKind, Node, Reading, Tree};
use niwaki_play::{Nearby, Probe};

use super::clause::State;
use super::visited::{UNSURE, VisitedStates};
use crate::edit::{as_comparison, region_of};

/// The outcome of a node that succeeds without acting.
const SUCCEEDS: u8 = Probe::FAILS - 1;
/// The effect of an action that is not listed.
const UNLISTED: u8 = SUCCEEDS - 1;
/// How many blocks' outcomes are remembered. Edits of one tree share most of theirs.
const REMEMBERED_BLOCKS: usize = 48;

/// What one block comes to in each state.
pub(crate) struct Outcomes {
    /// An [effect](VisitedStates::effects), or [`SUCCEEDS`].
    pub by_state: Vec<u8>,
    /// A hash of the block if a state does not tell all that it does, as with a timer, and else 0.
    doubt: u64,
}

/// Previews trees on some states.
pub(crate) struct Preview<'v> {
    visited: &'v VisitedStates<'v>,
    /// The latest first.
    known: VecDeque<(Node, Rc<Outcomes>)>,
    /// How often a state has been looked at.
    pub work: usize,
}

fn hash(value: impl Hash) -> u64 {
    foldhash::fast::FixedState::default().hash_one(value)
}

impl<'v> Preview<'v> {
    pub fn new(visited: &'v VisitedStates<'v>) -> Self {
        Self {
            visited,
            known: VecDeque::new(),
            work: 0,
        }
    }

    /// The outcomes of each of a tree's blocks.
    pub fn blocks(&mut self, tree: &Tree) -> Vec<Rc<Outcomes>> {
        self.work += self.visited.states.len();
        tree.blocks().iter().map(|it| self.block(it)).collect()
    }

    /// Whether a state tells all that a block does.
    pub fn is_exact(&mut self, block: &Node) -> bool {
        self.block(block).doubt == 0
    }

    fn block(&mut self, block: &Node) -> Rc<Outcomes> {
        let known = self
            .known
            .iter()
            .position(|it| it.0 == *block)
            .and_then(|at| self.known.remove(at));
        let entry = known.unwrap_or_else(|| {
            let mut is_exact = true;
            let by_state = self.outcomes(block, &mut is_exact);
            self.work += by_state.len() * block.size();
            let doubt = if is_exact { 0 } else { hash(block.to_string()) };
            (block.clone(), Rc::new(Outcomes { by_state, doubt }))
        });
        self.known.truncate(REMEMBERED_BLOCKS);
        self.known.push_front(entry);
        self.known[0].1.clone()
    }

    /// A number that two trees share only if they would try the same actions in every state.
    pub fn signature(&mut self, tree: &Tree) -> u64 {
        let (blocks, mut tried) = (self.blocks(tree), Vec::new());
        for state in 0..self.visited.states.len() {
            for block in blocks
                .iter()
                .filter(|it| it.by_state[state] != Probe::FAILS)
            {
                tried.push(block.doubt ^ u64::from(block.by_state[state]));
                if block.doubt == 0 && block.by_state[state] < UNSURE {
                    break;
                }
            }
            tried.push(u64::MAX);
        }
        hash((tried, tree.root().is_reactive()))
    }

    /// The index of the action that these blocks try first in each state. It is past the last if they try none.
    pub fn choices(&self, blocks: &[Rc<Outcomes>]) -> Vec<u8> {
        let mut choices = vec![Probe::FAILS; self.visited.states.len()];
        for block in blocks {
            for (choice, &outcome) in choices.iter_mut().zip(&block.by_state) {
                *choice = if *choice == Probe::FAILS {
                    outcome
                } else {
                    *choice
                };
            }
        }
        choices.iter_mut().for_each(|it| *it &= !UNSURE);
        choices
    }

    fn outcomes(&self, node: &Node, is_exact: &mut bool) -> Vec<u8> {
        let (visited, vocabulary) = (self.visited, self.visited.observed.vocabulary);
        let everywhere = |outcome: u8| vec![outcome; visited.states.len()];
        if node.is_leaf() {
            let action = visited.actions.nodes.iter().position(|it| it == node);
            let known = action
                .map(|it| visited.effects[it].clone())
                .or_else(|| self.condition(node));
            *is_exact &= known.is_some();
            let is_condition = vocabulary
                .leaf_of(node)
                .is_some_and(|it| it.kind() == LeafKind::Condition);
            return known
                .unwrap_or_else(|| everywhere(if is_condition { SUCCEEDS } else { UNLISTED }));
        }
        let goes_on = if node.is_selector() || matches!(node, Node::RandomSelector(_)) {
            Probe::FAILS
        } else {
            SUCCEEDS
        };
        let (mut all, is_plain) = (
            everywhere(goes_on),
            matches!(
                node,
                Node::Sequence(_) | Node::Selector(_) | Node::Keep(_) | Node::Non(_)
            ),
        );
        for child in node.children() {
            // What follows an action may run in a later tick, or after that action has failed.
            *is_exact &= all
                .iter()
                .fold(true, |so_far, &it| so_far & (it >= SUCCEEDS));
            for (own, next) in all.iter_mut().zip(self.outcomes(child, is_exact)) {
                *own = if *own == goes_on { next } else { *own };
            }
        }
        *is_exact &= is_plain;
        if let Node::Non(_) = node {
            *is_exact &= all.iter().all(|&it| it >= SUCCEEDS);
            all.iter_mut()
                .filter(|it| **it >= SUCCEEDS)
                .for_each(|it| *it ^= Probe::FAILS ^ SUCCEEDS);
        }
        all
    }

    /// The outcomes of a condition, if the states have all that it asks about.
    fn condition(&self, node: &Node) -> Option<Vec<u8>> {
        let (observed, vocabulary) = (&self.visited.observed, self.visited.observed.vocabulary);
        let column = |name: &str| observed.names.iter().position(|it| it == name);
        if let Some(region) = region_of(node) {
            let (kind, cells) = (
                vocabulary.kind_index(&region.kind).ok()?,
                Nearby::within(&region.area(), observed.cell),
            );
            self.visited.states[0].nearby.get(kind)?;
            return Some(self.where_holds(|it| !it.nearby[kind].intersection(&cells).is_empty()));
        }
        Some(
            match &as_comparison(node, vocabulary).unwrap_or_else(|| node.clone()) {
                Node::Comparison { expr, relation } => {
                    let with_column = |term: &Term| {
                        Some((
                            term.weight,
                            observed
                                .operands
                                .iter()
                                .position(|it| *it == term.operand)?,
                        ))
                    };
                    let terms = expr
                        .terms
                        .iter()
                        .map(with_column)
                        .collect::<Option<Vec<_>>>()?;
                    let sum = |state: &State| {
                        terms
                            .iter()
                            .map(|&(weight, at)| weight * state.values[at])
                            .sum::<f64>()
                    };
                    self.where_holds(|it| relation.holds(sum(it) + expr.constant))
                }
                Node::OneOf {
                    measure,
                    values,
                    is_negated,
                } => {
                    let (at, names) = (
                        column(measure)?,
                        vocabulary.categories(vocabulary.measure_index(measure)?),
                    );
                    let number = |value: &Category| match value {
                        Category::Number(number) => Some(*number as f64),
                        other => names
                            .iter()
                            .position(|it| *it == other.to_string())
                            .map(|it| it as f64),
                    };
                    let numbers = values.iter().map(number).collect::<Option<Vec<_>>>()?;
                    self.where_holds(|it| {
                        !it.values[at].is_nan() && numbers.contains(&it.values[at]) != *is_negated
                    })
                }
                _ => {
                    let Reading::Holds(name) = vocabulary.leaf_of(node)?.reading()? else {
                        return None;
                    };
                    let at = column(name)?;
                    self.where_holds(|it| it.values[at].abs() > 0.0)
                }
            },
        )
    }

    fn where_holds(&self, test: impl Fn(&State) -> bool) -> Vec<u8> {
        self.visited
            .states
            .iter()
            .map(|it| Probe::FAILS - u8::from(test(it)))
            .collect()
    }
}
