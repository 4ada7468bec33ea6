//! Guards, in a game where an action is wasted if it is taken whenever it can be.

use niwaki_bt::{Status, Tree};
use niwaki_ge::Random;
use niwaki_lab::*;
use niwaki_play::{Action, Kind, Registry, Simulation, Thing, WorldBuilder};

use crate::emitters::{game, only};
use crate::toy::go_on;

/// Health drains, and each step alive pays. Three potions heal six points each, but never past ten.
struct Thirst {
    random: Random,
    health: i32,
    potions: i32,
    steps: u32,
}

impl Simulation for Thirst {
    const NAME: &str = "Thirst";
    const DEFAULTS: &str = "search = 'memetic'\nevaluations = 3000\nthreads = 1";

    fn register(leaves: &mut Registry<Self>) {
        leaves.whole("Health", "it", 0..=10, |it| it.health);
        leaves.whole("Potions", "it", 0..=3, |it| it.potions);
        // Its place changes more with a drink than health does, and says nothing of when to take one.
        leaves.world(
            WorldBuilder::default().kind(Kind::new("Bottle")),
            |it, seen| {
                let place = f64::from(it.potions);
                seen.things.push((0, Thing::at(place, place)));
            },
        );
        leaves.action("Walk", "it", |_| {});
        leaves.action_with(Action::new("Drink", "it").fallible(), |it, _, _| {
            if it.potions == 0 {
                return Status::Failure;
            }
            (it.health, it.potions) = ((it.health + 6).min(10), it.potions - 1);
            Status::Acted
        });
    }

    fn start(seed: i64) -> Self {
        let mut random = Random::new(seed as u64, 0);
        Self {
            health: 1 + random.below(10) as i32,
            random,
            potions: 3,
            steps: 0,
        }
    }

    fn step(&mut self) {
        self.health -= i32::from(self.random.chance(0.5));
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.health == 0
    }

    fn score(&self) -> f64 {
        self.steps.into()
    }
}

#[test]
fn single_edits_hold_back_an_action_that_is_wasted_when_it_is_taken_at_once() {
    let tree = Tree::parse("selector { Drink Walk }", game::<Thirst>().vocabulary()).unwrap();
    let settings = Layers::parse(&only(&["single-edits"])).unwrap();
    let experiment = Experiment::for_improving(settings, &|_| Ok(game::<Thirst>())).unwrap();
    let found = experiment.improve(&tree, go_on).unwrap();
    // Without any waste, it would live for 47 steps.
    assert!(
        found.before.mean() < 25.0 && found.after.mean() > 44.0,
        "{}",
        found.tree
    );
    assert!(
        found.tree.to_string().contains("(Health <= "),
        "{}",
        found.tree
    );
}
