//! Random scripts and remappings: whatever is read must answer as in the real BehaviorTree.CPP.

use std::path::Path;
use std::process::Command;

use niwaki_bt::{Call, Format, Leaves, Program, Runner, Span, Status, Tree, Vocabulary};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

fn vocabulary() -> Vocabulary {
    let real = Span::real(0.0, 100.0);
    let actions = Vocabulary::builder().action("Go", "").one_step();
    let measures = actions
        .measure("A", real)
        .measure("B", real)
        .measure("C", Span::whole(0, 100));
    measures.build().unwrap()
}

fn python(code: &str, name: &str, input: &str) -> String {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&file, input).unwrap();
    let mut python = Command::new(std::env::var("NIWAKI_PYTHON").unwrap());
    let done = python.args(["-c", code]).arg(file).output().unwrap();
    assert!(done.status.success(), "{done:?}");
    String::from_utf8(done.stdout).unwrap()
}

/// Joins two parts with one of `signs`, in parentheses or not.
fn joined(part: BoxedStrategy<String>, signs: &'static [&str]) -> impl Strategy<Value = String> {
    (part.clone(), select(signs), part, any::<bool>()).prop_map(|(left, sign, right, is_closed)| {
        match is_closed {
            true => format!("({left} {sign} {right})"),
            false => format!("{left} {sign} {right}"),
        }
    })
}

fn scripts() -> impl Strategy<Value = String> {
    let words = [
        "A", "B", "C", "@A", "1", "2", "3", "10", "0.1", "0.3", "0.5",
    ];
    let word = select(words.to_vec()).prop_map(String::from);
    let sum = word.prop_recursive(2, 4, 2, |part| joined(part, &["+", "-", "*", "/"]));
    joined(sum.boxed(), &["&gt;", "&lt;", "&gt;=", "&lt;=", "==", "!="]).prop_recursive(
        2,
        3,
        2,
        |part| joined(part, &["&amp;&amp;", "||"]),
    )
}

struct Measures([f64; 3]);

impl Leaves for Measures {
    fn run(&mut self, call: Call<'_>) -> Status {
        match call.leaf() {
            0 => Status::Acted,
            _ => (call
                .argument(0, |index| Ok::<_, ()>(self.0[crate::measure(index)]))
                .unwrap()
                > 0.0)
                .into(),
        }
    }
}

#[test]
#[ignore = "needs behaviortreepy in NIWAKI_PYTHON"]
fn what_is_read_answers_as_in_the_library() {
    const HOST: &str = "import sys, behaviortreepy as bt
for xml in open(sys.argv[1]):
    try: print(bt.BehaviorTreeFactory().create_tree_from_text(xml).tick_exactly_once().name)
    except Exception: print('ERROR')";
    let ports = [
        r#"_autoremap="true""#,
        r#"_autoremap="True" A="{C}""#,
        r#"_autoremap="true" B="3""#,
        r#"A="{B}" B="{@A}" C="{=}""#,
        r#"A="2" B="10""#,
    ];
    let values = prop::array::uniform3(select(vec![0.0, 1.0, 2.0, 3.0, 10.0, 30.0]));
    let cases = (scripts(), select(ports.to_vec()), values);
    let (vocabulary, mut random) = (vocabulary(), TestRunner::deterministic());
    let (mut files, mut answers) = (Vec::new(), Vec::new());
    while files.len() < 2000 {
        let (script, ports, values @ [a, b, c]) = cases.new_tree(&mut random).unwrap().current();
        let file = |before: &str, after: &str| {
            format!(
                r#"<root BTCPP_format="4" main_tree_to_execute="M"><BehaviorTree ID="M"><Sequence>{before}<SubTree ID="S" {ports}/>{after}</Sequence></BehaviorTree><BehaviorTree ID="S"><ScriptCondition code="{script}"/></BehaviorTree></root>"#
            )
        };
        if let Ok(tree) = Tree::parse(&file("", "<Go/>"), &vocabulary) {
            let mut runner = Runner::new(&Program::compile(&tree, &vocabulary).unwrap());
            answers.push(if runner.tick(&mut Measures(values)) {
                "SUCCESS"
            } else {
                "FAILURE"
            });
            files.push(file(
                &format!(r#"<Script code="A := {a:?}; B := {b:?}; C := {c:?}"/>"#),
                "",
            ));
        }
    }
    let theirs = python(HOST, "scripts.txt", &files.join("\n"));
    assert_eq!(theirs.lines().count(), files.len());
    for ((theirs, ours), file) in theirs.lines().zip(answers).zip(files) {
        assert_eq!(theirs, ours, "{file}");
    }
}

#[test]
#[ignore = "needs behaviortreepy in NIWAKI_PYTHON"]
fn tick_once_returns_when_actions_are_synchronous() {
    const HOST: &str = "import os, sys, behaviortreepy as bt
calls = []
def go(_):
    calls.append(1)
    if len(calls) > 99: os._exit(1)
    return bt.NodeStatus.SUCCESS
factory = bt.BehaviorTreeFactory()
factory.register_simple_action('Go', go)
factory.create_tree_from_text(open(sys.argv[1]).read()).tick_once()
print(len(calls))";
    for (text, calls) in [("Go", "1"), ("loop 3 { Go }", "3")] {
        let tree = Tree::parse(text, &vocabulary()).unwrap();
        let xml = tree.export(Format::BtcppTickOnce, &vocabulary());
        assert_eq!(python(HOST, "synchronous.xml", &xml).trim(), calls);
    }
}
