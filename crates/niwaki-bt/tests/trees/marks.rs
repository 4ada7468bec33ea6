//! What a replay is told of each node.

use niwaki_bt::{Mark, Marker, NodeResult, Program, Runner, Status, Tree};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::properties::nodes;
use crate::{tree, vocabulary};

/// The marks of each tick, when `answer` gives the status of each leaf by its number.
fn marks(tree: &Tree, ticks: usize, mut answer: impl FnMut(usize) -> Status) -> Vec<Vec<Mark>> {
    let mut runner = Runner::with_seed(&Program::compile(tree, &vocabulary()).unwrap(), 5);
    let mut marker = Marker::new(tree, &vocabulary(), 5).unwrap();
    let tick = |_| {
        let mut answers = Vec::new();
        runner.poll(|call| Some(answers.push_mut((call.node(), answer(call.leaf()))).1));
        marker.tick(&answers)
    };
    (0..ticks).map(tick).collect()
}

/// Each tick's marks of one node. `Yes` holds, `No` does not, `Left` takes a tick, and `Right` never ends.
fn of_node(text: &str, node: usize, ticks: usize) -> Vec<String> {
    let answer = |leaf: usize| {
        [
            Status::Success,
            Status::Failure,
            Status::Acted,
            Status::Running,
        ][leaf]
    };
    let shown = |marks: &Vec<Mark>| {
        marks
            .iter()
            .find(|it| it.node == node)
            .map_or(String::new(), |it| {
                format!("{:?} {}", it.result, it.reason).trim().to_owned()
            })
    };
    marks(&tree(text), ticks, answer)
        .iter()
        .map(shown)
        .collect()
}

#[test]
fn timers_and_chance_give_their_reasons() {
    assert_eq!(
        of_node("selector { cooldown 3 { Left } Left }", 1, 4),
        [
            "Running",
            "Failure 2 ticks left",
            "Failure 1 tick left",
            "Running"
        ]
    );
    assert_eq!(
        of_node("selector { chance 0 { Left } Left }", 1, 1),
        ["Failure not drawn"]
    );
    let text = "selector { timeout 2 { Right } Left }";
    assert_eq!(
        of_node(text, 1, 4),
        [
            "Running 2 ticks left",
            "Running 1 tick left",
            "Failure out of time",
            "Running 2 ticks left"
        ]
    );
    assert_eq!(of_node(text, 2, 3), ["Acted", "Acted", "Halted"]);
}

#[test]
fn a_mark_lasts_while_it_explains_the_action_and_no_longer() {
    assert_eq!(
        of_node("sequence { Yes loop 2 { Left } }", 1, 2),
        ["Success", "Success"]
    );
    assert_eq!(
        of_node(
            "selector { cooldown 9 { sequence { Yes Left } } Left }",
            3,
            2
        ),
        ["Success", ""]
    );
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// A marker that had lost its way would mark leaves alone.
    #[test]
    fn the_root_is_running_whenever_a_leaf_acts(node in nodes(), script in prop::collection::vec(0..4_usize, 1..12)) {
        let mut script = script.iter().cycle();
        let answer = |_| [Status::Success, Status::Failure, Status::Acted, Status::Running][*script.next().unwrap()];
        for marks in marks(&Tree::from(niwaki_bt::Node::Loop(2, Box::new(node))), 30, answer) {
            let acts = marks.iter().any(|it| it.result == NodeResult::Acted && it.age == 0);
            prop_assert_eq!(acts, marks.first().is_some_and(|it| (it.node, it.result) == (0, NodeResult::Running)));
        }
    }
}
