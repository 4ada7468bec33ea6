//! `evolve` and `grammar`.

use std::fmt::Write;

use crate::Sandbox;

const SMALL: &str = "--controller reactive --population 10 --evaluations 60 --schedule change1";
const FILES: [&str; 5] = [
    "best.bt",
    "best.xml",
    "generations.csv",
    "grammar.bnf",
    "settings.toml",
];

fn files(sandbox: &Sandbox, run: &str) -> [String; 5] {
    FILES.map(|file| sandbox.read(&format!("{run}/{file}")))
}

#[test]
fn a_run_reports_what_it_saved() {
    let sandbox = Sandbox::new();
    let result = sandbox.json(&format!("evolve --out run {SMALL}"));
    assert_eq!(result["tree"], sandbox.read("run/best.bt").trim_end());
    assert_eq!(
        sandbox.text("show run/best.xml"),
        sandbox.read("run/best.bt")
    );
    assert_eq!(
        result["test_score"],
        sandbox.json("eval run/best.bt")["mean_score"]
    );
    assert!((result["reference_score"].as_f64().unwrap() - 21_790.2).abs() < 0.05);
    assert_eq!(
        result["pruned_tree"],
        sandbox.text("show run/pruned.xml").trim_end()
    );
    assert_eq!(
        result["pruned_test_score"],
        sandbox.json("eval run/pruned.bt")["mean_score"]
    );
    assert_eq!(result["generations"], 3);
    assert_eq!(sandbox.read("run/generations.csv").lines().count(), 1 + 3);
}

#[test]
fn a_run_depends_on_its_seed_and_not_on_threads() {
    let sandbox = Sandbox::new();
    let text = sandbox.text(&format!("evolve --out one {SMALL} --threads 1"));
    assert!(
        text.starts_with(&sandbox.read("one/pruned.bt")) && text.contains("RunRightSafe: 21790.2")
    );
    sandbox.text(&format!("evolve --out two {SMALL} --threads 2"));
    sandbox.text(&format!("evolve --out other {SMALL} --seed 2"));
    assert_eq!(files(&sandbox, "one"), files(&sandbox, "two"));
    assert_ne!(
        sandbox.read("one/generations.csv"),
        sandbox.read("other/generations.csv")
    );
}

#[test]
fn flags_win_over_the_file_and_the_saved_settings_repeat_the_run() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.bnf", sandbox.text("grammar reactive"));
    sandbox.write(
        "s.toml",
        "grammar = 'mine.bnf'\npopulation = 900\nevaluations = 20\ncontroller = 'Reactive'",
    );
    sandbox.text("evolve --out first --settings s.toml --population 6");
    let saved = sandbox.read("first/settings.toml");
    assert!(saved.contains("population = 6\n") && saved.contains("evaluations = 20\n"));
    sandbox.write("mine.bnf", "changed since");
    sandbox.text("evolve --out again --settings first/settings.toml");
    assert_eq!(files(&sandbox, "first"), files(&sandbox, "again"));
}

#[test]
fn an_existing_run_is_never_overwritten() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("run")).unwrap();
    sandbox.write("run/best.bt", "NOP");
    sandbox.refuses(
        &format!("evolve --out run {SMALL}"),
        &["run already exists"],
    );
    assert_eq!(sandbox.read("run/best.bt"), "NOP");
}

#[test]
fn a_bad_grammar_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    for (grammar, flags, words) in [
        ("<t> ::= NOP\n | <moves>", "", ["g.bnf:2", "<moves>"]),
        ("<t> ::= NOP\n<t> ::= Fire", "", ["g.bnf:2", "<t>"]),
        ("<t> ::= NOP | <a>\n<a> ::= <a> x", "", ["g.bnf:2", "never"]),
        ("<t> ::= NOP\n | RunRihgt", "", ["g.bnf:2", "`RunRight`"]),
        (
            "<t> ::= NOP | Fire",
            " --min-depth 20",
            ["g.bnf", "deepest"],
        ),
        (
            "<t> ::= <u>\n<u> ::= <v>\n<v> ::= NOP",
            " --max-depth 1",
            ["g.bnf", "shallowest"],
        ),
    ] {
        sandbox.write("g.bnf", grammar);
        sandbox.refuses(
            &format!("evolve --out run --grammar g.bnf {SMALL}{flags}"),
            &words,
        );
        assert!(!sandbox.path("run").exists());
    }
}

