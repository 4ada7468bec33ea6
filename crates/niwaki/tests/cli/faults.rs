//! Files as people really type them, and runs that cannot work or have been damaged.

use std::fs;

use crate::Sandbox;

const SMALL: &str = "--population 6 --evaluations 72 --length 60 --time-limit 10";

#[test]
fn look_alike_characters_are_named_in_every_kind_of_file() {
    let sandbox = Sandbox::new();
    for (line, text, words) in [
        (
            "evolve --out run --settings f",
            "seed = 1\ncontroller = “reactive”",
            ["f:2", "curly quote"],
        ),
        (
            "evolve --out run --settings f",
            "difficulties = '0–4'",
            ["f:1", "U+2013"],
        ),
        (
            "evolve --out run --settings f",
            "seed\u{a0}= 1",
            ["f:1", "like a space"],
        ),
        (
            "study f --out run",
            "title = ‘mine’",
            ["f:1", "curly quote"],
        ),
        (
            "show f",
            "<Behavior>\n<Node Name=“Root”>",
            ["f:2", "curly quote"],
        ),
        ("show f", "EnemyIn(−1, 2, 0, 0)", ["f:1", "like `-`"]),
        ("show f", "RunRight\u{200b}", ["f:1", "invisible"]),
        ("show f", "N\u{41e}P", ["f:1", "not a Latin letter"]),
        ("grammar f", "<a> ：:= NOP", ["f:1", "like `:`"]),
        ("level --level-file f", "#-—\nXXX", ["f:1:3", "like `-`"]),
    ] {
        sandbox.write("f", text);
        sandbox.refuses(line, &words);
    }
}

#[test]
fn what_cannot_work_is_refused_with_its_line_before_anything_is_written() {
    let sandbox = Sandbox::new();
    for (setting, cause) in [
        ("first_seed = 5000000000", "2147483647"),
        ("first_seed = 2147483640", "2147483647"),
        ("test_seeds = '5000000000-5000000001'", "2147483647"),
        ("objectives = 'score,kils'", "kills"),
        ("linear = false", "does not apply"),
        ("length = 12", "12 columns"),
        ("level_file = []", "empty"),
    ] {
        sandbox.write("s.toml", format!("seed = 1\n{setting}"));
        sandbox.refuses("evolve --out run --settings s.toml", &["s.toml:2", cause]);
        assert!(!sandbox.path("run").exists());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_population_that_cannot_fit_is_refused_with_its_size() {
    let sandbox = Sandbox::new();
    let line = "ulimit -v 4000000; exec \"$0\" evolve --out run --population 1000000 --evaluations 9000000 --threads 2";
    let mut shell = std::process::Command::new("sh");
    let shell = shell
        .args(["-c", line, env!("CARGO_BIN_EXE_niwaki")])
        .current_dir(sandbox.path(""));
    let message = String::from_utf8(shell.output().unwrap().stderr).unwrap();
    assert!(
        message.contains("GB of memory") && !sandbox.path("run").exists(),
        "{message}"
    );
}

#[test]
fn damaged_result_files_are_restored_and_kept() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.toml",
        "population = 6\nevaluations = 72\nlength = 60\ntime_limit = 10",
    );
    sandbox.text("study s.toml --out s");
    let path = |name: &str| format!("s/default/seed-1/{name}");
    for (line, copy) in [("resume s/default/seed-1", 1), ("study s.toml --out s", 2)] {
        let names = [
            "best.bt",
            "best.xml",
            "pruned.bt",
            "pruned.xml",
            "generations.csv",
            "settings.toml",
            "grammar.bnf",
        ];
        let whole = names.map(|name| sandbox.read(&path(name)));
        for (place, name) in names.iter().enumerate() {
            sandbox.write(
                &path(name),
                &whole[place][..whole[place].len() / 2 * (place % 2)],
            );
        }
        sandbox.write(&path("pruned.bt"), "Fire");
        fs::remove_file(sandbox.path(&path("best.bt"))).unwrap();
        sandbox.text(line);
        assert_eq!(names.map(|name| sandbox.read(&path(name))), whole);
        assert_eq!(
            sandbox.read(&path(&format!("pruned.bt.{copy}.bak"))),
            "Fire"
        );
    }
    fs::remove_file(sandbox.path(&path("checkpoint.json"))).unwrap();
    sandbox.refuses("study s.toml --out s", &["seed-1", "move its directory"]);
    fs::rename(sandbox.path(&path("")), sandbox.path("moved")).unwrap();
    sandbox.text("study s.toml --out s");
}

