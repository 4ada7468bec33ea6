//! Evolves a tree that plays Snake: `cargo run --release --example snake -- runs/snake`.

use std::collections::VecDeque;
use std::error::Error;
use std::ops::ControlFlow;
use std::path::Path;

use niwaki::bt::{Call, Leaves, Runner, Status, Vocabulary};
use niwaki::lab::{self, Episode, Grammar, LocalEvaluator, Outcome, Settings, Task, TaskError};

const SIDE: i32 = 10;
const TICKS: u32 = 300;
/// Each way has three leaves. A way is a number of quarter turns to the right.
const WAYS: [(&str, usize); 3] = [("Ahead", 0), ("Right", 1), ("Left", 3)];
const STEPS: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

const GRAMMAR: &str = r#"
<tree>   ::= "selector { " <blocks> "}"
<blocks> ::= <GEXOMarker> <more>
<more>   ::= <block> <blocks> | <block> <blocks> | <go>
<block>  ::= "sequence { " [1:2]<when> <go> "} "
<when>   ::= <sense> " " | "non { " <sense> " } "
<sense>  ::= FoodAhead | FoodLeft | FoodRight | FreeAhead | FreeLeft | FreeRight
<go>     ::= "GoAhead " | "GoLeft " | "GoRight "
"#;

struct Game {
    /// Head first.
    snake: VecDeque<(i32, i32)>,
    heading: usize,
    food: (i32, i32),
}

impl Game {
    fn next_cell(&self, heading: usize) -> (i32, i32) {
        let ((x, y), (dx, dy)) = (self.snake[0], STEPS[heading]);
        (x + dx, y + dy)
    }

    fn is_free(&self, cell: (i32, i32)) -> bool {
        (0..SIDE).contains(&cell.0) && (0..SIDE).contains(&cell.1) && !self.snake.contains(&cell)
    }
}

impl Leaves for Game {
    /// Leaves are numbered in the order in which `Snake::new` declares them.
    fn run(&mut self, call: Call<'_>) -> Status {
        let heading = (self.heading + WAYS[call.leaf() / 3].1) % 4;
        let to_food = |(x, y): (i32, i32)| (x - self.food.0).abs() + (y - self.food.1).abs();
        match call.leaf() % 3 {
            0 => (to_food(self.next_cell(heading)) < to_food(self.snake[0])).into(),
            1 => self.is_free(self.next_cell(heading)).into(),
            _ => {
                self.heading = heading;
                Status::Acted
            }
        }
    }
}

struct Snake(Vocabulary);

impl Snake {
    fn new() -> Result<Snake, Box<dyn Error>> {
        let leaves = WAYS.iter().fold(Vocabulary::builder(), |leaves, (way, _)| {
            leaves
                .condition(
                    format!("Food{way}"),
                    "a step that way leads toward the food",
                )
                .condition(format!("Free{way}"), "a step that way is safe")
                .action(format!("Go{way}"), "steps that way")
        });
        Ok(Snake(leaves.build()?))
    }
}

impl Task for Snake {
    type Worker = ();

    fn vocabulary(&self) -> &Vocabulary {
        &self.0
    }

    /// Scores the food eaten. The seed decides where it appears.
    fn play(
        &self,
        (): &mut (),
        episode: Episode,
        runner: &mut Runner,
    ) -> Result<Outcome, TaskError> {
        let mut state = episode.seed as u64;
        let mut place_food = || {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            ((state >> 33) as i32 % SIDE, (state >> 48) as i32 % SIDE)
        };
        let mut game = Game {
            snake: [(SIDE / 2, SIDE / 2)].into(),
            heading: 0,
            food: place_food(),
        };
        for _ in 0..TICKS {
            runner.tick(&mut game);
            let head = game.next_cell(game.heading);
            if !game.is_free(head) {
                break;
            }
            game.snake.push_front(head);
            if head == game.food {
                game.food = place_food();
            } else {
                game.snake.pop_back();
            }
        }
        Ok(Outcome::new((game.snake.len() - 1) as f64))
    }
}

fn evolve(directory: &Path) -> Result<lab::Summary, Box<dyn Error>> {
    let settings = Settings::from_toml("population = 200\nevaluations = 36_000")?;
    let mut evaluator = LocalEvaluator::new(Snake::new()?, 0)?;
    let (grammar, go_on) = (Grammar::parse(GRAMMAR)?, |_| ControlFlow::Continue(()));
    Ok(lab::evolve(
        &settings,
        &(),
        &grammar,
        &mut evaluator,
        directory,
        go_on,
    )?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let directory = std::env::args().nth(1).unwrap_or("runs/snake".into());
    let summary = evolve(directory.as_ref())?;
    println!(
        "{}\n\neats {:.1} on unseen seeds",
        summary.pruned,
        summary.pruned_test.mean()
    );
    Ok(())
}

#[test]
fn the_snake_learns_to_eat() {
    let directory = tempfile::tempdir().unwrap();
    let eaten = evolve(directory.path()).unwrap().test.mean();
    assert!(eaten > 12.0, "{eaten}");
}
