//! A walk with coins, in which one episode in `N` has a cliff that only a jump survives.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use niwaki_bt::{Status, Tree};
use niwaki_lab::*;
use niwaki_play::{Action, Registry, Simulated, Simulation};

pub const CAREFUL: &str =
    "selector { sequence { Cliff Jump } sequence { (Coin > 0.5) Grab } Walk }";

/// `STEPS` is the length of an episode. With `FLAKY`, one episode in 199 gains a point by chance.
pub struct Cliffs<const N: u64, const STEPS: u64 = 10, const FLAKY: bool = false> {
    seed: i64,
    step: u64,
    score: f64,
    has_jumped: bool,
    has_fallen: bool,
    has_waited: bool,
    /// The steps in which the bell rang and the walker did not wait.
    violations: f64,
}

static EPISODES: AtomicU64 = AtomicU64::new(0);

impl<const N: u64, const STEPS: u64, const FLAKY: bool> Cliffs<N, STEPS, FLAKY> {
    fn random(&self, stream: u64) -> f64 {
        niwaki_ge::Random::new(self.seed as u64, stream).uniform()
    }

    fn coin(&self) -> f64 {
        ((self.seed % 1000) as f64 * 0.377 + self.step as f64 * 0.618)
            .fract()
            .abs()
    }

    fn is_at_cliff(&self) -> bool {
        self.step == 5 && self.random(0) * (N as f64) < 1.0
    }

    fn bell_rings(&self) -> bool {
        (self.coin() * 100.0).fract() < 0.3
    }
}

impl<const N: u64, const STEPS: u64, const FLAKY: bool> Simulation for Cliffs<N, STEPS, FLAKY> {
    const NAME: &str = "Cliffs";
    const DEFAULTS: &str = "search = 'memetic'\npopulation = 30\nevaluations = 2000\nthreads = 1";
    const METRICS: &[&str] = &["violations", "won"];

    fn register(leaves: &mut Registry<Self>) {
        leaves.condition("Cliff", "a cliff is ahead", Self::is_at_cliff);
        leaves.condition("Bell", "the bell rings", Self::bell_rings);
        leaves.measure("Coin", "the coin's worth", 0.0..=1.0, Self::coin);
        leaves.action("Wait", "stays", |it| it.has_waited = true);
        leaves.action("Walk", "earns half a point", |it| it.score += 0.5);
        leaves.action("Grab", "takes the coin", |it| it.score += it.coin());
        leaves.action("Jump", "clears a cliff", |it| it.has_jumped = true);
        leaves.action_with(Action::new("March", "walks for four steps"), |it, _, _| {
            it.score += 0.5;
            [Status::Running, Status::Acted][usize::from(it.step % 4 == 3)]
        });
        leaves.idle("Wait");
    }

    fn start(seed: i64) -> Self {
        Self {
            seed,
            step: 0,
            score: f64::from(FLAKY && EPISODES.fetch_add(1, Relaxed) % 199 == 198),
            has_jumped: false,
            has_fallen: false,
            has_waited: false,
            violations: 0.0,
        }
    }

    fn step(&mut self) {
        self.has_fallen = self.is_at_cliff() && !self.has_jumped;
        self.violations += f64::from(self.bell_rings() && !self.has_waited);
        (self.step, self.has_jumped, self.has_waited) = (self.step + 1, false, false);
    }

    fn is_over(&self) -> bool {
        self.step == STEPS || self.has_fallen
    }

    fn score(&self) -> f64 {
        self.score - 1000.0 * f64::from(self.has_fallen)
    }

    /// `won` is a fair coin, whatever a tree does.
    fn metrics(&self) -> Vec<f64> {
        vec![self.violations, self.random(1).round()]
    }
}

pub fn on<S: Simulation>(settings: &str) -> Experiment {
    let game = Arc::new(Simulated::<S>::new().unwrap());
    Experiment::new(Layers::parse(settings).unwrap(), &|_| Ok(game.clone())).unwrap()
}

pub fn parse(text: &str) -> Tree {
    Tree::parse(text, on::<Cliffs<1>>("").game.vocabulary()).unwrap()
}

/// How a tree does if every episode has a cliff.
pub fn at_cliffs(tree: &Tree) -> Score {
    score(&mut on::<Cliffs<1>>("").evaluator().unwrap(), tree, 1..=50).unwrap()
}
