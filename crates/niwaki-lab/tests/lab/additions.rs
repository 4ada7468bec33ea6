//! What the papers leave to future work: validation, noise, guidance, objectives and subtrees.

use std::ops::ControlFlow;

use niwaki_lab::search::Progress;
use niwaki_lab::*;
use niwaki_play::{Episode, Evaluator, Outcome, TaskError};

use crate::toy::*;

fn with(lines: &str) -> Settings {
    let base = "population = 40\nevaluations = 4800\ntail = 2\ntournament = 0.08\n";
    Settings::from_toml(&format!("{base}{lines}")).unwrap()
}

fn run(settings: &Settings, evaluator: &mut Evaluator) -> (Run, Vec<Row>) {
    let mut run = Run::new(settings, &grammar(), evaluator).unwrap();
    let records = finish(&mut run, evaluator);
    (run, records)
}

const ADDITIONS: [&str; 6] = [
    "validation = 2",
    "noise = 'Moving_Average'",
    "noise = 'memory'",
    "guided = true",
    "objectives = 'score, size, -ticks'",
    "variation = 'subtrees'",
];

/// Luck that depends on the seed and on how well the tree did.
fn noisy(episode: Episode, outcome: Outcome) -> Result<Outcome, TaskError> {
    let luck = (episode.seed * 7 + outcome.score() as i64 * 3) % 11;
    Ok(Outcome::new(outcome.score() + luck as f64).with_metrics(outcome.metrics()))
}

#[test]
fn each_addition_solves_the_toy() {
    for line in ADDITIONS {
        let (run, _) = run(&with(line), &mut toy(1).open());
        assert_eq!(run.best().unwrap().fitness(), PERFECT_SCORE, "{line}");
    }
}

#[test]
fn each_addition_changes_the_run_and_resumes_to_the_same_end() {
    let end = |settings: &Settings, stops_at: u64, threads| {
        let (directory, evaluator) = (tempfile::tempdir().unwrap(), judged(threads, noisy));
        let report = |progress: Progress| match progress.generations {
            done if done == stops_at => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        let stopped = evolve(settings, &grammar(), &evaluator, directory.path(), report).is_err();
        assert_eq!(stopped, stops_at == 3);
        resume(directory.path(), None, &judged(threads, noisy), go_on).unwrap();
        ["generations.csv", "checkpoint.json"]
            .map(|name| std::fs::read_to_string(directory.path().join(name)).unwrap())
    };
    let plain = end(&with(""), u64::MAX, 1);
    for line in ADDITIONS {
        let whole = end(&with(line), u64::MAX, 1);
        assert!(whole == end(&with(line), 3, 2), "{line}");
        assert!(whole[0] != plain[0], "{line}");
    }
}

#[test]
fn the_champion_is_the_best_on_validation_seeds_and_patience_ends_the_run() {
    // Training rewards the opposite of validation, so the champion is an early, bad learner.
    let evaluator = judged(1, |episode, outcome| {
        let sign = if episode.seed >= FIRST_VALIDATION_SEED {
            -1.0
        } else {
            1.0
        };
        Ok(Outcome::new(sign * outcome.score()).with_metrics(outcome.metrics()))
    });
    let settings = with("validation = 4\npatience = 6");
    let (run, records) = run(&settings, &mut evaluator.open());
    let scores: Vec<_> = records
        .iter()
        .map(|record| record.validation_score.unwrap())
        .collect();
    assert!(scores.is_sorted() && (records.len() as u64) < settings.generations());
    assert_eq!(scores[scores.len() - 7], scores[scores.len() - 1]);
    assert_eq!(records[0].evaluations, 40 * 6 + 3 * 4);

    let champion = run.best().unwrap().fitness();
    assert!(champion < run.population()[0].fitness());
    assert_eq!(
        records.last().unwrap().test.as_ref().unwrap().mean(),
        champion
    );
}

#[test]
fn guidance_keeps_trees_free_of_dead_blocks() {
    let blocks = |line| {
        run(&with(line), &mut toy(1).open())
            .1
            .last()
            .unwrap()
            .mean_blocks
    };
    assert!(blocks("guided = true") + 1.0 < blocks(""));
}

#[test]
fn the_front_trades_score_for_size() {
    let (directory, settings) = (
        tempfile::tempdir().unwrap(),
        with("objectives = 'score,size'"),
    );
    evolve(&settings, &grammar(), &toy(1), directory.path(), go_on).unwrap();
    let saved = SavedRun::open(directory.path()).unwrap();
    let front: Vec<_> = saved
        .front()
        .iter()
        .map(|it| (it.values[0], it.values[1]))
        .collect();
    assert!(front.len() >= 2 && front[0].0 == PERFECT_SCORE, "{front:?}");
    assert!(
        front.is_sorted_by(|a, b| a.0 > b.0 && a.1 > b.1),
        "{front:?}"
    );
}

#[test]
fn settings_that_cannot_work_are_refused() {
    for (lines, words) in [
        ("patience = 3", "needs `validation`"),
        ("objectives = 'score,tikcs'", "did you mean `ticks`"),
        (
            "objectives = 'score,size'\nnoise = 'memory'",
            "does not apply",
        ),
        (
            "validation = 1\nfirst_seed = 999_999_990",
            "training would reach",
        ),
    ] {
        let error = Run::new(&with(lines), &grammar(), &toy(1).open())
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error}");
    }
}
