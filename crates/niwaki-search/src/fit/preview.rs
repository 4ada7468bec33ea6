//! Works out what a tree would choose in stored states, without playing.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use niwaki_bt::syntax::Category;
use niwaki_bt::{LeafKind, Node, Reading, Tree};
use niwaki_play::{Nearby, Probe};

use super::state_set::StateSet;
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

/// For each cell around the player, the states in which it has a thing of one kind.
type Cells = foldhash::HashMap<[i32; 2], StateSet>;

/// Previews trees on some states.
pub(crate) struct Preview<'v> {
    visited: &'v VisitedStates<'v>,
    /// The latest first.
    known: VecDeque<(Node, Rc<Outcomes>)>,
    /// The states column by column, and cell by cell, once those are asked for.
    columns: Vec<OnceCell<Vec<f64>>>,
    cells: OnceCell<Vec<Cells>>,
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
            columns: vec![OnceCell::new(); visited.observed.operands.len()],
            cells: OnceCell::new(),
            work: 0,
        }
    }

    /// The outcomes of each of a tree's blocks.
    fn blocks(&mut self, tree: &Tree) -> Vec<Rc<Outcomes>> {
        self.work += self.visited.states.len();
        tree.blocks().iter().map(|it| self.block(it)).collect()
    }

    pub fn block(&mut self, block: &Node) -> Rc<Outcomes> {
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

    fn outcomes(&self, node: &Node, is_exact: &mut bool) -> Vec<u8> {
        let (visited, vocabulary) = (self.visited, self.visited.observed.vocabulary);
        let everywhere = |outcome: u8| vec![outcome; visited.states.len()];
        if node.is_leaf() {
            let action = visited.actions.nodes.iter().position(|it| it == node);
            let known = action.map(|it| visited.effects[it].clone()).or_else(|| {
                let (holds, states) = (self.holds(node)?, 0..visited.states.len());
                Some(
                    states
                        .map(|it| Probe::FAILS - u8::from(holds.contains(it)))
                        .collect(),
                )
            });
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

    /// The states in which a condition holds, if they have all that it asks about.
    pub fn holds(&self, node: &Node) -> Option<StateSet> {
        let (observed, vocabulary) = (&self.visited.observed, self.visited.observed.vocabulary);
        let column =
            |name: &str| Some(self.column(observed.names.iter().position(|it| it == name)?));
        if let Some(region) = region_of(node) {
            let cells = self
                .cells()
                .get(vocabulary.kind_index(&region.kind).ok()?)?;
            let mut states = StateSet::none(self.visited.states.len());
            let area = Nearby::within(&region.area(), observed.cell.map(|it| it.width));
            for cell in area.cells().filter_map(|it| cells.get(&it)) {
                states.update(cell, |own, other| own | other);
            }
            return Some(states);
        }
        Some(
            match &as_comparison(node, vocabulary).unwrap_or_else(|| node.clone()) {
                Node::Non(child) => {
                    let mut states = StateSet::of(&self.visited.states, |_| true);
                    states.update(&self.holds(child)?, |own, other| own & !other);
                    states
                }
                Node::Comparison { expr, relation } => {
                    let mut sums = vec![0.0; self.visited.states.len()];
                    for term in &expr.terms {
                        let values = self.column(
                            observed
                                .operands
                                .iter()
                                .position(|it| *it == term.operand)?,
                        );
                        sums.iter_mut()
                            .zip(values)
                            .for_each(|(sum, it)| *sum += term.weight * it);
                    }
                    let [below, at, above] = [-1.0, 0.0, 1.0].map(|it| relation.holds(it));
                    let bound = -expr.constant;
                    StateSet::of(&sums, |&it| {
                        (below & (it < bound)) | (at & (it == bound)) | (above & (it > bound))
                    })
                }
                Node::OneOf {
                    measure,
                    values,
                    is_negated,
                } => {
                    let names = vocabulary.categories(vocabulary.measure_index(measure)?);
                    let number = |value: &Category| match value {
                        Category::Number(number) => Some(*number as f64),
                        other => names
                            .iter()
                            .position(|it| *it == other.to_string())
                            .map(|it| it as f64),
                    };
                    let numbers = values.iter().map(number).collect::<Option<Vec<_>>>()?;
                    StateSet::of(column(measure)?, |it| {
                        !it.is_nan() && numbers.contains(it) != *is_negated
                    })
                }
                _ => {
                    let Reading::Holds(name) = vocabulary.leaf_of(node)?.reading()? else {
                        return None;
                    };
                    StateSet::of(column(name)?, |it| it.abs() > 0.0)
                }
            },
        )
    }

    fn column(&self, index: usize) -> &[f64] {
        self.columns[index].get_or_init(|| {
            self.visited
                .states
                .iter()
                .map(|it| it.values[index])
                .collect()
        })
    }

    fn cells(&self) -> &[Cells] {
        self.cells.get_or_init(|| {
            let states = &self.visited.states;
            let mut kinds = vec![Cells::default(); states[0].nearby.len()];
            for (index, state) in states.iter().enumerate() {
                for (cells, things) in kinds.iter_mut().zip(&state.nearby) {
                    for cell in things.cells() {
                        let set = cells
                            .entry(cell)
                            .or_insert_with(|| StateSet::none(states.len()));
                        set.0[index / 64] |= 1 << (index % 64);
                    }
                }
            }
            kinds
        })
    }
}
