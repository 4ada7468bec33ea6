//! The notation and XML, read and written.

use crate::{tree, vocabulary};

#[test]
fn a_root_selector_prints_a_block_a_line() {
    let tree = tree("selector{sequence{yes loop 2{sequence{left east}}}go(1.0,-2.5) SPRINT}");
    let expected =
        "selector {\n  sequence { Yes loop 2 { Left Right } }\n  Go(x: 1, y: -2.5)\n  Dash\n}";
    assert_eq!(tree.to_string(), expected);
    assert_eq!((tree.size(), tree.block_nodes().len()), (9, 3));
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
