//! Random trees, exported and run by the real BehaviorTree.CPP, against our runner.

use std::path::Path;
use std::process::Command;

use niwaki_bt::syntax::Node;
use niwaki_bt::{
    Call, Export, Format, LeafKind, Leaves, Program, Runner, Status, Tree, Vocabulary,
};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::properties::trees_of;

const TREES: usize = 500;
const TICKS: usize = 40;
/// The digits of the script that one tick cycles through. The host has the same number.
const CALLS_PER_TICK: usize = 5;

/// Half of these names are taken in the library.
fn vocabulary() -> Vocabulary {
    Vocabulary::builder()
        .condition("Near", "")
        .condition("Timeout", "")
        .action("Größe", "")
        .one_step()
        .action("Sleep", "")
        .action("Root", "")
        .leaf("Plan", LeafKind::Request, "")
        .leaf_with("Go", LeafKind::Action, &["x", "name"], "")
        .subtrees(
            r#"define Repeat "" { sequence { Root loop 2 { Sleep } } }
               define MainTree "" { selector { sequence { Near Repeat } Größe } }"#,
        )
        .build()
        .unwrap()
}

fn nodes() -> impl Strategy<Value = Node> {
    let names = "Near Timeout Größe Sleep Root Plan Repeat MainTree".split(' ');
    let leaf = prop_oneof![
        8 => prop::sample::select(names.collect::<Vec<_>>()).prop_map(Node::named),
        1 => prop::collection::vec(-9.0..9.0, 2)
            .prop_map(|args| Node::Named { name: "Go".into(), args: args.into_iter().map(Into::into).collect() }),
    ];
    trees_of(leaf)
}

/// The leaves during one tick.
struct Script<'a> {
    vocabulary: &'a Vocabulary,
    digits: &'a [u8],
    calls: Vec<String>,
}

impl Leaves for Script<'_> {
    fn run(&mut self, call: Call<'_>) -> Status {
        let leaf = &self.vocabulary.leaves()[call.leaf()];
        let digit = self.digits[self.calls.len() % CALLS_PER_TICK] - b'0';
        let args: String = call.args().iter().map(|x| format!(",{x:.2}")).collect();
        let resumed = if call.resumed() { "+" } else { "" };
        self.calls.push(format!("{}{args}{resumed}", leaf.name()));
        match (leaf.kind(), digit) {
            (LeafKind::Condition | LeafKind::Request, _) => (digit % 2 == 1).into(),
            _ if leaf.is_one_step() => Status::Acted,
            (_, 0) => Status::Success,
            (_, 1 | 2) => Status::Failure,
            (_, 3 | 4) => Status::Running,
            _ => Status::Acted,
        }
    }
}

/// What the host prints for these trees and scripts.
fn run_host(cases: &[(Tree, String)], format: Format, vocabulary: &Vocabulary) -> String {
    let export =
        |(tree, script): &(Tree, String)| format!("{script}\n{}", tree.export(format, vocabulary));
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{format}-cases.txt"));
    std::fs::write(
        &file,
        cases.iter().map(export).collect::<Vec<_>>().join("\x0c"),
    )
    .unwrap();
    let python = std::env::var_os("NIWAKI_PYTHON").expect("NIWAKI_PYTHON names an interpreter");
    let output = Command::new(python)
        .arg(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/trees/btcpp_host.py"
        ))
        .arg(file)
        .arg(format.name())
        .env("PYTHONUTF8", "1")
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs behaviortreepy in NIWAKI_PYTHON"]
fn the_real_library_makes_the_same_calls_in_every_tick() {
    compare(
        Format::Btcpp,
        &["acted", "idle", "spun", "+", "Plan", "Go,"],
    );
}

#[test]
#[ignore = "needs behaviortreepy in NIWAKI_PYTHON"]
fn so_it_does_with_one_tick_once_a_cycle() {
    compare(
        Format::BtcppTickOnce,
        &["acted", "idle", "+", "Plan", "Go,"],
    );
}

/// Takes the trees that are exported without a warning.
fn compare(format: Format, features: &[&str]) {
    let vocabulary = vocabulary();
    let digits = prop::collection::vec(prop::char::range('0', '9'), TICKS * CALLS_PER_TICK);
    let strategy = (
        nodes().prop_map(Tree::from),
        digits.prop_map(String::from_iter),
    );
    let mut random = TestRunner::deterministic();
    let cases: Vec<_> =
        std::iter::repeat_with(|| strategy.new_tree(&mut random).unwrap().current())
            .filter(|(tree, _)| {
                Export::from(format)
                    .write(tree, &vocabulary)
                    .warnings
                    .is_empty()
            })
            .take(TREES)
            .collect();

    assert!(
        cases
            .iter()
            .filter(|(tree, _)| tree.to_string().contains("reactive"))
            .count()
            > 50
    );

    let printed = run_host(&cases, format, &vocabulary);
    let mut lines = printed.lines();
    for (tree, script) in &cases {
        let mut runner = Runner::new(&Program::compile(tree, &vocabulary).unwrap());
        for (tick, digits) in script.as_bytes().chunks(CALLS_PER_TICK).enumerate() {
            let mut leaves = Script {
                vocabulary: &vocabulary,
                digits,
                calls: Vec::new(),
            };
            let acted = runner.tick(&mut leaves);
            let mut theirs: Vec<&str> = lines.next().unwrap().split(' ').collect();
            let end = theirs.remove(0);
            if end == "spun" {
                // The two guards count differently, so one side gives up sooner.
                theirs.truncate(leaves.calls.len());
                leaves.calls.truncate(theirs.len());
            }
            assert_eq!(leaves.calls, theirs, "tick {tick} of {tree}");
            assert_eq!(acted, end == "acted", "tick {tick} of {tree}");
            assert_ne!(end, "ended");
        }
    }
    assert_eq!(lines.next(), None);
    for feature in features {
        let ticks = printed
            .lines()
            .filter(|line| line.contains(feature))
            .count();
        println!("{feature}: {ticks} ticks");
        assert!(ticks >= 100, "only {ticks} ticks with {feature}");
    }
}
