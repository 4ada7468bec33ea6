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

/// A spade and a treasure lie far apart in a field. The only reward is for digging at the treasure with the spade.
struct Field {
    at: [f64; 2],
    spade: Option<[f64; 2]>,
    treasure: [f64; 2],
    is_found: bool,
    steps: u32,
}

impl Simulation for Field {
    const NAME: &str = "Field";
    const DEFAULTS: &str = "search = 'memetic'\ntotal_steps = 300_000";

    fn register(leaves: &mut Registry<Self>) {
        let mut world = WorldBuilder::default()
            .kind(Kind::new("Spade"))
            .kind(Kind::new("Treasure"));
        let moves = [
            ("Left", -1, 0),
            ("Right", 1, 0),
            ("Up", 0, -1),
            ("Down", 0, 1),
        ];
        for (name, x, y) in moves {
            let [x, y] = [x, y].map(f64::from);
            leaves.action(name, "it", move |it| it.at = [it.at[0] + x, it.at[1] + y]);
            world = world.step(name, [x, y]);
        }
        leaves.action("Dig", "it", |it| {
            it.is_found = it.spade.is_none() && it.at == it.treasure;
        });
        leaves.world(world, |it, seen| {
            seen.at = it.at;
            seen.things
                .extend(it.spade.map(|[x, y]| (0, Thing::at(x, y))));
            seen.things
                .push((1, Thing::at(it.treasure[0], it.treasure[1])));
        });
    }

    fn start(seed: i64) -> Self {
        let mut random = Random::new(seed as u64, 0);
        let spade =
            [(); 2].map(|()| (4 + random.below(4)) as f64 * (random.uniform() - 0.5).signum());
        Self {
            at: [0.0; 2],
            spade: Some(spade),
            treasure: [-spade[1], spade[0]],
            is_found: false,
            steps: 0,
        }
    }

    fn step(&mut self) {
        self.spade.take_if(|it| *it == self.at);
        self.steps += 1;
    }

    fn is_over(&self) -> bool {
        self.is_found || self.steps == 100
    }

    fn score(&self) -> f64 {
        self.is_found.into()
    }
}

#[test]
fn it_explores_along_paths_where_single_steps_never_score() {
    let found = evolved::<Field>(&only(&["critic"]));
    assert_eq!(found.test.mean(), 1.0, "{}", found.pruned);
}
