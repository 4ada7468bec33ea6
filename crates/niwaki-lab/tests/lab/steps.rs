//! What the memetic search learns from the steps of episodes, and not only from their scores.

use niwaki_bt::{Span, Status};
use niwaki_ge::Random;
use niwaki_play::{Action, Registry, Simulation};

use crate::planning::evolved;

/// Gauges that take new random values in every step.
struct Gauges {
    random: Random,
    values: [f64; 8],
    steps: u32,
}

impl Gauges {
    fn new(seed: i64) -> Self {
        let mut gauges = Self {
            random: Random::new(seed as u64, 0),
            values: [0.0; 8],
            steps: 0,
        };
        gauges.step();
        gauges
    }

    fn register<S: Simulation>(leaves: &mut Registry<S>, gauges: fn(&S) -> &Self) {
        for (index, name) in "ABCDEFGH".chars().enumerate() {
            leaves.measure(name, "a gauge", 0.0..=1.0, move |it| {
                gauges(it).values[index]
            });
        }
    }

    fn step(&mut self) {
        self.values = [(); 8].map(|()| self.random.uniform());
        self.steps += 1;
    }
}

/// Working pays 1, but ends the episode if three of the gauges are high at once.
struct Boiler {
    gauges: Gauges,
    has_burst: bool,
    score: f64,
}

impl Simulation for Boiler {
    const NAME: &str = "Boiler";
    const DEFAULTS: &str = "search = 'memetic'";

    fn register(leaves: &mut Registry<Self>) {
        Gauges::register(leaves, |it| &it.gauges);
        leaves.action("Vent", "is safe", |_| {});
        leaves.action("Work", "pays", |it| {
            it.has_burst = [1, 4, 6].iter().all(|&at| it.gauges.values[at] > 0.6);
            it.score += 1.0;
        });
    }

    fn start(seed: i64) -> Self {
        Self {
            gauges: Gauges::new(seed),
            has_burst: false,
            score: 0.0,
        }
    }

    fn step(&mut self) {
        self.gauges.step();
    }

    fn is_over(&self) -> bool {
        self.has_burst || self.gauges.steps > 60
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn a_rule_of_three_conditions_is_learned_in_most_runs() {
    // The best rule of two conditions scores 50.4, and the right one 56.2.
    let run = |seed| {
        evolved::<Boiler>(&format!(
            "total_steps = 400_000\nseed = {seed}\nwithout = 'tuning,dense'"
        ))
    };
    let runs = [1, 2, 3].map(run);
    let trees = Vec::from_iter(runs.iter().map(|it| it.pruned.to_string())).join("\n");
    assert!(
        runs.iter().filter(|it| it.test.mean() > 52.5).count() >= 2,
        "{trees}"
    );
    // A gauge is never negative, so a rule that asks for that would never act.
    let asks_for_negative = |tree: String| {
        "ABCDEFGH"
            .chars()
            .any(|it| tree.contains(&format!("({it} < -")))
    };
    assert!(
        !runs
            .iter()
            .any(|it| asks_for_negative(it.pruned.to_string()))
    );
}

const TRACKING_STEPS: u32 = 1000;

/// Each step costs by how far its two numbers are from two sums of gauges.
struct Tracking {
    gauges: Gauges,
    score: f64,
}

impl Simulation for Tracking {
    const NAME: &str = "Tracking";
    const DEFAULTS: &str = "search = 'memetic'";

    fn register(leaves: &mut Registry<Self>) {
        Gauges::register(leaves, |it| &it.gauges);
        let span = Span::real(-1.0, 1.0);
        let steer = Action::new("Steer", "steers")
            .with("x", span)
            .with("y", span);
        leaves.action_with(steer, |it, numbers, _| {
            let [a, b, c, d, ..] = it.gauges.values;
            it.score -= (numbers[0] - a + b).abs() + (numbers[1] - c + d).abs();
            Status::Acted
        });
    }

    fn start(seed: i64) -> Self {
        let mut gauges = Gauges::new(seed);
        gauges.values = [0.5; 8];
        Self { gauges, score: 0.0 }
    }

    fn step(&mut self) {
        self.gauges.step();
    }

    fn is_over(&self) -> bool {
        self.gauges.steps > TRACKING_STEPS
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn sums_are_tuned_on_the_beginnings_of_long_episodes() {
    let found = evolved::<Tracking>("total_steps = 600_000");
    let mean_length = found.steps / found.evaluations;
    assert!(
        mean_length < u64::from(TRACKING_STEPS) * 3 / 4,
        "{mean_length}"
    );
    // Steering straight ahead scores -667.
    assert!(found.test.mean() > -200.0, "{}", found.pruned);
}
