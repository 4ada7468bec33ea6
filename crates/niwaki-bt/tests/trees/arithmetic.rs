//! Comparisons, and sums as arguments.

use std::convert::Infallible;
use std::process::Command;

use niwaki_bt::*;

fn vocabulary() -> Vocabulary {
    let leaves = Vocabulary::builder()
        .condition("Leg", "")
        .action("Rest", "");
    (leaves.leaf_with("Push", LeafKind::Action, &["x", "y"], ""))
        .spans("Push", &[Span::real(-1.0, 1.0), Span::whole(0, 3)])
        .measure("Angle", Span::real(-1.0, 1.0))
        .measure("Spin", Span::real(-2.0, 2.0))
        .measure("Leg", Span::whole(0, 1))
        .build()
        .unwrap()
}

fn tree(text: &str) -> Tree {
    Tree::parse(text, &vocabulary()).unwrap()
}

const TREE: &str = "selector {
  sequence { Leg (-0.8 Angle + 0.3 Spin < 0.1) Rest }
  sequence { (Angle - Leg > -2) Push(x: 2 Angle - Spin + 0.5, y: 3) }
  Push(x: 0, y: -Leg)
}";

/// The measures, and the numbers of the last push.
struct Game([f64; 3], Option<[f64; 2]>);

impl Leaves for Game {
    fn run(&mut self, call: Call<'_>) -> Status {
        let argument = |place| {
            call.argument(place, |at| Ok::<_, Infallible>(self.0[crate::measure(at)]))
                .unwrap()
        };
        match call.leaf() {
            0 => return (self.0[2] != 0.0).into(),
            1 => {}
            2 => self.1 = Some([argument(0), argument(1)]),
            _ => return (argument(0) > 0.0).into(),
        }
        Status::Acted
    }
}

#[test]
fn sums_are_worked_out() {
    let program = Program::compile(&tree(TREE), &vocabulary()).unwrap();
    for (measures, pushed) in [
        ([1.0, 2.0, 1.0], None),
        ([1.0, 4.0, 1.0], Some([-1.5, 3.0])),
        ([-1.0, 0.0, 1.0], Some([0.0, -1.0])),
    ] {
        let mut game = Game(measures, None);
        assert!(Runner::new(&program).tick(&mut game));
        assert_eq!(game.1, pushed);
    }
}

#[test]
fn every_format_carries_them() {
    let (tree, vocabulary) = (tree(TREE), vocabulary());
    assert_eq!(tree.to_string(), TREE);
    let recorded = serde_json::from_str(&serde_json::to_string(&vocabulary).unwrap()).unwrap();
    assert_eq!(
        Tree::parse(&tree.to_xml(&vocabulary), &recorded),
        Ok(tree.clone())
    );
    for format in [Format::Dot, Format::Svg] {
        assert!(
            tree.export(format, &vocabulary)
                .contains("Push(x: 2 Angle - Spin + 0.5, y: 3)")
        );
    }
}

#[test]
fn they_are_read_as_people_type_them() {
    let typed = "selector{sequence{leg -angle*.8+3e-1*SPIN<+0.1 Rest}\r\n\
        sequence { Angle + -1 Leg > - 2 Push( 0.25 + 2Angle - spin + 0.25 , 3 ) } Push(0,-Leg) }";
    assert_eq!(
        tree(&typed.replace(
            "leg -angle*.8+3e-1*SPIN<+0.1",
            "leg (-angle*.8+3e-1*SPIN<+0.1)"
        )),
        tree(TREE)
    );
    assert_eq!(tree("(Angle >= 2 Spin + 1)"), tree("Angle - 2 Spin >= 1"));
    assert_eq!(tree("sequence { 0.8 Angle > 0.1 Rest }").size(), 3);
    for (text, fault) in [
        (
            "Angel > 1",
            "column 1: unknown measure `Angel`; did you mean `Angle`?",
        ),
        ("sequence { Angle Rest }", "column 18: expected `>` or `<`"),
        ("Angle == 1", "for whole numbers"),
        ("1e999 Angle > 1", "finite"),
        (
            "Push(Angle +, 1)",
            "column 13: expected a number or a measure",
        ),
        ("Push(Angle)", "takes 2 arguments"),
    ] {
        let error = Tree::parse(text, &vocabulary()).unwrap_err().to_string();
        assert!(error.contains(fault), "{text}: {error}");
    }
}

#[test]
fn trees_that_differ_in_a_term_leave_different_trails() {
    let answers = |text| {
        let mut runner = Runner::new(&Program::compile(&tree(text), &vocabulary()).unwrap());
        runner.tick(&mut Game([0.0; 3], None));
        TraceMatcher::default()
            .follow(runner.program(), &runner.branch_trace().unwrap())
            .collect::<Vec<_>>()
    };
    for other in ["Push(Spin, 0)", "Push(0, Angle)", "Push(2 Angle, 0)"] {
        assert_ne!(answers("Push(Angle, 0)"), answers(other));
    }
}

#[test]
#[ignore = "needs behaviortreepy in NIWAKI_PYTHON"]
fn the_library_runs_their_scripts() {
    const HOST: &str = "import sys, behaviortreepy as bt
factory = bt.BehaviorTreeFactory()
factory.register_simple_condition('Leg', lambda _: bt.NodeStatus.SUCCESS)
factory.register_simple_action('Rest', lambda _: bt.NodeStatus.FAILURE)
xml = sys.argv[1].replace('<Fallback>', '<Sequence><Script code=\"Angle := -1.0; Spin := -0.25\"/>')
xml = xml.replace('</Fallback>', '</Sequence>')
xml = xml.replace('<Action ID=\"Push\" x=\"{x__}\" y=\"3.0\"/>', '<ScriptCondition code=\"x__ == 1.75\"/>')
print(factory.create_tree_from_text(xml).tick_exactly_once())";
    for (threshold, status) in [("0.7", "SUCCESS"), ("0.8", "FAILURE")] {
        let text = format!(
            "selector {{ -0.8 Angle + 0.3 Spin > {threshold} Push(-Angle - Spin + 0.5, 3) }}"
        );
        let mut python = Command::new(std::env::var("NIWAKI_PYTHON").unwrap());
        let done = python
            .args([
                "-c",
                HOST,
                &tree(&text).export(Format::Btcpp, &vocabulary()),
            ])
            .output()
            .unwrap();
        assert!(
            String::from_utf8_lossy(&done.stdout).contains(status),
            "{done:?}"
        );
    }
}
