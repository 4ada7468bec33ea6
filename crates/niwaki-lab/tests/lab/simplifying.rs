//! What the last part of a memetic search takes out of its result.

use niwaki_ge::Random;
use niwaki_lab::*;
use niwaki_play::{Registry, Simulation};

use crate::planning::evolved;

/// An episode starts with 100 to 200 points, by luck. Polishing wins so many thousandths of a point
/// if the gauge is high, and else loses them.
struct Workshop<const THOUSANDTHS: u32> {
    random: Random,
    gauge: f64,
    steps: u32,
    score: f64,
}

impl<const THOUSANDTHS: u32> Simulation for Workshop<THOUSANDTHS> {
    const NAME: &str = "Workshop";
    const DEFAULTS: &str = "search = 'memetic'";

    fn register(leaves: &mut Registry<Self>) {
        leaves.measure("Gauge", "a gauge", 0.0..=1.0, |it| it.gauge);
        leaves.action("Rest", "does nothing", |_| {});
        leaves.action("Polish", "wins or loses", |it| {
            it.score += (it.gauge - 0.5).signum() * f64::from(THOUSANDTHS) / 1000.0;
        });
    }

    fn start(seed: i64) -> Self {
        let mut random = Random::new(seed as u64, 0);
        Self {
            score: 100.0 + 100.0 * random.uniform(),
            gauge: random.uniform(),
            steps: 0,
            random,
        }
    }

    fn step(&mut self) {
        self.gauge = self.random.uniform();
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.steps >= 20
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn a_search_keeps_a_rule_only_if_its_gain_matters() {
    let settings = r#"evaluations = 3000
        start_from = "selector { sequence { (Gauge > 0.5) Polish } Rest }\n""#;
    // The rule wins on every seed in both games, but only a hundredth of a point in the second.
    let gain = |run: &Summary| Some(run.conclusion.as_ref()?.comparison?.gain);
    assert!(gain(&evolved::<Workshop<500>>(settings)).is_none_or(|it| it >= 0.0));
    let run = evolved::<Workshop<1>>(settings);
    assert!(gain(&run).unwrap() < 0.0);
    // What the search has dropped there was the user's, and so it comes back.
    assert!(run.pruned.to_string().contains("Gauge"));
}
