//! The platformer's replay types, as earlier releases offered them here. They adapt
//! [`niwaki_platformer::art`] and [`niwaki_stage`], and nothing else in the crate uses them.

#![allow(deprecated)]

use niwaki_platformer::art;
use niwaki_stage::{self as stage, Stage};
use serde::Serialize;

use crate::replay::{Line, Timeline, indexed_gif};

/// A picture of the built-in sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[deprecated(note = "use `niwaki_platformer::art::Sprite`")]
pub struct Sprite(art::Sprite);

impl Sprite {
    /// The sprite with this name, if the sheet has one.
    pub fn named(name: &str) -> Option<Sprite> {
        art::Sprite::named(name).map(Sprite)
    }
}

/// A sprite in the level: the pixel under the middle of its feet, and whether it is mirrored
/// sideways (1) and upside down (2).
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[deprecated(note = "use `niwaki_platformer::art::Figure`")]
pub struct Figure(pub Sprite, pub i32, pub i32, pub u8);

/// What the screen shows.
#[derive(Clone, Debug, PartialEq)]
#[deprecated(note = "use `niwaki_platformer::art::Scene`")]
pub struct Scene {
    /// The screen's left edge in the level, in pixels.
    pub camera: i32,
    /// The level's height in cells.
    pub rows: i32,
    /// Whether the backdrop is dark.
    pub night: bool,
    /// The tiles of each column in view, from the top.
    pub tiles: Vec<(i32, Vec<Option<Sprite>>)>,
    /// What is drawn before the tiles.
    pub behind: Vec<Figure>,
    /// What is drawn after the tiles.
    pub figures: Vec<Figure>,
}

impl Scene {
    /// Draws it.
    pub fn picture(&self) -> Picture {
        Picture(self.to_art().picture())
    }

    /// Draws it on a screen of `width` pixels.
    pub fn panorama(&self, width: i32) -> Picture {
        Picture(self.to_art().panorama(width))
    }

    fn to_art(&self) -> art::Scene {
        let figure = |&Figure(sprite, x, y, flips): &_| art::Figure::new(sprite.0, x, y, flips);
        let column = |(column, tiles): &(i32, Vec<Option<Sprite>>)| {
            let tiles = tiles.iter().map(|tile| tile.map(|sprite| sprite.0));
            (*column, tiles.collect())
        };
        let mut scene = art::Scene::default();
        (scene.camera, scene.rows, scene.night) = (self.camera, self.rows, self.night);
        scene.tiles = self.tiles.iter().map(column).collect();
        scene.behind = self.behind.iter().map(figure).collect();
        scene.figures = self.figures.iter().map(figure).collect();
        scene
    }
}

/// A drawn [`Scene`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[deprecated(note = "use `niwaki_platformer::art::Picture`")]
pub struct Picture(art::Picture);

impl From<art::Picture> for Picture {
    fn from(picture: art::Picture) -> Picture {
        Picture(picture)
    }
}

impl Picture {
    /// Pixels in a row: 320 on a screen.
    pub fn width(&self) -> usize {
        self.0.width()
    }

    /// Rows of pixels: 240, or 256 for a level of 16 rows.
    pub fn height(&self) -> usize {
        self.0.height()
    }

    /// Red, green and blue of each pixel, row by row from the top.
    pub fn rgb(&self) -> Vec<u8> {
        self.0.rgb()
    }

    /// The picture as a PNG file.
    pub fn png(&self) -> Vec<u8> {
        self.0.png()
    }
}

/// A looping GIF of one level's scenes, `per_second` of them a second. Empty if there are none.
#[deprecated(note = "use `indexed_gif`, with the pictures of `niwaki_platformer::art`")]
pub fn animation(scenes: &[Scene], per_second: u32) -> Vec<u8> {
    let pictures = scenes.iter().map(|scene| scene.picture().0.into_indexed());
    indexed_gif(art::palette(), pictures, per_second)
}

/// A leaf that ran.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[deprecated(note = "use `niwaki_stage::Visit`")]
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
#[deprecated(note = "use `niwaki_stage::Visit`")]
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

/// What the player knows of a column.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[deprecated(note = "use `niwaki_stage::MapColumn`")]
pub struct Memory {
    /// Masks of the rows that were seen, that are solid, and that hold any obstacle.
    pub map: [u16; 3],
    /// The row of each node, with the cells that its links lead to, as offsets.
    pub nodes: Vec<(i32, Vec<(i32, i32)>)>,
}

/// The game at one tick, and what the tree made of it.
#[derive(Clone, Debug)]
#[deprecated(note = "use `niwaki_stage::Frame`")]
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

/// Consecutive ticks of an episode.
#[derive(Debug, Serialize)]
#[deprecated(note = "use a `Timeline` with a `niwaki_stage::Stage`")]
pub struct Replay {
    #[serde(flatten)]
    timeline: Timeline<stage::Visit>,
    #[serde(flatten)]
    stage: Stage,
}

impl Default for Replay {
    fn default() -> Replay {
        Replay::new("", Vec::new(), 0, 1)
    }
}

impl Replay {
    /// An empty recording that starts at tick `first`, and has `rate` ticks a second.
    pub fn new(title: &str, tree: Vec<Line>, first: u32, rate: u32) -> Replay {
        Replay {
            timeline: Timeline::new(title, tree, first as usize, rate),
            stage: Stage::default(),
        }
    }

    /// Adds the next tick.
    pub fn push(&mut self, moment: Moment) {
        self.push_with(moment, Vec::new());
    }

    /// Adds the next tick, with what each of its visits looked at beside its window.
    pub fn push_with(&mut self, moment: Moment, mut sights: Vec<Sight>) {
        sights.resize_with(moment.visits.len(), Sight::default);
        let visits = moment.visits.into_iter().zip(sights).map(|(old, sight)| {
            let mut visit = stage::Visit::new(old.node, old.leaf, old.answer);
            (visit.cells, visit.tracks, visit.value) = (sight.cells, sight.tracks, sight.value);
            visit.cells.extend(old.window);
            visit
        });
        self.timeline.push(visits);

        let column = |(column, Memory { map, nodes })| (column, stage::MapColumn::new(map, nodes));
        let mut frame = stage::Frame::default();
        frame.scene = moment.scene.to_art();
        (frame.cell, frame.keys, frame.tally) = (moment.cell, moment.keys, moment.tally);
        (frame.state, frame.hurt, frame.path) = (moment.state, moment.hurt, moment.path);
        frame.map = moment.memory.into_iter().map(column).collect();
        self.stage.push(frame);
    }

    /// A page that needs no other file.
    pub fn page(&self) -> String {
        (self.timeline).page(Stage::MARKUP, Stage::SCRIPT, &self.stage, art::sheet())
    }
}
