//! Games whose episodes do not follow from the seed and one runner.

use std::cell::Cell;
use std::ops::ControlFlow;

use niwaki_bt::{Call, Leaves, Runner, Status, Tree, Vocabulary};
use niwaki_lab::*;
use niwaki_play::{Episode, Evaluator, Outcome, Task, TaskError};
use tempfile::tempdir;

use crate::toy::*;

thread_local!(static CHANCE: Cell<u64> = const { Cell::new(1) });

/// The toy, with up to 3 points of luck an episode.
fn lucky() -> Toy {
    judged(1, |_, outcome| {
        CHANCE.set(
            CHANCE
                .get()
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1),
        );
        let luck = (CHANCE.get() >> 40) as f64 / f64::from(1 << 24) * 6.0 - 3.0;
        Ok(Outcome::new(outcome.score() + luck).with_metrics(outcome.metrics()))
    })
}

#[test]
fn luck_is_noticed_and_not_kept() {
    let (settings, directory) = (small(Schedule::Single, 40, 30), tempdir().unwrap());
    let summary = evolve(&settings, &grammar(), &lucky(), directory.path(), go_on);
    let (summary, saved) = (summary.unwrap(), SavedRun::open(directory.path()).unwrap());
    assert!(!saved.is_deterministic());
    // With recall, the elite's lucky score would never fall.
    assert!(
        !saved
            .history()
            .is_sorted_by(|a, b| a.best_fitness <= b.best_fitness)
    );
    let error = summary.replayed.unwrap().standard_error().unwrap();
    assert!(summary.fitness < PERFECT_SCORE + 3.0 * error);
}

#[test]
fn a_noisy_game_prunes_as_small_as_its_twin() {
    let padding = "sequence { TargetLeft TargetRight Wait } ".repeat(6);
    let text = PERFECT.replacen("sequence", &format!("{padding} sequence"), 1);
    let tree = Tree::parse(&text, &vocabulary()).unwrap();
    let (seeds, go_on) = (&Vec::from_iter(1..=20), |_, _: &Tree| {
        ControlFlow::Continue(())
    });
    let pruned = |mut game| {
        prune(
            &Default::default(),
            &mut game,
            &tree,
            seeds,
            PRUNING_TRIALS,
            go_on,
        )
        .unwrap()
        .tree
    };
    assert_eq!(pruned(lucky().open()), pruned(toy(1).open()));
}

/// The tree plays a second unit too, with a clone of its runner, and only that unit is `Second`.
struct Pair(Vocabulary);

struct Unit {
    is_second: bool,
    score: f64,
}

impl Leaves for Unit {
    fn run(&mut self, call: Call<'_>) -> Status {
        match call.leaf() {
            0 => self.is_second.into(),
            points => {
                self.score += points as f64;
                Status::Acted
            }
        }
    }
}

impl Task for Pair {
    type Worker = ();

    fn vocabulary(&self) -> &Vocabulary {
        &self.0
    }

    fn play(&self, (): &mut (), _: Episode, runner: &mut Runner) -> Result<Outcome, TaskError> {
        let score = |(runner, is_second): (&mut Runner, _)| {
            let mut unit = Unit {
                is_second,
                score: 0.0,
            };
            runner.tick(&mut unit);
            unit.score
        };
        let units = [(&mut runner.clone(), true), (runner, false)];
        Ok(Outcome::new(units.into_iter().map(score).sum()))
    }
}

#[test]
fn the_branches_of_a_cloned_runner_count() {
    let leaves = Vocabulary::builder()
        .condition("Second", "")
        .action("One", "")
        .action("Two", "");
    let mut game = Evaluator::of_task(Pair(leaves.build().unwrap()), 1).unwrap();
    for (action, expected) in [("One", 2.0), ("Two", 3.0)] {
        let text = format!("selector {{ sequence {{ Second {action} }} One }}");
        let tree = Tree::parse(&text, game.vocabulary()).unwrap();
        assert_eq!(score(&mut game, &tree, [1]).unwrap().mean(), expected);
    }
}
