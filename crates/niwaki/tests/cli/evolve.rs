//! `evolve` and `grammar`.

use std::fmt::Write;

use crate::Desk;

const SMALL: &str = "--controller reactive --population 10 --evaluations 60 --schedule change1";
const FILES: [&str; 5] = [
    "best.bt",
    "best.xml",
    "generations.csv",
    "grammar.bnf",
    "settings.toml",
];

fn files(desk: &Desk, run: &str) -> [String; 5] {
    FILES.map(|file| desk.read(&format!("{run}/{file}")))
}

#[test]
fn a_run_reports_what_it_saved() {
    let desk = Desk::new();
    let result = desk.json(&format!("evolve --out run {SMALL}"));
    assert_eq!(result["tree"], desk.read("run/best.bt").trim_end());
    assert_eq!(desk.text("show run/best.xml"), desk.read("run/best.bt"));
    assert_eq!(
        result["test_score"],
        desk.json("eval run/best.bt")["mean_score"]
    );
    assert!((result["reference_score"].as_f64().unwrap() - 21_790.2).abs() < 0.05);
    assert_eq!(
        result["pruned_tree"],
        desk.text("show run/pruned.xml").trim_end()
    );
    assert_eq!(
        result["pruned_test_score"],
        desk.json("eval run/pruned.bt")["mean_score"]
    );
    assert_eq!(result["generations"], 3);
    assert_eq!(desk.read("run/generations.csv").lines().count(), 1 + 3);
}

#[test]
fn a_run_depends_on_its_seed_and_not_on_threads() {
    let desk = Desk::new();
    let text = desk.text(&format!("evolve --out one {SMALL} --threads 1"));
    assert!(
        text.starts_with(&desk.read("one/pruned.bt")) && text.contains("RunRightSafe: 21790.2")
    );
    desk.text(&format!("evolve --out two {SMALL} --threads 2"));
    desk.text(&format!("evolve --out other {SMALL} --seed 2"));
    assert_eq!(files(&desk, "one"), files(&desk, "two"));
    assert_ne!(
        desk.read("one/generations.csv"),
        desk.read("other/generations.csv")
    );
}

#[test]
fn flags_win_over_the_file_and_the_saved_settings_repeat_the_run() {
    let desk = Desk::new();
    desk.write("mine.bnf", desk.text("grammar reactive"));
    desk.write(
        "s.toml",
        "grammar = 'mine.bnf'\npopulation = 900\nevaluations = 20\ncontroller = 'Reactive'",
    );
    desk.text("evolve --out first --settings s.toml --population 6");
    let saved = desk.read("first/settings.toml");
    assert!(saved.contains("population = 6\n") && saved.contains("evaluations = 20\n"));
    desk.write("mine.bnf", "changed since");
    desk.text("evolve --out again --settings first/settings.toml");
    assert_eq!(files(&desk, "first"), files(&desk, "again"));
}

#[test]
fn an_existing_run_is_never_overwritten() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("run")).unwrap();
    desk.write("run/best.bt", "NOP");
    desk.refuses(
        &format!("evolve --out run {SMALL}"),
        &["run already exists"],
    );
    assert_eq!(desk.read("run/best.bt"), "NOP");
}

#[test]
fn a_bad_grammar_is_refused_before_anything_is_written() {
    let desk = Desk::new();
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
        desk.write("g.bnf", grammar);
        desk.refuses(
            &format!("evolve --out run --grammar g.bnf {SMALL}{flags}"),
            &words,
        );
        assert!(!desk.path("run").exists());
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
    let desk = Desk::new();
    desk.write("g.bnf", grammar);
    let result = desk.json(&format!("evolve --out run --grammar g.bnf {SMALL}"));
    assert_eq!(result["tree"], "RunRight");
}

#[test]
fn a_grammar_that_explodes_is_capped() {
    let desk = Desk::new();
    desk.write("g.bnf", "<t> ::= sequence { <t> <t> <t> <t> } | RunRight");
    let flags = "--population 4 --evaluations 4 --schedule single --min-depth 30 --max-depth 40";
    desk.text(&format!("evolve --out run --grammar g.bnf {flags}"));
    assert!(desk.json("show run/best.bt")["nodes"].as_u64().unwrap() < 100_000);
}

#[test]
fn impossible_settings_are_refused() {
    let desk = Desk::new();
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
        desk.refuses(&format!("evolve --out run {flags}"), &[word]);
    }
    for (line, word) in [
        ("populaton = 9", "`population`"),
        ("swap = 2", "swap"),
        ("controller = 'psychic'", "reactive"),
        ("threads = 'all'", "threads"),
        ("population: 9", "="),
    ] {
        desk.write("s.toml", format!("seed = 1\n{line}\n"));
        desk.refuses("evolve --out run --settings s.toml", &["s.toml:2", word]);
    }
    assert!(!desk.path("run").exists());
}

#[test]
fn shortcuts_change_nothing() {
    for controller in ["reactive", "planning"] {
        let desk = Desk::new();
        let run = format!(
            "--controller {controller} --schedule single --population 40 --evaluations 320"
        );
        desk.text(&format!("evolve --out quick {run}"));
        desk.text(&format!("evolve --out plain {run} --no-shortcuts"));
        assert_eq!(files(&desk, "quick"), files(&desk, "plain"));
    }
}

#[test]
fn a_preset_gives_way_to_the_file_and_the_flags() {
    let desk = Desk::new();
    desk.write(
        "mine.toml",
        "length = 80\nvalidation = 1\nevaluations = 60\nobjectives = 'score,size'\nnoise = 'ignore'",
    );
    desk.text("evolve --out run --preset best --settings mine.toml --population 10");
    let used = desk.read("run/settings.toml");
    for line in [
        "controller = \"extended\"",
        "validation = 1",
        "population = 10",
    ] {
        assert!(used.lines().any(|own| own == line), "{line}");
    }
    desk.text("report run");
    assert!(
        desk.read("run/report/front-1.csv")
            .starts_with("score,size,tree\n")
    );
    desk.refuses("evolve --out other --preset bset", &["papers and best"]);
}
