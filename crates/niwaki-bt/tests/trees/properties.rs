//! Random trees: round trips, and the compiled program against a recursive interpreter.

use niwaki_bt::{Call, Leaves, Node, Program, Runner, Status, Tree, Vocabulary};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::vocabulary;

pub fn nodes() -> impl Strategy<Value = Node> {
    let names = ["Yes", "No", "Left", "Plan", "Dash", "SafeDash", "Step"];
    let number = prop_oneof![-9.0..9.0, prop::num::f64::NORMAL];
    let leaf = prop_oneof![
        6 => prop::sample::select(names.to_vec()).prop_map(Node::named),
        1 => prop::collection::vec(number, 2)
            .prop_map(|args| Node::Named { name: "Go".into(), args }),
    ];
    trees_of(leaf)
}

pub fn trees_of(leaf: impl Strategy<Value = Node> + 'static) -> impl Strategy<Value = Node> {
    leaf.prop_recursive(5, 60, 3, |node| {
        let many = prop::collection::vec(node.clone(), 0..4);
        let one = node.prop_map(Box::new);
        prop_oneof![
            2 => many.clone().prop_map(Node::Sequence),
            2 => many.prop_map(Node::Selector),
            1 => (0..4u32, one.clone()).prop_map(|(n, child)| Node::Loop(n, child)),
            1 => (0..4u32, one.clone()).prop_map(|(n, child)| Node::UntilFailsLimited(n, child)),
            1 => one.clone().prop_map(Node::Non),
            1 => one.prop_map(Node::UntilFails),
        ]
    })
}

#[derive(Debug, PartialEq)]
enum Event {
    Call(usize, bool),
    Tick(bool),
}

/// Answers each call with the next status of a script, and logs it.
struct Script<'a> {
    statuses: std::iter::Cycle<std::slice::Iter<'a, Status>>,
    log: Vec<Event>,
}

impl Script<'_> {
    fn answer(&mut self, leaf: usize, resumed: bool) -> Status {
        self.log.push(Event::Call(leaf, resumed));
        *self.statuses.next().unwrap()
    }
}

impl Leaves for Script<'_> {
    fn run(&mut self, call: Call<'_>) -> Status {
        self.answer(call.leaf(), call.resumed())
    }
}

/// The rules, read literally. It gives up with `None` on a tick long enough to meet the spin guard.
struct Interpreter<'a> {
    vocabulary: &'a Vocabulary,
    script: Script<'a>,
    started_this_tick: bool,
    visits: usize,
}

impl Interpreter<'_> {
    fn end_tick(&mut self, acted: bool) -> Option<()> {
        self.script.log.push(Event::Tick(acted));
        (self.started_this_tick, self.visits) = (false, 0);
        (self.script.log.len() < 200).then_some(())
    }

    fn run_root(&mut self, root: &Node) -> Option<()> {
        loop {
            self.started_this_tick = true;
            self.run(root)?;
            if self.started_this_tick {
                self.end_tick(false)?;
            }
        }
    }

    fn run(&mut self, node: &Node) -> Option<bool> {
        self.visits += 1;
        if self.visits > 100 {
            return None;
        }
        Some(match node {
            Node::Sequence(children) | Node::Selector(children) => {
                let stop_on = matches!(node, Node::Selector(_));
                for child in children {
                    if self.run(child)? == stop_on {
                        return Some(stop_on);
                    }
                }
                !stop_on
            }
            Node::Loop(times, child) => {
                for _ in 0..*times {
                    self.run(child)?;
                }
                true
            }
            Node::Non(child) => !self.run(child)?,
            Node::UntilFails(child) => {
                while self.run(child)? {}
                false
            }
            Node::UntilFailsLimited(times, child) => {
                for _ in 0..*times {
                    if !self.run(child)? {
                        break;
                    }
                }
                false
            }
            Node::Named { name, .. } => match self.vocabulary.subtree(name) {
                Some(subtree) => self.run(subtree.definition())?,
                None => self.leaf(self.vocabulary.leaf_index(name).unwrap(), false)?,
            },
        })
    }

    fn leaf(&mut self, leaf: usize, resumed: bool) -> Option<bool> {
        match self.script.answer(leaf, resumed) {
            Status::Success => Some(true),
            Status::Failure => Some(false),
            Status::Acted => self.end_tick(true).map(|()| true),
            Status::Running => self.end_tick(true).and_then(|()| self.leaf(leaf, true)),
        }
    }
}

fn statuses() -> impl Strategy<Value = Vec<Status>> {
    use Status::{Acted, Failure, Running, Success};
    prop::collection::vec(
        prop::sample::select(vec![Success, Failure, Acted, Running]),
        1..40,
    )
}

proptest! {
    #![proptest_config(Config {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn both_formats_round_trip(root in nodes()) {
        let (tree, vocabulary) = (Tree::new(root), vocabulary());
        prop_assert_eq!(&Tree::parse(&tree.to_string(), &vocabulary)?, &tree);
        prop_assert_eq!(&Tree::parse(&tree.to_xml(&vocabulary), &vocabulary)?, &tree);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_place(
        root in nodes(), at: prop::sample::Index, symbol: char, xml: bool,
    ) {
        let (tree, vocabulary) = (Tree::new(root), vocabulary());
        let mut text = if xml { tree.to_xml(&vocabulary) } else { tree.to_string() };
        text.insert(at.index(text.len()), symbol);
        if let Err(error) = Tree::parse(&text, &vocabulary) {
            prop_assert!(error.line() <= text.lines().count() + 1);
        }
    }

    #[test]
    fn folding_changes_no_call(root in nodes(), statuses in statuses()) {
        let tree = Tree::new(root);
        let folded = tree.folded();
        prop_assert!(folded.size() <= tree.size());
        prop_assert_eq!(&folded.folded(), &folded);

        assert_runs_as(&folded, tree.root(), &statuses);
    }

    #[test]
    fn the_program_does_what_the_rules_say(root in nodes(), statuses in statuses()) {
        assert_runs_as(&root.clone().into(), &root, &statuses);
    }
}

/// Compares the compiled `tree` with a literal reading of `root`.
fn assert_runs_as(tree: &Tree, root: &Node, statuses: &[Status]) {
    let vocabulary = vocabulary();
    let script = || Script {
        statuses: statuses.iter().cycle(),
        log: Vec::new(),
    };
    let mut literal = Interpreter {
        vocabulary: &vocabulary,
        script: script(),
        started_this_tick: false,
        visits: 0,
    };
    literal.run_root(root);
    let expected = literal.script.log;

    let mut runner = Runner::new(&Program::compile(tree, &vocabulary).unwrap());
    let mut compiled = script();
    while compiled.log.len() < expected.len() {
        let acted = runner.tick(&mut compiled);
        compiled.log.push(Event::Tick(acted));
    }
    assert_eq!(&compiled.log[..expected.len()], &expected[..]);
}
