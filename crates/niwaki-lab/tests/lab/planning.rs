//! The memetic search on games of flags, counts and quantities.

use std::sync::Arc;

use niwaki_bt::{Span, Status};
use niwaki_lab::*;
use niwaki_play::{Action, Registry, Simulated, Simulation};
use tempfile::tempdir;

use crate::toy::go_on;

pub fn evolved<S: Simulation>(settings: &str) -> Summary {
    let game: Arc<dyn Game> = Arc::new(Simulated::<S>::new().unwrap());
    let given = Layers::parse(&format!("threads = 1\n{settings}")).unwrap();
    let experiment = Experiment::new(given, &|_| Ok(game.clone())).unwrap();
    experiment.evolve(tempdir().unwrap().path(), go_on).unwrap()
}

const CODE: [usize; 10] = [0, 0, 2, 1, 1, 1, 0, 2, 2, 1];

/// Pays only for the whole code. A wrong key starts it again.
#[derive(Default)]
struct Lock {
    right: usize,
    steps: u32,
}

impl Simulation for Lock {
    const NAME: &str = "Lock";
    const DEFAULTS: &str = "search = 'memetic'";

    fn register(leaves: &mut Registry<Self>) {
        leaves.whole("Right", "it", 0..=9, |it| it.right as i32);
        for (key, name) in ["A", "B", "C"].into_iter().enumerate() {
            leaves.action(name, "a key", move |it| {
                it.right = if CODE[it.right] == key {
                    it.right + 1
                } else {
                    0
                }
            });
        }
    }

    fn start(_: i64) -> Self {
        Self::default()
    }

    fn step(&mut self) {
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.right == CODE.len() || self.steps == 40
    }

    fn score(&self) -> f64 {
        (self.right == CODE.len()).into()
    }
}

#[test]
fn planning_finds_a_reward_that_random_trees_never_see() {
    let found = evolved::<Lock>("total_steps = 40_000");
    assert!(
        found.test.mean() == 1.0 && found.advice.is_none(),
        "{}",
        found.pruned
    );
    assert!(found.pruned.blocks().len() <= 4, "{}", found.pruned);

    let control = evolved::<Lock>("total_steps = 40_000\nsearch = 'random'");
    assert!(control.test.mean() == 0.0 && control.advice.unwrap().contains("constant action"));
}

/// Shows `N` unrelated numbers in each of four steps.
pub struct Signals<const N: usize> {
    seed: i64,
    steps: i64,
    score: f64,
}

impl<const N: usize> Signals<N> {
    fn signal(&self, index: usize) -> f64 {
        ((self.seed % 100_003 * 31 + self.steps * 7) as f64 * (1.0 + index as f64 * 0.377)).sin()
    }
}

/// With few signals it pays for a difference of two; with many, for three weighted sums.
impl<const N: usize> Simulation for Signals<N> {
    const NAME: &str = "Signals";
    const DEFAULTS: &str = "search = 'memetic'";

    fn register(leaves: &mut Registry<Self>) {
        for index in 0..N {
            leaves.measure(format!("S{index}"), "it", -1.0..=1.0, move |it| {
                it.signal(index)
            });
        }
        if N < 8 {
            for (name, says) in [("Yes", true), ("No", false)] {
                leaves.action(name, "it", move |it| {
                    it.score += f64::from(says == (it.signal(1) - it.signal(3) > 0.5))
                });
            }
            return;
        }
        let with = |action: Action, name| action.with(name, Span::real(-1.0, 1.0));
        leaves.action_with(
            ["a", "b", "c"]
                .into_iter()
                .fold(Action::new("Say", "it"), with),
            |it, said, _| {
                let error =
                    |at: usize| (said[at] - 0.6 * it.signal(at) + 0.3 * it.signal(at + 4)).abs();
                it.score -= (0..3).map(error).sum::<f64>();
                Status::Acted
            },
        );
    }

    fn start(seed: i64) -> Self {
        Self {
            seed,
            steps: 0,
            score: 0.0,
        }
    }

    fn step(&mut self) {
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.steps == 4
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn a_difference_of_two_measures_is_not_made_a_long_sum() {
    let found = evolved::<Signals<6>>("evaluations = 20_000");
    let nodes = found.pruned.root().walk();
    assert!(
        nodes
            .flat_map(|it| it.exprs())
            .all(|it| it.terms.len() <= 2),
        "{}",
        found.pruned
    );
    assert!(found.fresh.unwrap().mean() > 3.8, "{}", found.pruned);
}

#[test]
fn dense_sums_are_cut_down_to_the_terms_that_matter() {
    let found = evolved::<Signals<8>>("evaluations = 8000\nmax_numbers = 10");
    assert!(
        found
            .pruned
            .root()
            .walk()
            .flat_map(|it| it.numbers())
            .count()
            <= 10
    );
    assert!(found.fresh.unwrap().mean() > -1.0, "{}", found.pruned);
}
