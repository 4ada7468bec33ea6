//! Removes structure that cannot affect what a tree does.

use std::mem::discriminant;

use crate::syntax::{Node, Tree};

impl Tree {
    /// The tree without redundant nesting and unreachable nodes.
    ///
    /// It calls the same leaves in the same ticks, whatever they answer, unless a tick is long
    /// enough to be stopped as spinning. Named sub-trees and kept blocks are left as they are.
    #[must_use]
    pub fn folded(&self) -> Tree {
        match self.has_keep() {
            true => self.with_free_blocks_changed(fold),
            false => self.with_root(fold(self.root())),
        }
    }
}

fn fold(node: &Node) -> Node {
    match node {
        Node::Sequence(_) | Node::ReactiveSequence(_) => chain(node, true),
        Node::Selector(_) | Node::ReactiveSelector(_) => chain(node, false),
        Node::Loop(0, _) => Node::constant(true),
        Node::UntilFailsLimited(0, _) => Node::constant(false),
        Node::Loop(times, child) => repeat(*times, fold(child)),
        Node::Non(child) => match fold(child) {
            Node::Non(inner) => *inner,
            Node::Sequence(none) if none.is_empty() => Node::Selector(none),
            Node::Selector(none) if none.is_empty() => Node::Sequence(none),
            child => Node::Non(child.into()),
        },
        Node::UntilFails(child) => match fold(child) {
            child if !can_return(&child, true) => child,
            child => Node::UntilFails(child.into()),
        },
        Node::UntilFailsLimited(times, child) => match fold(child) {
            child if !can_return(&child, true) => child,
            child => Node::UntilFailsLimited(*times, child.into()),
        },
        Node::RandomSelector(_) | Node::Timeout(..) | Node::Cooldown(..) | Node::Chance(..) => {
            node.with_children(node.children().iter().map(fold).collect())
        }
        Node::Keep(_) | Node::Named { .. } | Node::Comparison { .. } | Node::OneOf { .. } => {
            node.clone()
        }
    }
}

/// Folds a sequence or a selector. `goes_on` is the result after which it runs its next child.
fn chain(node: &Node, goes_on: bool) -> Node {
    let mut kept = Vec::new();
    for child in node.children().iter().map(fold) {
        let is_last = !can_return(&child, goes_on);
        if discriminant(&child) == discriminant(node) || child == Node::constant(goes_on) {
            kept.extend_from_slice(child.children());
        } else {
            kept.push(child);
        }
        if is_last {
            break;
        }
    }
    match kept.len() {
        0 => Node::constant(goes_on),
        1 => kept.remove(0),
        _ => node.with_children(kept),
    }
}

/// A loop around a folded child.
fn repeat(times: u32, child: Node) -> Node {
    match child {
        Node::Non(inner) => repeat(times, *inner),
        Node::Loop(more, inner) if times.checked_mul(more).is_some() => {
            repeat(times * more, *inner)
        }
        Node::Sequence(none) | Node::Selector(none) if none.is_empty() => Node::Sequence(none),
        // Around a child that can fail, `loop 1` still turns the failure into a success.
        child if times == 1 && !can_return(&child, false) => child,
        child => Node::Loop(times, child.into()),
    }
}

/// Whether the node's shape allows it to end with this result. A name can end either way.
fn can_return(node: &Node, result: bool) -> bool {
    match node {
        Node::Sequence(_)
        | Node::Selector(_)
        | Node::ReactiveSequence(_)
        | Node::ReactiveSelector(_) => {
            let mut children = node.children().iter();
            if result == node.is_sequence() {
                children.all(|child| can_return(child, result))
            } else {
                children.any(|child| can_return(child, result))
            }
        }
        Node::Loop(..) => result,
        Node::UntilFails(_) | Node::UntilFailsLimited(..) => !result,
        Node::Non(child) => can_return(child, !result),
        Node::Keep(child) => can_return(child, result),
        Node::RandomSelector(_) | Node::Timeout(..) | Node::Cooldown(..) | Node::Chance(..) => {
            !result || node.children().iter().any(|child| can_return(child, true))
        }
        Node::Named { .. } | Node::Comparison { .. } | Node::OneOf { .. } => true,
    }
}
