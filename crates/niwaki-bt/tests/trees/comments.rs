//! Comments stay with the nodes that they stand by.

use niwaki_bt::{Format, Tree};
use proptest::prelude::*;

use crate::properties::nodes;
use crate::{tree, vocabulary};

const COMMENTED: &str = r#"# my notes
#
define Hop "up" {  # opening
  sequence {
    Left  # inside a definition
    Right
  }
}  # after a definition
# above the root
selector {  # the root
  # above a rule
  sequence { Yes Hop }  # beside a rule
  loop 2 {
    Left
    Go(x: 1, y: 2)  # in a filter
    # closing
  }
  Right  # the default
}
# the end"#;

fn edited(original: &str, edit: &str) -> String {
    tree(edit).with_comments_of(&tree(original)).to_string()
}

#[test]
fn comments_are_printed_where_they_stood() {
    for text in [
        COMMENTED,
        &COMMENTED.replace('\n', " \r\n"),
        &COMMENTED.replace('\n', "\r"),
    ] {
        assert_eq!(tree(text).to_string(), COMMENTED);
    }
    assert_eq!(tree("Go(1, # x\n 2) # all"), tree("Go(1, 2)"));
    assert_eq!(
        tree("Go(1, # x\n 2) # all").to_string(),
        "# x\nGo(x: 1, y: 2)  # all"
    );
}

#[test]
fn a_comment_follows_its_node_and_is_dropped_with_it() {
    let original = "# head\nselector {\nsequence { Yes Left } # one\nsequence { No Plan Right } # two\nGo(1, 2) # three\n}";
    for (edit, expected) in [
        (
            "reactive_selector { Dash sequence { No Right } sequence { Yes Left } Go(3, 4) }",
            "reactive_selector {\n  Dash\n  sequence { No Right }  # two\n  sequence { Yes Left }  # one\n  Go(x: 3, y: 4)  # three\n}",
        ),
        (
            "sequence { No Plan Right }",
            "sequence { No Plan Right }  # two",
        ),
        ("Left", "Left  # one"),
        (
            "selector { loop 2 { Go(1, 2) } Dash }",
            "selector {\n  loop 2 {\n    Go(x: 1, y: 2)  # three\n  }\n  Dash\n}",
        ),
        ("Dash", "Dash"),
    ] {
        assert_eq!(edited(original, edit), format!("# head\n{expected}"));
    }
    let twice = "selector {\nsequence { Yes Left } # rule\nLeft # default\n}";
    assert_eq!(edited(twice, "Left"), "Left  # default");
    let hop = COMMENTED.find("# above the root").unwrap();
    let only_hop = edited(COMMENTED, r#"define Hop "up" { Left Right } Hop"#);
    assert!(only_hop.starts_with(&COMMENTED[..hop]), "{only_hop}");
}

#[test]
fn the_idle_action_is_written_in_around_comments() {
    let leaves = crate::code_cases::vocabulary();
    let written = |text: &str| {
        Tree::parse(text, &leaves)
            .unwrap()
            .export(Format::Text, &leaves)
    };
    assert_eq!(
        written("sequence { Int Left } # why"),
        "selector {\n  sequence { Int Left }  # why\n  Left\n}\n"
    );
    let noted = written("# mine\nuntil_fails { Int }");
    assert_eq!(
        (noted.matches('#').count(), written(&noted)),
        (2, noted.clone())
    );
}

#[test]
fn xml_has_comments_too() {
    let original = "# head\nselector {\n  # a -- b <c>\n  loop 2 {\n    Left\n    # right\n    Right\n  }\n  # last\n  Dash\n}\n# tail";
    let xml = tree(original).to_xml(&vocabulary());
    assert_eq!(tree(&xml).to_string(), original.replace("--", "- -"));
}

proptest! {
    #[test]
    fn comments_anywhere_are_kept_and_change_nothing(root in nodes(), gaps in prop::collection::vec(0..8u8, 1..40)) {
        let (plain, mut text) = (tree(&root.to_string()), String::new());
        for (word, gap) in plain.to_string().split_whitespace().zip(gaps.iter().cycle()) {
            text += word;
            text += [" # beside }\n", "\n# above {\n", " "][usize::from(*gap).min(2)];
        }
        let printed = tree(&text).to_string();
        prop_assert_eq!(printed.matches('#').count(), text.matches('#').count());
        prop_assert_eq!(tree(&printed), plain.clone());
        prop_assert_eq!(plain.with_comments_of(&tree(&text)).to_string(), printed);
    }
}
