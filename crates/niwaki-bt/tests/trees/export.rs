//! Pictures, and the shape of the XML for BehaviorTree.CPP.

use niwaki_bt::syntax::Node;
use niwaki_bt::{Format, LeafKind, MAX_DEPTH, Tree, Vocabulary};
use roxmltree::Document;

use crate::{tree, vocabulary};

const TREE: &str = "selector { sequence { Yes loop 2 { Go(1, -2.5) } } SafeDash Plan }";

/// The label and the left, top, right and bottom of each box.
fn boxes(svg: &str) -> Vec<(String, [u32; 4])> {
    let document = Document::parse(svg).unwrap();
    let groups = document.descendants().filter(|node| node.has_tag_name("g"));
    let read = |group: roxmltree::Node| {
        let part = |tag| {
            group
                .children()
                .find(|node| node.has_tag_name(tag))
                .unwrap()
        };
        let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| {
            part("rect")
                .attribute(name)
                .unwrap()
                .parse::<u32>()
                .unwrap()
        });
        (
            part("text").text().unwrap().to_owned(),
            [x, y, x + width, y + height],
        )
    };
    groups.map(read).collect()
}

fn labels(svg: &str) -> String {
    let labels: Vec<String> = boxes(svg).into_iter().map(|(label, _)| label).collect();
    labels.join("|")
}

/// The XML for BehaviorTree.CPP on one line.
fn btcpp(tree: &Tree, vocabulary: &Vocabulary) -> String {
    let xml = tree.export(Format::Btcpp, vocabulary);
    Document::parse(&xml).unwrap();
    xml.lines().map(str::trim).collect()
}

#[test]
fn formats_parse_from_their_names() {
    for &format in Format::ALL {
        assert_eq!(format.to_string().to_uppercase().parse(), Ok(format));
        assert!(
            "png"
                .parse::<Format>()
                .unwrap_err()
                .to_string()
                .contains(format.name())
        );
    }
}

#[test]
fn a_picture_opens_sub_trees_on_request_or_at_the_root() {
    let vocabulary = vocabulary();
    assert_eq!(
        labels(&tree(TREE).export(Format::Svg, &vocabulary)),
        "selector|sequence|Yes|loop 2|Go(x: 1, y: -2.5)|SafeDash|Plan|condition|action|request|sub-tree"
    );
    let root = labels(&tree("SafeDash").export(Format::Svg, &vocabulary));
    assert!(root.starts_with("SafeDash|selector|sequence|Yes|Dash|Left|"));
    let expanded = labels(
        &niwaki_bt::Export::from(Format::Svg)
            .expanded()
            .unwrap()
            .write(&tree(TREE), &vocabulary)
            .text,
    );
    assert!(expanded.contains("|Dash|sequence|Left|loop 2|Right|"));
}

#[test]
fn boxes_do_not_overlap() {
    let boxes = boxes(
        &niwaki_bt::Export::from(Format::Svg)
            .expanded()
            .unwrap()
            .write(&tree(TREE), &vocabulary())
            .text,
    );
    for (index, (name, a)) in boxes.iter().enumerate() {
        for (other, b) in &boxes[..index] {
            let apart = a[2] < b[0] || b[2] < a[0] || a[3] < b[1] || b[3] < a[1];
            assert!(apart, "{name} and {other}");
        }
    }
}

#[test]
fn dot_has_an_edge_to_each_child_in_order() {
    let dot = tree(TREE).export(Format::Dot, &vocabulary());
    let edges: String = dot
        .lines()
        .filter(|line| line.contains("->"))
        .map(str::trim)
        .collect();
    assert_eq!(
        edges,
        "n0 -> n1;n1 -> n2;n1 -> n3;n3 -> n4;n0 -> n5;n0 -> n6;"
    );
    assert!(dot.contains(r#"n4 [label="Go(x: 1, y: -2.5)""#));
}

#[test]
fn users_text_stays_text() {
    let vocabulary = Vocabulary::builder()
        .action("Say", "</title>\"\0\\")
        .build()
        .unwrap();
    let odd = r#"<b>&"\"#;
    let tree = Tree::from(Node::Sequence(vec![Node::named("Say"), Node::named(odd)]));
    assert!(labels(&tree.export(Format::Svg, &vocabulary)).contains(odd));
    let dot = tree.export(Format::Dot, &vocabulary);
    assert!(dot.contains(r#"label="&lt;b&gt;&amp;&quot;\\""#));
    assert!(dot.contains(r#"tooltip="&lt;/title&gt;&quot; \\""#));
    assert!(btcpp(&tree, &vocabulary).contains(r#"ID="&lt;b&gt;&amp;&quot;\""#));
}

#[test]
fn btcpp_declares_what_the_tree_uses_once() {
    let xml = btcpp(
        &tree("sequence { SafeDash Dash loop 4294967295 { } }"),
        &vocabulary(),
    );
    assert!(xml.contains(r#"<root BTCPP_format="4" main_tree_to_execute="MainTree">"#));
    assert!(xml.contains(r#"<Repeat num_cycles="2147483647"><ForceSuccess><AlwaysSuccess/>"#));
    assert_eq!(xml.matches("<BehaviorTree ").count(), 3);
    assert!(xml.contains(
        r#"<TreeNodesModel><Action ID="Left"/><Action ID="Right"/><Condition ID="Yes"/></"#
    ));
}

#[test]
fn btcpp_renames_what_the_library_would_refuse() {
    let vocabulary = Vocabulary::builder()
        .leaf_with("Sleep", LeafKind::Action, &["name", "a b", "a_b", "2"], "")
        .action("Root", "")
        .build()
        .unwrap();
    let tree = Tree::parse("sequence { Root Sleep(1, 2, 3, 4.5) }", &vocabulary).unwrap();
    let xml = btcpp(&tree, &vocabulary);
    assert!(xml.contains(
        r#"<Action ID="Root_"/><Action ID="Sleep_" name_="1.0" a_20b="2.0" a_5fb="3.0" arg2="4.5"/>"#
    ));
    assert!(xml.contains(r#"<Action ID="Sleep_"><input_port name="name_" type="double"/>"#));
}

#[test]
fn the_deepest_tree_exports() {
    let deepest = (1..MAX_DEPTH).fold(Node::named("Left"), |node, _| Node::Loop(2, node.into()));
    let tree = Tree::from(deepest);
    for &format in Format::ALL {
        assert!(
            tree.export(format, &vocabulary()).contains("Left"),
            "{format}"
        );
    }
}
