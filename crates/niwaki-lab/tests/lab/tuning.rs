//! Control tasks whose answers are known, each with one trap that tuning has to avoid.

use niwaki_bt::{Span, Status};
use niwaki_ge::Random;
use niwaki_play::{Action, Registry, Simulation};

use crate::emitters::only;
use crate::planning::evolved;

const KINK: u8 = 0;
const SPRINT: u8 = 1;

/// It shows two random numbers, and takes one.
struct Dial<const TASK: u8> {
    random: Random,
    shown: [f64; 2],
    push: f64,
    /// The mean of its first hundred pushes.
    strain: f64,
    steps: u32,

    score: f64,
}

impl<const TASK: u8> Simulation for Dial<TASK> {
    const NAME: &str = "Dial";
    const DEFAULTS: &str = "search = 'memetic'\nevaluations = 1_000_000";

    fn register(leaves: &mut Registry<Self>) {
        leaves.measure("A", "it", -1.0..=1.0, |it| it.shown[0]);
        leaves.measure("B", "it", -1.0..=1.0, |it| it.shown[1]);
        let push = Action::new("Push", "it").with("force", Span::real(-1.0, 1.0));
        leaves.action_with(push, |it, numbers, _| {
            it.push = numbers[0];
            Status::Acted
        });
    }

    fn start(seed: i64) -> Self {
        let mut random = Random::new(seed as u64, 0);
        let shown = [(); 2].map(|()| 2.0 * random.uniform() - 1.0);
        Self {
            random,
            shown,
            push: 0.0,
            strain: 0.0,
            steps: 0,

            score: 0.0,
        }
    }

    fn step(&mut self) {
        let [a, b] = self.shown;
        self.score += match TASK {
            // The right push is `B` or its opposite, by the sign of `A`.
            KINK => -(self.push - a.signum() * b).abs(),
            // A push pays at once. From the hundredth step on, having pulled pays far more, and having pushed hard a little.
            _ if self.steps < 100 => {
                self.strain += self.push / 100.0;
                self.push
            }
            _ => f64::max(0.1 * self.strain, 0.6 - 2.0 * self.strain),
        };
        self.shown = [(); 2].map(|()| 2.0 * self.random.uniform() - 1.0);
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.steps == [10, 700][usize::from(TASK)]
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn dense_sums_branch_where_one_cannot_do() {
    let found = evolved::<Dial<KINK>>(&format!("total_steps = 200_000\n{}", only(&["dense"])));
    // The best single sum scores -5.
    assert!(found.test.mean() > -1.0, "{}", found.pruned);
}

#[test]
fn a_far_horizon_sees_what_an_early_gain_costs() {
    let found = evolved::<Dial<SPRINT>>(&format!("total_steps = 600_000\n{}", only(&["dense"])));
    // Pushing scores 160, and pulling 1,460.
    assert!(found.test.mean() > 1000.0, "{}", found.pruned);
}

/// A paddle scores in each step in which it is under a wandering ball. Ten more measures are noise.
struct Paddle {
    random: Random,
    /// The paddle's place, the ball's, and the noise.
    shown: [f64; 12],
    steps: u32,
    score: f64,
}

impl Simulation for Paddle {
    const NAME: &str = "Paddle";
    const DEFAULTS: &str = "search = 'memetic'\nevaluations = 2000";

    fn register(leaves: &mut Registry<Self>) {
        for index in 0..12 {
            leaves.measure(format!("M{index}"), "it", -1.0..=1.0, move |it| {
                it.shown[index]
            });
        }
        for (name, by) in [
            ("Stay", 0.0),
            ("Rest", 0.0),
            ("Left", -0.1),
            ("Look", 0.0),
            ("Right", 0.1),
        ] {
            leaves.action(name, "it", move |it| it.shown[0] += by);
        }
    }

    fn start(seed: i64) -> Self {
        let mut random = Random::new(seed as u64, 0);
        let shown = [(); 12].map(|()| 2.0 * random.uniform() - 1.0);
        Self {
            random,
            shown,
            steps: 0,
            score: 0.0,
        }
    }

    fn step(&mut self) {
        self.shown[1..]
            .iter_mut()
            .for_each(|it| *it += 0.1 * (self.random.uniform() - 0.5));
        self.score += f64::from((self.shown[0] - self.shown[1]).abs() < 0.15);
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.steps == 50
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn the_first_trees_steer_a_measure_toward_another() {
    let found = evolved::<Paddle>(&format!("restarts = false\n{}", only(&["random-trees"])));
    assert!(found.test.mean() > 40.0, "{}", found.pruned);
}
