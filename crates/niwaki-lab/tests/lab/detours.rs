//! Detours, in games where a tree gets stuck without one.

use niwaki_ge::Random;
use niwaki_play::{Registry, Simulation};

use crate::emitters::only;
use crate::planning::evolved;

/// Each step of `Dig` pays until the pit is 20 deep. Only four steps of `Climb` in a row begin a new pit. Nothing shows the depth.
#[derive(Default)]
struct Pit {
    depth: u32,
    climbed: u32,
    steps: u32,
    score: f64,
}

impl Simulation for Pit {
    const NAME: &str = "Pit";
    const DEFAULTS: &str = "search = 'memetic'\nevaluations = 3000";

    fn register(leaves: &mut Registry<Self>) {
        leaves.condition("Raining", "it", |it| it.steps == 0);
        leaves.action("Dig", "it", |it| {
            it.score += f64::from(it.depth < 20);
            (it.depth, it.climbed) = (it.depth + 1, 0);
        });
        leaves.action("Climb", "it", |it| {
            it.climbed += 1;
            it.depth *= u32::from(it.climbed < 4);
        });
    }

    fn start(_: i64) -> Self {
        Self::default()
    }

    fn step(&mut self) {
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.steps == 200
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn a_detour_on_a_timer_gets_a_tree_out_of_a_state_that_it_cannot_see() {
    let edits = only(&["random-trees", "random-edits", "single-edits"]);
    let [with, without] =
        ["", "timers = false"].map(|it| evolved::<Pit>(&format!("{edits}\n{it}\nmemory = false")));
    assert!(
        with.test.mean() > 130.0 && without.test.mean() < 110.0,
        "{}\n{}",
        with.pruned,
        without.pruned
    );
}

/// Each step of `Run` pays, but here and there it meets a wall. Only four steps of `Back` in a row give the run-up to clear that.
struct Hurdles {
    random: Random,
    place: i32,
    is_blocked: bool,
    run_up: u32,
    steps: u32,
}

impl Simulation for Hurdles {
    const NAME: &str = "Hurdles";
    const DEFAULTS: &str = "search = 'memetic'\nevaluations = 6000";

    fn register(leaves: &mut Registry<Self>) {
        leaves.whole("Place", "it", 0..=200, |it| it.place);
        leaves.action("Run", "it", |it| {
            it.is_blocked &= std::mem::take(&mut it.run_up) < 4;
            it.place += i32::from(!it.is_blocked);
            it.is_blocked |= it.random.chance(0.03);
        });
        leaves.action("Back", "it", |it| it.run_up += 1);
    }

    fn start(seed: i64) -> Self {
        Self {
            random: Random::new(seed as u64, 0),
            place: 0,
            is_blocked: false,
            run_up: 0,
            steps: 0,
        }
    }

    fn step(&mut self) {
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.steps == 200
    }

    fn score(&self) -> f64 {
        self.place.into()
    }
}

#[test]
fn a_detour_waits_until_the_measure_that_shows_progress_has_stalled() {
    let edits = only(&["random-trees", "random-edits", "single-edits"]);
    let [with, without] =
        ["", "memory = false"].map(|it| evolved::<Hurdles>(&format!("{edits}\n{it}")));
    assert!(
        with.pruned
            .to_string()
            .contains("since(change(Place) >= 1)")
            && with.test.mean() > without.test.mean() + 20.0,
        "{}\n{}",
        with.pruned,
        without.pruned
    );
}
