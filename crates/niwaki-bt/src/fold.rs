//! Removes structure that cannot affect what a tree does.

use crate::{Branch, Node, Tree};

impl Tree {
    /// The tree without redundant nesting and unreachable nodes.
    ///
    /// It calls the same leaves in the same ticks, whatever they answer, unless a tick is long
    /// enough to be stopped as spinning. Named sub-trees are left as they are.
    #[must_use]
    pub fn folded(&self) -> Tree {
        self.with_root(fold(self.root()))
    }
}

fn fold(node: &Node) -> Node {
    match node {
        Node::Sequence(_) => chain(node, true),
        Node::Selector(_) => chain(node, false),
        Node::Loop(0, _) => composite(Vec::new(), true),
        Node::UntilFailsLimited(0, _) => composite(Vec::new(), false),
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
        Node::Named { .. } => node.clone(),
    }
}

/// The composite that goes on to its next child after this result.
pub(crate) fn composite(children: Vec<Node>, goes_on: bool) -> Node {
    Branch::composite(goes_on, false).with(children)
}

fn chain(node: &Node, goes_on: bool) -> Node {
    let (kind, mut kept) = (Branch::composite(goes_on, node.is_reactive()), Vec::new());
    for child in node.children().iter().map(fold) {
        let is_last = !can_return(&child, goes_on);
        if child.branch() == Some(kind) || child == composite(Vec::new(), goes_on) {
            kept.extend_from_slice(child.children());
        } else {
            kept.push(child);
        }
        if is_last {
            break;
        }
    }
    match kept.len() {
        0 => composite(kept, goes_on),
        1 => kept.remove(0),
        _ => kind.with(kept),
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
        Node::Sequence(_) | Node::Selector(_) => {
            let mut children = node.children().iter();
            if result == matches!(node, Node::Sequence(_)) {
                children.all(|child| can_return(child, result))
            } else {
                children.any(|child| can_return(child, result))
            }
        }
        Node::Loop(..) => result,
        Node::UntilFails(_) | Node::UntilFailsLimited(..) => !result,
        Node::Non(child) => can_return(child, !result),
        Node::Named { .. } => true,
    }
}
