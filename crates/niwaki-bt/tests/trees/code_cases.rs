//! Random trees and a scripted game, with the calls that exported code must make in it.

use std::convert::Infallible;

use niwaki_bt::syntax::Node;
use niwaki_bt::*;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::properties::trees_with;

/// Of each of four kinds.
const TREES: usize = 50;
const TICKS: usize = 30;
/// The digits of a tree's script that one tick cycles through, and the most calls of it that are printed.
const DIGITS: usize = 5;
const PRINTED: usize = 20;

/// What the hosts give `reset`.
const SEED: i64 = -7;

const HOSTILE: &str = "*/ ' \\\"\\\" \u{2028}exit(1) \u{85} {{ 1 }} $at @x ??/ \\";
const ARGUMENTS: [Span; 2] = [Span::whole(-2, 2), Span::real(-1.0, 1.5)];

pub fn vocabulary(binding: Binding) -> Vocabulary {
    let has_methods = binding == Binding::Code;
    let step = |builder: VocabularyBuilder| {
        if has_methods {
            builder.one_step()
        } else {
            builder
        }
    };
    let meaning = format!("{HOSTILE}\r\nexit(1) {HOSTILE}");
    let builder = step(Vocabulary::builder().action("Left", &meaning));
    let builder = step(builder.leaf_with("Größe", LeafKind::Action, &["class", &meaning], ""));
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
    let builder = if has_methods {
        builder.fallible("Go")
    } else {
        builder
    };
    let subtrees = format!(
        r#"define Root "{}" {{ sequence {{ Left loop 2 {{ Go }} }} }}
           define Reset {{ reactive_selector {{ sequence {{ Int Root }} Root }} }}
           define Tick {{ selector {{ Int AngleBelow(0) }} }}"#,
        HOSTILE.replace('"', "")
    );
    builder
        .subtrees(subtrees)
        .idle("Left")
        .build()
        .unwrap()
        .bound(binding)
}

fn choice(texts: &str, vocabulary: &Vocabulary) -> impl Strategy<Value = Node> + Clone + use<> {
    let nodes = texts
        .split("; ")
        .map(|text| Tree::parse(text, vocabulary).unwrap().root_node().clone());
    prop::sample::select(nodes.collect::<Vec<_>>())
}

pub struct Case {
    pub tree: Tree,
    pub script: String,
    pub vocabulary: Vocabulary,
}

/// Trees of any shape, and lists of rules, for each kind of game.
pub fn cases() -> Vec<Case> {
    let (mut random, mut cases) = (TestRunner::deterministic(), Vec::new());
    let digits = prop::collection::vec(prop::char::range('0', '9'), TICKS * DIGITS)
        .prop_map(String::from_iter);
    for (binding, own) in [(Binding::Code, "; Near; Plan"), (Binding::Program, "")] {
        let vocabulary = vocabulary(binding);
        let tests = format!(
            "Int; Tick; non {{ Int }}; AngleBelow(0.5 速度); Angle - 0.5 速度 + Int > 0.25; -Int - Angle < -1e-7; \
             abs(Angle - 0.25) - abs(速度) > 0.3; Mood == Calm; Mood not in {{Calm, Wary}}; Int >= 1; (Int in {{0, 5}}){own}"
        );
        let steps = "Left; Größe(7, 0.1); Größe(4 Angle + 0.5, Int - 2 速度)";
        let rule = (
            prop::collection::vec(choice(&tests, &vocabulary), 0..3),
            choice(steps, &vocabulary),
        )
            .prop_map(|(tests, action)| Node::Sequence([tests, vec![action]].concat()));
        let rules = prop::collection::vec(rule, 1..5).prop_map(Node::Selector);
        let any = trees_with(
            choice(
                &format!("{tests}; {steps}; Go; Go; Go; Go; Left; Root; Reset"),
                &vocabulary,
            ),
            1,
        );
        for strategy in [any.boxed(), rules.boxed()] {
            cases.extend((0..TREES).map(|_| {
                let (root, script) = (&strategy, &digits)
                    .new_tree(&mut random)
                    .unwrap()
                    .current();
                Case {
                    tree: root.into(),
                    script,
                    vocabulary: vocabulary.clone(),
                }
            }));
        }
        let deep = "non { sequence { Int ".repeat(60) + "Go" + &" } }".repeat(60);
        let wide = format!(
            "sequence {{ {} Left }}",
            "non { Angle + 0.123456789 速度 > 9 } ".repeat(30)
        );
        for text in [
            &deep,
            &deep.replace("Go", "Int"),
            &wide,
            "until_fails { Int }",
            "sequence { }",
        ] {
            let (tree, script) = (
                Tree::parse(text, &vocabulary).unwrap(),
                digits.new_tree(&mut random).unwrap().current(),
            );
            cases.push(Case {
                tree,
                script,
                vocabulary: vocabulary.clone(),
            });
        }
    }
    // A program's loop of failures is given up after another count here than there.
    cases.retain(|case| {
        case.vocabulary.binding() == &Binding::Code
            || case
                .expected()
                .iter()
                .all(|line| line.split(' ').count() < PRINTED)
    });
    cases
}

