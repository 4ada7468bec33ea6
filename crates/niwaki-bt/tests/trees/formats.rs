//! The notation and XML, read and written.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Format, LeafKind, Span, Tree, Vocabulary};

use crate::{tree, vocabulary};

#[test]
fn a_root_selector_prints_a_block_a_line() {
    let tree = tree("selector{sequence{yes loop 2{sequence{left east}}}go(1.0,-2.5) SPRINT}");
    let expected =
        "selector {\n  sequence { Yes loop 2 { Left Right } }\n  Go(x: 1, y: -2.5)\n  Dash\n}";
    assert_eq!(tree.to_string(), expected);
    assert_eq!((tree.size(), tree.blocks().len()), (9, 3));
}

#[test]
fn a_node_too_wide_for_a_line_is_opened() {
    let fits = format!("sequence {{ {}}}", "Yes ".repeat(22));
    assert_eq!((fits.len(), tree(&fits).to_string()), (100, fits.clone()));
    let wide = tree(&fits.replacen("Yes", "Left", 1));
    assert_eq!(wide.to_string().lines().count(), 3);
}

#[test]
fn files_as_people_save_them_read_the_same() {
    let clean = tree("until_fails { Yes Dash }");
    let xml = clean.to_xml(&vocabulary());
    for text in [
        "\u{feff}# note\r\n\r\nUntilFails {  \r\n\tYES # why\r\n dash\r\n}\r\n".to_owned(),
        "# note\runtil_fails {\rYes Dash\r}".to_owned(),
        format!("\u{feff}\n {}", xml.replace('\n', "\r\n")),
        xml.to_lowercase(),
    ] {
        assert_eq!(tree(&text), clean, "{text}");
    }
}

#[test]
fn xml_needs_no_wrapper_connector_name_or_right_leaf_type() {
    let xml = r#"<?xml version="2.0" encoding="utf-8"?>
        <Node Type="Sequence">
          <Node Operation="Yes" Type="Condition"/> <!-- note -->
          <Node Name="plan" Operation="void" Type="Condition"/>
          <Node Type="Filter" Filter_Type="Loop" Times="3"><Node Name="Dash" Type="Action"/></Node>
        </Node>"#;
    assert_eq!(tree(xml), tree("sequence { Yes Plan loop 3 { Dash } }"));
}

#[test]
fn a_sub_tree_folds_only_if_name_and_structure_match() {
    let xml = tree("SafeDash").to_xml(&vocabulary());
    assert!(xml.contains(r#"Name="Dash""#) && xml.contains(r#"Times="2""#));
    for (from, to, expected) in [
        ("\"SafeDash", "\"safe_dash", "SafeDash"),
        ("\"Dash", "\"Other", "SafeDash"),
        (
            "\"SafeDash",
            "\"Other",
            "selector { sequence { Yes Dash } Left }",
        ),
        (
            "\"2",
            "\"3",
            "selector { sequence { Yes sequence { Left loop 3 { Right } } } Left }",
        ),
    ] {
        assert_eq!(tree(&xml.replace(from, to)), tree(expected), "{to}");
    }
}

#[test]
fn folding_removes_redundant_structure() {
    for (text, folded) in [
        (
            "selector { sequence { Yes sequence { Left Dash } } }",
            "sequence { Yes Left Dash }",
        ),
        (
            "non { non { loop 2 { loop 3 { non { Left } } } } }",
            "loop 6 { Left }",
        ),
        ("selector { loop 1 { Left } Right }", "loop 1 { Left }"),
        (
            "sequence { loop 0 { Left } until_fails { Yes } Right }",
            "until_fails { Yes }",
        ),
    ] {
        assert_eq!(tree(text).folded(), tree(folded));
    }
}

#[test]
fn the_steps_of_a_long_sequence_share_lines() {
    let text = tree(&format!("sequence {{ {} }}", "Left ".repeat(30))).to_string();
    let widths: Vec<_> = text.lines().map(str::len).collect();
    assert_eq!(widths, [10, 96, 56, 1]);
}

#[test]
fn xml_spells_its_tags_as_the_papers_files_do() {
    let xml = tree("non { Yes }").to_xml(&vocabulary());
    let expected = r#"<?xml version="1.0" encoding="utf-8"?>
        <Behavior>
        <Node Name="Root" Type="Root" >
        <Connector Identifier="GenericChildren">
        <Node Name="Non" Type="Filter" Filter_Type="Non" >
        <Connector Identifier="GenericChildren">
        <Node Name="Yes" Operation="Yes" Type="Condition" />
        </Connector>
        </Node>
        </Connector>
        </Node>
        </Behavior>"#;
    assert!(
        xml.lines()
            .map(str::trim)
            .eq(expected.lines().map(str::trim)),
        "{xml}"
    );
}

fn throwing(parameters: [&str; 2]) -> Vocabulary {
    let leaves = Vocabulary::builder().leaf_with("Throw", LeafKind::Action, &parameters, "");
    leaves.measure("X", Span::real(0.0, 1.0)).build().unwrap()
}

#[test]
fn written_numbers_keep_their_meaning_when_the_game_reorders_them() {
    let long = "a, very - long + name ".repeat(9);
    for [a, b] in [
        ["count", "far"],
        ["count", "how far"],
        ["x", "X"],
        ["a b", "a_b"],
        ["速度", "角度"],
        ["__proto__", "1"],
        ["", "define"],
        ["<a> {b} (c) # \"d\" \\", "e\n&f: 1, g == 2"],
        [&long, "far"],
    ] {
        let (old, new) = (throwing([a, b]), throwing([b, a]));
        let args = vec![2.0.into(), 8.0.into()];
        let unnamed = Tree::from(Node::Named {
            name: "Throw".into(),
            args,
        });
        for format in [Format::Text, Format::Xml, Format::Btcpp] {
            let text = unnamed.export(format, &old);
            assert_eq!(
                Tree::parse(&text, &new),
                Tree::parse("Throw(8, 2)", &new),
                "{text}"
            );
        }
    }
}

#[test]
fn stored_numbers_without_their_names_are_read_in_order() {
    let leaves = throwing(["速度", "角度"]);
    for text in [
        r#"<Node Name="Throw" Type="Action" Arguments="2, 8" />"#,
        r#"<root BTCPP_format="4"><BehaviorTree ID="A"><Throw arg___="8" arg__="2"/></BehaviorTree></root>"#,
    ] {
        assert_eq!(
            Tree::parse(text, &leaves).unwrap().to_string(),
            "Throw(速度: 2, 角度: 8)"
        );
    }
}
