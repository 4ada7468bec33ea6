//! Keeps the blocks after a `keep` from starving it.
//!
//! A plain selector does not go back to its first blocks while a later one is under way. A block that
//! takes several ticks would therefore leave a kept rule unasked in all but the first of them.

use crate::syntax::{Node, Tree};
use crate::vocabulary::{LeafKind, Vocabulary};

impl Tree {
    /// The tree with a reactive root, if a block after the [kept ones](Self::kept_blocks) might take
    /// more than one tick. The kept blocks are then asked in every tick in which none of them is under way.
    #[must_use]
    pub fn asking_kept_rules(self, vocabulary: &Vocabulary) -> Tree {
        let (kept, free) = self.blocks().split_at(self.kept_blocks().len());
        if kept.is_empty() || self.root().is_reactive() {
            return self;
        }
        let vocabulary = &self.vocabulary(vocabulary);
        let may_last = |blocks: &[Node]| blocks.iter().any(|it| may_last(it, vocabulary));
        if !may_last(free) {
            return self;
        }
        // The kept blocks did not interrupt each other, and a plain selector keeps it so.
        let kept = match may_last(&kept[1..]) {
            true => vec![Node::Selector(kept.to_vec())],
            false => kept.to_vec(),
        };
        self.with_root(Node::ReactiveSelector([&kept, free].concat()))
    }
}

/// Whether anything but a success can follow in the tick after `node` has acted.
fn may_last(node: &Node, vocabulary: &Vocabulary) -> bool {
    let node = vocabulary.expand(node);
    let any_lasts = |nodes: &[Node]| nodes.iter().any(|it| may_last(it, vocabulary));
    match (node, node.children()) {
        _ if node.is_leaf() => {
            acts(node, vocabulary) && !vocabulary.leaf_of(node).is_some_and(|it| it.is_one_step())
        }
        (Node::Sequence(_), all @ [first @ .., _]) => {
            first.iter().any(|it| acts(it, vocabulary)) || any_lasts(all)
        }
        (Node::Selector(_) | Node::RandomSelector(_), all) => any_lasts(all),
        (Node::Keep(_) | Node::Cooldown(..) | Node::Chance(..), child) => any_lasts(child),
        _ => acts(node, vocabulary),
    }
}

/// Whether there is an action in `node`.
fn acts(node: &Node, vocabulary: &Vocabulary) -> bool {
    let node = vocabulary.expand(node);
    match vocabulary.leaf_of(node) {
        Some(leaf) => leaf.kind() == LeafKind::Action,
        None => node.children().iter().any(|it| acts(it, vocabulary)),
    }
}
