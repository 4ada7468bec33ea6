//! Nodes that can be interrupted. `properties` checks them on random trees.

use niwaki_bt::*;

use crate::{tree, vocabulary};

/// `Yes` holds in the ticks that are marked, and `Go` never ends.
struct Game<'a> {
    yes: bool,
    vocabulary: &'a Vocabulary,
    action: String,
}

impl Leaves for Game<'_> {
    fn run(&mut self, call: Call<'_>) -> Status {
        let name = self.vocabulary.leaves()[call.leaf()].name();
        match name {
            "Yes" => return self.yes.into(),
            "No" => return Status::Failure,
            _ => self.action = format!("{name}{}", if call.resumed() { "+" } else { "" }),
        }
        if name == "Go" {
            Status::Running
        } else {
            Status::Acted
        }
    }
}

fn play(text: &str, marks: &str) -> (String, Runner) {
    let vocabulary = &vocabulary();
    let mut runner = Runner::new(&Program::compile(&tree(text), vocabulary).unwrap());
    let tick = |mark| {
        let mut game = Game {
            yes: mark == 'y',
            vocabulary,
            action: "-".to_owned(),
        };
        runner.tick(&mut game);
        game.action
    };
    (
        marks.chars().map(tick).collect::<Vec<_>>().join(" "),
        runner,
    )
}

#[test]
fn an_earlier_child_halts_what_was_running() {
    for (text, marks, actions) in [
        (
            "selector { sequence { Yes Left } Go(0, 0) }",
            "..y.",
            "Go Go+ Go+ Go+",
        ),
        (
            "reactive_selector { sequence { Yes Left } Go(0, 0) }",
            "..y..",
            "Go Go+ Left Go Go+",
        ),
        (
            "selector { reactive_sequence { Yes Go(0, 0) } Left }",
            "yy.y",
            "Go Go+ Left Go",
        ),
        (
            "reactive_sequence { Yes Dash }",
            "yy.yyyy",
            "Left Right - Left Right Right Left",
        ),
        // The loop that is asked again does not disturb the count of the one under way.
        (
            "reactive_sequence { loop 2 { No } sequence { loop 3 { Left } Right } }",
            ".....",
            "Left Left Left Right Left",
        ),
    ] {
        assert_eq!(play(text, marks).0, actions, "{text}");
    }
}

#[test]
fn an_outcome_is_not_recalled_for_a_twin() {
    let trail = |text| {
        let runner = play(text, "...").1;
        TraceMatcher::default()
            .follow(runner.program(), &runner.branch_trace().unwrap())
            .collect::<Vec<_>>()
    };
    assert_ne!(
        trail("reactive_selector { Yes Go(0, 0) }"),
        trail("selector { Yes Go(0, 0) }")
    );
    assert_eq!(
        trail("reactive_selector { Yes Go(0, 0) Left }"),
        trail("reactive_selector { Yes Go(0, 0) Right }")
    );
}

#[test]
fn a_reactive_root_has_blocks() {
    let tree = tree("ReactiveSelector { Yes Left Right }");
    assert_eq!((tree.size(), tree.blocks().len()), (4, 3));
    assert_eq!(
        tree.with_blocks(tree.blocks()[1..].to_vec()).to_string(),
        "reactive_selector {\n  Left\n  Right\n}"
    );
    assert!(
        tree.export(Format::Svg, &vocabulary())
            .contains(">reactive_selector<")
    );
}

#[test]
fn a_game_may_have_a_leaf_of_the_keywords_name() {
    let vocabulary = Vocabulary::builder()
        .action("ReactiveSequence", "")
        .build()
        .unwrap();
    let tree = Tree::parse(
        "reactive_sequence { ReactiveSequence reactive_sequence }",
        &vocabulary,
    )
    .unwrap();
    assert_eq!(
        tree.to_string(),
        "reactive_sequence { ReactiveSequence ReactiveSequence }"
    );
}
