//! Random trees and a scripted game, with the calls that exported code must make in it.

use std::convert::Infallible;
use std::sync::LazyLock;

use niwaki_bt::syntax::Node;
use niwaki_bt::*;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::code_messages;
use crate::properties::trees_with;

const TICKS: usize = 30;
/// The digits of a tree's script that one tick cycles through, and the most calls of it that are printed.
pub const DIGITS: usize = 5;
const PRINTED: usize = 20;

/// What the hosts give `reset`.
pub const SEED: i64 = -7;

const HOSTILE: &str = "*/ ' \\\"\\\" \u{2028}exit(1) \u{85} {{ 1 }} $at @x ??/ \\";
const ARGUMENTS: [Span; 2] = [Span::whole(-2, 2), Span::real(-1.0, 1.5)];

pub fn vocabulary() -> Vocabulary {
    let meaning = format!("{HOSTILE}\r\nexit(1) {HOSTILE}");
    let builder = Vocabulary::builder().action("Left", &meaning).one_step();
    let builder = builder
        .leaf_with("Größe", LeafKind::Action, &["class", &meaning], "")
        .one_step();
    let builder = (builder.spans("Größe", &ARGUMENTS).action("Go", ""))
        .condition("Near", &meaning)
        .leaf("Plan", LeafKind::Request, "")
        .condition("Int", "")
        .reading(Reading::Holds("Int".into()))
        .leaf_with("AngleBelow", LeafKind::Condition, &["threshold"], "")
        .reading(Reading::Below("Angle".into()))
        .measure("Angle", Span::real(-1.0, 1.0))
        .measure("速度", Span::real(-1.0, 1.0))
        .measure("Int", Span::whole(0, 1))
        .category("Mood", ["Calm", "Wary", "Angry"].map(String::from).into());
    let builder = builder.fallible("Go").subtrees(subtrees());
    builder.idle("Left").build().unwrap()
}

fn subtrees() -> String {
    format!(
        r#"define Root "{}" {{ sequence {{ Left loop 2 {{ Go }} }} }}
           define Reset {{ reactive_selector {{ sequence {{ Int Root }} Root }} }}
           define Tick {{ selector {{ Int AngleBelow(0) }} }}"#,
        HOSTILE.replace('"', "")
    )
}

fn choice(texts: &str, vocabulary: &Vocabulary) -> impl Strategy<Value = Node> + Clone + use<> {
    let nodes = texts
        .split("; ")
        .map(|text| Tree::parse(text, vocabulary).unwrap().root().clone());
    prop::sample::select(nodes.collect::<Vec<_>>())
}

pub struct Case {
    pub tree: Tree,
    pub script: String,
    pub vocabulary: Vocabulary,
    /// The lines that a host must print.
    pub expected: Vec<String>,
}

/// Trees for a game with methods, and for a program.
pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let discrete = "Mood == Calm; Mood not in {Calm, Wary}; Int >= 1; (Int in {0, 5})";
    let vocabulary = vocabulary();
    let own = format!("{discrete}; Near; Plan");
    let mut cases: Vec<_> = trees(&vocabulary, &own, 50)
        .into_iter()
        .map(|(tree, script)| Case {
            expected: calls(&tree, &script, &vocabulary),
            vocabulary: vocabulary.clone(),
            tree,
            script,
        })
        .collect();
    let discrete = discrete.replace("Mood", "constructor");
    let vocabulary = code_messages::vocabulary()
        .with_definitions(&subtrees())
        .unwrap();
    let case = |(tree, script): (_, String)| code_messages::case(tree, &script, &vocabulary);
    cases.extend(trees(&vocabulary, &discrete, 40).into_iter().map(case));
    cases
});

