//! Mutations of a tree's structure. New parts come from visited states, or from donors, which are random or elite trees.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Leaf, LeafKind, Tree, Vocabulary};
use niwaki_ge::Random;

use super::handicaps::with_handicap;
use super::state_mutation::StateMutation;
use crate::chance::{choose, choose_weighted, pick};
use crate::edit::{
    Path, cuts_of, nodes, replaced, rule, span_of, spliced, without_unreachable_blocks,
};
use crate::fit::{VisitedStates, is_path};
use crate::settings::{Change, Settings};

#[derive(Clone, Copy, PartialEq)]
enum Mutation {
    InsertRandomBlock,
    InsertEliteBlock,
    MoveBlock,
    ReplaceLeaf,
    InsertLeaf,
    GuardBlock,
    Cut,
    StepWholeNumber,
    ToggleReactivity,
    AddTimer,
    InsertDetour,
    HoldAction,
    AddChance,
    AddHandicap,
    OnStates(StateMutation),
}

/// How likely each mutation is, relative to the others.
const MUTATION_WEIGHTS: &[(Mutation, usize)] = &[
    (Mutation::InsertRandomBlock, 3),
    (Mutation::InsertEliteBlock, 1),
    (Mutation::MoveBlock, 1),
    (Mutation::ReplaceLeaf, 3),
    (Mutation::InsertLeaf, 1),
    (Mutation::GuardBlock, 4),
    (Mutation::Cut, 2),
    (Mutation::StepWholeNumber, 2),
    (Mutation::ToggleReactivity, 1),
    (Mutation::AddTimer, 1),
    (Mutation::InsertDetour, 3),
    (Mutation::HoldAction, 2),
    (Mutation::AddChance, 2),
    (Mutation::AddHandicap, 16),
    (Mutation::OnStates(StateMutation::InsertRule), 8),
    (Mutation::OnStates(StateMutation::InsertMirroredRules), 8),
    (Mutation::OnStates(StateMutation::MirrorBlock), 1),
    (Mutation::OnStates(StateMutation::ReshapeBox), 6),
    (Mutation::OnStates(StateMutation::MoveNumber), 4),
    (Mutation::OnStates(StateMutation::SwapMeasure), 2),
    (Mutation::OnStates(StateMutation::SubtractMeasure), 2),
    (Mutation::OnStates(StateMutation::SplitBlock), 2),
    (Mutation::OnStates(StateMutation::AddTerm), 8),
];

/// The ticks that a timer or a loop begins with.
const TICKS: [u32; 8] = [2, 3, 5, 8, 13, 20, 35, 60];
/// About how many steps a wide range of whole numbers is divided into.
const STEPS_IN_RANGE: f64 = 20.0;

/// A leaf or a negated leaf in a tree. A sub-tree counts as an action.
struct Part<'t> {
    node: &'t Node,
    path: Path,
    kind: LeafKind,
}

pub(crate) struct Mutator<'a> {
    pub vocabulary: &'a Vocabulary,
    /// Random trees, unless there are visited states.
    pub donors: &'a [Tree],
    pub visited: Option<&'a VisitedStates<'a>>,
    pub elite: &'a [Tree],
    pub settings: &'a Settings,
    /// Whether a weaker tree can be a better one.
    pub has_handicaps: bool,
}

