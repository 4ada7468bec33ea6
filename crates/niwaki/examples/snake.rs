//! Snake, with all of Niwaki's commands: `cargo run --release --example snake -- evolve --out runs/snake`.

use std::collections::VecDeque;
use std::process::ExitCode;

use niwaki::lab::{Frame, Registry, Simulation};

const SIDE: i32 = 10;
const TICKS: u32 = 300;
/// A step east, south, west and north.
const STEPS: [Cell; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

type Cell = (i32, i32);

struct Snake {
    /// Head first.
    body: VecDeque<Cell>,
    heading: usize,
    food: Cell,
    /// The state of the generator that places the food.
    chance: u64,
    ticks_left: u32,
}

impl Snake {
    /// Where the head gets to after this many quarter turns to the right.
    fn ahead(&self, turns: usize) -> Cell {
        let ((x, y), (dx, dy)) = (self.body[0], STEPS[(self.heading + turns) % 4]);
        (x + dx, y + dy)
    }

    fn is_free(&self, cell: Cell) -> bool {
        (0..SIDE).contains(&cell.0) && (0..SIDE).contains(&cell.1) && !self.body.contains(&cell)
    }

    fn to_food(&self, (x, y): Cell) -> i32 {
        (x - self.food.0).abs() + (y - self.food.1).abs()
    }

    fn place_food(&mut self) {
        self.chance = (self.chance.wrapping_mul(6_364_136_223_846_793_005)).wrapping_add(1);
        self.food = (
            (self.chance >> 33) as i32 % SIDE,
            (self.chance >> 48) as i32 % SIDE,
        );
    }
}

impl Simulation for Snake {
    const NAME: &str = "Snake";
    const DEFAULTS: &str = "population = 200\nevaluations = 60_000";

    fn register(leaves: &mut Registry<Self>) {
        for (way, turns) in [("Ahead", 0), ("Right", 1), ("Left", 3)] {
            let nears = move |it: &Self| it.to_food(it.ahead(turns)) < it.to_food(it.body[0]);
            let is_safe = move |it: &Self| it.is_free(it.ahead(turns));
            let turn = move |it: &mut Self| it.heading = (it.heading + turns) % 4;
            leaves.condition(format!("Food{way}"), "that step nears the food", nears);
            leaves.condition(format!("Free{way}"), "that step is safe", is_safe);
            leaves.action(format!("Go{way}"), "steps that way", turn);
        }
        leaves.idle("GoAhead");
    }

    fn start(seed: i64) -> Self {
        let mut snake = Self {
            body: [(SIDE / 2, SIDE / 2)].into(),
            heading: 0,
            food: (0, 0),
            chance: seed as u64,
            ticks_left: TICKS,
        };
        snake.place_food();
        snake
    }

    fn step(&mut self) {
        let head = self.ahead(0);
        if !self.is_free(head) {
            self.ticks_left = 0;
            return;
        }
        self.ticks_left -= 1;
        self.body.push_front(head);
        if head == self.food {
            self.place_food();
        } else {
            self.body.pop_back();
        }
    }

    fn is_over(&self) -> bool {
        self.ticks_left == 0
    }

    /// The food that it has eaten.
    fn score(&self) -> f64 {
        (self.body.len() - 1) as f64
    }

    fn frame(&self) -> Option<Frame> {
        let cell = |cell| match self.body.iter().position(|&part| part == cell) {
            Some(0) => "@ ",
            Some(_) => "o ",
            None if cell == self.food => "* ",
            None => ". ",
        };
        let row = |y| (0..SIDE).map(|x| cell((x, y))).collect::<String>() + "\n";
        Some(Frame::Text((0..SIDE).map(row).collect()))
    }
}

fn main() -> ExitCode {
    niwaki::app::main::<Snake>()
}
