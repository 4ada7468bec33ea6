//! Tests of reading, writing and running trees.

mod arithmetic;
mod bad_input;
mod btcpp;
mod btcpp_import;
mod btcpp_scripts;
mod code;
mod code_cases;
mod code_messages;
mod comments;
mod definitions;
mod export;
mod formats;
mod idle;
mod lockstep;
mod marks;
mod properties;
mod reactive;
mod ticks;

use niwaki_bt::{LeafKind, Tree, Vocabulary};

fn vocabulary() -> Vocabulary {
    Vocabulary::builder()
        .condition("Yes", "is true")
        .condition("No", "is false")
        .action("Left", "steps left")
        .action("Right", "steps right")
        .leaf("Plan", LeafKind::Request, "makes a plan")
        .leaf_with("Go", LeafKind::Action, &["x", "y"], "walks to a point")
        .alias("East", "Right")
        .alias("Sprint", "Dash")
        .subtrees(r#"define Dash "three steps" { sequence { Left loop 2 { Right } } }"#)
        .subtrees(
            r#"define SafeDash "dashes if it may" { selector { sequence { Yes Sprint } Left } }
               define Step "one step" { Left }"#,
        )
        .build()
        .unwrap()
}

fn tree(text: &str) -> Tree {
    Tree::parse(text, &vocabulary()).unwrap()
}

fn measure(sense: niwaki_bt::Sense) -> usize {
    let niwaki_bt::Sense::Measure(index) = sense else {
        panic!("{sense:?} is no measure")
    };
    index
}