/// The game during one tick.
struct Script<'a> {
    vocabulary: &'a Vocabulary,
    digits: &'a [u8],
    calls: Vec<String>,
    held: &'a mut String,
    /// The halts of this tick, each with the number of calls before it.
    halts: Vec<String>,
    /// A program's action that is running.
    lasting: &'a mut Option<String>,
}

impl Script<'_> {
    fn draw(&mut self, call: String) -> u8 {
        self.calls.push(call);
        self.digits[(self.calls.len() - 1) % DIGITS] - b'0'
    }

    /// A program's `Left` fails only as the first message of a tick.
    fn send(&mut self, call: String) -> Status {
        if let Some(action) = self.lasting.take().filter(|_| !call.ends_with('+')) {
            self.halts.push(format!("!{action}{}", self.calls.len()));
        }
        let name = call
            .split([',', '+'])
            .next()
            .unwrap()
            .replace("Size", "Größe");
        let status = self.answer(call);
        if status == Status::Running && self.vocabulary.binding().is_program() {
            *self.lasting = Some(name);
        }
        status
    }

    fn answer(&mut self, call: String) -> Status {
        let may_fail = !call.starts_with("Left") || self.calls.is_empty();
        match self.draw(call) {
            0..3 if may_fail => Status::Failure,
            3..6 => Status::Running,
            _ => Status::Acted,
        }
    }
}

impl Leaves for Script<'_> {
    fn halt(&mut self, call: Call<'_>) {
        if !self.vocabulary.binding().is_program() {
            let name = self.vocabulary.leaves()[call.leaf()].name();
            self.halts.push(format!("!{name}{}", self.calls.len()));
        }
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
            call.argument(place, |at| Ok::<_, Infallible>(measures[at]))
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
        let text = if call.resumed() {
            format!("{}+", self.held)
        } else {
            text
        };
        let status = match leaf.kind() {
            LeafKind::Action if self.vocabulary.binding() == &Binding::Program => {
                self.send(text.clone())
            }
            LeafKind::Action => match self.draw(text.clone()) {
                _ if leaf.is_one_step() => Status::Acted,
                0..3 => Status::Failure,
                3..6 => Status::Running,
                _ => Status::Acted,
            },
            _ => (self.draw(text.clone()) % 2 == 1).into(),
        };
        if status == Status::Running && !call.resumed() {
            *self.held = text;
        }
        status
    }
}

impl Case {
    pub fn is_program(&self) -> bool {
        self.vocabulary.binding() == &Binding::Program
    }

    /// The calls of each tick.
    pub fn expected(&self) -> Vec<String> {
        let vocabulary = &self.vocabulary;
        let tree = self.tree.completed(vocabulary);
        let mut runner = Runner::with_seed(&Program::compile(&tree, vocabulary).unwrap(), SEED);
        // A scripted condition can change its answer within a tick, which a guard does not expect.
        let may_idle = self.is_program() || tree.may_idle(vocabulary);
        let (mut held, mut lasting) = (String::new(), None);
        let can_halt = tree
            .export(Format::Python, vocabulary)
            .contains("def on_halt");
        let tick = |digits| {
            let mut game = Script {
                vocabulary,
                digits,
                calls: Vec::new(),
                held: &mut held,
                halts: Vec::new(),
                lasting: &mut lasting,
            };
            if !runner.tick(&mut game) && may_idle {
                for call in ["Left", "Size,0,0", "Go", "Left"] {
                    if game.send(call.to_owned()) != Status::Failure || !self.is_program() {
                        break;
                    }
                }
            }
            game.calls.truncate(PRINTED);
            game.halts.retain(|_| can_halt || !self.is_program());
            [game.calls, game.halts].concat().join(" ")
        };
        self.script.as_bytes().chunks(DIGITS).map(tick).collect()
    }
}
