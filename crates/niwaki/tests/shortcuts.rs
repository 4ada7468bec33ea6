//! Recalled, shared and skipped episodes come out as played ones do, level by level.

use niwaki::agent::{Controller, vocabulary};
use niwaki::bt::{Runner, Vocabulary};
use niwaki::lab::{
    Episode, Evaluator, Grammar, LocalEvaluator, Outcome, Player, Run, Settings, Task, TaskError,
};
use niwaki::{Benchmark, Console};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The benchmark, counting the episodes that it really plays.
#[derive(Default)]
struct Counted(Benchmark, AtomicUsize);

impl Task for Counted {
    type Worker = Console;

    fn vocabulary(&self) -> &Vocabulary {
        vocabulary()
    }

    fn play(
        &self,
        console: &mut Console,
        episode: Episode,
        runner: &mut Runner,
    ) -> Result<Outcome, TaskError> {
        self.1.fetch_add(1, Relaxed);
        self.0.play(console, episode, runner)
    }
}

#[test]
fn evolved_populations_have_the_same_outcomes_with_fewer_episodes() {
    for controller in Controller::ALL {
        let settings =
            Settings::from_toml("population = 60\nschedule = 'single'\ntest_every = 0").unwrap();
        let mut evaluator = LocalEvaluator::new(Benchmark::default(), 2).unwrap();
        let mut run = Run::new(
            &settings,
            &Grammar::parse(controller.grammar()).unwrap(),
            &evaluator,
        )
        .unwrap();
        let mut players = Vec::new();
        for _ in 0..4 {
            run.step(&mut evaluator, |_| ControlFlow::Continue(()))
                .unwrap();
            let trees = run
                .population()
                .iter()
                .map(|individual| individual.tree().clone());
            players.extend(trees.map(|tree| Player::new(tree, vocabulary()).unwrap()));
        }
        let players: Vec<_> = players.iter().collect();
        let episodes: Vec<_> = (0..10).map(|case| Episode { seed: 7, case }).collect();

        let mut quick = LocalEvaluator::new(Counted::default(), 2).unwrap();
        let mut plain = LocalEvaluator::new(Benchmark::default().without_shortcuts(), 2)
            .unwrap()
            .without_recall();
        let expected = plain.play(&players, &episodes).unwrap();
        assert!(quick.play(&players, &episodes).unwrap() == expected);

        // The second half is recalled from what parties have played, or else played in parties.
        let mut together = LocalEvaluator::new(Benchmark::default(), 2).unwrap();
        let halves = players.chunks(players.len() / 2);
        let outcomes = halves.flat_map(|half| together.play(half, &episodes).unwrap());
        assert!(outcomes.collect::<Vec<_>>() == expected);

        let mut distinct: Vec<_> = players
            .iter()
            .map(|player| player.tree().to_string())
            .collect();
        distinct.sort();
        distinct.dedup();
        assert!(
            quick.task().1.load(Relaxed) < distinct.len() * episodes.len(),
            "more than copies are recalled"
        );
    }
}
