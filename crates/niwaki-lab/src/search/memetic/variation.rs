//! Edits of a tree's structure. New parts come from donors, which are random or rival trees.

use niwaki_bt::{Formula, Leaf, LeafKind, Node, Tree, Vocabulary};
use niwaki_ge::Random;

use crate::tools::edit::{Knobs, Path, cuts_of, leaves, node_at, nodes, replaced, span_of};

/// See [`Editor::nudged`].
const STEPS: f64 = 20.0;
/// The share of edits that guard a block, in a tree without real numbers.
const GUARDING: f64 = 0.25;

pub(super) fn pick<'a, T>(items: &'a [T], random: &mut Random) -> &'a T {
    &items[random.below(items.len())]
}

fn any<T>(items: impl IntoIterator<Item = T>, random: &mut Random) -> Option<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    (!items.is_empty()).then(|| items.swap_remove(random.below(items.len())))
}

pub(super) struct Editor<'a> {
    pub vocabulary: &'a Vocabulary,
    /// Random trees.
    pub donors: &'a [Tree],
    /// Good trees.
    pub rivals: &'a [Tree],
}

impl Editor<'_> {
    /// One random edit, if the one that is drawn applies.
    pub fn edit(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let donor = pick(self.donors, random);
        // A tree without real numbers has only its conditions to say when a block should hold back.
        if Knobs::of(tree, self.vocabulary).count() == 0 && random.chance(GUARDING) {
            return Some(self.guarded(tree, donor, random)?.folded());
        }
        let edited = match random.below(12 + usize::from(self.may_interrupt(tree))) {
            0..=2 => with_block(tree, donor, random),
            3 => with_block(tree, pick(self.rivals, random), random),
            4 => moved(tree, random),
            5 | 6 => self.with_other_leaf(tree, donor, random),
            7 => self.with_further_leaf(tree, donor, random),
            8 | 9 => any(cuts_of(tree, self.vocabulary), random)?.apply(tree, self.vocabulary),
            10 | 11 => self.nudged(tree, random),
            _ => with_twin(tree, random),
        };
        edited.map(|tree| tree.folded())
    }

    /// Whether reactive nodes are worth trying: the tree has one, or the game's own grammar could.
    fn may_interrupt(&self, tree: &Tree) -> bool {
        let leaves = self.vocabulary.leaves();
        let lasts = |leaf: &Leaf| leaf.kind() == LeafKind::Action && !leaf.is_one_step();
        leaves.iter().any(|leaf| leaf.reading().is_some()) && leaves.iter().any(lasts)
            || nodes(tree.root())
                .iter()
                .any(|(node, _)| node.is_reactive())
    }

    /// A condition with its negation, or else a leaf. A sub-tree counts as an action.
    fn parts<'t>(&self, tree: &'t Tree) -> impl Iterator<Item = (&'t Node, Path, LeafKind)> {
        nodes(tree.root()).into_iter().filter_map(|(node, path)| {
            let inner = if let Node::Non(child) = node {
                child
            } else {
                node
            };
            let leaf = self.vocabulary.leaf_index(&Formula::of(inner)?.name);
            let kind = leaf.map_or(LeafKind::Action, |at| self.vocabulary.leaves()[at].kind());
            Some((node, path, kind))
        })
    }

    fn with_other_leaf(&self, tree: &Tree, donor: &Tree, random: &mut Random) -> Option<Tree> {
        let (_, path, kind) = any(self.parts(tree), random)?;
        let (other, ..) = any(self.parts(donor).filter(|part| part.2 == kind), random)?;
        Some(replaced(tree, &path, other.clone()))
    }

    /// One of the donor's conditions goes before a block.
    fn guarded(&self, tree: &Tree, donor: &Tree, random: &mut Random) -> Option<Tree> {
        let conditions = self
            .parts(donor)
            .filter(|part| part.2 == LeafKind::Condition);
        let (guard, ..) = any(conditions, random)?;
        let mut blocks = tree.blocks().to_vec();
        let block = any(blocks.iter_mut().rev().skip(1), random)?;
        *block = Node::Sequence(vec![guard.clone(), block.clone()]);
        Some(tree.with_blocks(blocks))
    }

    /// A condition goes before a leaf, and anything else before or after one that is none.
    fn with_further_leaf(&self, tree: &Tree, donor: &Tree, random: &mut Random) -> Option<Tree> {
        let (new, _, kind) = any(self.parts(donor), random)?;
        let acts = |part: &(_, _, LeafKind)| part.2 != LeafKind::Condition;
        let (old, path, _) = any(self.parts(tree).filter(acts), random)?;
        let mut steps = vec![new.clone(), old.clone()];
        if kind == LeafKind::Action && random.chance(0.5) {
            steps.reverse();
        }
        Some(replaced(tree, &path, Node::Sequence(steps)))
    }

    /// A whole number moves by one or two steps, of which a wide span has about [`STEPS`].
    fn nudged(&self, tree: &Tree, random: &mut Random) -> Option<Tree> {
        let step = *pick(&[-2, -1, -1, 1, 1, 2], random);
        let has_number = |(node, _): &(&Node, Path)| match node {
            Node::Named { args, .. } => !args.is_empty(),
            node => matches!(node, Node::Loop(..) | Node::UntilFailsLimited(..)),
        };
        let (_, path) = any(nodes(tree.root()).into_iter().filter(has_number), random)?;
        let mut root = tree.root().clone();
        match node_at(&mut root, &path) {
            Node::Loop(times, _) | Node::UntilFailsLimited(times, _) => {
                *times = times.saturating_add_signed(step).max(1);
            }
            node => {
                let (mut leaf, _) = leaves(node).pop()?;
                let place = random.below(leaf.sums.len());
                let (span, sum) = (
                    span_of(&leaf, place, self.vocabulary),
                    &mut leaf.sums[place],
                );
                if !span.is_whole || !sum.terms.is_empty() {
                    return None;
                }
                let stride = ((span.high - span.low) / STEPS).max(1.0);
                sum.constant = span.nearest(sum.constant + stride * f64::from(step));
                *node = leaf.into();
            }
        }
        Some(tree.with_root(root))
    }
}

/// One of the donor's blocks comes in, or takes another's place. A last block is a default.
fn with_block(tree: &Tree, donor: &Tree, random: &mut Random) -> Option<Tree> {
    let (mut blocks, offered) = (tree.blocks().to_vec(), donor.blocks());
    let block = any(offered.iter().take(offered.len().max(2) - 1), random)?.clone();
    let place = random.below(blocks.len());
    let replaces = place + 1 < blocks.len() && random.chance(0.25);
    blocks.splice(place..place + usize::from(replaces), [block]);
    Some(tree.with_blocks(blocks))
}

/// A sequence or a selector becomes reactive, or plain again. The root is the likeliest.
fn with_twin(tree: &Tree, random: &mut Random) -> Option<Tree> {
    let count = if random.chance(0.5) { 1 } else { usize::MAX };
    let composites = nodes(tree.root())
        .into_iter()
        .filter(|(node, _)| node.children().len() > 1);
    let (node, path) = any(composites.take(count), random)?;
    Some(replaced(
        tree,
        &path,
        node.branch()?.twin()?.with(node.children().to_vec()),
    ))
}

fn moved(tree: &Tree, random: &mut Random) -> Option<Tree> {
    let mut blocks = tree.blocks().to_vec();
    let count = blocks.len().checked_sub(1).filter(|&count| count > 1)?;
    let block = blocks.remove(random.below(count));
    blocks.insert(random.below(count), block);
    Some(tree.with_blocks(blocks))
}
