//! The idle action, written into a tree, changes nothing about how it plays.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use niwaki_bt::syntax::Node;
use niwaki_bt::{Call, Format, LeafKind, Leaves, Program, Runner, Status, Tree, Vocabulary};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::properties::trees_of;

fn vocabulary() -> Vocabulary {
    Vocabulary::builder()
        .condition("A", "")
        .condition("B", "")
        .condition("C", "")
        .action("Wait", "")
        .action("Hop", "")
        .action("Walk", "takes a tick or more")
        .action("Try", "takes a tick or more, and can fail at any of them")
        .leaf("Plan", LeafKind::Request, "changes the answers")
        .subtrees("define Dodge { selector { A sequence { B Hop } } }")
        .fallible("Try")
        .idle("Wait")
        .build()
        .unwrap()
}

fn tree(text: &str) -> Tree {
    Tree::parse(text, &vocabulary()).unwrap()
}

/// A game whose state is a hash of all that has been done in it.
struct Game(u64);

impl Game {
    fn roll(&self, leaf: usize) -> u64 {
        BuildHasherDefault::<DefaultHasher>::default().hash_one((self.0, leaf))
    }

    fn apply(&mut self, leaf: usize, status: Status) -> Status {
        self.0 = self.roll(leaf);
        status
    }
}

impl Leaves for Game {
    fn run(&mut self, call: Call<'_>) -> Status {
        let (leaf, roll) = (call.leaf(), self.roll(call.leaf()));
        match (leaf, roll % 3) {
            (0..3, _) => (roll % 2 == 0).into(),
            (7, _) => self.apply(leaf, (roll % 2 == 0).into()),
            (6, 0) => Status::Failure,
            (5, 0) if call.resumed() => Status::Success,
            (5 | 6, 1) => self.apply(leaf, Status::Running),
            _ => self.apply(leaf, Status::Acted),
        }
    }
}

/// The game's state after each tick, and whether the tree left any tick to the game.
fn play(tree: &Tree, seed: u64) -> (Vec<u64>, bool) {
    let mut runner = Runner::new(&Program::compile(tree, &vocabulary()).unwrap());
    let (mut game, mut states, mut has_idled) = (Game(seed), Vec::new(), false);
    for _ in 0..60 {
        if !runner.tick(&mut game) {
            game.apply(3, Status::Acted);
            has_idled = true;
        }
        states.push(game.0);
    }
    (states, has_idled)
}

#[test]
fn a_completed_tree_plays_the_same_and_never_idles() {
    let vocabulary = vocabulary();
    let name = |names: &'static [&str]| prop::sample::select(names).prop_map(Node::named);
    let nodes = trees_of(prop_oneof![
        8 => name(&["A", "B", "C", "Wait", "Hop", "Walk", "Dodge"]),
        1 => name(&["Try", "Plan"]),
    ]);
    let mut random = TestRunner::deterministic();
    let (mut idling, mut rewritten) = (0, 0);
    for seed in 0..2000 {
        let tree = Tree::from(nodes.new_tree(&mut random).unwrap().current());
        let completed = tree.completed(&vocabulary);
        let (before, after) = (play(&tree, seed), play(&completed, seed));
        assert_eq!(before.0, after.0, "{tree}\n{completed}");
        assert!(!before.1 || tree.may_idle(&vocabulary), "{tree}");
        assert_eq!(completed.completed(&vocabulary), completed, "{tree}");
        if completed != tree {
            assert!(!after.1 && !completed.may_idle(&vocabulary), "{completed}");
        }
        // No guard may go before a `keep`.
        let counts = before.1 && !tree.has_keep();
        idling += usize::from(counts);
        rewritten += usize::from(counts && completed != tree);
    }
    assert!(4 * rewritten > 3 * idling, "{rewritten} of {idling}");
}

#[test]
fn the_idle_action_goes_where_a_reader_expects_it() {
    for (text, expected) in [
        ("selector { }", "Wait"),
        ("sequence { A Hop }", "selector { sequence { A Hop } Wait }"),
        ("selector { A Hop }", "selector { sequence { A Wait } Hop }"),
        (
            "sequence { Plan Hop }",
            "selector { sequence { Plan Hop } Wait }",
        ),
        (
            "Dodge",
            "selector { sequence { A Wait } sequence { B Hop } Wait }",
        ),
        (
            "sequence { A Hop B Walk }",
            "selector { sequence { non { A } Wait } sequence { A Hop B Walk } }",
        ),
        (
            "define Go { A Hop } Go",
            "define Go { A Hop } selector { Go Wait }",
        ),
    ] {
        assert!(tree(text).may_idle(&vocabulary()), "{text}");
        assert_eq!(tree(text).completed(&vocabulary()), tree(expected));
    }
}

#[test]
fn a_tree_that_needs_no_completion_or_has_none_is_unchanged() {
    for (text, may_idle) in [
        ("selector { sequence { A Hop } Walk }", false),
        ("selector { Try Hop }", false),
        ("loop 1000 { Hop }", false),
        ("Try", true),
        ("sequence { Plan Hop A }", true),
        ("sequence { Hop until_fails { A } }", true),
        ("sequence { loop 1000 { A } Hop }", true),
    ] {
        assert_eq!(tree(text).may_idle(&vocabulary()), may_idle, "{text}");
        assert_eq!(tree(text).completed(&vocabulary()), tree(text));
    }
    let (tree, without_idle) = (crate::tree("No"), crate::vocabulary());
    assert!(!tree.may_idle(&without_idle));
    assert_eq!(tree.completed(&without_idle), tree);
}

#[test]
fn a_completion_stays_within_the_limits() {
    let deepest = tree(&format!("{}A{}", "non {".repeat(255), "}".repeat(255)));
    let widest = tree(&format!("sequence {{ {} }}", "A Hop ".repeat(20_000)));
    for tree in [deepest, widest] {
        assert_eq!(play(&tree.completed(&vocabulary()), 1).0, play(&tree, 1).0);
    }
}

#[test]
fn every_export_shows_the_idle_action() {
    let vocabulary = vocabulary();
    let (completable, fallible) = (tree("sequence { A Hop }"), tree("Try"));
    assert!(!completable.to_string().contains("Wait"));
    assert!(!completable.to_xml(&vocabulary).contains("Wait"));
    for &format in Format::ALL {
        let written = completable.export(format, &vocabulary);
        assert!(written.contains("Wait") && !written.contains("does not act"));
        let noted = fallible.export(format, &vocabulary);
        assert!(noted.contains("the game takes the action Wait"), "{noted}");
        match format {
            Format::Text | Format::Xml => assert_eq!(tree(&noted), fallible),
            Format::Svg | Format::Btcpp => assert!(roxmltree::Document::parse(&noted).is_ok()),
            _ => {}
        }
    }
}
