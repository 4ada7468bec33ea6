//! Changes to trees, for simplification and for searches.
//!
//! This file addresses nodes by their paths and measures a tree's size. `cuts` lists the changes
//! that make a tree smaller, and `dead_code` removes what provably has no effect. `scale` says how
//! large a number usually is, by which `parameters` moves a tree's numbers and `rounding` shortens them.
//! `reverts` lists the changes that undo an edit, `boxes` those to a box, and `neighbourhood` every small one.
//! None of them touches what `keep` protects.

mod boxes;
mod cuts;
mod dead_code;
mod neighbourhood;
mod parameters;
mod reverts;
mod rounding;
mod scale;
mod simplify;

use std::collections::VecDeque;
use std::ops::Range;

use niwaki_bt::syntax::{Expr, Node, Operand, Relation, Term};
use niwaki_bt::{Binding, Leaf, LeafKind, Tree, Vocabulary};

pub(crate) use boxes::{
    CellSide, Ends, mirror_image, region_of, reshaped_boxes, side_size, with_images_in_step,
};
pub(crate) use cuts::cuts_of;
pub(crate) use dead_code::without_unreachable_blocks;
pub use dead_code::{without_dead_code, without_hidden_rules};
pub(crate) use neighbourhood::neighbours;
pub(crate) use parameters::Parameters;
pub(crate) use reverts::reverts_of;
pub(crate) use rounding::{
    as_comparison, rounded, with_decimals, with_rounded_numbers, without_zero_terms,
};
pub(crate) use scale::{Scale, span_of};
pub(crate) use simplify::without_inactive_blocks;
pub use simplify::{Simplified, Verdict, simplify};

/// The child to take at each level, from the root to a node.
pub type Path = Vec<usize>;

/// Every node with its path, from the top down, and later children before earlier ones. The kept
/// blocks are left out.
pub(crate) fn nodes(tree: &Tree) -> Vec<(&Node, Path)> {
    let (root, kept) = (tree.root(), tree.kept_blocks().len());
    if kept > 0 && !root.is_selector() {
        return Vec::new();
    }
    let (mut all, mut queue) = (Vec::new(), VecDeque::from([(root, Vec::new())]));
    while let Some((node, path)) = queue.pop_front() {
        let first = if path.is_empty() { kept } else { 0 };
        let children = node.children().iter().enumerate().skip(first).rev();
        queue.extend(children.map(|(index, child)| (child, [&path[..], &[index]].concat())));
        all.push((node, path));
    }
    all
}

/// The [`nodes`] that are leaves or names of sub-trees.
pub(crate) fn leaves(tree: &Tree) -> Vec<(&Node, Path)> {
    let mut all = nodes(tree);
    all.retain(|(node, _)| node.is_leaf());
    all
}

pub(crate) fn node_at<'a>(root: &'a mut Node, path: &[usize]) -> &'a mut Node {
    path.iter()
        .fold(root, |node, &index| &mut node.children_mut()[index])
}

/// `tree` with another node at `path`.
pub fn replaced(tree: &Tree, path: &[usize], node: Node) -> Tree {
    let mut root = tree.root().clone();
    *node_at(&mut root, path) = node;
    tree.with_root(root)
}

/// How much there is to read in a tree: its nodes, and the terms of its expressions. A comparison's
/// first term is its node, a reactive node, a path that avoids something or a memory counts twice, and a value in a set counts half. A box adds its [sides](side_size).
pub fn complexity(tree: &Tree) -> usize {
    let of_node = |node: &Node| {
        let of_term = |it: &Term| {
            1 + usize::from(matches!(it.operand, Operand::Change(_) | Operand::Since(_)))
        };
        let terms: usize = node
            .exprs()
            .iter()
            .flat_map(|expr| &expr.terms)
            .map(of_term)
            .sum();
        let values = match node {
            Node::OneOf { values, .. } => values.len() / 2,
            _ => region_of(node).map_or(0, |it| it.sides.iter().map(side_size).sum()),
        };
        1 + usize::from(node.is_reactive() || without_detour(node).is_some())
            + values
            + terms.saturating_sub(node.is_comparison().into())
    };
    tree.root().walk().map(of_node).sum()
}

/// `go_to(Coin)` for `go_to(Coin, avoiding: Rat)`, and `explore` for `explore(avoiding: Rat)`.
pub(crate) fn without_detour(node: &Node) -> Option<Node> {
    let (front, _) = node.name()?.split_once("avoiding: ")?;
    Some(Node::named(match front.strip_suffix(", ") {
        Some(with_goal) => format!("{with_goal})"),
        None => front.strip_suffix('(')?.to_owned(),
    }))
}

/// The most numbers that a tree of this shape shows, once its comparisons are [rounded].
pub(crate) fn count_numbers(tree: &Tree) -> usize {
    let of_node = |node: &Node| {
        node.numbers().count()
            + usize::from(node.count().is_some() || matches!(node, Node::Chance(..)))
            - usize::from(node.is_comparison())
            - usize::from(node.as_test().is_some())
    };
    tree.root().walk().map(of_node).sum()
}

/// How many terms its comparisons have beyond two each.
pub(crate) fn count_extra_terms(tree: &Tree) -> usize {
    let comparisons = tree.root().walk().filter(|node| node.is_comparison());
    comparisons
        .flat_map(Node::exprs)
        .map(|expr| expr.terms.len().saturating_sub(2))
        .sum()
}

