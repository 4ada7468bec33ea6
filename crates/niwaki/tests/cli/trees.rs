//! Tree files, `show`, `leaves` and `completions`.

use crate::Sandbox;

#[test]
fn show_converts_between_the_formats() {
    let sandbox = Sandbox::new();
    let tree = "selector {\n  sequence { EnemyAhead loop 2 { Fire NOP } }\n  RunRightSafe\n}\n";
    sandbox.write("a.bt", format!("\u{feff}{}", tree.replace('\n', "\r\n")));
    sandbox.write("a.xml", sandbox.text("show a.bt --xml"));
    assert!(sandbox.read("a.xml").contains("HoleAhead"));
    assert_eq!(sandbox.text("show a.xml"), tree);
    assert_eq!(sandbox.json("show a.xml")["blocks"], 2);
}

#[test]
fn leaves_lists_meanings_and_show_prints_definitions() {
    let sandbox = Sandbox::new();
    let (text, list) = (sandbox.text("leaves"), sandbox.json("leaves"));
    let list = list.as_array().unwrap();
    for entry in list {
        assert!(text.contains(entry["meaning"].as_str().unwrap()));
    }
    let jump = list.iter().find(|entry| entry["name"] == "JumpRightShort");
    let definition = "sequence { NOP loop 3 { JumpRight } }";
    assert_eq!(jump.unwrap()["definition"], definition);
    assert_eq!(sandbox.text("show JumpRightShort").trim_end(), definition);
}

#[test]
fn completions_know_the_options() {
    assert!(
        Sandbox::new()
            .text("completions bash")
            .contains("--no-dead-ends")
    );
}

#[test]
fn a_misspelt_name_gets_the_nearest() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bt", "sequence {\n  EnemyAhaed Fire\n}");
    sandbox.refuses("eval a.bt", &["a.bt:2:3", "`EnemyAhead`"]);
    sandbox.refuses("eval RunRigthSafe", &["`RunRightSafe`"]);
}

#[test]
fn a_tree_nested_100_000_deep_is_refused() {
    let sandbox = Sandbox::new();
    let nest = |open: &str, close: &str| open.repeat(100_000) + &close.repeat(100_000);
    sandbox.write("a.bt", nest("non {\n", "}"));
    sandbox.write("a.xml", nest("<Node Type='Sequence'>\n", "</Node>"));
    sandbox.refuses("eval a.bt", &["a.bt:257", "256 deep"]);
    sandbox.refuses("eval a.xml", &["a.xml:257", "256 deep"]);
}

#[test]
fn a_tree_that_spins_holds_no_key() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bt", "until_fails { Success }");
    assert_eq!(sandbox.json("play a.bt"), sandbox.json("play NOP"));
}

#[test]
fn unreadable_files_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("latin.bt", b"NOP\n# caf\xe9");
    sandbox.write("huge.bt", vec![b' '; (16 << 20) + 1]);
    sandbox.refuses("show missing.bt", &["cannot read missing.bt"]);
    sandbox.refuses("show latin.bt", &["latin.bt:2", "UTF-8"]);
    sandbox.refuses("show huge.bt", &["huge.bt", "16 MiB"]);
}

#[test]
fn the_planning_players_keep_their_published_figures() {
    let sandbox = Sandbox::new();
    for (tree, score, wins) in [
        ("Champion", 80_347.0, 153),
        ("FormerChampion", 79_680.0, 156),
        ("Hopper", 64_791.0, 127),
        ("DefaultGoRight", 44_875.0, 49),
    ] {
        let result = sandbox.json(&format!("eval {tree}"));
        assert_eq!(result["mean_score"].as_f64().unwrap().round(), score);
        assert_eq!(result["wins"], wins);
    }
}

#[test]
fn a_tree_of_the_original_controller_keeps_its_meaning_without_it() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.bt",
        "selector { AvoidRightTrap sequence { IsGapAhead UseRightGap } RunRightSafe }",
    );
    sandbox.write("shown.bt", sandbox.text("show t.bt --controller original"));
    assert!(
        sandbox
            .read("shown.bt")
            .contains("OriginalIsGapOnRight OriginalUseRightGap")
    );
    let score = |line: &str| {
        sandbox.json(&format!("eval {line} --seeds 1-2"))["mean_score"]
            .as_f64()
            .unwrap()
    };
    assert_eq!(score("t.bt --controller original"), score("shown.bt"));
    assert_ne!(score("t.bt"), score("shown.bt"));
}