impl Mutator<'_> {
    /// One random mutation, if the one that is drawn applies.
    pub fn mutate(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        if self.settings.change == Change::Numbers {
            return self.step_whole_number(tree, random);
        }
        let vocabulary = self.vocabulary;
        let possible = MUTATION_WEIGHTS
            .iter()
            .copied()
            .filter(|&(mutation, _)| match mutation {
                Mutation::ToggleReactivity => self.may_interrupt(tree),
                Mutation::AddTimer => self.settings.timers,
                Mutation::InsertDetour | Mutation::HoldAction => {
                    self.settings.timers && self.visited.is_some()
                }
                Mutation::AddChance => self.settings.chance,
                Mutation::AddHandicap => self.has_handicaps,
                Mutation::OnStates(_) => self.visited.is_some(),
                _ => true,
            });
        let mutation = choose_weighted(possible, random)?;
        if let Mutation::OnStates(mutation) = mutation {
            return mutation.apply(tree, self.visited?, random);
        }
        let donor = &match self.visited {
            Some(visited) => visited.tree(1, random),
            None => pick(self.donors, random).clone(),
        };
        let mutated = match mutation {
            Mutation::OnStates(_) => None,
            Mutation::GuardBlock => self.guard_block(tree, donor, random),
            Mutation::InsertRandomBlock => insert_block(tree, donor, random),
            Mutation::InsertEliteBlock => insert_block(tree, pick(self.elite, random), random),
            Mutation::MoveBlock => move_block(tree, random),
            Mutation::ReplaceLeaf => self.replace_leaf(tree, donor, random),
            Mutation::InsertLeaf => self.insert_leaf(tree, donor, random),
            Mutation::Cut => choose(cuts_of(tree, vocabulary), random)?.apply(tree, vocabulary),
            Mutation::StepWholeNumber => self.step_whole_number(tree, random),
            Mutation::ToggleReactivity => toggle_reactivity(tree, random),
            Mutation::AddTimer => self.add_timer(tree, random),
            Mutation::InsertDetour => Some(insert_detour(tree, self.visited?, random)),
            Mutation::HoldAction => self.hold_action(tree, random),
            Mutation::AddHandicap => with_handicap(tree, vocabulary, random),
            Mutation::AddChance => self.add_chance(tree, donor, random),
        };
        mutated.map(|tree| without_unreachable_blocks(&tree.folded(), vocabulary))
    }

    /// Whether reactive nodes are worth trying: the tree has one, or the game's own grammar could.
    fn may_interrupt(&self, tree: &Tree) -> bool {
        let leaves = self.vocabulary.leaves();
        let lasts =
            |leaf: &Leaf| leaf.kind() == LeafKind::Action && !leaf.is_one_step() && !is_path(leaf);
        leaves.iter().any(|leaf| leaf.reading().is_some()) && leaves.iter().any(lasts)
            || tree.root().walk().any(Node::is_reactive)
    }

    fn parts<'t>(&self, tree: &'t Tree) -> impl Iterator<Item = Part<'t>> {
        nodes(tree).into_iter().filter_map(|(node, path)| {
            let leaf = match node {
                Node::Non(child) => child,
                _ => node,
            };
            let kind = self
                .vocabulary
                .leaf_of(leaf)
                .map_or(LeafKind::Action, Leaf::kind);
            leaf.is_leaf().then_some(Part { node, path, kind })
        })
    }

    /// A leaf gives way to one of the donor's of the same kind.
    fn replace_leaf(&self, tree: &Tree, donor: &Tree, random: &mut Random) -> Option<Tree> {
        let old = choose(self.parts(tree), random)?;
        let new = choose(self.parts(donor).filter(|it| it.kind == old.kind), random)?;
        Some(replaced(tree, &old.path, new.node.clone()))
    }

    /// One of the donor's conditions goes before a block.
    fn guard_block(&self, tree: &Tree, donor: &Tree, random: &mut Random) -> Option<Tree> {
        let conditions = self
            .parts(donor)
            .filter(|it| it.kind == LeafKind::Condition);
        let guard = choose(conditions, random)?;
        let mut blocks = tree.blocks().to_vec();
        let block = choose(blocks.iter_mut().rev().skip(1), random)?;
        *block = Node::Sequence(vec![guard.node.clone(), block.clone()]);
        Some(tree.with_blocks(blocks))
    }

    /// One of the donor's leaves goes before an action or request. An action may also go after it.
    fn insert_leaf(&self, tree: &Tree, donor: &Tree, random: &mut Random) -> Option<Tree> {
        let new = choose(self.parts(donor), random)?;
        let old = choose(
            self.parts(tree).filter(|it| it.kind != LeafKind::Condition),
            random,
        )?;
        let mut steps = vec![new.node.clone(), old.node.clone()];
        if new.kind == LeafKind::Action && random.chance(0.5) {
            steps.reverse();
        }
        Some(replaced(tree, &old.path, Node::Sequence(steps)))
    }

    /// A block gets a cooldown, or an action that can last a timeout.
    fn add_timer(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let ticks = *pick(&TICKS, random);
        let can_last = |part: &Part| {
            part.kind == LeafKind::Action
                && !self
                    .vocabulary
                    .leaf_of(part.node)
                    .is_some_and(|it| it.is_one_step() || is_path(it))
        };
        match choose(self.parts(tree).filter(can_last), random).filter(|_| random.chance(0.5)) {
            Some(action) => Some(replaced(
                tree,
                &action.path,
                Node::Timeout(ticks, action.node.clone().into()),
            )),
            None => wrap_block(tree, |block| Node::Cooldown(ticks, block), random),
        }
    }

    /// An action is repeated for some ticks, whatever happens meanwhile.
    fn hold_action(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let action = choose(
            self.parts(tree).filter(|it| it.kind == LeafKind::Action),
            random,
        )?;
        Some(replaced(
            tree,
            &action.path,
            Node::Loop(*pick(&TICKS[..4], random), action.node.clone().into()),
        ))
    }

    /// A block runs only by chance, or an action shares its place with a donor's in a random selector.
    fn add_chance(&self, tree: &Tree, donor: &Tree, random: &mut Random) -> Option<Tree> {
        if random.chance(0.5) {
            let probability = *pick(&[0.1, 0.3, 0.5, 0.8], random);
            return wrap_block(tree, |block| Node::Chance(probability, block), random);
        }
        let is_action = |part: &Part| part.kind == LeafKind::Action;
        let old = choose(self.parts(tree).filter(is_action), random)?;
        let new = choose(self.parts(donor).filter(is_action), random)?;
        Some(replaced(
            tree,
            &old.path,
            Node::RandomSelector(vec![old.node.clone(), new.node.clone()]),
        ))
    }

    /// A decorator's count or a whole argument moves by one or two steps.
    fn step_whole_number(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let steps = *pick(&[-2, -1, -1, 1, 1, 2], random);
        let has_number = |(node, _): &(&Node, Path)| {
            !node.exprs().is_empty() && node.as_test().is_none() || node.count().is_some()
        };
        let (node, path) = choose(nodes(tree).into_iter().filter(has_number), random)?;
        let mut node = node.clone();
        if let Some(count) = node.count_mut() {
            *count = count
                .saturating_add_signed(steps * (1 + (*count / 8).min(1 << 20) as i32))
                .max(1);
        } else if let Node::Comparison { expr, relation } = &mut node
            && !relation.is_strict()
        {
            expr.constant += f64::from(steps) * (1.0 + (expr.constant.abs() / 8.0).floor());
        } else {
            let argument = random.below(node.exprs().len());
            let span = span_of(&node, argument, self.vocabulary);
            let expr = &mut node.exprs_mut()[argument];
            if !span.is_whole || !expr.terms.is_empty() {
                return None;
            }
            let step = ((span.high - span.low) / STEPS_IN_RANGE).max(1.0);
            expr.constant = span.nearest(expr.constant + step * f64::from(steps));
        }
        Some(replaced(tree, &path, node))
    }
}

