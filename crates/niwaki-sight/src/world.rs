//! What a game declares of its things, its map and its moves.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The most kinds of a game.
pub const MAX_KINDS: usize = 32;
/// The most fields of a kind.
pub const MAX_FIELDS: usize = 16;
/// The most things that an agent can know of at once, besides the cells of its map.
pub const MAX_THINGS: usize = 100_000;
/// The most cells across or down all of the map that an agent sees in an episode.
pub const MAX_MAP_SIDE: usize = 1000;

/// How far from 0 an x or a y can be in a game with a map or moves.
pub const MAX_PLACE: f64 = 1e6;

/// The things that a game has, and how its player moves among them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct World {
    /// A kind's index here is its number.
    pub kinds: Vec<Kind>,
    /// Whether the game shows a map.
    pub has_map: bool,
    /// In a map of text, the kind that each character stands for; `None` is open ground.
    pub characters: BTreeMap<char, Option<usize>>,
    /// The actions that move the player, in the order of their names.
    pub moves: Vec<Step>,
}

/// A sort of thing that has a place, such as a coin or a wall.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Kind {
    /// What trees call it.
    pub name: String,
    /// The names of its things' fields.
    pub fields: Vec<String>,
    /// Whether no path crosses it.
    pub is_solid: bool,
    /// Whether a thing of it stays known until its cell is in sight without it.
    pub is_remembered: bool,
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (solid, remembered) = (
            self.is_solid.then_some("solid"),
            self.is_remembered.then_some("remembered"),
        );
        match Vec::from_iter(solid.into_iter().chain(remembered)).join(", ") {
            facts if facts.is_empty() => f.write_str(&self.name),
            facts => write!(f, "{} ({facts})", self.name),
        }
    }
}

/// An action that moves the player.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The action as a tree writes it, such as `Move(North)`.
    pub action: String,
    /// How far it goes right and down.
    pub by: [f64; 2],
}

/// A measure that follows from a [`View`](crate::View). Each number is that of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// The player's place along x (0) or y (1).
    Player(usize),
    /// How far the nearest thing is from the player along that axis.
    Offset(usize, usize),
    /// How far it is in a straight line.
    Distance(usize),
    /// The moves of the shortest known path to a thing.
    Steps(usize),
    /// A field of the nearest thing.
    Field(usize, usize),
}

impl World {
    /// Each measure that it gives, with its name in trees.
    pub fn properties(&self) -> Vec<(String, Property)> {
        let mut all = Vec::new();
        for (number, Kind { name, fields, .. }) in self.kinds.iter().enumerate() {
            let places = [
                ("X", Property::Offset(number, 0)),
                ("Y", Property::Offset(number, 1)),
                ("Distance", Property::Distance(number)),
                ("Steps", Property::Steps(number)),
            ];
            let places = places
                .into_iter()
                .take(3 + usize::from(!self.moves.is_empty()));
            let fields =
                (fields.iter().zip(0..)).map(|(it, at)| (&**it, Property::Field(number, at)));
            all.extend(
                places
                    .chain(fields)
                    .map(|(own, it)| (format!("{name}.{own}"), it)),
            );
        }
        let player = ["Player.X", "Player.Y"].into_iter().zip(0..);
        all.extend(player.map(|(name, axis)| (name.to_owned(), Property::Player(axis))));
        all
    }

    /// The axis along which no move goes, if there is one. Paths then lead to a thing's column or row.
    pub fn fixed_axis(&self) -> Option<usize> {
        (0..2).find(|&axis| self.moves.iter().all(|it| it.by[axis] == 0.0))
    }
}
