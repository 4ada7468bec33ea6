//! Random trees: round trips, and the compiled program against a recursive interpreter.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Call, Export, Format, Leaves, Program, Runner, Status, Tree, Vocabulary};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::vocabulary;

pub fn nodes() -> impl Strategy<Value = Node> {
    let names = ["Yes", "No", "Left", "Plan", "Dash", "SafeDash", "Step"];
    let number = prop_oneof![-9.0..9.0, prop::num::f64::NORMAL];
    let leaf = prop_oneof![
        6 => prop::sample::select(names.to_vec()).prop_map(Node::named),
        1 => prop::collection::vec(number, 2)
            .prop_map(|args| Node::Named { name: "Go".into(), args: args.into_iter().map(Into::into).collect() }),
    ];
    trees_with(leaf, 1)
}

pub fn trees_of(leaf: impl Strategy<Value = Node> + 'static) -> impl Strategy<Value = Node> {
    trees_with(leaf, 0)
}

/// `stateful` is the weight of each timer and kind of chance.
pub fn trees_with(
    leaf: impl Strategy<Value = Node> + 'static,
    stateful: u32,
) -> impl Strategy<Value = Node> {
    leaf.prop_recursive(5, 60, 3, move |node| {
        let many = prop::collection::vec(node.clone(), 0..4);
        let one = node.prop_map(Box::new);
        let with_state = prop_oneof![
            many.clone().prop_map(Node::RandomSelector),
            (0..5u32, one.clone()).prop_map(|(n, child)| Node::Timeout(n, child)),
            (0..5u32, one.clone()).prop_map(|(n, child)| Node::Cooldown(n, child)),
            (0..=4u8, one.clone()).prop_map(|(n, child)| Node::Chance(f64::from(n) / 4.0, child)),
        ];
        let plain = prop_oneof![
            2 => many.clone().prop_map(Node::Sequence),
            2 => many.clone().prop_map(Node::Selector),
            1 => many.clone().prop_map(|children| Node::ReactiveSequence(vec![]).with_children(children)),
            1 => one.clone().prop_map(Node::Keep),
            1 => many.prop_map(|children| Node::ReactiveSelector(vec![]).with_children(children)),
            1 => (0..4u32, one.clone()).prop_map(|(n, child)| Node::Loop(n, child)),
            1 => (0..4u32, one.clone()).prop_map(|(n, child)| Node::UntilFailsLimited(n, child)),
            1 => one.clone().prop_map(Node::Non),
            1 => one.prop_map(Node::UntilFails),
        ];
        match stateful {
            0 => plain.boxed(),
            _ => prop_oneof![11 => plain, 4 * stateful => with_state].boxed(),
        }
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

/// A node, with what it remembers from one tick to the next.
struct Literal {
    node: Node,
    children: Vec<Literal>,
    /// The child that is under way, or how many rounds are done.
    progress: usize,
    /// What a leaf said when it acted.
    last: Option<Status>,
    /// The tick at which a timer started, or in which its child last acted.
    since: Option<usize>,
    /// Whether it is under way.
    has_started: bool,
    order: Vec<usize>,
}

/// What the literal reading works with.
struct World<'a, 'b> {
    vocabulary: &'a Vocabulary,
    script: &'a mut Script<'b>,
    visits: usize,
    now: usize,
    random: u64,
}

impl World<'_, '_> {
    fn draw(&mut self) -> u64 {
        self.random = self.random * 48_271 % 2_147_483_647;
        self.random
    }
}

/// What a node gives when it is under way, and when the tick is long enough to meet the spin guard.
enum Stop {
    Acted,
    TooLong,
}

/// The rules, read literally.
impl Literal {
    fn new(node: &Node, vocabulary: &Vocabulary) -> Self {
        if let Node::Named { name, .. } = node
            && let Some(subtree) = vocabulary.subtree(name)
        {
            return Self::new(subtree.body(), vocabulary);
        }
        let children = node
            .children()
            .iter()
            .map(|child| Self::new(child, vocabulary));
        Self {
            node: node.clone(),
            children: children.collect(),
            progress: 0,
            last: None,
            since: None,
            has_started: false,
            order: Vec::new(),
        }
    }

    fn halt(&mut self) {
        (self.progress, self.last, self.has_started) = (0, None, false);
        self.children.iter_mut().for_each(Self::halt);
    }

    fn tick(&mut self, game: &mut World) -> Result<bool, Stop> {
        game.visits += 1;
        let result = if game.visits > 60 {
            Err(Stop::TooLong)
        } else {
            self.go_on(game)
        };
        result.inspect(|_| self.halt())
    }

    fn go_on(&mut self, game: &mut World) -> Result<bool, Stop> {
        let is_starting = !std::mem::replace(&mut self.has_started, true);
        let rounds = match self.node {
            Node::Keep(_) => return self.children[0].tick(game),
            Node::Timeout(ticks, _) => {
                self.since = if is_starting {
                    Some(game.now)
                } else {
                    self.since
                };
                return Ok(game.now - self.since.unwrap() < ticks as usize
                    && self.children[0].tick(game)?);
            }
            Node::Cooldown(ticks, _) => {
                let is_cooling = self.since.is_some_and(|it| game.now < it + ticks as usize);
                if is_starting && is_cooling {
                    return Ok(false);
                }
                return self.children[0]
                    .tick(game)
                    .inspect_err(|_| self.since = Some(game.now));
            }
            Node::Chance(probability, _) => {
                let is_lucky = !is_starting || game.draw() as f64 <= probability * 2_147_483_646.0;
                return Ok(is_lucky && self.children[0].tick(game)?);
            }
            Node::RandomSelector(_) => {
                if is_starting {
                    self.order = (0..self.children.len()).collect();
                    (0..self.order.len())
                        .for_each(|at| self.order.swap(at, game.draw() as usize % (at + 1)));
                }
                while let Some(&index) = self.order.get(self.progress) {
                    if self.children[index].tick(game)? {
                        return Ok(true);
                    }
                    self.progress += 1;
                }
                return Ok(false);
            }
            _ if self.node.is_sequence() || self.node.is_selector() => {
                let stops_on = self.node.is_selector();
                let first = if self.node.is_reactive() {
                    0
                } else {
                    self.progress
                };
                for index in first..self.children.len() {
                    self.progress = index;
                    let result = self.children[index].tick(game);
                    if result.is_err() {
                        self.children[index + 1..].iter_mut().for_each(Self::halt);
                    }
                    if result? == stops_on {
                        return Ok(stops_on);
                    }
                }
                return Ok(!stops_on);
            }
            Node::Non(_) => return Ok(!self.children[0].tick(game)?),
            Node::Loop(times, _) | Node::UntilFailsLimited(times, _) => times as usize,
            Node::UntilFails(_) => usize::MAX,
            Node::Named { .. } if self.last == Some(Status::Acted) => return Ok(true),
            Node::Named { ref name, .. } => {
                let status = game.script.answer(
                    game.vocabulary.leaf_index(name).unwrap(),
                    self.last.is_some(),
                );
                self.last = Some(status);
                return match status {
                    Status::Success | Status::Failure => Ok(status == Status::Success),
                    Status::Acted | Status::Running => Err(Stop::Acted),
                };
            }
            _ => unreachable!("the strategies make no other node"),
        };
        let is_loop = matches!(self.node, Node::Loop(..));
        while self.progress < rounds && (self.children[0].tick(game)? || is_loop) {
            self.progress += 1;
        }
        Ok(is_loop)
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
    fn every_format_that_is_read_round_trips(root in nodes()) {
        let (tree, vocabulary) = (Tree::from(root), vocabulary());
        prop_assert_eq!(&Tree::parse(&tree.to_string(), &vocabulary)?, &tree);
        prop_assert_eq!(&Tree::parse(&tree.to_xml(&vocabulary), &vocabulary)?, &tree);
        for format in [Format::Btcpp, Format::BtcppTickOnce] {
            match Export::from(format).try_write(&tree, &vocabulary) {
                Ok(written) => prop_assert_eq!(&Tree::parse(&written.text, &vocabulary)?, &tree),
                Err(_) => prop_assert!(tree.root().walk().any(|it| it.is_timer() || it.is_random())),
            }
        }
        prop_assert!(tree.to_string().lines().all(|line| line.len() <= 100 || line.split(' ').any(|word| word.len() > 30)));
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_place(
        root in nodes(), at: prop::sample::Index, symbol: char, format in 0..3_usize,
    ) {
        let (tree, vocabulary) = (Tree::from(root), vocabulary());
        let mut text = tree.export([Format::Text, Format::Xml, Format::BtcppTickOnce][format], &vocabulary);
        text.insert(at.index(text.len()), symbol);
        if let Err(error) = Tree::parse(&text, &vocabulary) {
            prop_assert!(error.line() <= text.lines().count() + 1);
        }
    }

    #[test]
    fn folding_changes_no_call(root in nodes(), statuses in statuses()) {
        let tree = Tree::from(root);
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
    let (mut literal, mut played, mut is_under_way) =
        (Literal::new(root, &vocabulary), script(), false);
    let scramble = |state: u64, _| {
        let state = state * 48_271 % 2_147_483_647;
        state * (state % 65_521 + 1) % 2_147_483_647
    };
    let game = &mut World {
        vocabulary: &vocabulary,
        script: &mut played,
        visits: 0,
        now: 0,
        random: (0..4).fold(1, scramble),
    };
    while game.script.log.len() < 200 {
        (game.visits, game.now) = (0, game.now + 1);
        let mut result = literal.tick(game);
        if is_under_way && result.is_ok() {
            result = literal.tick(game);
        }
        if let Err(Stop::TooLong) = result {
            break;
        }
        is_under_way = result.is_err();
        game.script.log.push(Event::Tick(is_under_way));
    }
    let expected = played.log;

    let mut runner = Runner::new(&Program::compile(tree, &vocabulary).unwrap());
    let mut compiled = script();
    while compiled.log.len() < expected.len() {
        let acted = runner.tick(&mut compiled);
        compiled.log.push(Event::Tick(acted));
    }
    assert_eq!(&compiled.log[..expected.len()], &expected[..]);
}
