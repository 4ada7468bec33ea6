//! The memetic search, improving a tree, and the rules that end a run.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use niwaki_bt::{Span, Status, Tree};
use niwaki_lab::search::Progress;
use niwaki_lab::*;
use niwaki_play::{Action, Registry, Simulated, Simulation};
use tempfile::tempdir;

use crate::directory::files;
use crate::toy::go_on;

/// Each step scores by how near the aim is to `2 Wind - Slope`. `Moon` has no part in it.
struct Archery {
    step: i64,
    seed: i64,
    aim: f64,
    score: f64,
}

impl Archery {
    fn weather(&self, which: i64) -> f64 {
        ((self.seed * 31 + self.step * 7) as f64 * (1.0 + which as f64 * 0.37)).sin()
    }
}

impl Simulation for Archery {
    const NAME: &str = "Archery";
    const DEFAULTS: &str = "search = 'memetic'\npopulation = 30\nevaluations = 4000\nthreads = 1";

    fn register(leaves: &mut Registry<Self>) {
        for (name, which) in [("Wind", 0), ("Slope", 1), ("Moon", 2)] {
            leaves.measure(name, "it", -1.0..=1.0, move |it| it.weather(which));
        }
        let aim = Action::new("Aim", "shoots").with("angle", Span::real(-4.0, 4.0));
        leaves.action_with(aim, |it, numbers, _| {
            it.aim = numbers[0];
            Status::Acted
        });
    }

    fn start(seed: i64) -> Self {
        Self {
            step: 0,
            seed,
            aim: 0.0,
            score: 0.0,
        }
    }

    fn step(&mut self) {
        self.score -= (self.aim - 2.0 * self.weather(0) + self.weather(1)).abs();
        self.step += 1;
    }

    fn is_over(&self) -> bool {
        self.step == 5
    }

    fn score(&self) -> f64 {
        self.score
    }
}

pub fn game() -> Arc<dyn Game> {
    Arc::new(Simulated::<Archery>::new().unwrap())
}

pub fn experiment(settings: &str) -> Experiment {
    Experiment::new(Layers::parse(settings).unwrap(), &|_| Ok(game())).unwrap()
}

pub fn run(settings: &str, directory: &Path) -> Summary {
    experiment(settings).evolve(directory, go_on).unwrap()
}

#[test]
fn it_tunes_numbers_where_the_grammar_cannot() {
    let directory = tempdir().unwrap();
    let (tuned, bred) = (
        run("", directory.path()),
        run("search = 'ga'", tempdir().unwrap().path()),
    );
    assert!(
        tuned.test.mean() > -0.2 && bred.test.mean() < -1.0,
        "{}",
        tuned.best
    );
    assert!(tuned.evaluations <= 4000 && tuned.steps == 5 * tuned.evaluations);
    assert!(tuned.hall_of_fame.len() > 1);
    assert!(
        tuned
            .hall_of_fame
            .is_sorted_by(|a, b| a.size < b.size && a.score < b.score)
    );
    for entry in &tuned.hall_of_fame {
        let file = directory.path().join(format!("ladder-{}.bt", entry.size));
        assert_eq!(read_text(&file).unwrap().trim(), entry.tree);
    }
}

