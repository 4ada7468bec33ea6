//! What an agent knows of the map and the things in one tick, for a replay to draw.

use niwaki_sight::{Area, View};
use serde::{Deserialize, Serialize};

/// A scene has the cells up to this far from the player, across and down.
const WINDOW: [i64; 2] = [48, 32];
/// It has no more things than this, and those are the nearest.
const MAX_THINGS: usize = 500;

/// What an agent knows in one tick, and what its tree asked about. Places are the game's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scene {
    /// The name of each kind.
    pub kinds: Vec<String>,
    /// The player's place.
    pub player: [f64; 2],
    /// The known cells around it, row by row: each with a bit for each kind, and whether it is only remembered.
    pub cells: Vec<([i32; 2], u32, bool)>,
    /// The kind and the place of each known thing, and whether it is only remembered.
    pub things: Vec<(usize, [f64; 2], bool)>,
    /// The boxes that were asked about, relative to the player, each with its kind and whether one was there.
    pub boxes: Vec<(usize, Area, bool)>,
    /// The places of the things that were measured or given to an action.
    pub meant: Vec<[f64; 2]>,
    /// The cells of the path that the player follows.
    pub path: Vec<[i64; 2]>,
}

impl Scene {
    pub(crate) fn of(view: &View) -> Self {
        let player = view.player();
        let window =
            [0, 1].map(|axis| [-1, 1].map(|side| player[axis] as i64 + side * WINDOW[axis]));
        let cells = view.cells([window[0][0], window[1][0]], [window[0][1], window[1][1]]);
        let mut things = Vec::from_iter(
            view.things()
                .map(|(kind, it, is_old)| (kind, it.at, is_old)),
        );
        let distance = |at: [f64; 2]| (at[0] - player[0]).hypot(at[1] - player[1]);
        things.sort_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
        things.truncate(MAX_THINGS);
        Self {
            kinds: view
                .world()
                .kinds
                .iter()
                .map(|it| it.name.clone())
                .collect(),
            cells: cells
                .map(|(cell, bits, is_old)| (cell.map(|it| it as i32), bits as u32, is_old))
                .collect(),
            player,
            things,
            ..Self::default()
        }
    }
}
