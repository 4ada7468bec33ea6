//! Trees that other trees use by name.

use std::collections::HashMap;

use super::node::Node;

/// A tree that other trees use by name.
#[derive(Debug, Clone, PartialEq)]
pub struct Subtree {
    name: String,
    meaning: String,
    body: Node,
}

impl Subtree {
    /// A sub-tree that runs `steps` in order.
    pub(crate) fn new(name: &str, meaning: &str, steps: Vec<Node>) -> Self {
        let body = match Node::from_steps(steps) {
            // The papers' XML can only put the sub-tree's name on an inner node.
            leaf if leaf.is_leaf() => Node::Sequence(vec![leaf]),
            inner => inner,
        };
        Self {
            name: name.to_owned(),
            meaning: meaning.to_owned(),
            body,
        }
    }

    /// The name, as defined.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does, in a line.
    pub fn meaning(&self) -> &str {
        &self.meaning
    }

    /// What the name stands for. A definition that is a single leaf is wrapped in a sequence.
    pub fn body(&self) -> &Node {
        &self.body
    }
}

/// Sorts the `wanted` sub-trees, and all that they lead to, so that each comes after those that it
/// uses. The error is a sub-tree that leads to itself.
pub(crate) fn dependencies_first<'a>(
    wanted: Vec<&'a Subtree>,
    find: impl Fn(&str) -> Option<&'a Subtree>,
) -> Result<Vec<&'a Subtree>, &'a Subtree> {
    let (mut ordered, mut is_done) = (Vec::new(), HashMap::new());
    // A depth-first search: each sub-tree on the path, with those that it has yet to visit.
    let mut path = vec![(None, wanted.into_iter())];
    while let Some((current, unvisited)) = path.last_mut() {
        if let Some(next) = unvisited.next() {
            match is_done.get(next.name()) {
                Some(true) => {}
                Some(false) => return Err(next),
                None => {
                    is_done.insert(next.name(), false);
                    let names = next.body.walk().filter_map(Node::name);
                    let used: Vec<_> = names.filter_map(&find).collect();
                    path.push((Some(next), used.into_iter()));
                }
            }
        } else {
            if let Some(subtree) = *current {
                is_done.insert(subtree.name(), true);
                ordered.push(subtree);
            }
            path.pop();
        }
    }
    Ok(ordered)
}