/// `count` trees of any shape, as many lists of rules, and some of note, each with random digits.
fn trees(vocabulary: &Vocabulary, more_tests: &str, count: usize) -> Vec<(Tree, String)> {
    let tests = format!(
        "Int; Tick; non {{ Int }}; AngleBelow(0.5 速度); Angle - 0.5 速度 + Int > 0.25; -Int - Angle < -1e-7; \
         abs(Angle - 0.25) - abs(速度) > 0.3; {more_tests}"
    );
    let steps = "Left; Größe(7, 0.125); Größe(4 Angle + 0.5, Int - 2 速度)";
    let rule = (
        prop::collection::vec(choice(&tests, vocabulary), 0..3),
        choice(steps, vocabulary),
    )
        .prop_map(|(tests, action)| Node::Sequence([tests, vec![action]].concat()));
    let rules = prop::collection::vec(rule, 1..5).prop_map(Node::Selector);
    let leaves = format!("{tests}; {steps}; Go; Go; Go; Go; Left; Root; Reset");
    let any = trees_with(choice(&leaves, vocabulary), 1);
    let deep = "non { sequence { Int ".repeat(60) + "Go" + &" } }".repeat(60);
    let wide = "non { Angle + 0.123456789 速度 > 9 } ".repeat(30);
    let of_note = [
        deep.as_str(),
        &deep.replace("Go", "Int"),
        &format!("sequence {{ {wide} Left }}"),
        "until_fails { Int }",
        "sequence { }",
        "Go",
        "timeout 1 { Go }",
        "reactive_selector { sequence { Int Left } Go }",
        // Adding a half to this number gives 1.
        "Größe(0.49999999999999994 Int, -Angle)",
        "reactive_selector { sequence { Int Go } Größe(4 Angle, 速度) }",
        "selector { cooldown 3 { Go } chance 0.5 { timeout 2 { Größe(Int, Angle) } } }",
    ];
    let mut random = TestRunner::deterministic();
    let mut roots: Vec<_> = of_note
        .iter()
        .map(|text| Tree::parse(text, vocabulary).unwrap().root().clone())
        .collect();
    for strategy in [any.boxed(), rules.boxed()] {
        roots.extend((0..count).map(|_| strategy.new_tree(&mut random).unwrap().current()));
    }
    let digits = prop::collection::vec(prop::char::range('0', '9'), TICKS * DIGITS)
        .prop_map(String::from_iter);
    let scripted = |root: Node| {
        // As text, it takes along the definitions that it uses.
        let tree = Tree::parse(&root.to_string(), vocabulary).unwrap();
        (tree, digits.new_tree(&mut random).unwrap().current())
    };
    roots.into_iter().map(scripted).collect()
}

/// The game during one tick.
struct Script<'a> {
    vocabulary: &'a Vocabulary,
    digits: &'a [u8],
    calls: Vec<String>,
    /// The halts of this tick, each with the number of calls before it.
    halts: Vec<String>,
}

impl Script<'_> {
    fn draw(&mut self, call: String) -> u8 {
        self.calls.push(call);
        self.digits[(self.calls.len() - 1) % DIGITS] - b'0'
    }
}

impl Leaves for Script<'_> {
    fn halt(&mut self, call: Call<'_>) {
        let name = self.vocabulary.leaves()[call.leaf()].name();
        self.halts.push(format!("!{name}{}", self.calls.len()));
    }

    fn run(&mut self, call: Call<'_>) -> Status {
        let digit = |place: usize| f64::from(self.digits[place] - b'0');
        let measures = [
            (digit(0) - 4.0) / 4.0,
            (digit(1) - 4.0) / 8.0,
            digit(2) % 2.0,
            digit(3) % 3.0,
        ];
        let argument = |place| {
            call.argument(place, |at| {
                Ok::<_, Infallible>(measures[crate::measure(at)])
            })
            .unwrap()
        };
        let leaf = &self.vocabulary.leaves()[call.leaf()];
        let text = match leaf.name() {
            "Int" => return (measures[2] == 1.0).into(),
            "AngleBelow" => return (measures[0] < argument(0)).into(),
            ">" => return (argument(0) > 0.0).into(),
            "Größe" => {
                let [a, b] =
                    [0, 1].map(|place| (ARGUMENTS[place].nearest(argument(place)) * 1024.0) as i64);
                format!("Size,{a},{b}")
            }
            name => name.to_owned(),
        };
        let drawn = self.draw(text + if call.resumed() { "+" } else { "" });
        match (leaf.kind(), drawn) {
            (LeafKind::Action, _) if leaf.is_one_step() => Status::Acted,
            (LeafKind::Action, 0..3) => Status::Failure,
            (LeafKind::Action, 3..6) => Status::Running,
            (LeafKind::Action, _) => Status::Acted,
            _ => (drawn % 2 == 1).into(),
        }
    }
}

/// The calls of each tick.
fn calls(tree: &Tree, script: &str, vocabulary: &Vocabulary) -> Vec<String> {
    let tree = tree.completed(vocabulary);
    let mut runner = Runner::with_seed(&Program::compile(&tree, vocabulary).unwrap(), SEED);
    // A scripted condition can change its answer within a tick, which a guard does not expect.
    let may_idle = tree.may_idle(vocabulary);
    let tick = |digits| {
        let mut game = Script {
            vocabulary,
            digits,
            calls: Vec::new(),
            halts: Vec::new(),
        };
        if !runner.tick(&mut game) && may_idle {
            game.draw("Left".to_owned());
        }
        game.calls.truncate(PRINTED);
        [game.calls, game.halts].concat().join(" ")
    };
    script.as_bytes().chunks(DIGITS).map(tick).collect()
}
