//! The changes that take a tree back towards the one that it was made from.

use niwaki_bt::Tree;
use niwaki_bt::syntax::Node;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// Each tree that `tree` becomes when one of its differences from `original` is undone, the larger
/// differences first.
pub(crate) fn reverts_of(tree: &Tree, original: &Tree) -> Vec<Tree> {
    let as_selector = |it: &Tree| it.with_blocks(it.blocks().to_vec()).root().clone();
    let roots = reverts(&as_selector(tree), &as_selector(original));
    // The original has the definitions of every sub-tree that comes back.
    let trees = roots.into_iter().map(|root| match root.children() {
        [only] if !original.root().is_selector() => original.with_root(only.clone()),
        _ => original.with_root(root),
    });
    trees
        .filter(|it| it != tree && it.keeps_rules_of(tree))
        .collect()
}

fn reverts(new: &Node, old: &Node) -> Vec<Node> {
    if new == old {
        return Vec::new();
    }
    let mut found = vec![old.clone()];
    if new.is_leaf() || old.is_leaf() {
        found.extend(reverts_of_arguments(new, old));
        return found;
    }
    let (news, olds) = (new.children(), old.children());
    if new.label() != old.label() && new.is_decorator() == old.is_decorator() {
        found.push(old.with_children(news.to_vec()));
    }
    let texts = |nodes: &[Node]| nodes.iter().map(Node::to_string).collect::<Vec<_>>();
    let spliced = |range: std::ops::Range<usize>, with: &[Node]| {
        new.with_children([&news[..range.start], with, &news[range.end..]].concat())
    };
    for change in capture_diff_slices(Algorithm::Myers, &texts(olds), &texts(news)) {
        let (tag, before, after) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        found.push(spliced(after.clone(), &olds[before.clone()]));
        for index in after.clone().filter(|_| after.len() > before.len()) {
            found.push(spliced(index..index + 1, &[]));
        }
        for child in olds[before.clone()]
            .iter()
            .filter(|_| before.len() > after.len())
        {
            found.push(spliced(
                after.start..after.start,
                std::slice::from_ref(child),
            ));
        }
        for (index, earlier) in after.zip(before) {
            let inner = reverts(&news[index], &olds[earlier]);
            found.extend(
                inner
                    .into_iter()
                    .map(|node| spliced(index..index + 1, &[node])),
            );
        }
    }
    found
}

/// For a leaf whose numbers have changed: each argument as it was, and each without a new term.
fn reverts_of_arguments(new: &Node, old: &Node) -> Vec<Node> {
    let mut found = Vec::new();
    let pairs = new.exprs().iter().zip(old.exprs()).enumerate();
    for (argument, (expr, earlier)) in
        pairs.filter(|_| new.name() == old.name() || new.is_comparison())
    {
        let mut add = |expr| {
            let mut node = new.clone();
            node.exprs_mut()[argument] = expr;
            found.push(node);
        };
        if new.name().is_some() {
            add(earlier.clone());
        }
        for (index, term) in expr.terms.iter().enumerate() {
            if earlier.terms.iter().all(|it| it.operand != term.operand) && expr.terms.len() > 1 {
                let mut shorter = expr.clone();
                shorter.terms.remove(index);
                add(shorter);
            }
        }
    }
    found
}
