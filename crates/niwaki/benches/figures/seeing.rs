//! How fast trees decide among things and on maps.

use std::time::Instant;

use niwaki_bt::{Status, Tree};
use niwaki_play::{
    Action, Episode, Kind, MapSighting, Player, Registry, Simulated, Simulation, Thing,
    WorldBuilder,
};

use crate::process::{run, side_by_side};

const TICKS: usize = 2000;
const WAYS: [(&str, [f64; 2]); 4] = [
    ("North", [0.0, -1.0]),
    ("South", [0.0, 1.0]),
    ("West", [-1.0, 0.0]),
    ("East", [1.0, 0.0]),
];

/// Every tick asks nearly every rule, and searches the map twice: with and without `avoiding`.
const TREE: &str = "selector {
    sequence { (Grunt.Distance < 1) flee(Grunt) }
    sequence { any(Grunt, x: 0, y: 0) Move(North) }
    sequence { (count(Grunt, x: -2..2, y: -2..2) > 9) flee(Grunt) }
    sequence { (count(Wall, x: -1..1, y: -1..1) > 8) Move(South) }
    sequence { (change(Grunt.Distance) < -99) Move(West) }
    sequence { (Potion.Steps < 1) go_to(Potion) }
    sequence { (Coin.Steps < 1) go_to(Coin) }
    go_to(Coin, avoiding: Grunt)
    go_to(Potion)
    explore
}";

/// Pillars, and things at random places. A thing that the player reaches moves elsewhere.
struct Hall<const WIDTH: usize, const HEIGHT: usize, const THINGS: usize> {
    cells: Vec<u64>,
    things: Vec<[f64; 2]>,
    at: [f64; 2],
    random: usize,
    ticks: usize,
}

impl<const WIDTH: usize, const HEIGHT: usize, const THINGS: usize> Hall<WIDTH, HEIGHT, THINGS> {
    fn free_place(&mut self) -> [f64; 2] {
        loop {
            self.random = self.random * 48271 % 2_147_483_647;
            let cell = self.random % self.cells.len();
            if self.cells[cell] == MapSighting::OPEN {
                return [cell % WIDTH, cell / WIDTH].map(|it| it as f64);
            }
        }
    }
}

impl<const WIDTH: usize, const HEIGHT: usize, const THINGS: usize> Simulation
    for Hall<WIDTH, HEIGHT, THINGS>
{
    const NAME: &str = "hall";

    fn register(leaves: &mut Registry<Self>) {
        let kinds = [
            Kind::new("Coin"),
            Kind::new("Potion"),
            Kind::new("Grunt"),
            Kind::new("Wall").solid(),
        ];
        let world = kinds
            .into_iter()
            .fold(WorldBuilder::default().map(), WorldBuilder::kind);
        let world = WAYS
            .iter()
            .fold(world, |it, (way, by)| it.step(format!("Move({way})"), *by));
        leaves.world(world, |game, sighting| {
            (sighting.at, sighting.map.width) = (game.at, WIDTH);
            sighting.map.cells.extend(&game.cells);
            sighting.things.extend(
                game.things
                    .iter()
                    .enumerate()
                    .map(|(at, &[x, y])| (at % 3, Thing::at(x, y))),
            );
        });
        leaves.action_with(
            Action::new("Move", "").with_category("way", &WAYS.map(|it| it.0)),
            |game, way, _| {
                game.at = [0, 1].map(|axis| game.at[axis] + WAYS[way[0] as usize].1[axis]);
                Status::Acted
            },
        );
    }

    fn start(seed: i64) -> Self {
        let is_wall = |x: usize, y: usize| {
            x.is_multiple_of(WIDTH - 1) || y.is_multiple_of(HEIGHT - 1) || x % 4 == 2 && y % 3 == 2
        };
        let cell = |at| {
            if is_wall(at % WIDTH, at / WIDTH) {
                MapSighting::cell(3)
            } else {
                MapSighting::OPEN
            }
        };
        let mut hall = Self {
            cells: (0..WIDTH * HEIGHT).map(cell).collect(),
            things: Vec::new(),
            at: [1.0; 2],
            random: seed as usize,
            ticks: 0,
        };
        hall.things = (0..THINGS).map(|_| hall.free_place()).collect();
        hall
    }

    fn step(&mut self) {
        self.ticks += 1;
        if let Some(reached) = self.things.iter().position(|&it| it == self.at) {
            self.things[reached] = self.free_place();
        }
    }

    fn is_over(&self) -> bool {
        self.ticks == TICKS
    }

    fn score(&self) -> f64 {
        0.0
    }
}

/// The microseconds of a whole tick, with the game's own share.
fn tick_time<S: Simulation>() -> f64 {
    let mut evaluator = Simulated::<S>::new().unwrap().evaluator(1).unwrap();
    let player = Player::new(
        Tree::parse(TREE, evaluator.vocabulary()).unwrap(),
        evaluator.vocabulary(),
    )
    .unwrap();
    let rollouts = Vec::from_iter((1..=10).map(|seed| (&player, Episode { seed, case: 0 })));
    let start = Instant::now();
    evaluator.roll_out(&rollouts).unwrap();
    start.elapsed().as_secs_f64() * 1e6 / (rollouts.len() * TICKS) as f64
}

pub fn paths() {
    type Timer = fn() -> f64;
    let halls: [(&str, Timer); 3] = [
        ("32 × 20 with 30 things", tick_time::<Hall<32, 20, 30>>),
        ("100 × 64 with 30 things", tick_time::<Hall<100, 64, 30>>),
        ("32 × 20 with 300 things", tick_time::<Hall<32, 20, 300>>),
    ];
    for (hall, time) in halls.iter().zip(side_by_side(7, &halls, |it| it.1())) {
        println!("  {}: {time:.2} µs a tick", hall.0);
    }
}

pub fn raw() {
    let file = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../examples/platformer/raw.bt"
    );
    let lines = [
        format!("{file} --controller raw"),
        "RunRightSafe".to_owned(),
    ];
    let rates = side_by_side(15, &lines, |line| {
        let process = run(&format!("eval {line} --seeds 1-100 --threads 1"));
        process.result["ticks"].as_f64().unwrap() / process.seconds / 1e6
    });
    println!(
        "  {:.2} million ticks a second, {:.2} times RunRightSafe's",
        rates[0],
        rates[0] / rates[1]
    );
}
