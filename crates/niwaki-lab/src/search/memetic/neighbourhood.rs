//! All the trees that are one small edit away. Random mutation can miss the one that helps.

use niwaki_bt::syntax::{Category, Node};
use niwaki_bt::{Leaf, Reading, Tree, Vocabulary};

use crate::tools::edit::{Parameters, cuts_of, leaves, replaced, with_rounded_numbers};

/// The steps that a real number takes, in units of its scale.
const STEPS: [f64; 6] = [-2.5, -1.0, -0.3, 0.3, 1.0, 2.5];

/// `tree` with a new first rule, a block moved, a node cut, an action exchanged or a number or a set changed.
pub(super) fn neighbours(tree: &Tree, actions: &[&Leaf], vocabulary: &Vocabulary) -> Vec<Tree> {
    let without_numbers = actions.iter().filter(|it| it.parameters().is_empty());
    let plain: Vec<_> = without_numbers.map(|it| Node::named(it.name())).collect();
    let cuts = cuts_of(tree, vocabulary);
    let cut = cuts.iter().filter_map(|cut| cut.apply(tree, vocabulary));
    [
        new_first_rules(tree, &plain, vocabulary),
        moved_blocks(tree),
        cut.collect(),
        exchanged_actions(tree, actions, &plain),
        stepped_numbers(tree, vocabulary),
        changed_sets(tree, vocabulary),
    ]
    .concat()
}

/// Each rule has one flag and one action.
fn new_first_rules(tree: &Tree, actions: &[Node], vocabulary: &Vocabulary) -> Vec<Tree> {
    let is_flag = |leaf: &&Leaf| matches!(leaf.reading(), Some(Reading::Holds(_)));
    let mut trees = Vec::new();
    for flag in vocabulary.leaves().iter().filter(is_flag) {
        for action in actions {
            let rule = Node::Sequence(vec![Node::named(flag.name()), action.clone()]);
            trees.push(tree.with_blocks([&[rule], tree.blocks()].concat()));
        }
    }
    trees
}

fn moved_blocks(tree: &Tree) -> Vec<Tree> {
    let count = tree.blocks().len();
    let mut trees = Vec::new();
    for from in 0..count {
        for to in (0..count).filter(|&to| to != from) {
            let mut blocks = tree.blocks().to_vec();
            let block = blocks.remove(from);
            blocks.insert(to, block);
            trees.push(tree.with_blocks(blocks));
        }
    }
    trees
}

fn exchanged_actions(tree: &Tree, actions: &[&Leaf], substitutes: &[Node]) -> Vec<Tree> {
    let mut trees = Vec::new();
    for (leaf, path) in leaves(tree) {
        if actions.iter().any(|it| Some(it.name()) == leaf.name()) {
            trees.extend(
                substitutes
                    .iter()
                    .map(|it| replaced(tree, &path, it.clone())),
            );
        }
    }
    trees
}

fn stepped_numbers(tree: &Tree, vocabulary: &Vocabulary) -> Vec<Tree> {
    let (parameters, mut trees) = (Parameters::of(tree, vocabulary), Vec::new());
    for (index, step) in (0..parameters.count()).flat_map(|index| STEPS.map(|step| (index, step))) {
        let mut offsets = vec![0.0; parameters.count()];
        offsets[index] = step;
        let stepped = parameters.with_offsets(&offsets);
        trees.push(with_rounded_numbers(&stepped, 3, vocabulary));
    }
    for (leaf, path) in leaves(tree) {
        if let &Node::Comparison { ref expr, relation } = leaf
            && !relation.is_strict()
        {
            for step in [-1.0, 1.0] {
                let mut expr = expr.clone();
                expr.constant += step;
                trees.push(replaced(tree, &path, Node::Comparison { expr, relation }));
            }
        }
    }
    trees
}

/// In a condition such as `(Ammo == 1)` or `(Tile in {Wall, Door})`, one value is dropped or
/// exchanged. A number gives way to the next one, and a name to any other.
fn changed_sets(tree: &Tree, vocabulary: &Vocabulary) -> Vec<Tree> {
    let mut trees = Vec::new();
    for (leaf, path) in leaves(tree) {
        let Node::OneOf {
            measure,
            values,
            is_negated,
        } = leaf
        else {
            continue;
        };
        let names = vocabulary
            .measure_index(measure)
            .map_or(&[][..], |it| vocabulary.categories(it));
        for (index, value) in values.iter().enumerate() {
            let substitutes: Vec<_> = match value {
                Category::Number(number) => [-1, 1]
                    .map(|step| Category::Number(number.saturating_add(step)))
                    .into(),
                _ => names.iter().cloned().map(Category::Name).collect(),
            };
            let substitutes = substitutes.into_iter().filter(|it| !values.contains(it));
            for substitute in substitutes
                .map(Some)
                .chain((values.len() > 1).then_some(None))
            {
                let mut values = values.clone();
                values.splice(index..=index, substitute);
                let changed = Node::OneOf {
                    measure: measure.clone(),
                    values,
                    is_negated: *is_negated,
                };
                trees.push(replaced(tree, &path, changed));
            }
        }
    }
    trees
}

#[cfg(test)]
mod tests {
    use super::*;
    use niwaki_play::{Action, Interface, Measure};

    #[test]
    fn a_value_of_a_set_is_stepped_exchanged_or_dropped() {
        let tiles = ["Wall", "Door", "Key"].map(str::to_owned).into();
        let measures = vec![
            Measure::whole("Ammo", "it", 0..=3),
            Measure::category("Tile", "it", tiles),
        ];
        let interface =
            Interface::new(measures, vec![Action::new("Go", "it")], None, None).unwrap();
        let vocabulary = interface.vocabulary();
        let rule =
            |tests: &str| Tree::parse(&format!("sequence {{ {tests} Go }}"), vocabulary).unwrap();
        let found = neighbours(&rule("(Ammo == 1) (Tile in {Wall, Door})"), &[], vocabulary);
        for tests in [
            "(Ammo == 0) (Tile in {Wall, Door})",
            "(Ammo == 1) (Tile in {Wall, Key})",
            "(Ammo == 1) (Tile == Door)",
        ] {
            assert!(found.contains(&rule(tests)), "{tests}");
        }
    }
}
