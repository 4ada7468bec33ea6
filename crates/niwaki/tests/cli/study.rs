use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use niwaki::Platformer;
use niwaki_lab::{Error, Job, RunFiles, Study, StudyDirectory, StudyProgress};

use crate::Sandbox;

const SMALL: &str = "controller = 'reactive'\npopulation = 6\nevaluations = 24\nlength = 60\n\
                     time_limit = 10\ndifficulties = '0'\ntest_difficulties = '0'\ntest_every = 6\n";

fn files(directory: &Path) -> RunFiles {
    let entries = fs::read_dir(directory).unwrap().map(Result::unwrap);
    let read = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().unwrap();
        (name, fs::read(entry.path()).unwrap())
    };
    entries.map(read).collect()
}

#[test]
fn a_studys_runs_are_ordinary_runs_and_its_table_sums_them_up() {
    let sandbox = Sandbox::new();
    let lists = "schedule = ['single', 'change1']\nruns = 2\ntitle = 'Two'";
    sandbox.write("study.toml", format!("{SMALL}{lists}"));
    sandbox.write("run.toml", SMALL);
    let result = sandbox.json("study study.toml --out s --threads 2");
    let [a, b] = [1, 2].map(|seed| {
        let line = format!("evolve --settings run.toml --schedule change1 --seed {seed}");
        let alone = sandbox.json(&format!("{line} --out {seed} --threads 1"));
        let inside = sandbox.path(&format!("s/change1/seed-{seed}"));
        assert_eq!(files(&inside), files(&sandbox.path(&seed.to_string())));
        alone["test_score"].as_f64().unwrap()
    });
    assert_eq!(
        result["systems"][1]["test_scores"],
        serde_json::json!([a, b])
    );
    let row = format!("{:.1} ± {:.1}", (a + b) / 2.0, (a - b).abs() / 2f64.sqrt());
    let table = sandbox.text("study study.toml --out s");
    assert!(table.starts_with("Two\n"), "{table}");
    assert!(table.contains(&format!("change1     2  {row}")), "{table}");
}

#[test]
fn stopped_extended_and_handed_back_runs_equal_an_unbroken_one() {
    let sandbox = Sandbox::new();
    sandbox.write("own.bnf", sandbox.text("grammar reactive"));
    sandbox.write("first.bt", sandbox.text("show RunRightSafe"));
    let text = format!("{SMALL}schedule = 'single'\ngrammar = 'own.bnf'\nstart_from = 'first.bt'");
    let parse = |text: &str| {
        Study::parse(
            text,
            &sandbox.path(""),
            &Default::default(),
            &Platformer::load,
        )
        .unwrap()
    };
    let (whole, half) = (parse(&text), parse(&text.replace("= 24", "= 12")));
    fs::remove_file(sandbox.path("own.bnf")).unwrap();
    fs::remove_file(sandbox.path("first.bt")).unwrap();
    let run = |study: &Study, name, until| {
        let report = |progress: StudyProgress| match progress.evaluations < until {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        niwaki_lab::run_study(study, &Platformer::load, &sandbox.path(name), 1, report)
    };
    run(&whole, "unbroken", u64::MAX).unwrap();
    assert!(matches!(run(&whole, "stopped", 12), Err(Error::Stopped)));
    run(&whole, "stopped", u64::MAX).unwrap();
    run(&half, "extended", u64::MAX).unwrap();
    run(&whole, "extended", u64::MAX).unwrap();

    let mut directory = StudyDirectory::open(sandbox.path("handed"), &whole).unwrap();
    for (job, _) in directory.pending().unwrap() {
        let sent: Job = serde_json::from_str(&serde_json::to_string(&job).unwrap()).unwrap();
        let back =
            niwaki_lab::do_job(&sent, &Platformer::load, 2, |_| ControlFlow::Continue(())).unwrap();
        directory.install(&job, &back).unwrap();
    }

    let saved = |name| files(&sandbox.path(name).join("default/seed-1"));
    for name in ["stopped", "extended", "handed"] {
        assert_eq!(saved(name), saved("unbroken"), "{name}");
    }
}

#[test]
fn a_fault_in_any_system_is_found_before_anything_is_written() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("in")).unwrap();
    sandbox.write("in/good.bnf", sandbox.text("grammar reactive"));
    sandbox.write("in/bad.bnf", "\n<tree> ::= Rigth");
    for (line, words) in [
        ("shedule = 'five'", &["s.toml:9:", "`schedule`"][..]),
        (
            "grammar = ['good.bnf', 'bad.bnf']",
            &["s.toml:9:", "bad.bnf:2:", "Rigth"],
        ),
        (
            "grammar = ['good.bnf', 'none.bnf']",
            &["s.toml:9:", "none.bnf"],
        ),
        ("max_depth = [30, 1]", &["s.toml:9:", "max_depth-1"]),
        ("threads = 99999", &["s.toml:9:", "threads"]),
        ("threads = [1, 2]", &["s.toml:9:", "`threads`"]),
    ] {
        sandbox.write("in/s.toml", format!("{SMALL}{line}"));
        sandbox.refuses("study in/s.toml --out s", words);
        assert!(!sandbox.path("s").exists(), "{line}");
    }
}

#[test]
fn the_shipped_studies_have_the_papers_sizes() {
    let sandbox = Sandbox::new();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../studies");
    for (name, count, setting) in [
        ("journal", 300, "evaluations = 250000"),
        ("conference", 180, "test_difficulties = \"0-8\""),
        ("reproduce", 151, "population = 500"),
        ("quick", 32, "population = 100"),
    ] {
        sandbox.write(
            "s.toml",
            fs::read(folder.join(format!("{name}.toml"))).unwrap(),
        );
        let list = sandbox.json("study s.toml --list");
        let runs = list["runs"].as_array().unwrap();
        assert_eq!(runs.len(), count, "{name}");
        assert!(
            runs.iter()
                .all(|run| run["settings"].as_str().unwrap().contains(setting))
        );
    }
}

#[test]
fn each_run_can_train_on_the_seeds_of_its_number() {
    let sandbox = Sandbox::new();
    let common = "controller = 'original'\nschedule = 'single'\npopulation = 10\nevaluations = 20\nlength = 60\n";
    sandbox.write("s.toml", format!("{common}seeds_by_run = true\nruns = 3\n"));
    sandbox.write("one.toml", format!("{common}seed = 3\nfirst_seed = 3\n"));
    sandbox.text("study s.toml --out s");
    sandbox.text("evolve --settings one.toml --out one");
    assert_eq!(
        sandbox.read("s/default/seed-3/generations.csv"),
        sandbox.read("one/generations.csv")
    );
}
