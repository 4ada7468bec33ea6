//! Shows the Niwaki platformer in a replay page.
//!
//! `niwaki-report` makes the part of the page that every game shares: the tree, the timeline and the
//! controls. This crate has the rest. A [`Frames`] collects one [`Frame`] for each tick, and
//! [`Frames::SCRIPT`] draws them in the browser from the
//! [sprite sheet](niwaki_platformer::art::sheet()), with overlays for the agent's map, graph and
//! path and for the cells that each [`Visit`] read.

use std::collections::BTreeMap;

use niwaki_platformer::art::{Scene, Sprite};
use serde::Serialize;
use serde_json::json;

/// One call of a leaf, with what it inspected.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Visit {
    /// The node that called it: the leaf, or the sub-tree that it is in.
    pub node: usize,
    /// The leaf's name.
    pub leaf: &'static str,
    /// `success`, `failure` or `acted`.
    pub answer: &'static str,
    /// The rectangles that it read: first and last column and row, as offsets from the player.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<[i32; 4]>,
    /// The predicted trajectories that it read, in pixels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tracks: Vec<Vec<(i32, i32)>>,
    /// The player's own foreseen course, in pixels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub course: Vec<(i32, i32)>,
    /// The numbers that it compared.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
}

impl Visit {
    /// A call that inspected nothing.
    pub fn new(node: usize, leaf: &'static str, answer: &'static str) -> Visit {
        Visit {
            node,
            leaf,
            answer,
            ..Visit::default()
        }
    }
}

/// One column of the agent's map and navigation graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct MapColumn {
    map: [u16; 3],
    nodes: Vec<(i32, Vec<(i32, i32)>)>,
}

impl MapColumn {
    /// `map` has the masks of the rows that were seen, that are solid, and that hold any obstacle.
    /// `nodes` has the row of each node, with the offsets of the cells that its links lead to.
    pub fn new(map: [u16; 3], nodes: Vec<(i32, Vec<(i32, i32)>)>) -> MapColumn {
        MapColumn { map, nodes }
    }
}

/// The game and the agent at one tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// The screen.
    pub scene: Scene,
    /// The player's column and row.
    pub cell: (i32, i32),
    /// The [bits](niwaki_platformer::Keys::bits) of the keys that the tree chose.
    pub keys: u8,
    /// Score, seconds left, coins and kills.
    pub tally: [i64; 4],
    /// The player's mode, or at the end the outcome.
    pub state: String,
    /// Whether the player has just been hurt or killed.
    pub hurt: bool,
    /// The columns of the agent's map on and around the screen, each with its number.
    pub map: Vec<(i32, MapColumn)>,
    /// The cells of the path ahead.
    pub path: Vec<(i32, i32)>,
}

/// A value over time, stored only at the frames in which it changes.
#[derive(Debug, Default, Serialize)]
struct History<T>(Vec<(usize, T)>);

impl<T: PartialEq> History<T> {
    fn record(&mut self, frame: usize, value: T) {
        if self.0.last().is_none_or(|(_, last)| *last != value) {
            self.0.push((frame, value));
        }
    }
}

/// Consecutive frames of an episode. It serialises to the data that [`Frames::SCRIPT`] reads.
#[derive(Debug, Default, Serialize)]
pub struct Frames {
    /// The level's rows, the picture's height, and the backdrop.
    stage: (i32, i32, &'static str),
    frames: Vec<serde_json::Value>,
    /// The frames in which the player was hurt.
    hurts: Vec<usize>,
    state: History<String>,
    path: History<Vec<(i32, i32)>>,
    /// For each column, the sprite of each row, counted from 1. Air is 0.
    tiles: BTreeMap<i32, History<Vec<usize>>>,
    /// The agent's map, by column.
    memory: BTreeMap<i32, History<MapColumn>>,
    /// The key to the art.
    legend: Vec<(Sprite, &'static str)>,
}

/// The sprites that need explaining, and what the game and its leaves call them.
const LEGEND: [(&str, &str); 15] = [
    ("beetle", "goomba"),
    ("red-umbrella", "red koopa"),
    ("green-umbrella", "green koopa"),
    ("burr", "spiky, which cannot be stomped"),
    ("hornet", "bullet"),
    ("koi", "plant"),
    ("ball", "shell"),
    ("rice", "mushroom, which makes the player large"),
    ("tea", "flower, which gives fire"),
    ("ember", "fireball"),
    ("coin", "coin"),
    ("brick", "brick"),
    ("question", "question block"),
    ("cannon", "cannon"),
    ("barrel-top-left", "pipe"),
];

impl Frames {
    /// The stage's styles and elements.
    pub const MARKUP: &str = include_str!("stage.html");
    /// The script that draws the frames.
    pub const SCRIPT: &str = concat!(include_str!("screen.js"), include_str!("stage.js"));

    /// Adds the next tick.
    pub fn push(&mut self, frame: Frame) {
        let (now, scene) = (self.frames.len(), frame.scene);
        if self.legend.is_empty() {
            self.legend.extend(
                LEGEND
                    .iter()
                    .filter_map(|&(name, meaning)| Some((Sprite::named(name)?, meaning))),
            );
        }
        self.stage = (scene.rows, scene.height(), scene.backdrop());
        for (column, tiles) in scene.tiles {
            let number = |tile: &Option<Sprite>| tile.map_or(0, |sprite| sprite.index() + 1);
            let history = self.tiles.entry(column).or_default();
            history.record(now, tiles.iter().map(number).collect());
        }
        for (column, known) in frame.map {
            self.memory.entry(column).or_default().record(now, known);
        }
        self.state.record(now, frame.state);
        self.path.record(now, frame.path);
        self.hurts.extend(frame.hurt.then_some(now));
        self.frames.push(json!([
            scene.camera,
            scene.behind,
            scene.figures,
            frame.cell,
            frame.keys,
            frame.tally
        ]));
    }
}