#[test]
fn a_grammar_is_checked_and_sampled() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "g.bnf",
        "<tree> ::= \"loop 2 { \" <key> \" }\"\n<key> ::= Fire | Down",
    );
    let samples = &sandbox.json("grammar g.bnf")["samples"];
    assert!(samples[3].as_str().unwrap().starts_with("loop 2"));
    sandbox.write("g.bnf", "<tree> ::= <key>\n<key> ::= Fire | Dwon");
    sandbox.refuses("grammar g.bnf", &["g.bnf:2", "Dwon"]);
    sandbox.refuses("grammar planing", &["planning"]);
}

#[test]
fn a_tree_that_exhausts_the_matcher_is_not_said_to_be_outside_the_grammar() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "g.bnf",
        "<tree> ::= \"sequence { \" <a> \"}\"\n<a> ::= <a> <a> | \"NOP \"",
    );
    sandbox.write("t.bt", format!("sequence {{ {}}}", "NOP ".repeat(400)));
    let output = sandbox.run(&format!(
        "evolve --out run {SMALL} --grammar g.bnf --start-from t.bt"
    ));
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        message.contains("ran out of steps") && !message.contains("cannot write"),
        "{message}"
    );
}

#[test]
fn every_command_that_plays_takes_the_level_options() {
    let (sandbox, options) = (
        Sandbox::new(),
        "--length 60 --no-dead-ends --no-enemies --mode Small --time-limit 3",
    );
    for command in [
        "eval", "explain", "prune", "losses", "play", "graph", "watch",
    ] {
        sandbox.text(&format!("{command} DefaultGoRight {options}"));
    }
    let score = |mode| {
        sandbox.json(&format!(
            "eval NOP --seeds 1 --difficulties 0 --time-limit 1 --mode {mode}"
        ))["mean_score"]
            .as_f64()
            .unwrap()
    };
    assert_eq!(score("fire") - score("small"), 2.0 * 64.0);
    sandbox.write("won.txt", "-F\n-M\nXX");
    sandbox.refuses("graph --level-file won.txt", &["first tick"]);
}

#[test]
fn a_level_is_saved_as_what_its_name_says() {
    let sandbox = Sandbox::new();
    sandbox.text("level --length 100 --out x.PNG");
    let file = fs::read(sandbox.path("x.PNG")).unwrap();
    assert_eq!(
        (&file[1..4], &file[16..20]),
        (&b"PNG"[..], &1600u32.to_be_bytes()[..])
    );
    sandbox.refuses("level --out x.jpg", &[".png"]);
}

#[test]
fn blocks_that_explain_does_not_play_without_would_not_be_missed() {
    let sandbox = Sandbox::new();
    let blocks = [
        "sequence { EnemyAhead Fire }",
        "sequence { EnemyAhead Down }",
        "IsBulletToFeet",
        "DefaultGoRight",
        "Down",
        "NOP",
    ];
    sandbox.write("t.bt", format!("selector {{ {} }}", blocks.join(" ")));
    let found = sandbox.json("explain t.bt --seeds 1");
    for place in 0..blocks.len() {
        sandbox.write(
            "u.bt",
            format!(
                "selector {{ {} }}",
                [&blocks[..place], &blocks[place + 1..]].concat().join(" ")
            ),
        );
        assert_eq!(
            found["blocks"][place]["score_without"],
            sandbox.json("eval u.bt --seeds 1")["mean_score"],
            "{place}"
        );
    }
}
