//! Stopping, resuming and extending a run.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use niwaki_lab::*;
use niwaki_play::{Outcome, TaskError};
use tempfile::{TempDir, tempdir};

use crate::directory::files;
use crate::toy::*;

/// Its scores depend on the seed and need every bit of a float, and its metrics are not finite.
fn awkward() -> Toy {
    judged(1, |episode, outcome| {
        let score = (outcome.score() + episode.seed as f64).sin() / 3.0;
        Ok(Outcome::new(score).with_metrics(&[f64::NAN, f64::NEG_INFINITY]))
    })
}

/// A run that is stopped at a report, counted from 0.
fn stopped(settings: &Settings, at: usize) -> TempDir {
    let (root, mut reports) = (tempdir().unwrap(), 0..at);
    let report = |_| {
        reports
            .next()
            .map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()))
    };
    let result = evolve(settings, &grammar(), &awkward(), root.path(), report);
    assert!(matches!(result, Ok(_) | Err(Error::Stopped)));
    root
}

fn whole(settings: &Settings) -> TempDir {
    stopped(settings, usize::MAX)
}

fn resumed(directory: &Path, budget: Option<u64>) -> Result<Summary, Error> {
    resume(directory, budget, &awkward(), go_on)
}

#[test]
fn a_run_stopped_anywhere_ends_with_the_same_files() {
    for &schedule in Schedule::ALL {
        let settings = small(schedule, 12, 4);
        let expected = files(whole(&settings).path());
        for at in 0..4 {
            let run = stopped(&settings, at);
            assert!(!SavedRun::open(&run).unwrap().is_finished());
            resumed(run.path(), None).unwrap();
            assert_eq!(files(run.path()), expected, "{schedule:?}, {at}");
        }
    }
}

#[test]
fn an_extended_run_is_one_that_had_the_budget_all_along() {
    // The second generation is tested in any case, and the third only if it is the last.
    let with_budget = |evaluations| {
        let mut settings = small(Schedule::Slide, 10, 1);
        (settings.evaluations, settings.test_every) = (evaluations, 120);
        settings
    };
    for (first, second) in [(120, 300), (180, 300), (170, 180), (180, 170)] {
        let expected = files(whole(&with_budget(second)).path());
        let run = whole(&with_budget(first));
        resumed(run.path(), Some(second)).unwrap();
        assert_eq!(files(run.path()), expected, "{first} to {second}");

        // This is what a kill leaves between the writing of the settings and of the checkpoint.
        let run = whole(&with_budget(first));
        fs::write(run.path().join("settings.toml"), &expected["settings.toml"]).unwrap();
        resumed(run.path(), None).unwrap();
        assert_eq!(files(run.path()), expected, "{first} to {second}");
    }
}

#[test]
fn a_budget_can_shrink_to_what_is_spent_and_no_further() {
    let run = stopped(&small(Schedule::Single, 10, 9), 3);
    let before = files(run.path());
    let error = resumed(run.path(), Some(20)).unwrap_err();
    assert!(error.to_string().contains("already spent 30"), "{error}");
    assert_eq!(files(run.path()), before);
    resumed(run.path(), Some(30)).unwrap();
    let expected = whole(&small(Schedule::Single, 10, 3));
    assert_eq!(files(run.path()), files(expected.path()));
}

#[test]
fn a_finished_run_gets_back_the_files_that_differ_or_are_missing() {
    let run = whole(&small(Schedule::Slide, 10, 3));
    let (saved, expected) = (SavedRun::open(&run).unwrap(), files(run.path()));
    fs::write(run.path().join("best.bt"), "Wait").unwrap();
    let summary = resumed(run.path(), None).unwrap();
    assert_eq!(files(run.path())["best.bt.1.bak"], "Wait");
    fs::remove_file(run.path().join("best.bt.1.bak")).unwrap();
    assert_eq!(files(run.path()), expected);
    assert!(saved.is_finished());
    assert_eq!(saved.best().unwrap(), summary.best.to_string());
    assert_eq!(saved.history()[2].test_score, Some(summary.test.mean()));

    for name in expected.keys().filter(|&name| name != "checkpoint.json") {
        fs::remove_file(run.path().join(name)).unwrap();
    }
    resumed(run.path(), None).unwrap();
    assert_eq!(files(run.path()), expected);
}

#[test]
fn what_a_kill_leaves_before_the_first_save_is_no_obstacle() {
    let (run, settings) = (tempdir().unwrap(), small(Schedule::Single, 10, 2));
    fs::write(run.path().join(".lock"), "").unwrap();
    fs::write(run.path().join(".partial"), "{\"form").unwrap();
    assert!(matches!(resumed(run.path(), None), Err(Error::NotARun(_))));
    evolve(&settings, &grammar(), &awkward(), run.path(), go_on).unwrap();
    assert_eq!(files(run.path()), files(whole(&settings).path()));
}

#[test]
fn a_failed_episode_loses_no_generation() {
    let (run, settings) = (tempdir().unwrap(), small(Schedule::Change1, 10, 5));
    let failing = judged(1, |episode, outcome| match episode.seed {
        4 => Err(TaskError::new("the game crashed")),
        _ => Ok(outcome),
    });
    let result = evolve(&settings, &grammar(), &failing, run.path(), go_on);
    assert!(matches!(result, Err(Error::Episode { .. })));
    assert_eq!(SavedRun::open(&run).unwrap().history().len(), 3);
}

#[test]
fn no_cut_or_changed_byte_of_a_checkpoint_goes_unnoticed() {
    let run = stopped(&small(Schedule::Single, 2, 3), 1);
    let path = run.path().join("checkpoint.json");
    let sound = fs::read(&path).unwrap();
    for at in 0..sound.len() {
        let mut changed = sound.clone();
        changed[at] ^= 1;
        for bytes in [&changed, &sound[..at]] {
            fs::write(&path, bytes).unwrap();
            let result = SavedRun::open(&run);
            assert!(matches!(result, Err(Error::Damaged { .. })), "{at}");
        }
    }
}

#[test]
fn a_revised_game_plays_the_saved_population_again() {
    let mended =
        |_, outcome: Outcome| Ok(Outcome::new(outcome.score() - 100.0).with_metrics(&[8.0, 0.5]));
    for &schedule in Schedule::ALL {
        let mut settings = small(schedule, 12, 2);
        settings.validation = 2;
        let run = whole(&settings);
        let budget = 2 * settings.evaluations;
        resume(run.path(), Some(budget), &revised(1, 1, mended), go_on).unwrap();
        let saved = SavedRun::open(&run).unwrap();
        // An old score, which is above -1, would lead for good.
        for row in &saved.history()[2..] {
            assert!(row.best_fitness <= PERFECT_SCORE - 200.0, "{schedule:?}");
            assert!(row.validation_score.unwrap() <= PERFECT_SCORE - 200.0);
        }
    }
}

#[test]
fn a_save_keeps_a_file_that_the_user_has_edited() {
    let run = stopped(&small(Schedule::Single, 10, 5), 2);
    for name in ["best.bt", "pruned.bt"] {
        fs::write(run.path().join(name), "# mine\nWait").unwrap();
    }
    resumed(run.path(), None).unwrap();
    let mut found = files(run.path());
    for name in ["best.bt.1.bak", "pruned.bt.1.bak"] {
        assert_eq!(found.remove(name).unwrap(), "# mine\nWait");
    }
    assert_eq!(found, files(whole(&small(Schedule::Single, 10, 5)).path()));
}
