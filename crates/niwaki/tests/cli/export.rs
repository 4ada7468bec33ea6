//! `niwaki export`

use crate::Desk;

const TREE: &str = "selector { sequence { EnemyAhead JumpRightShort } RunRightSafe }";

#[test]
fn each_format_goes_to_standard_output_or_a_file() {
    let desk = Desk::new();
    desk.write("a.bt", TREE);
    for (format, mark) in [
        ("text", "selector {"),
        ("xml", "<Behavior>"),
        ("dot", "digraph"),
        ("SVG", "<svg "),
        ("btcpp", r#"<SubTree ID="RunRightSafe"/>"#),
    ] {
        let printed = desk.text(&format!("export a.bt --to {format}"));
        assert!(printed.contains(mark), "{format}");
        desk.text(&format!("export a.bt --to {format} --out b"));
        assert_eq!(desk.read("b"), printed);
    }
    assert_eq!(
        desk.text("export RunRightSafe --to text"),
        desk.text("show RunRightSafe")
    );
}

#[test]
fn expand_draws_the_leaves_of_sub_trees() {
    let desk = Desk::new();
    desk.write("a.bt", TREE);
    assert!(!desk.text("export a.bt --to svg").contains(">NOP<"));
    assert!(desk.text("export a.bt --to svg --expand").contains(">NOP<"));
}

#[test]
fn mistakes_are_named_and_the_tree_is_kept() {
    let desk = Desk::new();
    desk.write("a.bt", TREE);
    desk.refuses("export a.bt --to png", &["png", "btcpp"]);
    desk.refuses("export a.bt --to xml --expand", &["--expand", "svg"]);
    desk.refuses("export a.bt --to svg --out no/b.svg", &["no/b.svg"]);
    desk.refuses("export a.bt --to svg --out ./a.bt", &["the tree itself"]);
    assert_eq!(desk.read("a.bt"), TREE);
}
