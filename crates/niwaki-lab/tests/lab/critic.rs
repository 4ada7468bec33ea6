//! The critic alone, on problems whose answers are known.

use niwaki_bt::{Status, Tree};
use niwaki_ge::Random;
use niwaki_lab::*;
use niwaki_play::{Action, Kind, Registry, Simulation, Thing, WorldBuilder};

use crate::emitters::{game, only};
use crate::planning::evolved;
use crate::toy::go_on;

/// Wasps fly at random. It pays to move away from one that is just two cells to the side, and to wait if none is.
struct Wasps {
    random: Random,
    wasps: [[f64; 2]; 2],
    steps: u32,
    score: f64,
}

impl Wasps {
    fn step_by(&mut self, step: f64) {
        let near = self
            .wasps
            .iter()
            .find(|it| it[0].abs() == 2.0 && it[1] == 0.0);
        self.score += f64::from(near.map_or(0.0, |it| -it[0].signum()) == step);
    }
}

impl Simulation for Wasps {
    const NAME: &str = "Wasps";
    const DEFAULTS: &str = "search = 'memetic'\ntotal_steps = 120_000";

    fn register(leaves: &mut Registry<Self>) {
        for (name, step) in [("Wait", 0.0), ("Left", -1.0), ("Right", 1.0)] {
            leaves.action(name, "it", move |it| it.step_by(step));
        }
        leaves.idle("Wait");
        let world = WorldBuilder::default()
            .kind(Kind::new("Wasp"))
            .step("Left", [-1.0, 0.0])
            .step("Right", [1.0, 0.0]);
        leaves.world(world, |it, seen| {
            seen.things
                .extend(it.wasps.map(|[x, y]| (0, Thing::at(x, y))))
        });
    }

    fn start(seed: i64) -> Self {
        Self {
            random: Random::new(seed as u64, 0),
            wasps: [[1.0; 2]; 2],
            steps: 0,
            score: 0.0,
        }
    }

    fn step(&mut self) {
        // They are never on both sides.
        let side = if self.random.chance(0.5) { 1.0 } else { -1.0 };
        self.wasps = [(); 2].map(|()| {
            [
                side * (1 + self.random.below(3)) as f64,
                self.random.below(3) as f64 - 1.0,
            ]
        });
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.steps == 20
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn it_finds_a_rule_and_its_mirror_image() {
    let found = evolved::<Wasps>(&only(&["critic"]));
    assert_eq!(found.test.mean(), 20.0, "{}", found.pruned);
    assert!(found.pruned.blocks().len() <= 3, "{}", found.pruned);
}

/// `Sow` costs a point and ripens in three steps. `Reap` fails until then, and then pays five.
#[derive(Default)]
struct Farm {
    age: Option<i32>,
    steps: u32,
    score: f64,
}

impl Simulation for Farm {
    const NAME: &str = "Farm";
    const DEFAULTS: &str = "search = 'memetic'\ntotal_steps = 120_000";

    fn register(leaves: &mut Registry<Self>) {
        leaves.whole("Age", "it", -1..=9, |it| it.age.map_or(-1, |it| it.min(9)));
        leaves.action("Wait", "it", |_| {});
        leaves.action("Sow", "it", |it| {
            (it.age, it.score) = (Some(0), it.score - 1.0)
        });
        leaves.action_with(
            Action::new("Reap", "it").one_step().fallible(),
            |it, _, _| {
                let is_ripe = it.age.take_if(|it| *it >= 3).is_some();
                it.score += 5.0 * f64::from(is_ripe);
                if is_ripe {
                    Status::Acted
                } else {
                    Status::Failure
                }
            },
        );
        leaves.idle("Wait");
    }

    fn start(_: i64) -> Self {
        Self::default()
    }

    fn step(&mut self) {
        (self.age, self.steps) = (self.age.map(|it| it + 1), self.steps + 1);
    }

    fn is_over(&self) -> bool {
        self.steps == 40
    }

    fn score(&self) -> f64 {
        self.score
    }
}

#[test]
fn it_finds_two_rules_of_which_neither_pays_alone() {
    let found = evolved::<Farm>(&only(&["critic"]));
    assert_eq!(found.test.mean(), 40.0, "{}", found.pruned);
}

#[test]
fn it_adds_what_a_given_tree_lacks() {
    let tree = "selector { sequence { (Age <= -1) Sow } sequence { (Age >= 7) Reap } Wait }";
    let tree = Tree::parse(tree, game::<Farm>().vocabulary()).unwrap();
    let settings = Layers::parse(&format!("threads = 1\n{}", only(&["critic"]))).unwrap();
    let experiment = Experiment::for_improving(settings, &|_| Ok(game::<Farm>())).unwrap();
    let found = experiment.improve(&tree, go_on).unwrap();
    assert_eq!(
        (found.before.mean(), found.after.mean()),
        (20.0, 40.0),
        "{}",
        found.diff
    );
}

/// A corridor whose far end pays once. Each cell needs the move that its sign shows, and any other leads a cell back.
struct Corridor {
    random: Random,
    sign: usize,
    cell: u32,
    steps: u32,
}

impl Corridor {
    const LENGTH: u32 = 6;
}

impl Simulation for Corridor {
    const NAME: &str = "Corridor";
    const DEFAULTS: &str = "search = 'memetic'\ntotal_steps = 300_000";

    fn register(leaves: &mut Registry<Self>) {
        leaves.whole("Cell", "it", 0..=6, |it| it.cell as i32);
        leaves.whole("Sign", "it", 0..=3, |it| it.sign as i32);
        for (sign, name) in ["Walk", "Duck", "Jump", "Swim"].into_iter().enumerate() {
            leaves.action(name, "it", move |it| {
                it.cell = if sign == it.sign {
                    it.cell + 1
                } else {
                    it.cell.saturating_sub(1)
                };
            });
        }
    }

    fn start(seed: i64) -> Self {
        Self {
            random: Random::new(seed as u64, 0),
            sign: 0,
            cell: 0,
            steps: 0,
        }
    }

    fn step(&mut self) {
        (self.sign, self.steps) = (self.random.below(4), self.steps + 1);
    }

    fn is_over(&self) -> bool {
        self.cell == Self::LENGTH || self.steps == 30
    }

    fn score(&self) -> f64 {
        f64::from(self.cell == Self::LENGTH)
    }
}

#[test]
fn it_learns_from_a_reward_that_random_play_seldom_meets() {
    let found = evolved::<Corridor>(&only(&["critic"]));
    assert!(found.test.mean() > 0.9, "{}", found.pruned);
}
