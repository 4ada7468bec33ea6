//! The changes that make a tree smaller.

use niwaki_bt::{Node, Tree, Vocabulary};

use super::{Path, Scale, leaves, node_at, nodes, replaced};

/// One such change, to the node at the end of a path.
pub(crate) enum Cut {
    /// It loses the child at that place.
    Child(Path, usize),
    /// It gives way to its only child.
    Unwrap(Path),
    /// It becomes this: a leaf with a term less, or the plain twin of a reactive node.
    Simpler(Path, Node),
}

/// Every cut: from the top down so that whole blocks go first, later children before the earlier
/// ones that may hide them, and then the terms, the least weighty first.
pub(crate) fn cuts_of(tree: &Tree, vocabulary: &Vocabulary) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for (node, path) in nodes(tree.root()) {
        if let Some(plain) = node
            .branch()
            .and_then(|it| it.twin())
            .filter(|_| node.is_reactive())
        {
            cuts.push(Cut::Simpler(
                path.clone(),
                plain.with(node.children().to_vec()),
            ));
        }
        match node.children().len() {
            1 => cuts.push(Cut::Unwrap(path)),
            count => cuts.extend(
                (0..count)
                    .rev()
                    .map(|place| Cut::Child(path.clone(), place)),
            ),
        }
    }
    let mut terms = Vec::new();
    for (leaf, path) in leaves(tree.root()) {
        let sums = leaf.sums.iter().enumerate();
        for (place, sum) in sums.filter(|(_, sum)| sum.terms.len() > leaf.is_comparison().into()) {
            for (term, (weight, measure)) in sum.terms.iter().enumerate() {
                let (scale, mut less) = (Scale::of(measure, vocabulary), leaf.clone());
                less.sums[place].terms.remove(term);
                less.sums[place].constant += weight * scale.centre;
                let share = (weight * scale.unit).abs() / Scale::reach(sum, vocabulary);
                terms.push((share, Cut::Simpler(path.clone(), less.into())));
            }
        }
    }
    terms.sort_by(|a, b| a.0.total_cmp(&b.0));
    cuts.extend(terms.into_iter().map(|(_, cut)| cut));
    cuts
}

impl Cut {
    /// The folded result, unless it is no smaller or hides an action that `tree` names.
    pub fn apply(&self, tree: &Tree, vocabulary: &Vocabulary) -> Option<Tree> {
        let cut = self.raw(tree).folded().completed(vocabulary).folded();
        let hides_action = cut.may_idle(vocabulary) && !tree.may_idle(vocabulary);
        (super::size(&cut) < super::size(tree) && !hides_action).then_some(cut)
    }

    fn raw(&self, tree: &Tree) -> Tree {
        let mut root = tree.root().clone();
        match self {
            Self::Simpler(path, leaf) => return replaced(tree, path, leaf.clone()),
            Self::Child(path, place) => {
                if let Node::Sequence(children) | Node::Selector(children) =
                    node_at(&mut root, path)
                {
                    children.remove(*place);
                }
            }
            Self::Unwrap(path) => {
                let node = node_at(&mut root, path);
                *node = node.children()[0].clone();
            }
        }
        tree.with_root(root)
    }
}
