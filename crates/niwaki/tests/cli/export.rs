//! `niwaki export`

use crate::Sandbox;

const TREE: &str = "selector { sequence { EnemyAhead JumpRightShort } RunRightSafe }";

#[test]
fn each_format_goes_to_standard_output_or_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bt", TREE);
    for (format, mark) in [
        ("text", "selector {"),
        ("xml", "<Behavior>"),
        ("dot", "digraph"),
        ("SVG", "<svg "),
        ("btcpp", r#"<SubTree ID="RunRightSafe"/>"#),
    ] {
        let printed = sandbox.text(&format!("export a.bt --to {format}"));
        assert!(printed.contains(mark), "{format}");
        sandbox.text(&format!("export a.bt --to {format} --out b --force"));
        assert_eq!(sandbox.read("b"), printed);
    }
    assert_eq!(
        sandbox.text("export RunRightSafe --to text"),
        sandbox.text("show RunRightSafe")
    );
}

#[test]
fn expand_draws_the_leaves_of_sub_trees() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bt", TREE);
    assert!(!sandbox.text("export a.bt --to svg").contains(">NOP<"));
    assert!(
        sandbox
            .text("export a.bt --to svg --expand")
            .contains(">NOP<")
    );
}

#[test]
fn mistakes_are_named_and_the_tree_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bt", TREE);
    sandbox.refuses("export a.bt --to png", &["png", "btcpp"]);
    sandbox.refuses("export a.bt --to xml --expand", &["--expand", "svg"]);
    sandbox.refuses("export a.bt --to svg --out no/b.svg", &["no/b.svg"]);
    sandbox.refuses("export a.bt --to svg --out ./a.bt", &["the tree itself"]);
    assert_eq!(sandbox.read("a.bt"), TREE);
}