/// One of the donor's blocks comes in, or takes another's place. Last blocks are defaults, and are
/// neither taken nor replaced.
fn insert_block(tree: &Tree, donor: &Tree, random: &mut Random) -> Option<Tree> {
    let (mut blocks, offered) = (tree.blocks().to_vec(), donor.blocks());
    let block = choose(offered.iter().take(offered.len().max(2) - 1), random)?.clone();
    let index = random.below(blocks.len());
    let replaces = index + 1 < blocks.len() && random.chance(0.25);
    blocks.splice(index..index + usize::from(replaces), [block]);
    Some(tree.with_blocks(blocks))
}

/// The tree takes one action for a while, which gets it out of states in which it would stay for ever. It does so when it has
/// stalled or, if no measure tells that, now and then.
fn insert_detour(tree: &Tree, visited: &VisitedStates, random: &mut Random) -> Tree {
    let action = visited.action(random).0;
    let ticks = *pick(&TICKS, random);
    let (held, pause) = (Node::Loop(ticks, action.into()), *pick(&[3, 6, 12], random));
    let detour = match visited.stall((ticks * pause).div_ceil(12)) {
        Some(stall) => rule(vec![stall], held),
        None => Node::Cooldown(ticks * pause, held.into()),
    };
    let first = tree.kept_blocks().len();
    spliced(tree, first..first, [detour])
}

/// A sequence or a selector becomes reactive, or plain again. The root is the likeliest.
fn toggle_reactivity(tree: &Tree, random: &mut Random) -> Option<Tree> {
    let count = if random.chance(0.5) { 1 } else { usize::MAX };
    let mut composites = nodes(tree);
    composites.retain(|(node, _)| node.children().len() > 1);
    let (node, path) = choose(composites.into_iter().take(count), random)?;
    Some(replaced(tree, &path, node.with_reactivity_toggled()?))
}

/// A block other than the last goes under a decorator.
fn wrap_block(
    tree: &Tree,
    decorator: impl Fn(Box<Node>) -> Node,
    random: &mut Random,
) -> Option<Tree> {
    let mut blocks = tree.blocks().to_vec();
    let block = choose(blocks.iter_mut().rev().skip(1), random)?;
    *block = decorator(Box::new(block.clone()));
    Some(tree.with_blocks(blocks))
}

/// A block other than the last changes its priority.
fn move_block(tree: &Tree, random: &mut Random) -> Option<Tree> {
    let mut blocks = tree.blocks().to_vec();
    let count = blocks.len().checked_sub(1).filter(|&count| count > 1)?;
    let block = blocks.remove(random.below(count));
    blocks.insert(random.below(count), block);
    Some(tree.with_blocks(blocks))
}
