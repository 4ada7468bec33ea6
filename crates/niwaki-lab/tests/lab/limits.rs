//! Limits that hold, and results that are not given up.

use niwaki_lab::*;
use tempfile::tempdir;

use crate::memetic::{game, run};
use crate::planning::{Signals, evolved};
use crate::toy::go_on;

#[test]
fn a_run_keeps_to_its_steps_however_few() {
    for search in ["memetic", "random"] {
        for limit in [200, 1000, 5000] {
            let summary =
                evolved::<Signals<6>>(&format!("search = '{search}'\ntotal_steps = {limit}"));
            assert!(
                summary.steps * 10 <= limit * 11,
                "{search}: {} of {limit}",
                summary.steps
            );
        }
    }
}

#[test]
fn episodes_are_cut_at_max_steps() {
    let summary = evolved::<Signals<6>>("max_episode_steps = 3\nevaluations = 300");
    assert_eq!(summary.steps, 3 * summary.evaluations);
}

#[test]
fn a_limit_that_adds_no_room_leaves_the_result() {
    let directory = tempdir().unwrap();
    let before = run("total_steps = 5000", directory.path());
    let limits = "evaluations = 9000".parse().unwrap();
    let after = Experiment::resume(game(), directory.path(), &limits, 1, go_on).unwrap();
    assert_eq!((after.pruned, after.steps), (before.pruned, before.steps));
}

#[test]
fn a_result_gives_way_only_to_a_better_one() {
    let directory = tempdir().unwrap();
    let before = run("total_steps = 20_000\nevaluations = 9000", directory.path());
    let limits = "total_steps = 24_000".parse().unwrap();
    let after = Experiment::resume(game(), directory.path(), &limits, 1, go_on).unwrap();
    assert!(after.steps > before.steps);
    assert!(after.pruned == before.pruned || after.test.mean() > before.test.mean());
}
