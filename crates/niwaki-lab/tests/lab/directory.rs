use std::collections::BTreeMap;
use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use niwaki_bt::Tree;
use niwaki_ge::Grammar;
use niwaki_lab::search::Progress;
use niwaki_lab::*;
use tempfile::tempdir;

use crate::toy::*;

pub fn files(directory: &Path) -> BTreeMap<String, String> {
    let entries = fs::read_dir(directory).unwrap().map(Result::unwrap);
    entries
        .map(|entry| {
            (
                entry.file_name().into_string().unwrap(),
                fs::read_to_string(entry.path()).unwrap(),
            )
        })
        .collect()
}

fn written(
    settings: &Settings,
    grammar: &Grammar,
    threads: usize,
) -> (Summary, BTreeMap<String, String>) {
    let root = tempdir().unwrap();
    let directory = root.path().join("new/run");
    let summary = evolve(settings, grammar, &toy(threads), &directory, go_on).unwrap();
    (summary, files(&directory))
}

#[test]
fn a_run_writes_its_trees_and_a_row_a_generation() {
    let (summary, files) = written(&small(Schedule::Slide, 20, 3), &grammar(), 1);
    let names: Vec<_> = files.keys().collect();
    assert_eq!(
        names,
        [
            ".lock",
            "best.bt",
            "best.xml",
            "checkpoint.json",
            "generations.csv",
            "grammar.bnf",
            "pruned.bt",
            "pruned.xml",
            "settings.toml"
        ]
    );
    for name in ["best.bt", "best.xml"] {
        assert_eq!(
            Tree::parse(&files[name], &vocabulary()).unwrap(),
            summary.best
        );
    }
    let rows: Vec<_> = files["generations.csv"].lines().collect();
    assert!(
        rows[0].ends_with(r#",test_score,test_ticks,"test_a, ""b""""#),
        "{}",
        rows[0]
    );
    assert!(
        rows[1].starts_with("1,120,") && rows[1].ends_with(",,,"),
        "{}",
        rows[1]
    );
    assert!(rows[3].starts_with(&format!("3,360,{},", summary.fitness)));
    assert!(rows[3].ends_with(&format!(",{},16,1", summary.test.mean())));
}

#[test]
fn a_run_repeats_from_its_own_files_on_any_number_of_threads() {
    for &schedule in Schedule::ALL {
        let (_, first) = written(&small(schedule, 21, 4), &grammar(), 1);
        let mut settings = Settings::from_toml(&first["settings.toml"]).unwrap();
        let grammar = Grammar::parse(&first["grammar.bnf"]).unwrap();
        assert_eq!(written(&settings, &grammar, 3).1, first);
        settings.seed += 1;
        assert_ne!(
            written(&settings, &grammar, 3).1["generations.csv"],
            first["generations.csv"]
        );
    }
}

#[test]
fn nothing_is_overwritten() {
    let root = tempdir().unwrap();
    let notes = root.path().join("notes.txt");
    fs::write(&notes, "mine").unwrap();
    for taken in [root.path(), &notes] {
        let result = evolve(&Settings::default(), &grammar(), &toy(1), taken, go_on);
        assert!(matches!(result, Err(Error::Occupied(_))));
    }
    assert_eq!(
        files(root.path()),
        BTreeMap::from([("notes.txt".to_owned(), "mine".to_owned())])
    );
}

#[test]
fn a_bad_grammar_leaves_no_directory() {
    let root = tempdir().unwrap();
    let grammar = Grammar::parse(&GRAMMAR.replace("Wait", "Wiat")).unwrap();
    let result = evolve(
        &Settings::default(),
        &grammar,
        &toy(1),
        &root.path().join("run"),
        go_on,
    );
    assert!(matches!(result, Err(Error::Input(_))));
    assert!(files(root.path()).is_empty());
}

#[test]
fn progress_counts_up_and_can_stop_the_run() {
    let root = tempdir().unwrap();
    let mut seen = Vec::new();
    let report = |progress: Progress| {
        seen.push((
            progress.evaluations,
            progress.total,
            progress.best.is_some(),
        ));
        if progress.generations < 2 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let result = evolve(
        &small(Schedule::Slide, 10, 5),
        &grammar(),
        &toy(1),
        root.path(),
        report,
    );
    assert!(matches!(result, Err(Error::Stopped)));
    assert_eq!(
        seen,
        [
            (0, 300, false),
            (60, 300, true),
            (100, 300, true),
            (120, 300, true)
        ]
    );
    let files = files(root.path());
    assert_eq!(files["generations.csv"].lines().count(), 3);
    assert!(files["best.bt"].starts_with("selector"));
}
