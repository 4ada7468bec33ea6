//! Pruning a tree, alone and at the end of a run.

use std::fs;
use std::ops::ControlFlow;

use niwaki_bt::Tree;
use niwaki_lab::search::Progress;
use niwaki_lab::*;
use tempfile::tempdir;

use crate::directory::files;
use crate::toy::*;

const BLOATED: &str = "selector {
    sequence { TargetLeft TargetRight Wait }
    sequence { TargetLeft sequence { TargetLeft loop 1 { Left } } }
    sequence { TargetLeft Right }
    selector { sequence { non { non { TargetRight } } Right } }
    Wait }";

fn pruned(seeds: &[i64], max_trials: usize) -> Result<Pruned, Error> {
    let tree = Tree::parse(BLOATED, &vocabulary()).unwrap();
    let go_on = |_, _: &Tree| ControlFlow::Continue(());
    prune(
        &Default::default(),
        &mut toy(1).open(),
        &tree,
        seeds,
        max_trials,
        go_on,
    )
}

#[test]
fn only_what_matters_or_is_untested_is_left() {
    let result = pruned(&[1, 2], PRUNING_TRIALS).unwrap();
    let untested = "sequence { TargetLeft TargetRight Wait }";
    assert_eq!(result.never_ran, [untested]);
    let expected = PERFECT
        .replace("Wait", "")
        .replacen('{', &format!("{{ {untested}"), 1);
    let expected = Tree::parse(&expected, &vocabulary()).unwrap();
    assert_eq!(result.tree, expected);
    assert_eq!(result.after.mean(), PERFECT_SCORE);
    assert!(result.is_minimal);
}

#[test]
fn the_work_is_bounded_and_test_seeds_are_refused() {
    let result = pruned(&[1], 2).unwrap();
    assert_eq!((result.trials, result.is_minimal), (2, false));
    let error = pruned(&[1, 685], 2).unwrap_err();
    assert!(error.to_string().contains("685 is in the test set"));
}

#[test]
fn a_run_stopped_while_pruning_is_unfinished_and_goes_on() {
    let settings = small(Schedule::Slide, 10, 3);
    let (whole, part) = (tempdir().unwrap(), tempdir().unwrap());
    let (grammar, toy) = (&grammar(), toy(1));
    let summary = evolve(&settings, grammar, &toy, whole.path(), go_on).unwrap();
    assert!(summary.pruned.size() < summary.best.size());
    assert!(summary.pruned_test.mean() >= summary.test.mean());

    let stop = |progress: Progress| match progress.generations {
        3.. => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let result = evolve(&settings, grammar, &toy, part.path(), stop);
    assert!(matches!(result, Err(Error::Stopped)));
    let saved = SavedRun::open(&part).unwrap();
    assert_eq!((saved.history().len(), saved.is_finished()), (3, false));
    resume(part.path(), None, &toy, go_on).unwrap();
    assert_eq!(files(part.path()), files(whole.path()));

    // An extended run does not keep the pruned form of an earlier champion.
    resume(part.path(), Some(600), &toy, stop).unwrap_err();
    assert!(!part.path().join("pruned.bt").exists());
}

#[test]
fn a_finished_run_without_a_pruned_tree_gains_one() {
    let (run, settings) = (tempdir().unwrap(), small(Schedule::Slide, 10, 3));
    evolve(&settings, &grammar(), &toy(1), run.path(), go_on).unwrap();
    let expected = files(run.path());
    let checkpoint: serde_json::Value = serde_json::from_str(&expected["checkpoint.json"]).unwrap();
    let text = &expected["checkpoint.json"];
    let field = format!(",\"pruned\":{}", checkpoint["run"]["pruned"]);
    let body = text[text.find("\"run\":").unwrap() + 6..text.len() - 1].replace(&field, "");
    let crc32 = crc32fast::hash(body.as_bytes());
    let old = format!(r#"{{"format":1,"crc32":{crc32},"run":{body}}}"#);
    fs::write(run.path().join("checkpoint.json"), old).unwrap();
    for name in ["pruned.bt", "pruned.xml"] {
        fs::remove_file(run.path().join(name)).unwrap();
    }
    let stop = |_| ControlFlow::Break(());
    resume(run.path(), None, &toy(1), stop).unwrap_err();
    let saved = SavedRun::open(&run).unwrap();
    assert!(saved.is_finished() && saved.pruned().is_none());
    resume(run.path(), None, &toy(1), go_on).unwrap();
    assert_eq!(files(run.path()), expected);
}
