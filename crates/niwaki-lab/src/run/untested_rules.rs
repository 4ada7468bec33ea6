//! Gives a search's result the user's [untested](crate::tools::usage) rules back.
//!
//! A search sees no difference when it deletes, changes or hides a rule for a situation that its
//! episodes lack. The last comparison may not meet that situation either.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Leaf, LeafKind, Tree, Vocabulary};
use niwaki_search::replaced;
use niwaki_support::Error;

use crate::tools::usage::{UntestedRule, Usage};

/// `result` with each untested rule of the tree that `usage` is of, ahead of all blocks that the search
/// has made. A rule is left out if it `harms` there, even in just the situations that it had.
pub(super) fn with_untested_rules(
    result: &Tree,
    usage: &Usage,
    vocabulary: &Vocabulary,
    mut harms: impl FnMut(&Tree) -> Result<bool, Error>,
) -> Result<Tree, Error> {
    let tree = with_rules_restored(result, usage, &mut harms)?;
    // Under a plain root, a new action that lasts would keep those rules from being asked.
    let is_new = |node: &&Node| usage.tree.root().walk().all(|it| it.name() != node.name());
    let lasts = |it: &Leaf| it.kind() == LeafKind::Action && !it.is_one_step();
    let may_starve = !usage.untested_rules().is_empty()
        && matches!(tree.root(), Node::Selector(_))
        && tree
            .root()
            .walk()
            .filter(is_new)
            .filter_map(|it| vocabulary.leaf_of(it))
            .any(lasts);
    let reactive = tree.with_root(Node::ReactiveSelector(tree.blocks().to_vec()));
    Ok(if may_starve && !tree.has_keep() && !harms(&reactive)? {
        reactive
    } else {
        tree
    })
}

fn with_rules_restored(
    result: &Tree,
    usage: &Usage,
    mut harms: impl FnMut(&Tree) -> Result<bool, Error>,
) -> Result<Tree, Error> {
    let (given, rules) = (&usage.tree, usage.untested_rules());
    let restored = |tree: &Tree, rule: &UntestedRule, is_exact| {
        let block = as_block(rule, usage, is_exact)?;
        let place = rule.path.first().filter(|_| given.root().is_selector());
        let earlier = &given.blocks()[..*place.unwrap_or(&0)];
        let (mut blocks, kept) = (tree.blocks().to_vec(), tree.kept_blocks().len());
        let place = kept + (blocks[kept..].iter().take_while(|it| earlier.contains(it))).count();
        let own = &given.blocks()[earlier.len()];
        if earlier.len() < given.kept_blocks().len() || blocks.get(place) == Some(own) {
            return None;
        }
        let later = Vec::from_iter(blocks.drain(place..).filter(|it| *it != block));
        blocks.extend([block].into_iter().chain(later));
        Some(tree.with_blocks_from(blocks, given))
    };
    let all = rules.iter().rfold(result.clone(), |tree, rule| {
        restored(&tree, rule, false).unwrap_or(tree)
    });
    if all == *result || !harms(&all)? {
        return Ok(all);
    }
    let mut tree = result.clone();
    for rule in rules.iter().rev() {
        for candidate in [false, true].map(|it| restored(&tree, rule, it)) {
            if let Some(candidate) = candidate
                && !harms(&candidate)?
            {
                tree = candidate;
                break;
            }
        }
    }
    Ok(tree)
}

/// `result`, which has the nodes of the tree that `usage` is of, with its numbers in the untested rules.
pub(super) fn with_untested_numbers(result: &Tree, usage: &Usage) -> Tree {
    let rules = usage.untested_rules().into_iter();
    let rules = rules.filter(|_| result.size() == usage.tree.size());
    rules.fold(result.clone(), |tree, rule| {
        replaced(&tree, &rule.path, rule.node.clone())
    })
}

/// The rule behind the conditions that lead to it. If it `is_exact`, those include that no earlier rule
/// applies. `None` if more than conditions decide whether it is reached.
fn as_block(rule: &UntestedRule, usage: &Usage, is_exact: bool) -> Option<Node> {
    let only_asks = |node: &Node| {
        node.walk()
            .all(|it| !it.is_leaf() || usage.is_condition(it))
    };
    let (mut node, mut steps) = (usage.tree.root(), Vec::new());
    for &index in &rule.path {
        let earlier = &node.children()[..index];
        if node.is_selector() {
            for other in earlier {
                let mut other = other;
                while let Node::Keep(child) = other {
                    other = child;
                }
                let asked = other.children().iter().take_while(|it| only_asks(it));
                let asked = Vec::from_iter(asked.filter(|_| other.is_sequence()).cloned());
                if asked.is_empty() && !other.is_decorator() && !other.is_selector() {
                    return None;
                }
                let applies = (is_exact && !asked.is_empty()).then_some(Node::Sequence(asked));
                steps.extend(applies.map(|it| Node::Non(it.into())));
            }
        } else if node.is_sequence() && earlier.iter().all(only_asks) {
            steps.extend_from_slice(earlier);
        } else {
            return None;
        }
        node = &node.children()[index];
    }
    if steps.is_empty() {
        return Some(node.clone());
    }
    steps.push(node.clone());
    Some(Tree::from(Node::Sequence(steps)).folded().root().clone())
}
