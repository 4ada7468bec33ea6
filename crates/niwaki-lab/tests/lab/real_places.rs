//! Boxes in a game whose player moves freely over a map of cells.

use niwaki_ge::Random;
use niwaki_play::{Kind, MapSighting, Registry, Simulation, WorldBuilder};

use crate::emitters::only;
use crate::planning::evolved;

const SIDE: usize = 5;

/// The player is somewhere in the middle cell. It pays to jump just if the second cell to its right is a wall.
struct Ledge {
    random: Random,
    at: [f64; 2],
    walls: [bool; SIDE * SIDE],
    steps: u32,
    score: f64,
}

impl Ledge {
    fn choose(&mut self, jumps: bool) {
        self.score += f64::from(jumps == self.walls[2 * SIDE + 4]);
    }

    fn shuffle(&mut self) {
        self.at = [(); 2].map(|()| 1.6 + 0.8 * self.random.uniform());
        self.walls = std::array::from_fn(|_| self.random.chance(0.5));
    }
}

impl Simulation for Ledge {
    const NAME: &str = "Ledge";
    const DEFAULTS: &str = "search = 'memetic'\ntotal_steps = 60_000";

    fn register(leaves: &mut Registry<Self>) {
        leaves.action("Walk", "it", |it| it.choose(false));
        leaves.action("Jump", "it", |it| it.choose(true));
        leaves.idle("Walk");
        let world = WorldBuilder::default().map().kind(Kind::new("Wall"));
        leaves.world(world, |it, seen| {
            let cell = |is_wall| [MapSighting::OPEN, MapSighting::cell(0)][usize::from(is_wall)];
            (seen.at, seen.map.width) = (it.at, SIDE);
            seen.map.cells = it.walls.map(cell).into();
        });
    }

    fn start(seed: i64) -> Self {
        let mut ledge = Self {
            random: Random::new(seed as u64, 0),
            at: [0.0; 2],
            walls: [false; SIDE * SIDE],
            steps: 0,
            score: 0.0,
        };
        ledge.shuffle();
        ledge
    }

    fn step(&mut self) {
        self.shuffle();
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
fn a_box_of_one_cell_holds_wherever_the_player_is_in_its_own() {
    let found = evolved::<Ledge>(&only(&["critic"]));
    assert_eq!(found.test.mean(), 20.0, "{}", found.pruned);
}