#[test]
fn a_grammar_of_thousands_of_interlinked_rules_runs() {
    const RULES: usize = 5000;
    let mut grammar = String::new();
    for rule in 0..RULES {
        let [a, b, c] = [rule + 1, rule * 7 + 3, rule * 31 + 5].map(|other| other % RULES);
        writeln!(grammar, "<r{rule}> ::= <r{a}> | <r{b}> | <r{c}> | RunRight").unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("g.bnf", grammar);
    let result = sandbox.json(&format!("evolve --out run --grammar g.bnf {SMALL}"));
    assert_eq!(result["tree"], "RunRight");
}

#[test]
fn a_grammar_that_explodes_is_capped() {
    let sandbox = Sandbox::new();
    sandbox.write("g.bnf", "<t> ::= sequence { <t> <t> <t> <t> } | RunRight");
    let flags = "--population 4 --evaluations 4 --schedule single --min-depth 30 --max-depth 40";
    sandbox.text(&format!("evolve --out run --grammar g.bnf {flags}"));
    assert!(sandbox.json("show run/best.bt")["nodes"].as_u64().unwrap() < 100_000);
}

#[test]
fn impossible_settings_are_refused() {
    let sandbox = Sandbox::new();
    for (flags, word) in [
        ("--population 0", "population"),
        ("--population -5", "population"),
        ("--evaluations 10", "evaluations"),
        ("--crossover 1.5", "crossover"),
        ("--elitism nan", "elitism"),
        ("--min-depth 9 --max-depth 8", "max_depth"),
        ("--schedule slied", "`slide`"),
        ("--controller psychic", "reactive"),
    ] {
        sandbox.refuses(&format!("evolve --out run {flags}"), &[word]);
    }
    for (line, word) in [
        ("populaton = 9", "`population`"),
        ("swap = 2", "swap"),
        ("controller = 'psychic'", "reactive"),
        ("threads = 'all'", "threads"),
        ("population: 9", "="),
    ] {
        sandbox.write("s.toml", format!("seed = 1\n{line}\n"));
        sandbox.refuses("evolve --out run --settings s.toml", &["s.toml:2", word]);
    }
    assert!(!sandbox.path("run").exists());
}

#[test]
fn shortcuts_change_nothing() {
    for controller in ["reactive", "planning"] {
        let sandbox = Sandbox::new();
        let run = format!(
            "--controller {controller} --schedule single --population 40 --evaluations 320"
        );
        sandbox.text(&format!("evolve --out quick {run}"));
        sandbox.text(&format!("evolve --out plain {run} --no-shortcuts"));
        assert_eq!(files(&sandbox, "quick"), files(&sandbox, "plain"));
    }
}

#[test]
fn a_preset_gives_way_to_the_file_and_the_flags() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "mine.toml",
        "length = 80\nvalidation = 1\nevaluations = 60\nobjectives = 'score,size'\nnoise = 'ignore'",
    );
    sandbox.text("evolve --out run --preset best --settings mine.toml --population 10");
    let used = sandbox.read("run/settings.toml");
    for line in [
        "controller = \"predictive\"",
        "validation = 1",
        "population = 10",
    ] {
        assert!(used.lines().any(|own| own == line), "{line}");
    }
    sandbox.text("report run");
    assert!(
        sandbox
            .read("run/report/front-1.csv")
            .starts_with("score,size,tree\n")
    );
    sandbox.refuses("evolve --out other --preset bset", &["papers and best"]);
}

#[test]
fn training_modes_change_training_and_not_the_tests() {
    let sandbox = Sandbox::new();
    let plain = sandbox.json(&format!("evolve --out plain {SMALL}"));
    let small = sandbox.json(&format!(
        "evolve --out small {SMALL} --training-modes small"
    ));
    let begun_small = sandbox.json(&format!("evolve --out both {SMALL} --mode small"));
    assert_eq!(small["training_score"], begun_small["training_score"]);
    assert_ne!(small["training_score"], plain["training_score"]);
    assert_eq!(
        small["test_score"],
        sandbox.json("eval small/best.bt")["mean_score"]
    );
}

#[test]
fn a_run_can_be_repeated_without_what_it_started_from() {
    let (sandbox, small) = (
        Sandbox::new(),
        "--controller reactive --schedule single --population 10 --evaluations 20 --length 60",
    );
    sandbox.write(
        "t.bt",
        "selector { sequence { EnemyAhead JumpRightLong } RunRightSafe }",
    );
    sandbox.text(&format!("evolve {small} --seed 2 --out first"));
    sandbox.text(&format!(
        "evolve {small} --start-from t.bt first --out second"
    ));
    std::fs::remove_dir_all(sandbox.path("first")).unwrap();
    std::fs::remove_file(sandbox.path("t.bt")).unwrap();
    sandbox.text("evolve --settings second/settings.toml --out again");
    assert_eq!(
        sandbox.read("again/checkpoint.json"),
        sandbox.read("second/checkpoint.json")
    );
}
