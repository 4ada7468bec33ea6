//! All the trees that are one small edit away. Random mutation can miss the one that helps.

use niwaki_bt::syntax::{Category, Node};
use niwaki_bt::{LeafKind, Reading, Tree, Vocabulary};

use super::boxes::{CellSide, mirror_image, reshaped_boxes, with_images_in_step};
use super::cuts::cuts_of;
use super::parameters::Parameters;
use super::rounding::with_rounded_numbers;
use super::{Path, leaves, measures_to_ask, nodes, replaced, rule, spliced};

/// The most new rules that are listed.
const MAX_FIRST_RULES: usize = 2000;
/// The steps that a real number takes, in units of its scale.
const STEPS: [f64; 6] = [-1.25, -0.5, -0.15, 0.15, 0.5, 1.25];

/// Every small edit of `tree`, kind by kind. `actions` are those that it may gain, each with whether it can fail. `cell` is
/// the size of a cell around the player.
pub(crate) fn neighbours(
    tree: &Tree,
    actions: &[(Node, bool)],
    cell: [CellSide; 2],
    vocabulary: &Vocabulary,
) -> Vec<Vec<Tree>> {
    let cuts = cuts_of(tree, vocabulary);
    vec![
        inserted_actions(tree, actions),
        changed_boxes(tree, cell, vocabulary),
        Vec::from_iter(cuts.iter().filter_map(|cut| cut.apply(tree, vocabulary))),
        new_first_rules(tree, actions, vocabulary),
        [
            scaled_counts(tree),
            stepped_numbers(tree, vocabulary),
            changed_sets(tree, vocabulary),
        ]
        .concat(),
        exchanged_actions(tree, actions, vocabulary),
        moved_blocks(tree),
    ]
}

/// An action that can fail is a block on its own, at each place.
fn inserted_actions(tree: &Tree, actions: &[(Node, bool)]) -> Vec<Tree> {
    let fallible = actions.iter().filter(|it| it.1);
    fallible
        .flat_map(|it| (0..=tree.blocks().len()).map(|at| spliced(tree, at..at, [it.0.clone()])))
        .collect()
}

/// A box is reshaped, with its mirror image if it has one, or a block gains its image.
fn changed_boxes(tree: &Tree, cell: [CellSide; 2], vocabulary: &Vocabulary) -> Vec<Tree> {
    let mut trees = Vec::new();
    for (leaf, path) in leaves(tree) {
        let reshaped = reshaped_boxes(leaf, cell)
            .into_iter()
            .map(|it| replaced(tree, &path, it));
        trees.extend(reshaped.map(|it| with_images_in_step(&it, tree, vocabulary).unwrap_or(it)));
    }
    for (at, block) in tree.blocks().iter().enumerate() {
        let images = (0..2).filter_map(|axis| mirror_image(block, axis, vocabulary));
        trees.extend(
            images
                .filter(|it| !tree.blocks().contains(it))
                .map(|it| spliced(tree, at..at, [it])),
        );
    }
    trees
}

/// Each rule has one flag, or its opposite, and one action.
fn new_first_rules(tree: &Tree, actions: &[(Node, bool)], vocabulary: &Vocabulary) -> Vec<Tree> {
    let names = measures_to_ask(vocabulary)
        .into_iter()
        .map(|it| &vocabulary.measures()[it].0);
    let flags = names
        .filter_map(|it| vocabulary.leaf(it))
        .filter(|it| matches!(it.reading(), Some(Reading::Holds(_))));
    let tests = flags
        .map(|it| Node::named(it.name()))
        .flat_map(|it| [it.clone(), Node::Non(Box::new(it))]);
    let rules = tests.flat_map(|test| {
        actions
            .iter()
            .map(move |it| rule(vec![test.clone()], it.0.clone()))
    });
    let first = tree.kept_blocks().len();
    rules
        .take(MAX_FIRST_RULES)
        .map(|it| spliced(tree, first..first, [it]))
        .collect()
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

fn exchanged_actions(tree: &Tree, actions: &[(Node, bool)], vocabulary: &Vocabulary) -> Vec<Tree> {
    let is_action = |it: &(&Node, Path)| {
        vocabulary
            .leaf_of(it.0)
            .is_some_and(|it| it.kind() == LeafKind::Action)
    };
    let exchanged = |(_, path): (&Node, Path)| {
        actions
            .iter()
            .map(move |it| replaced(tree, &path, it.0.clone()))
    };
    leaves(tree)
        .into_iter()
        .filter(is_action)
        .flat_map(exchanged)
        .collect()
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
            for step in whole_steps(expr.constant) {
                let mut expr = expr.clone();
                expr.constant += step;
                trees.push(replaced(tree, &path, Node::Comparison { expr, relation }));
            }
        }
    }
    trees
}

/// The steps of a whole threshold: by one and, since that hardly shows in a large one, by a quarter.
fn whole_steps(threshold: f64) -> Vec<f64> {
    let far = Some((threshold.abs() / 4.0).round()).filter(|&it| it > 1.0);
    [1.0]
        .into_iter()
        .chain(far)
        .flat_map(|it| [-it, it])
        .collect()
}

/// The ticks of a timer, or the rounds of a loop, grow by half or shrink by a third.
fn scaled_counts(tree: &Tree) -> Vec<Tree> {
    let mut trees = Vec::new();
    for (node, path) in nodes(tree) {
        for factor in [2.0 / 3.0, 1.5] {
            let mut scaled = node.clone();
            if let Some(count) = scaled.count_mut() {
                *count = (f64::from(*count) * factor).round() as u32;
                trees.push(replaced(tree, &path, scaled));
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
    use niwaki_play::{Action, Interface, Kind, Measure, WorldBuilder};

    #[test]
    fn no_new_rule_asks_about_a_flag_that_repeats_a_cell_of_the_map() {
        let names = (0..100)
            .map(|it| format!("Obs{it}"))
            .chain(["Hurt".to_owned()]);
        let world = WorldBuilder::default().map().kind(Kind::new("Wall"));
        let game = Interface::new(
            names.map(|it| Measure::flag(it, "it")).collect(),
            vec![Action::new("Go", "it")],
            None,
            Some(&world),
        )
        .unwrap();
        let go = Node::named("Go");
        let trees = new_first_rules(&go.clone().into(), &[(go, false)], game.vocabulary());
        assert!(trees.len() == 2 && trees.iter().all(|it| it.to_string().contains("Hurt")));
    }

    #[test]
    fn a_large_whole_threshold_takes_large_steps_too() {
        assert_eq!(whole_steps(3.0), [-1.0, 1.0]);
        assert_eq!(whole_steps(-29.0), [-1.0, 1.0, -7.0, 7.0]);
    }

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
        let found = neighbours(
            &rule("(Ammo == 1) (Tile in {Wall, Door})"),
            &[],
            [CellSide::WHOLE; 2],
            vocabulary,
        )
        .concat();
        for tests in [
            "(Ammo == 0) (Tile in {Wall, Door})",
            "(Ammo == 1) (Tile in {Wall, Key})",
            "(Ammo == 1) (Tile == Door)",
        ] {
            assert!(found.contains(&rule(tests)), "{tests}");
        }
    }
}
