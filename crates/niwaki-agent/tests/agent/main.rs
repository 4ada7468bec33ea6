//! Trees playing the real game.

mod extended;
mod navigation;
mod predictive;
mod recordings;
mod state;
mod traps;

use niwaki_agent::{Agent, vocabulary};
use niwaki_bt::{Program, Runner, Tree};
use niwaki_platformer::{Level, Rules, Summary, World};

fn compile(tree: &str) -> Program {
    Program::compile(&Tree::parse(tree, vocabulary()).unwrap(), vocabulary()).unwrap()
}

/// Plays an episode to its end, and returns the keys too.
fn play(tree: &str, level: &Level, rules: Rules) -> (Summary, String) {
    let (mut runner, mut agent) = (Runner::new(&compile(tree)), Agent::default());
    let mut world = World::new(level, rules);
    let mut pressed = String::new();
    while world.outcome().is_none() {
        let keys = agent.act(&mut runner, &world.observe());
        pressed.push(keys.digit());
        world.step(keys);
    }
    (world.summary(), pressed)
}

/// A level from an indented picture, under an empty sky.
fn level(picture: &str) -> Level {
    let rows: Vec<&str> = picture.split_whitespace().collect();
    let sky = format!("{}\n", "-".repeat(rows[0].len())).repeat(15 - rows.len());
    Level::from_text(&(sky + &rows.join("\n"))).unwrap()
}

fn mirrored(picture: &str) -> String {
    let rows = picture
        .split_whitespace()
        .map(|row| row.chars().rev().collect::<String>() + "\n");
    rows.collect()
}
