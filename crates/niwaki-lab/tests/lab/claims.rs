//! What a run says of aims, determinism and casts is true, and its limits hold.

use niwaki_lab::*;
use niwaki_play::{Determinism, Simulation};
use tempfile::tempdir;

use crate::cliffs::*;
use crate::toy::go_on;

fn evolved<S: Simulation>(settings: &str) -> Summary {
    on::<S>(settings)
        .evolve(tempdir().unwrap().path(), go_on)
        .unwrap()
}

#[test]
fn an_aim_is_judged_on_enough_episodes_however_short_the_run() {
    for (aim, is_met) in [
        ("won=0.2", false),
        ("won<0.4", false),
        ("won>0.55", false),
        ("won=0.5", true),
        ("won>0.4", true),
    ] {
        let summary = evolved::<Cliffs<1000>>(&format!("aim = '{aim}'\nevaluations = 200"));
        let result = &summary.aims[0];
        assert_eq!(
            (result.reached, result.undecided),
            (is_met, false),
            "{result:?}"
        );
    }
    let summary = evolved::<Cliffs<1000>>("aim = 'won>0.5'\nevaluations = 200");
    assert_eq!(summary.aims[0].verdict(), "cannot be told");
}

#[test]
fn chance_that_seldom_strikes_is_found_by_check_and_by_a_run() {
    type Flaky = Cliffs<1000, 10, true>;
    assert!(!examine(&on::<Flaky>("")).unwrap().deterministic);
    let evaluator = &mut on::<Flaky>("").evaluator().unwrap();
    score(evaluator, &parse("Walk"), 1..3).unwrap();
    assert_eq!(evaluator.determinism(), Determinism::Certain);
    score(evaluator, &parse("Walk"), 1000..21_000).unwrap();
    assert_eq!(evaluator.determinism(), Determinism::Noisy);

    let evaluator = &mut on::<Cliffs<1000>>("").evaluator().unwrap();
    score(evaluator, &parse(CAREFUL), 1000..5000).unwrap();
    assert_eq!(evaluator.determinism(), Determinism::Certain);
}

#[test]
fn long_episodes_overshoot_a_limit_on_steps_by_one_at_most() {
    let summary = evolved::<Cliffs<1000, 20_000>>("total_steps = 60000\ntest_seeds = '2001'");
    assert!(summary.steps <= 80_000, "{}", summary.steps);
}

#[test]
fn a_cast_is_made_on_any_budget() {
    for steps in [3000, 100_000] {
        let settings = format!("traits = 'Walk'\ntotal_steps = {steps}\ntest_seeds = '2001'");
        assert!(!evolved::<Cliffs<1000, 1000>>(&settings).cast.is_empty());
    }
}

#[test]
fn a_limit_can_be_raised_by_a_tenth() {
    let (experiment, run) = (
        on::<Cliffs<1000>>("total_steps = 10000"),
        tempdir().unwrap(),
    );
    let first = experiment.evolve(run.path(), go_on).unwrap();
    let limits = "total_steps = 11000".parse().unwrap();
    let second = Experiment::resume(experiment.game, run.path(), &limits, 1, go_on).unwrap();
    assert!(second.generations > first.generations);
    assert!(
        (first.steps + 1..11_100).contains(&second.steps),
        "{}",
        second.steps
    );
}
