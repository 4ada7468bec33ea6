//! Finds out whether a tree can leave a tick without an action, and writes the idle action into it.
//!
//! A *pass* runs the root from its start to its end, and is *quiet* until it acts. A tick idles if it
//! spins, or starts a pass that ends quietly. After any other pass the next one starts at once, so
//! the idle action may only stand where no pass that has acted can reach it.

mod flow;
mod guard;

use std::slice::from_ref;

use crate::cursor::visit_limit;

use crate::syntax::Node;
use crate::{Binding, Program, Tree, Vocabulary};
pub(crate) use flow::{FAILS, Flow, SUCCEEDS};

impl Tree {
    /// Whether a tick might pass without an action, so that the game takes its
    /// [idle](Vocabulary::idle) one. It is `false` if the game has none, and `true` when in doubt.
    pub fn may_idle(&self, vocabulary: &Vocabulary) -> bool {
        let Some(idle) = vocabulary.idle().map(|idle| Node::named(idle.name())) else {
            return false;
        };
        let vocabulary = &self.vocabulary(vocabulary);
        let is_guarded = || {
            let guards =
                |(first, rest)| guard::block(rest, &idle, vocabulary).as_ref() == Some(first);
            self.settled_blocks().split_first().is_some_and(guards)
        };
        self.flow(vocabulary)
            .is_none_or(|flow| !flow.always_acts() && !is_guarded())
    }

    /// A tree that takes the same actions in every tick, with the [idle](Vocabulary::idle) action
    /// written in, and that cannot idle. A condition is taken to keep its answer until an action or
    /// a request runs.
    ///
    /// There may be no exact form: when the tree can spin, say, or a [fallible](crate::Leaf::can_fail)
    /// action decides whether it acts. Then it stays as it is, and gains a comment that names the action.
    #[must_use]
    pub fn completed(&self, vocabulary: &Vocabulary) -> Tree {
        self.completion(vocabulary).unwrap_or_else(|| {
            let mut tree = self.clone();
            tree.note = vocabulary.idle().filter(|_| self.may_idle(vocabulary)).map(|idle| {
                let name = idle.name();
                format!("In a tick in which this tree does not act, the game takes the action {name}.")
            });
            tree
        })
    }

    fn completion(&self, vocabulary: &Vocabulary) -> Option<Tree> {
        // A program's idle action may fail or last, and so differs from the leaf of its name.
        let idle = vocabulary
            .idle()
            .filter(|_| vocabulary.binding() != &Binding::Program);
        let idle = &Node::named(idle?.name());
        let vocabulary = &self.vocabulary(vocabulary);
        let flow = self
            .flow(vocabulary)
            .filter(|_| self.may_idle(vocabulary))?;
        let in_place = || {
            let root = after_quiet_success(self.root_node(), idle, vocabulary)?;
            match (flow.quiet[FAILS], flow.acted[FAILS]) {
                (false, _) => Some(root),
                // Asking the conditions again after the idle action is as good as a new pass.
                (true, false) if matches!(root, Node::ReactiveSelector(_)) && !flow.has_effects => {
                    Some(root.with_children([root.children(), from_ref(idle)].concat()))
                }
                (true, false) => Some(concatenate(false, root, idle.clone())),
                (true, true) => None,
            }
        };
        let root = in_place().or_else(|| {
            let guard = guard::block(self.settled_blocks(), idle, vocabulary)?;
            Some(Node::Selector([&[guard], self.settled_blocks()].concat()))
        })?;
        // The additions can take a tree past the limits on its depth, its size or a tick's length.
        Some(self.with_root_node(root)).filter(|tree| !tree.may_idle(vocabulary))
    }

    /// The blocks of a root that does not go back to earlier ones.
    fn settled_blocks(&self) -> &[Node] {
        match self.root_node().is_reactive() {
            true => from_ref(self.root_node()),
            false => self.block_nodes(),
        }
    }

    /// The root's flow, if the tree compiles and no tick can be stopped as spinning.
    fn flow(&self, vocabulary: &Vocabulary) -> Option<Flow> {
        let limit = visit_limit(&Program::compile(self, vocabulary).ok()?.code);
        // A tick can end one pass and run another, and visits the end of each.
        Some(Flow::of(self.root_node(), vocabulary)).filter(|flow| flow.visits < limit / 2)
    }
}

/// Puts `idle` after each quiet success of a node that is entered quietly and whose success ends
/// the pass. `None` if a pass that has acted could come the same way.
fn after_quiet_success(node: &Node, idle: &Node, vocabulary: &Vocabulary) -> Option<Node> {
    let flow = |node| Flow::of(node, vocabulary);
    let Flow { quiet, acted, .. } = flow(node);
    if !quiet[SUCCEEDS] {
        return Some(node.clone());
    }
    if !acted[SUCCEEDS] {
        return Some(concatenate(true, node.clone(), idle.clone()));
    }
    let (children, is_sequence) = match vocabulary.opened(node) {
        Node::Sequence(children) => (children, true),
        Node::Selector(children) => (children, false),
        _ => return None,
    };
    let (mut rewritten, mut has_acted) = (Vec::new(), false);
    for (index, child) in children.iter().enumerate() {
        let Flow { quiet, acted, .. } = flow(child);
        let ends_quietly = quiet[SUCCEEDS] && (!is_sequence || index + 1 == children.len());
        rewritten.push(match (ends_quietly, has_acted) {
            (false, _) => child.clone(),
            (true, false) => after_quiet_success(child, idle, vocabulary)?,
            (true, true) => return None,
        });
        has_acted |= acted[usize::from(is_sequence)];
    }
    Some(Node::composite(is_sequence, rewritten))
}

/// A sequence, or else a selector, of two nodes, without needless nesting.
fn concatenate(is_sequence: bool, first: Node, second: Node) -> Node {
    let parts = |node| match node {
        Node::Sequence(children) if is_sequence => children,
        Node::Selector(children) if !is_sequence => children,
        node => vec![node],
    };
    let mut children = parts(first);
    children.extend(parts(second));
    <[Node; 1]>::try_from(children)
        .map_or_else(|all| Node::composite(is_sequence, all), |[only]| only)
}
