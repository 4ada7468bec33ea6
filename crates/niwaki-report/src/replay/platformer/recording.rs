//! A recording, and the page that shows it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::art::ART;
use super::{Scene, Sprite};
use crate::replay::Line;
use crate::replay::document::document;
use crate::replay::timeline::Timeline;

/// A leaf that ran.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Visit {
    /// The node that called it: the leaf, or the sub-tree that it is in.
    pub node: usize,
    /// The leaf's name.
    pub leaf: &'static str,
    /// `success`, `failure` or `acted`.
    pub answer: &'static str,
    /// The first and last column and row that it read, as offsets from the player.
    pub window: Option<[i32; 4]>,
}

/// What a condition looked at.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Sight {
    /// Rectangles like a [`Visit`]'s window.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cells: Vec<[i32; 4]>,
    /// Foreseen positions, in pixels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tracks: Vec<Vec<(i32, i32)>>,
    /// The numbers that it compared.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
struct Look {
    node: usize,
    leaf: &'static str,
    answer: &'static str,
    #[serde(flatten)]
    sight: Sight,
}

/// What the player knows of a column.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Memory {
    /// Masks of the rows that were seen, that are solid, and that hold any obstacle.
    pub map: [u16; 3],
    /// The row of each node, with the cells that its links lead to, as offsets.
    pub nodes: Vec<(i32, Vec<(i32, i32)>)>,
}

/// The game at one tick, and what the tree made of it.
#[derive(Clone, Debug)]
pub struct Moment {
    /// The screen.
    pub scene: Scene,
    /// The player's column and row.
    pub cell: (i32, i32),
    /// The leaves that ran.
    pub visits: Vec<Visit>,
    /// The keys chosen: left 1, right 2, down 4, jump 8, speed 16.
    pub keys: u8,
    /// Score, seconds left, coins and kills.
    pub tally: [i64; 4],
    /// The player's mode, or at the end the outcome.
    pub state: String,
    /// Whether the player has just been hurt or killed.
    pub hurt: bool,
    /// The remembered columns around the screen.
    pub memory: Vec<(i32, Memory)>,
    /// The cells of the path ahead.
    pub path: Vec<(i32, i32)>,
}

/// A value, noted only at the moments when it changes.
#[derive(Debug, Default, Serialize)]
struct History<T>(Vec<(usize, T)>);

impl<T: PartialEq> History<T> {
    fn note(&mut self, moment: usize, value: T) {
        if self.0.last().is_none_or(|(_, last)| *last != value) {
            self.0.push((moment, value));
        }
    }
}

/// Consecutive ticks of an episode.
#[derive(Debug, Default, Serialize)]
pub struct Replay {
    #[serde(flatten)]
    timeline: Timeline<Look>,
    /// The level's rows, the picture's height, and the backdrop.
    stage: (i32, i32, &'static str),
    frames: Vec<serde_json::Value>,
    hurts: Vec<usize>,
    state: History<String>,
    path: History<Vec<(i32, i32)>>,
    /// Sprite numbers from 1; 0 is air.
    tiles: BTreeMap<i32, History<Vec<usize>>>,
    memory: BTreeMap<i32, History<Memory>>,
}

impl Replay {
    /// An empty recording that starts at tick `first`, and has `rate` ticks a second.
    pub fn new(title: &str, tree: Vec<Line>, first: u32, rate: u32) -> Replay {
        Replay {
            timeline: Timeline::new(title, tree, first as usize, rate),
            ..Replay::default()
        }
    }

    /// Adds the next tick.
    pub fn push(&mut self, moment: Moment) {
        self.push_with(moment, Vec::new());
    }

    /// Adds the next tick, with what each of its visits looked at beside its window.
    pub fn push_with(&mut self, moment: Moment, mut sights: Vec<Sight>) {
        sights.resize_with(moment.visits.len(), Sight::default);
        let (now, scene) = (self.frames.len(), moment.scene);
        self.stage = (scene.rows, scene.height(), scene.backdrop());
        for (column, tiles) in scene.tiles {
            let number = |tile: &Option<Sprite>| tile.map_or(0, |sprite| sprite.0 + 1);
            let history = self.tiles.entry(column).or_default();
            history.note(now, tiles.iter().map(number).collect());
        }
        for (column, memory) in moment.memory {
            self.memory.entry(column).or_default().note(now, memory);
        }
        self.state.note(now, moment.state);
        self.path.note(now, moment.path);
        self.hurts.extend(moment.hurt.then_some(now));
        let look = |(
            Visit {
                node,
                leaf,
                answer,
                window,
            },
            mut sight,
        ): (_, Sight)| {
            sight.cells.extend(window);
            Look {
                node,
                leaf,
                answer,
                sight,
            }
        };
        self.timeline
            .push(moment.visits.into_iter().zip(sights).map(look));
        self.frames.push(json!([
            scene.camera,
            scene.behind,
            scene.figures,
            moment.cell,
            moment.keys,
            moment.tally
        ]));
    }

    /// A page that needs no other file.
    pub fn page(&self) -> String {
        let script = concat!(include_str!("screen.js"), include_str!("stage.js"));
        document(include_str!("stage.html"), script, self, &*ART)
    }
}
