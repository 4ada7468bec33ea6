//! Finds what has become of each node in an edited tree.
//!
//! Among the children of two paired nodes, those with the most leaves in common are paired first.
//! The largest of the rest are then replaced by their children, which finds the nodes that were
//! wrapped or unwrapped.

use std::collections::{HashMap, VecDeque};
use std::mem::discriminant;

use super::names::key;
use super::node::Node;

/// A node that is yet to be paired.
struct Candidate<'a> {
    node: &'a Node,
    /// Its pre-order index.
    index: usize,
    size: usize,
    /// For each leaf in it, its text and what it is about, sorted.
    features: Vec<String>,
}

impl<'a> Candidate<'a> {
    fn new(node: &'a Node, index: usize) -> Self {
        let leaves = node.walk().filter(|it| it.children().is_empty());
        let mut features: Vec<_> = leaves.flat_map(|it| [it.label(), subject(it)]).collect();
        features.sort();
        let size = node.size();
        Self {
            node,
            index,
            size,
            features,
        }
    }

    fn children(&self) -> Vec<Self> {
        let mut next = self.index + 1;
        let child = |node| {
            let child = Self::new(node, next);
            next += child.size;
            child
        };
        self.node.children().iter().map(child).collect()
    }

    /// The Dice coefficient of their features, or 0 for nodes of different kinds.
    fn similarity(&self, other: &Self) -> f64 {
        let (a, b) = (self.node, other.node);
        let is_same_kind = discriminant(a) == discriminant(b)
            || [Node::is_leaf, Node::is_sequence, Node::is_selector]
                .iter()
                .any(|is| is(a) && is(b));
        let mut theirs = other.features.iter().peekable();
        let is_shared = |&own: &&String| {
            while theirs.next_if(|&it| it < own).is_some() {}
            is_same_kind && theirs.next_if_eq(&own).is_some()
        };
        let shared = self.features.iter().filter(is_shared).count();
        2.0 * shared as f64 / (self.features.len() + other.features.len()) as f64
    }
}

/// The measure that a condition tests, or else the leaf's name. `XAbove(1)` is about `X`, as `X > 1` is.
fn subject(leaf: &Node) -> String {
    let name = key(match leaf {
        Node::OneOf { measure, .. } => measure,
        Node::Comparison { expr, .. } => expr.measures().first().copied().unwrap_or_default(),
        _ => leaf.name().unwrap_or_default(),
    });
    let measure = ["above", "below"]
        .iter()
        .find_map(|end| name.strip_suffix(end));
    format!(
        "about {}",
        measure.filter(|_| leaf.exprs().len() == 1).unwrap_or(&name)
    )
}

/// For each node of `old` in pre-order, the pre-order index of what has become of it in `new`. For a
/// node that was unwrapped, that is the outermost node that is left of it.
pub(super) fn counterparts(old: &Node, new: &Node) -> Vec<Option<usize>> {
    if old == new {
        return (0..old.size()).map(Some).collect();
    }
    let mut found = vec![None; old.size()];
    pair(
        vec![Candidate::new(old, 0)],
        vec![Candidate::new(new, 0)],
        &mut found,
    );
    found
}

fn pair<'a>(mut old: Vec<Candidate<'a>>, mut new: Vec<Candidate<'a>>, found: &mut [Option<usize>]) {
    let mut unwrapped = Vec::new();
    while !old.is_empty() && !new.is_empty() {
        let mut partners = vec![None; old.len()];
        let mut is_taken = vec![false; new.len()];
        // Pairing equal nodes first keeps the comparisons of all with all few.
        let mut by_text = HashMap::<_, VecDeque<_>>::new();
        for (b, it) in new.iter().enumerate() {
            by_text.entry(it.node.to_string()).or_default().push_back(b);
        }
        for (partner, it) in partners.iter_mut().zip(&old) {
            *partner = by_text
                .get_mut(&it.node.to_string())
                .and_then(VecDeque::pop_front);
            partner.inspect(|&b| is_taken[b] = true);
        }
        let mut alike = Vec::new();
        for a in (0..old.len()).filter(|&a| partners[a].is_none()) {
            let free = (0..new.len()).filter(|&b| !is_taken[b]);
            alike.extend(
                free.map(|b| (old[a].similarity(&new[b]), a, b))
                    .filter(|it| it.0 > 0.0),
            );
        }
        alike.sort_by(|x, y| y.0.total_cmp(&x.0));
        for (_, a, b) in alike {
            if partners[a].is_none() && !is_taken[b] {
                (partners[a], is_taken[b]) = (Some(b), true);
            }
        }
        for (own, b) in old
            .iter()
            .zip(&partners)
            .filter_map(|(own, b)| Some((own, (*b)?)))
        {
            found[own.index] = Some(new[b].index);
            pair(own.children(), new[b].children(), found);
        }
        let (mut partners, mut is_taken) = (partners.into_iter(), is_taken.into_iter());
        old.retain(|_| partners.next() == Some(None));
        new.retain(|_| is_taken.next() == Some(false));
        let sizes = old.iter().chain(&new).map(|it| it.size);
        let Some(largest) = sizes.max().filter(|&size| size > 1) else {
            break;
        };
        let opened = old.iter().filter(|it| it.size == largest);
        unwrapped.extend(opened.map(|it| it.index..it.index + it.size));
        let open = |it: Candidate<'a>| {
            if it.size == largest {
                it.children()
            } else {
                vec![it]
            }
        };
        [old, new] = [old, new].map(|all| all.into_iter().flat_map(open).collect());
    }
    for nodes in unwrapped {
        found[nodes.start] = found[nodes.clone()].iter().flatten().min().copied();
    }
}
