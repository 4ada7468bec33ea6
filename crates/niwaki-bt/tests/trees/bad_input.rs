//! Every refusal names its cause and place.

use niwaki_bt::syntax::Node;
use niwaki_bt::{CompileError, MAX_DEPTH, Program, Tree, Vocabulary};

use crate::{tree, vocabulary};

fn refusal(text: &str) -> String {
    Tree::parse(text, &vocabulary()).unwrap_err().to_string()
}

#[test]
fn mistakes_are_located_and_explained() {
    for (text, line, column, cause) in [
        ("", 1, 1, "empty"),
        ("sequence {\r\n  Rihgt }", 2, 3, "did you mean `Right`?"),
        ("sequence {\n non { Left\n", 2, 6, "never closed"),
        ("Left }", 1, 6, "closes nothing"),
        ("Left Right", 1, 6, "found `Right`"),
        ("selecter { Left }", 1, 1, "cannot have children"),
        ("repeat 2 { Left }", 1, 1, "cannot have children"),
        ("sequence { Left, Right }", 1, 16, "found `,`"),
        ("loop { Left }", 1, 6, "expected a count"),
        ("loop -1 { Left }", 1, 6, "whole number"),
        ("Go(1)", 1, 1, "2 arguments (x, y)"),
        ("Go(1, nan)", 1, 7, "finite"),
        ("Dash(1)", 1, 1, "no arguments"),
        ("\n<Node Name='Lef'/>", 2, 1, "did you mean `Left`?"),
        ("\n<Behavior>\n</Node>", 3, 1, "malformed XML"),
        ("<Behavior>\n<Node Name='Left'/>", 2, 20, "malformed XML"),
        ("<Behavior/>", 1, 1, "no tree"),
        ("<html/>", 1, 1, "found <html>"),
        ("<Node Type='Parallel'/>", 1, 1, "`Parallel`"),
        ("<Node Type='Sequence'>\n Left</Node>", 2, 2, "text `Left`"),
        ("<Node Type='Filter' Filter_Type='Loop'/>", 1, 1, "`Times`"),
        (
            "<Node Name='Yes'><Node Name='No'/></Node>",
            1,
            1,
            "children",
        ),
        ("<LookUp><Node/><Node/></LookUp>", 1, 16, "one top node"),
    ] {
        let error = Tree::parse(text, &vocabulary()).unwrap_err();
        assert_eq!((error.line(), error.column()), (line, column), "{error}");
        assert!(error.message().contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_name_unlike_any_gets_no_suggestion() {
    assert!(refusal("Туги").ends_with("`Туги`"));
}

#[test]
fn nesting_is_limited_in_both_formats() {
    let text = |n: usize| format!("{}Left{}", "non {".repeat(n), "}".repeat(n));
    let xml = "<Node Type='Sequence'>".repeat(100_000) + &"</Node>".repeat(100_000);
    for deep in [text(MAX_DEPTH), text(100_000), xml] {
        assert!(refusal(&deep).contains("nested more than 256 deep"));
    }
    let deepest = tree(&text(MAX_DEPTH - 1));
    assert_eq!(tree(&deepest.to_xml(&vocabulary())), deepest);
    assert_eq!(tree(&deepest.to_string()), deepest);
    Program::compile(&deepest, &vocabulary()).unwrap();
}

#[test]
fn sub_trees_that_double_are_refused() {
    let mut text = String::from("define S0 \"\" { sequence { } }\n");
    for n in 0..60 {
        text += &format!("define S{} \"\" {{ S{n} S{n} }}\n", n + 1);
    }
    let error = Vocabulary::builder().subtrees(text).build().unwrap_err();
    assert!(error.to_string().contains("more than 200000 nodes"));
}

#[test]
fn a_tree_built_in_code_is_checked_when_compiled() {
    let error = Program::compile(&Node::named("Lfet").into(), &vocabulary()).unwrap_err();
    assert!(matches!(error, CompileError::UnknownName { .. }));
}

#[test]
fn bad_declarations_are_refused() {
    let base = || Vocabulary::builder().action("GoLeft", "");
    for (builder, cause) in [
        (base().action("go_left", ""), "declared twice"),
        (base().action("Loop", ""), "cannot be a name"),
        (base().action("a b", ""), "cannot be a name"),
        (base().alias("West", "Left"), "not declared"),
        (base().fallible("Left"), "cannot be fallible"),
        (base().condition("A", "").idle("A"), "cannot be the idle"),
        (base().fallible("GoLeft").idle("GoLeft"), "not fallible"),
        (base().subtrees("define A \"\" { A }"), "unknown leaf"),
        (base().subtrees("\ndefine A GoLeft"), "line 2"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