/// `change(measure)`.
pub(crate) fn change_of(measure: &str) -> Operand {
    Operand::Change(Box::new(Expr::new(vec![Term::new(1.0, measure)], 0.0)))
}

/// Whether it tells of a place on a game's map, as `Coin.X` does.
pub(crate) fn is_on_map(operand: &Operand, vocabulary: &Vocabulary) -> bool {
    match operand {
        Operand::Measure(name) => {
            vocabulary.world().is_some_and(|it| it.has_map)
                && [".X", ".Y", ".Distance", ".Steps"]
                    .iter()
                    .any(|it| name.ends_with(it))
        }
        Operand::Change(inner) => inner
            .terms
            .iter()
            .all(|it| is_on_map(&it.operand, vocabulary)),
        _ => false,
    }
}

/// Whether a game's conditions are on measures that it shows.
pub fn is_game_of_measures(vocabulary: &Vocabulary) -> bool {
    !vocabulary.measures().is_empty()
        || vocabulary
            .leaves()
            .iter()
            .any(|leaf| leaf.reading().is_some())
}

/// Whether a node is a comparison whose numbers are whole, or are not shown.
pub(crate) fn has_whole_bound(node: &Node, vocabulary: &Vocabulary) -> bool {
    let Node::Comparison { expr, relation } = node else {
        return false;
    };
    let is_exact = matches!(relation, Relation::Equal | Relation::NotEqual);
    is_exact
        || node.as_test().is_some()
        || !relation.is_strict()
            && (vocabulary.has_whole_measures(expr)
                || expr.constant.fract() == 0.0
                    && expr
                        .terms
                        .iter()
                        .all(|it| is_on_map(&it.operand, vocabulary)))
}

/// The actions that a search can write, because each of their numbers has a range.
pub(crate) fn usable_actions(vocabulary: &Vocabulary) -> impl Iterator<Item = &Leaf> {
    let leaves = vocabulary.leaves().iter().filter(|it| !it.is_avoiding());
    leaves.filter(|it| it.kind() == LeafKind::Action && it.spans().len() == it.parameters().len())
}

/// A tree for each of the first actions that always takes it, with the numbers nearest to 0.
pub fn constant_trees(vocabulary: &Vocabulary) -> Vec<Tree> {
    const MOST: usize = 8;
    let at_rest = |it: &Leaf| {
        it.node(
            it.spans()
                .iter()
                .map(|span| span.nearest(0.0).into())
                .collect(),
        )
        .into()
    };
    usable_actions(vocabulary).take(MOST).map(at_rest).collect()
}

/// Whether `tree` has more blocks than `parent` that only ask. Such a block ends a pass without an
/// action, which readers do not expect.
pub(crate) fn adds_bare_condition(tree: &Tree, parent: &Tree, vocabulary: &Vocabulary) -> bool {
    let is_condition = |node: &Node| match node.name() {
        Some(_) => vocabulary
            .leaf_of(node)
            .is_some_and(|leaf| leaf.kind() == LeafKind::Condition),
        None => true,
    };
    let count = |tree: &Tree| {
        tree.blocks()
            .iter()
            .filter(|it| it.walk().all(is_condition))
            .count()
    };
    is_game_of_measures(vocabulary) && count(tree) > count(parent)
}

/// The block that takes `action` if all the `conditions` hold.
pub(crate) fn rule(conditions: Vec<Node>, action: Node) -> Node {
    match conditions.is_empty() {
        true => action,
        false => Node::Sequence([conditions, vec![action]].concat()),
    }
}

/// `tree` with `blocks` in place of those in a range.
pub(crate) fn spliced(
    tree: &Tree,
    range: Range<usize>,
    blocks: impl IntoIterator<Item = Node>,
) -> Tree {
    let mut all = tree.blocks().to_vec();
    all.splice(range, blocks);
    tree.with_blocks(all)
}

/// A game with a map and more measures of its own than these shows the map's cells among them.
const MAX_MEASURES_BESIDE_MAP: usize = 48;

/// The numbers of a game's measures, but for those that repeat the cells of its map or the rows of its table.
pub(crate) fn measures_to_ask(vocabulary: &Vocabulary) -> Vec<usize> {
    let names = Vec::from_iter(vocabulary.measures().iter().map(|it| &it.0));
    let has_cells = vocabulary.world().is_some_and(|it| it.has_map)
        && names.iter().filter(|it| !it.contains('.')).count() > MAX_MEASURES_BESIDE_MAP;
    let is_cell = |name: &str| has_cells && name.ends_with(|it: char| it.is_ascii_digit());
    let is_row =
        |name| matches!(vocabulary.binding(), Binding::Gym(it) if it.repeats.contains(name));
    (0..names.len())
        .filter(|&it| !is_cell(names[it]) && !is_row(names[it]))
        .collect()
}

/// The stretch of `old` and that of `new` which lie between what the two begin and end with alike.
pub(crate) fn differing<T: PartialEq>(old: &[T], new: &[T]) -> [Range<usize>; 2] {
    let is_same = |(a, b): &(&T, &T)| a == b;
    let front = old.iter().zip(new).take_while(is_same).count();
    let back = old[front..]
        .iter()
        .rev()
        .zip(new[front..].iter().rev())
        .take_while(is_same)
        .count();
    [old, new].map(|it| front..it.len() - back)
}
