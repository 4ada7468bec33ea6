use std::collections::HashMap;
use std::fs;
use std::ops::ControlFlow;
use std::process::Stdio;

use niwaki_lab::SavedRun;
use niwaki_lab::statistics::{least_squares, mann_whitney};

use crate::Sandbox;

const SMALL: &str = "population = 6\nevaluations = 36\nlength = 60\ntime_limit = 10\n\
                     difficulties = '0'\ntest_every = 12\n";

fn rows(sandbox: &Sandbox, name: &str) -> Vec<HashMap<String, String>> {
    let mut reader = csv::Reader::from_path(sandbox.path(name)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

#[track_caller]
fn assert_close(field: &str, expected: f64) {
    let error = (field.parse::<f64>().unwrap() - expected).abs();
    assert!(error < 1e-6, "{field} is not {expected}");
}

/// The texts of a figure, which must be well-formed.
fn labels(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let svg = sandbox.read(name);
    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts = document.descendants().filter(|it| it.has_tag_name("text"));
    let words = texts.filter_map(|text| Some(text.text()?.trim().to_owned()));
    words.collect()
}

/// Makes a run of the platformer that stops when it has so many generations.
fn stop_after(sandbox: &Sandbox, name: &str, text: &str, generations: u64) {
    let experiment = niwaki_lab::Experiment::new(
        niwaki_lab::Layers::parse(text).unwrap(),
        &niwaki::Platformer::load,
    );
    let stopped = experiment.unwrap().evolve(&sandbox.path(name), |progress| {
        if progress.generations < generations {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    assert!(matches!(stopped, Err(niwaki_lab::Error::Stopped)));
}

#[test]
fn a_studys_tables_hold_its_runs_numbers() {
    let sandbox = Sandbox::new();
    let lists = "controller = ['reactive', 'planning']\nschedule = ['single', 'change1']\nruns = 2";
    let study = format!("{SMALL}{lists}\ntitle = '<script>&'");
    sandbox.write("study.toml", study);
    sandbox.text("study study.toml --out s");
    let written = sandbox.json("report s");
    assert_eq!(written["finished_runs"], 8);

    let runs = |name| [1, 2].map(|n| SavedRun::open(sandbox.path(&format!("s/{name}/seed-{n}"))));
    let runs = |name| runs(name).map(Result::unwrap);
    let last = |run: &SavedRun| run.history().last().unwrap().clone();
    let scores = |name| runs(name).map(|run| last(&run).test_score.unwrap());
    let [a, b] = scores("reactive-single");
    let finals = &rows(&sandbox, "s/report/final-scores.csv")[0];
    assert_eq!(finals["system"], "reactive-single");
    assert_close(&finals["test_score_mean"], (a + b) / 2.0);
    assert_close(&finals["test_score_sd"], (a - b).abs() / 2f64.sqrt());
    assert_eq!(finals["published_score_mean"], "");

    let [one, two] = runs("reactive-single");
    let cells = (last(&one).test_metrics[2] + last(&two).test_metrics[2]) / 2.0;
    let metrics = rows(&sandbox, "s/report/final-metrics.csv");
    assert_close(&metrics[0]["cells_mean"], cells);
    let both = one.history().iter().zip(two.history());
    let points: Vec<_> = both
        .filter_map(|(a, b)| Some((a.evaluations as f64, (a.test_score? + b.test_score?) / 2.0)))
        .collect();
    let (line, fits) = (
        least_squares(&points).unwrap(),
        "s/report/least-squares-test.csv",
    );
    assert_close(&rows(&sandbox, fits)[0]["slope"], line.slope * 1000.0);
    assert_close(&rows(&sandbox, fits)[0]["intercept"], line.intercept);

    let pairs = rows(&sandbox, "s/report/rank-tests.csv");
    let test = mann_whitney(&[a, b], &scores("planning-single")).unwrap();
    assert_eq!((pairs.len(), &*pairs[1]["second"]), (6, "planning-single"));
    assert_close(&pairs[1]["a"], test.effect);
    assert_close(&pairs[1]["p"], test.p);
    assert_close(&pairs[1]["holm_p"], 1.0);

    let page = sandbox.read("s/report/index.html");
    assert!(page.contains("<h1>&lt;script&gt;&amp;</h1>") && !page.contains("<script"));
    assert!(page.contains("Too few runs") && !page.contains("Unfinished.<"));
    for link in page.split("href=\"").skip(1) {
        let (link, _) = link.split_once('"').unwrap();
        assert!(link.starts_with('#') || sandbox.path("s/report").join(link).is_file());
    }
    for name in ["reactive-single", "reactive-change1", "planning-single"] {
        let [one, two] = runs(name).map(|run| last(&run).best_fitness);
        let (_, tree) = page.split_once(&format!("<h3>{name}</h3>")).unwrap();
        let (_, seed) = tree.split_once("Seed ").unwrap();
        assert!(seed.starts_with(if one >= two { '1' } else { '2' }));
    }
    let labels = labels(&sandbox, "s/report/test-score.svg");
    for label in ["reactive", "planning", "change1", "RunRightSafe"] {
        assert_eq!(labels.iter().filter(|it| it.starts_with(label)).count(), 1);
    }

    sandbox.text("report s");
    assert_eq!(sandbox.read("s/report/index.html"), page);
    sandbox.text("study study.toml --out s");
}

#[test]
fn the_correction_covers_only_the_pairs_that_a_study_names() {
    let sandbox = Sandbox::new();
    let study = format!("{SMALL}runs = 4\ncontroller = ['reactive', 'extended', 'planning']\n");
    let pairs = |study: &str| {
        sandbox.write("study.toml", study);
        sandbox.text("study study.toml --out s");
        sandbox.text("report s");
        rows(&sandbox, "s/report/rank-tests.csv")
    };
    let all = pairs(&study);
    assert_eq!(all.len(), 3);

    let named = pairs(&format!("{study}[compare]\nPlanning = ['reactive']"));
    let [pair] = &named[..] else {
        panic!("{named:?}")
    };
    assert_eq!([&pair["first"], &pair["second"]], ["planning", "reactive"]);
    assert_eq!([&pair["p"], &pair["holm_p"]], [&all[1]["p"]; 2]);
    assert_ne!(all[1]["p"], all[1]["holm_p"]);
    assert_close(&pair["a"], 1.0 - all[1]["a"].parse::<f64>().unwrap());
    let page = sandbox.read("s/report/index.html");
    assert!(page.contains("pairs that the study names"));

    assert_eq!(pairs(&study), all);
}

#[test]
fn unfinished_runs_are_never_pooled_with_finished_ones() {
    let sandbox = Sandbox::new();
    let common = format!("{SMALL}controller = 'reactive'\n");
    let lists = "schedule = ['single', 'change1', 'five']\nruns = 2";
    sandbox.write("study.toml", format!("{common}{lists}"));
    sandbox.text("study study.toml --out s");
    for gone in ["single/seed-2", "change1", "five"] {
        fs::remove_dir_all(sandbox.path(&format!("s/{gone}"))).unwrap();
    }
    let single = format!("{common}schedule = 'single'\nseed = 2");
    stop_after(&sandbox, "s/single/seed-2", &single, 2);
    let change1 = format!("{common}schedule = 'change1'");
    stop_after(&sandbox, "s/change1/seed-1", &change1, 2);
    assert!(sandbox.text("report s").contains("1 of 6"));

    let finals = rows(&sandbox, "s/report/final-scores.csv");
    let run = SavedRun::open(sandbox.path("s/single/seed-1")).unwrap();
    let score = run.history().last().unwrap().test_score.unwrap();
    assert_close(&finals[0]["test_score_mean"], score);
    assert_eq!(finals[0]["finished_runs"], "1");
    assert!(
        finals[1..]
            .iter()
            .all(|it| it["test_score_mean"].is_empty())
    );
    let curves = rows(&sandbox, "s/report/test-score.csv");
    let shown: Vec<_> = curves
        .iter()
        .map(|it| (&*it["system"], &*it["runs"]))
        .collect();
    assert_eq!(shown[..3], [("single", "1"); 3]);
    assert_eq!(shown[3..], [("change1 (unfinished)", "1"); 2]);
    assert!(labels(&sandbox, "s/report/test-score.svg").contains(&"unfinished".to_owned()));
}

#[test]
fn the_papers_result_is_shown_only_for_its_settings() {
    let sandbox = Sandbox::new();
    sandbox.write("own.bnf", sandbox.text("grammar planning"));
    let own = format!("grammar = '{}'", sandbox.path("own.bnf").display());
    let cases = [
        ("", "42617"),
        ("controller = 'reactive'\nschedule = 'five'", "23033"),
        (
            "evaluations = 3000\nseed = 4\ntest_difficulties = '0-4'",
            "42617",
        ),
        ("population = 499", ""),
        ("test_difficulties = '0-1'", ""),
        (&own, ""),
    ];
    for (name, (settings, mean)) in cases.into_iter().enumerate() {
        stop_after(&sandbox, &name.to_string(), settings, 0);
        sandbox.text(&format!("report {name}"));
        let finals = rows(&sandbox, &format!("{name}/report/final-scores.csv"));
        assert_eq!(finals[0]["published_score_mean"], mean, "{settings}");
        let page = sandbox.read(&format!("{name}/report/index.html"));
        assert!(page.contains("No generation is complete"));
        let warns = page.contains("the published runs had 250,000 evaluations");
        assert_eq!(warns, settings.starts_with("evaluations"));
    }
}

/// A game in which every tree scores the same, with awkward names for its metrics.
struct Flat;

impl niwaki_play::Simulation for Flat {
    const NAME: &str = "flat";
    const METRICS: &[&str] = &["=<b>&\u{1}", "../x", "..?X"];

    fn register(leaves: &mut niwaki_play::Registry<Self>) {
        leaves.action("Wait", "stays", |_| {});
    }

    fn start(_: i64) -> Self {
        Self
    }

    fn step(&mut self) {}

    fn is_over(&self) -> bool {
        true
    }

    fn score(&self) -> f64 {
        -0.25
    }

    fn metrics(&self) -> Vec<f64> {
        vec![0.0, 1e-30, 1e200]
    }

    fn grammar() -> Option<String> {
        Some("<tree> ::= Wait | \"sequence { Wait }\"".to_owned())
    }
}

#[test]
fn any_task_gets_a_report_and_its_names_stay_text() {
    let sandbox = Sandbox::new();
    let game = std::sync::Arc::new(niwaki_play::Simulated::<Flat>::new().unwrap());
    let settings = "schedule = 'single'\npopulation = 4\nevaluations = 8\ntest_every = 4";
    let experiment =
        niwaki_lab::Experiment::new(niwaki_lab::Layers::parse(settings).unwrap(), &|_| {
            Ok(game.clone())
        });
    let run = sandbox.path("@a&b");
    experiment
        .unwrap()
        .evolve(&run, |_| ControlFlow::Continue(()))
        .unwrap();

    let written =
        niwaki_report::report(&run, &sandbox.path("out"), &niwaki::Platformer, false).unwrap();
    let files = fs::read_dir(sandbox.path("out")).unwrap().count();
    assert_eq!(files, written.files.len() + 1);
    let metrics = sandbox.read("out/final-metrics.csv");
    assert!(metrics.starts_with("system,'=<b>") && metrics.contains("\n'@a&b,0,"));
    assert!(!sandbox.read("out/index.html").contains("<b>"));
    let labels = labels(&sandbox, "out/metric---b---.svg");
    assert!(labels.contains(&"=<b>&".to_owned()) && labels.contains(&"@a&b".to_owned()));
}

#[test]
fn other_directories_are_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.refuses("report nowhere", &["nowhere", "run or a study"]);
    assert!(!sandbox.path("nowhere").exists());
    stop_after(&sandbox, "run", SMALL, 0);
    sandbox.write("index.html", "mine");
    sandbox.refuses(
        "report run --out .",
        &["index.html", "not part of a report"],
    );
    sandbox.refuses("report run --out index.html", &["cannot write index.html"]);
    assert_eq!(sandbox.read("index.html"), "mine");
}

#[test]
fn a_clear_difference_is_starred_on_both_sides() {
    let sandbox = Sandbox::new();
    sandbox.write("idle.bnf", "<tree> ::= NOP");
    sandbox.write("eager.bnf", "<tree> ::= RunRight");
    let rest = "grammar = ['idle.bnf', 'eager.bnf']\nschedule = 'single'\nruns = 5";
    sandbox.write("study.toml", format!("{SMALL}{rest}"));
    sandbox.text("study study.toml --out s");
    sandbox.text("report s");
    let page = sandbox.read("s/report/index.html");
    let (_, rows) = page.split_once("class=\"worse\"").unwrap();
    let (first, second) = rows.split_once("class=\"better\"").unwrap();
    assert!(first.contains("*0.00") && second.contains("*1.00"));
    assert!(!page.contains("Too few runs") && !page.contains("Different tests"));
}

/// Does a study of reactive players, and returns its report's page.
fn reported(sandbox: &Sandbox, study: &str) -> String {
    sandbox.write(
        "study.toml",
        format!("controller = 'reactive'\nschedule = 'single'\n{study}"),
    );
    sandbox.text("study study.toml --out s");
    sandbox.text("report s");
    sandbox.read("s/report/index.html")
}

#[test]
fn only_systems_that_are_tested_alike_are_ranked() {
    let common = SMALL.replace("difficulties = '0'", "difficulties = ['0', '4']\nruns = 4");
    let sandbox = Sandbox::new();
    let page = reported(&sandbox, &common);
    assert!(page.contains("differ in difficulties") && !page.contains("Rank tests<"));
    assert!(!sandbox.path("s/report/rank-tests.csv").exists());

    let page = reported(&Sandbox::new(), &(common + "test_difficulties = '2'"));
    assert!(!page.contains("Different tests") && page.contains("Rank tests<"));
}

#[test]
fn a_validated_trees_figures_are_its_own() {
    let sandbox = Sandbox::new();
    let flags = "--controller reactive --schedule change1 --population 10 --evaluations 300 --validation 2 --length 80";
    let printed = sandbox.json(&format!("evolve --out run {flags}"));
    let run = SavedRun::open(sandbox.path("run")).unwrap();
    let last = run.history().last().unwrap();
    assert_ne!(printed["training_score"], last.best_fitness);

    sandbox.text("report run");
    for table in ["final-scores", "runs"] {
        let row = &rows(&sandbox, &format!("run/report/{table}.csv"))[0];
        let field = |key: &str| row.get(key).unwrap_or_else(|| &row[&format!("{key}_mean")]);
        assert_close(
            field("training_score"),
            printed["training_score"].as_f64().unwrap(),
        );
        assert_close(field("validation_score"), last.validation_score.unwrap());
    }
    let blocks = sandbox.json("explain run/best.bt --seeds 1")["blocks"]
        .as_array()
        .unwrap()
        .len();
    assert_close(
        &rows(&sandbox, "run/report/final-sizes.csv")[0]["best_blocks_mean"],
        blocks as f64,
    );
    let page = sandbox.read("run/report/index.html");
    let first = page.split_once("<pre>").unwrap().1;
    assert!(first.starts_with(printed["pruned_tree"].as_str().unwrap().trim_end()));
}

#[test]
fn a_run_that_stops_early_carries_its_last_value_on() {
    let sandbox = Sandbox::new();
    let study = SMALL
        .replace("36", "600")
        .replace("test_every = 12", "test_every = 5000");
    reported(
        &sandbox,
        &(study + "validation = 1\npatience = 3\nruns = 4"),
    );
    let (spent, finals) = (
        rows(&sandbox, "s/report/runs.csv"),
        &rows(&sandbox, "s/report/final-scores.csv")[0],
    );
    let spent: Vec<f64> = spent
        .iter()
        .map(|row| row["evaluations"].parse().unwrap())
        .collect();
    assert!(spent.iter().any(|&it| it != spent[0]), "{spent:?}");
    assert_eq!(finals["budget"], "");
    assert_close(&finals["spent"], (spent.iter().sum::<f64>() / 4.0).round());
    let end = rows(&sandbox, "s/report/test-score.csv").pop().unwrap();
    assert_close(&end["evaluations"], spent.into_iter().fold(0.0, f64::max));
    assert_close(&end["mean"], finals["test_score_mean"].parse().unwrap());
}

#[test]
fn a_report_replaces_the_last_and_counts_no_removed_system() {
    let sandbox = Sandbox::new();
    reported(
        &sandbox,
        &format!("{SMALL}runs = 2\n[[system]]\nname = 'a'\n[[system]]\nname = 'b'\nswap = 0.1"),
    );
    sandbox.write("s/report/notes.csv", "mine");
    assert!(sandbox.path("s/report/rank-tests.csv").exists());
    fs::remove_dir_all(sandbox.path("s/b/seed-2")).unwrap();
    let page = reported(
        &sandbox,
        &format!("{SMALL}runs = 2\n[[system]]\nname = 'a'"),
    );
    assert!(page.contains("3 of 3 runs") && !page.contains("Unfinished.<"));

    let both = [(); 4].map(|()| {
        sandbox
            .command("report s/a/seed-1 --out s/report --json")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    });
    for output in both.map(|child| child.wait_with_output().unwrap()) {
        let written: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let count = fs::read_dir(sandbox.path("s/report")).unwrap().count();
        assert_eq!(count, written["files"].as_array().unwrap().len() + 2);
    }
    assert_eq!(sandbox.read("s/report/notes.csv"), "mine");
}

#[test]
fn one_point_makes_no_curve() {
    let sandbox = Sandbox::new();
    sandbox.text("evolve --out run --population 6 --evaluations 72 --length 60");
    sandbox.text("report run");
    let has = |name: &str| sandbox.path("run/report").join(name).exists();
    assert!(
        has("training-score.svg")
            && has("test-score.csv")
            && !has("test-score.svg")
            && !has("metric-wins.svg")
    );
}
