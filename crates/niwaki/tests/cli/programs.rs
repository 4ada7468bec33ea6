//! What is read from and written for a game that is a program.

use crate::Sandbox;

/// Writes a game of one step, in which a message with `best` in it scores 1.
fn write_game(sandbox: &Sandbox, fields: &str, best: &str, empty: &str) {
    let script = format!(
        r#"echo '{{"protocol":2,"idle":"Wait","measures":{{"X":[0,1]}},{fields}}}'
        while read -r line; do
          case $line in
            *reset*) echo '{{"measures":{{"X":0}}}}'; continue;;
            *Stumble*) echo '{{"status":"failure","measures":{empty}}}'; continue;;
            *'{best}'*) reward=1;;
            *) reward=0;;
          esac
          echo '{{"measures":{empty},"metrics":{empty},"done":true,"reward":'$reward'}}'
        done"#
    );
    sandbox.write("game.sh", script);
}

/// The standard output of a command that must succeed on that game.
#[track_caller]
fn text(sandbox: &Sandbox, line: &str) -> String {
    let mut command = sandbox.command(line);
    let output = command.args(["--game", "run:sh game.sh"]).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{line}: {errors}");
    String::from_utf8(output.stdout).unwrap()
}

fn mean_score(sandbox: &Sandbox, tree: &str) -> f64 {
    let json = text(sandbox, &format!("eval {tree} --threads 1 --json"));
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    json["mean_score"].as_f64().unwrap()
}

#[test]
fn an_empty_collection_can_be_a_list_an_object_or_null() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bt", "selector { Stumble Go }");
    for empty in ["[]", "{}", "null"] {
        let actions = format!(r#""Wait":{empty},"Stumble":{empty},"Go":{empty}"#);
        let fields = format!(r#""metrics":{empty},"actions":{{{actions}}}"#);
        write_game(&sandbox, &fields, "Go", empty);
        assert_eq!(mean_score(&sandbox, "a.bt"), 1.0, "{empty}");
    }
}

#[test]
fn trees_and_grammars_keep_their_meaning_when_the_keys_are_reordered() {
    let sandbox = Sandbox::new();
    let numbers = [r#""count":{"whole":[0,3]}"#, r#""how \"far\"":[7,9]"#];
    let greet = |[a, b]: [&str; 2]| {
        let fields = format!(r#""actions":{{"Wait":{{}},"Throw":{{{a},{b}}}}}"#);
        write_game(&sandbox, &fields, r#""count":2"#, "{}");
    };
    greet(numbers);
    sandbox.write("a.bt", "Throw(2, 8)");
    sandbox.write("a.bnf", text(&sandbox, "grammar"));
    for out in ["b.bt", "b.xml"] {
        text(&sandbox, &format!("prune a.bt --threads 1 --out {out}"));
    }
    greet([numbers[1], numbers[0]]);
    text(
        &sandbox,
        "evolve --grammar a.bnf --evaluations 2000 --threads 1 --out run",
    );
    for tree in ["b.bt", "b.xml", "run/pruned.bt", "run/pruned.xml"] {
        assert_eq!(mean_score(&sandbox, tree), 1.0, "{}", sandbox.read(tree));
    }
}

#[test]
fn comments_survive_improve_and_prune() {
    let sandbox = Sandbox::new();
    let actions = r#""actions":{"Wait":{},"Go":{},"Throw":{"count":{"whole":[0,3]}}}"#;
    write_game(&sandbox, actions, r#""count":2"#, "{}");
    let improve = "improve a.bt --threads 1 --evaluations 2000 --out a.bt --force";
    sandbox.write("a.bt", "# my notes\nThrow(1)  # why\n");
    text(&sandbox, improve);
    let better = sandbox.read("a.bt");
    let is_commented = |line: &str| line.contains("Throw") && line.ends_with("  # why");
    assert_eq!(mean_score(&sandbox, "a.bt"), 1.0);
    assert!(
        better.starts_with("# my notes\n") && better.lines().any(is_commented),
        "{better}"
    );

    let best = "# my notes\nThrow(2)  # why\n";
    sandbox.write("a.bt", best);
    assert!(text(&sandbox, improve).contains("stays"));
    assert_eq!(sandbox.read("a.bt"), best);

    sandbox.write(
        "a.bt",
        "# my notes\nselector {\n  loop 1 { Throw(2) } # why\n  Go # never\n}",
    );
    text(&sandbox, "prune a.bt --threads 1 --out a.bt --force");
    assert_eq!(sandbox.read("a.bt"), best);
}
