//! A user's own sub-trees, and vocabularies as records.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Format, Program, Tree, Vocabulary};
use serde_json::json;

use crate::ticks::ticks;
use crate::{tree, vocabulary};

const FILE: &str = r#"# define Nothing
define Flee "runs if <trapped> & may # define it" { Trapped Dash }
selector { Flee Go(1, 2) }
define Trapped { sequence { Yes non { No } } }
define Unused { Left }
"#;

#[test]
fn a_tree_carries_and_prints_the_definitions_that_it_uses() {
    let own = tree(FILE);
    let root = "selector {\n  Flee\n  Go(x: 1, y: 2)\n}";
    let definitions = r#"define Trapped { sequence { Yes non { No } } }
define Flee "runs if <trapped> & may # define it" { sequence { Trapped Dash } }"#;
    assert_eq!(
        own.to_string(),
        format!("# define Nothing\n{definitions}\n{root}")
    );
    assert_eq!(own.text_without_definitions(), root);
    assert_eq!(tree(&own.to_string()), own);
    assert_eq!(own.folded(), own);
    let saved = format!("\u{feff}{}", FILE.replace('\n', " \t\r\n"));
    assert_eq!(tree(&saved), own);
}

#[test]
fn it_runs_and_exports_with_the_games_vocabulary() {
    let (own, game) = (tree(FILE), vocabulary());
    for tree in [&own, &tree(&own.to_xml(&game))] {
        let mut runner = niwaki_bt::Runner::new(&Program::compile(tree, &game).unwrap());
        assert_eq!(ticks(&mut runner, 4), ["ynL", "R", "R", "ynL"]);
    }
    let svg = niwaki_bt::Export::from(Format::Svg)
        .expanded()
        .unwrap()
        .write(&own, &game)
        .text;
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let shows = |text| svg.descendants().any(|node| node.text() == Some(text));
    assert!(shows("Trapped") && shows("runs if <trapped> & may # define it"));
    let btcpp = own.export(Format::Btcpp, &game);
    assert!(btcpp.contains(r#"<BehaviorTree ID="Trapped">"#));
}

#[test]
fn another_root_keeps_the_definitions_that_it_needs() {
    let own = tree(FILE);
    assert_eq!(
        own.with_root(Node::named("Trapped")),
        tree("define Trapped { Yes non { No } } Trapped")
    );
    assert_eq!(own.with_root(Node::named("Left")), tree("Left"));
    let extended = own.vocabulary(&vocabulary());
    assert!(extended.contains("Flee") && !extended.contains("Unused"));
    assert_eq!(extended.leaves(), vocabulary().leaves());
}

#[test]
fn a_tree_takes_copies_from_a_file_of_definitions() {
    let file = "\u{feff}define Two { One One } \r\ndefine One { Left }\r\ndefine Other { No }";
    let extended = vocabulary().with_definitions(file).unwrap();
    let parse = |text: &str| Tree::parse(text, &extended).unwrap();
    let alone = |one| {
        tree(&format!(
            "define One {{ {one} }} define Two {{ One One }} Two"
        ))
    };
    assert_eq!(parse("Two"), alone("Left"));
    assert_eq!(parse(&parse("Two").to_xml(&extended)), alone("Left"));
    assert_eq!(parse("define One { Right } Two"), alone("Right"));
    let error = extended.with_definitions("\nLeft").unwrap_err();
    assert!(error.line() == 2 && error.message().contains("expected `define`"));
}

#[test]
fn bad_definitions_are_located_and_explained() {
    for (text, line, column, cause) in [
        ("define A { Left }\n", 1, 18, "only definitions"),
        ("define A { Lfet }\nA", 1, 12, "did you mean `Left`?"),
        ("define Flee { No }\r\nFlea", 2, 1, "did you mean `Flee`?"),
        ("define dash { Left } Left", 1, 8, "one of the game's"),
        ("define A { No }\ndefine a { No } A", 2, 8, "twice"),
        ("define A { B }\ndefine B { A } A", 1, 8, "uses itself"),
        ("define loop { Left } Left", 1, 8, "cannot be a name"),
        ("define { Left } Left", 1, 8, "the sub-tree's name"),
        ("define A \"open { Left }\nA", 1, 10, "not closed"),
        ("non { define A { No } }", 1, 7, "inside a node"),
        ("define A { No } A A", 1, 19, "end of the tree"),
        ("define A { No } A(1)", 1, 17, "no arguments"),
    ] {
        let error = Tree::parse(text, &vocabulary()).unwrap_err();
        assert_eq!((error.line(), error.column()), (line, column), "{error}");
        assert!(error.message().contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_vocabulary_survives_being_recorded() {
    let before = vocabulary()
        .with_definitions("define Twice \"two dashes\" { Sprint Dash }")
        .unwrap();
    let record = serde_json::to_string(&before).unwrap();
    let after: Vocabulary = serde_json::from_str(&record).unwrap();
    assert_eq!(after.leaves(), before.leaves());
    assert_eq!(after.subtrees(), before.subtrees());
    let parse = |vocabulary| Tree::parse("sequence { East Sprint Twice }", vocabulary).unwrap();
    assert_eq!(parse(&after), parse(&before));

    let builder = Vocabulary::builder().action("Try", "").action("Wait", "");
    let record = json!(builder.fallible("Try").idle("wait").build().unwrap());
    let after: Vocabulary = serde_json::from_value(record).unwrap();
    assert_eq!(after.idle().unwrap().name(), "Wait");
    assert!(after.leaves()[0].can_fail() && !after.leaves()[1].can_fail());
}

#[test]
fn a_damaged_record_is_refused() {
    let go = json!({ "name": "Go", "kind": "action" });
    for (record, cause) in [
        (json!({}), "missing field `leaves`"),
        (json!({ "leaves": [go, go] }), "declared twice"),
        (json!({ "leaves": [{ "name": "Go", "kind": "x" }] }), "`x`"),
        (json!({ "leaves": [go], "idle": "Stay" }), "idle action"),
        (json!({ "leaves": [], "aliases": { "A": "B" } }), "`B`"),
        (
            json!({ "leaves": [], "subtrees": ["define A {"] }),
            "closed",
        ),
        (
            json!({ "leaves": [], "definitions": ["define A { A }"] }),
            "uses itself",
        ),
    ] {
        let error = serde_json::from_value::<Vocabulary>(record).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
