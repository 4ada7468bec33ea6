//! Tree files, `show`, `leaves` and `completions`.

use crate::Desk;

#[test]
fn show_converts_between_the_formats() {
    let desk = Desk::new();
    let tree = "selector {\n  sequence { EnemyAhead loop 2 { Fire NOP } }\n  RunRightSafe\n}\n";
    desk.write("a.bt", format!("\u{feff}{}", tree.replace('\n', "\r\n")));
    desk.write("a.xml", desk.text("show a.bt --xml"));
    assert!(desk.read("a.xml").contains("HoleAhead"));
    assert_eq!(desk.text("show a.xml"), tree);
    assert_eq!(desk.json("show a.xml")["blocks"], 2);
}

#[test]
fn leaves_lists_meanings_and_show_prints_definitions() {
    let desk = Desk::new();
    let (text, list) = (desk.text("leaves"), desk.json("leaves"));
    let list = list.as_array().unwrap();
    for entry in list {
        assert!(text.contains(entry["meaning"].as_str().unwrap()));
    }
    let jump = list.iter().find(|entry| entry["name"] == "JumpRightShort");
    let definition = "sequence { NOP loop 3 { JumpRight } }";
    assert_eq!(jump.unwrap()["definition"], definition);
    assert_eq!(desk.text("show JumpRightShort").trim_end(), definition);
}

#[test]
fn completions_know_the_options() {
    assert!(
        Desk::new()
            .text("completions bash")
            .contains("--no-dead-ends")
    );
}

#[test]
fn a_misspelt_name_gets_the_nearest() {
    let desk = Desk::new();
    desk.write("a.bt", "sequence {\n  EnemyAhaed Fire\n}");
    desk.refuses("eval a.bt", &["a.bt:2:3", "`EnemyAhead`"]);
    desk.refuses("eval RunRigthSafe", &["`RunRightSafe`"]);
}

#[test]
fn a_tree_nested_100_000_deep_is_refused() {
    let desk = Desk::new();
    let nest = |open: &str, close: &str| open.repeat(100_000) + &close.repeat(100_000);
    desk.write("a.bt", nest("non {\n", "}"));
    desk.write("a.xml", nest("<Node Type='Sequence'>\n", "</Node>"));
    desk.refuses("eval a.bt", &["a.bt:257", "256 deep"]);
    desk.refuses("eval a.xml", &["a.xml:257", "256 deep"]);
}

#[test]
fn a_tree_that_spins_holds_no_key() {
    let desk = Desk::new();
    desk.write("a.bt", "until_fails { Success }");
    assert_eq!(desk.json("play a.bt"), desk.json("play NOP"));
}

#[test]
fn unreadable_files_are_named() {
    let desk = Desk::new();
    desk.write("latin.bt", b"NOP\n# caf\xe9");
    desk.write("huge.bt", vec![b' '; (16 << 20) + 1]);
    desk.refuses("show missing.bt", &["cannot read missing.bt"]);
    desk.refuses("show latin.bt", &["latin.bt:2", "UTF-8"]);
    desk.refuses("show huge.bt", &["huge.bt", "16 MiB"]);
}

#[test]
fn the_planning_players_keep_their_published_figures() {
    let desk = Desk::new();
    for (tree, score, wins) in [
        ("Champion", 62_697.0, 119),
        ("DefaultGoRight", 44_881.0, 49),
    ] {
        let result = desk.json(&format!("eval {tree}"));
        assert_eq!(result["mean_score"].as_f64().unwrap().round(), score);
        assert_eq!(result["wins"], wins);
    }
}