#[test]
fn it_is_the_same_on_any_threads_and_after_any_stop() {
    let whole = tempdir().unwrap();
    let generations = run("evaluations = 1500", whole.path()).generations;
    for stop in 0..generations {
        let parts = tempdir().unwrap();
        let report = |now: Progress| match now.generations == stop {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let stopped = experiment("evaluations = 1500").evolve(parts.path(), report);
        assert!(matches!(stopped, Err(Error::Stopped)));
        Experiment::resume(game(), parts.path(), &Default::default(), 3, go_on).unwrap();
        assert_eq!(files(parts.path()), files(whole.path()));
    }
}

#[test]
fn a_run_that_an_earlier_release_stopped_goes_on_from_its_best_trees() {
    let directory = tempdir().unwrap();
    let checkpoint = include_str!("../fixtures/memetic-checkpoint.json");
    std::fs::write(directory.path().join("checkpoint.json"), checkpoint).unwrap();
    let before = SavedRun::open(directory.path()).unwrap().history().to_vec();
    let summary = Experiment::resume(game(), directory.path(), &Default::default(), 1, go_on);
    let (summary, after) = (summary.unwrap(), SavedRun::open(directory.path()).unwrap());
    assert!(after.history().starts_with(&before) && after.is_finished());
    assert!(summary.test.mean() > before.last().unwrap().best_fitness);
}

#[test]
fn every_search_follows_the_stop_rules() {
    for search in ["ga", "random", "memetic"] {
        let settings = |rule| format!("search = '{search}'\nevaluations = 1_000_000\n{rule}");
        let directory = tempdir().unwrap();
        let summary = run(&settings("total_steps = 5000"), directory.path());
        assert_eq!(summary.ending, Ending::TotalSteps);
        assert!(
            (4000..6000).contains(&summary.steps),
            "{search}: {}",
            summary.steps
        );
        let resumed = |limits: &str| {
            Experiment::resume(game(), directory.path(), &limits.parse().unwrap(), 1, go_on)
                .unwrap()
        };
        assert_eq!(resumed("").steps, summary.steps);
        assert!(resumed("total_steps = 10000").steps > 8000);

        let summary = run(&settings("target_score = -6"), tempdir().unwrap().path());
        assert!(summary.ending == Ending::TargetScore && summary.test.mean() > -7.0);
        let summary = run(&settings("max_seconds = 1e-9"), tempdir().unwrap().path());
        assert_eq!(summary.ending, Ending::MaxSeconds);
        let enough = |now: Progress| {
            if now.generations == 1 {
                std::thread::spawn(move || now.finish_early())
                    .join()
                    .unwrap();
            }
            ControlFlow::Continue(())
        };
        let directory = tempdir().unwrap();
        let summary = experiment(&settings(""))
            .evolve(directory.path(), enough)
            .unwrap();
        assert!(summary.ending == Ending::Callback && summary.generations <= 3);
        assert!(SavedRun::open(directory.path()).unwrap().is_finished());
    }
}

#[test]
fn a_lucky_score_does_not_reach_the_target() {
    let settings = "search = 'ga'\nschedule = 'single'\nevaluations = 3000";
    let fitted = run(settings, tempdir().unwrap().path());
    assert!(fitted.fitness > fitted.test.mean() + 1.0);
    let aimed = format!("{settings}\ntarget_score = {}", fitted.fitness - 0.1);
    assert_eq!(
        run(&aimed, tempdir().unwrap().path()).ending,
        Ending::Evaluations
    );
}

#[test]
fn a_tree_is_improved_or_left_alone() {
    let improve = |text| {
        let given = Layers::parse("evaluations = 3000").unwrap();
        let tree = Tree::parse(text, game().vocabulary()).unwrap();
        let experiment = Experiment::for_improving(given, &|_| Ok(game())).unwrap();
        (experiment.improve(&tree, go_on).unwrap(), tree)
    };
    let (found, _) = improve("selector { sequence { WindAbove(0) Aim(1) } Aim(-1.0) }");
    assert!(found.is_better && found.gain > 1.0, "{}", found.tree);
    assert!(found.diff.contains("\n-  sequence { WindAbove(0) Aim(1) }"));
    let (found, perfect) = improve("Aim(2 Wind - Slope)");
    assert!(!found.is_better && found.tree == perfect && found.diff.is_empty());
}

#[test]
fn pruning_drops_a_term_that_does_harm() {
    let evaluator = &mut experiment("").evaluator().unwrap();
    let tree = Tree::parse("Aim(2 Wind + 0.1 Moon - Slope)", evaluator.vocabulary()).unwrap();
    let pruned = prune(
        &Default::default(),
        evaluator,
        &tree,
        &[1, 2],
        99,
        |_, _| ControlFlow::Continue(()),
    );
    assert_eq!(pruned.unwrap().tree.to_string(), "Aim(2 Wind - Slope)");
}
