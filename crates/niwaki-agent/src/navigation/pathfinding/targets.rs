//! The targets that a tree can request a path to, and the A* goals that stand for them.

use niwaki_platformer::{Feature, Kinds, Observation, SIGHT, cell};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::astar::Goal;
use crate::navigation::graph::{Link, Map, Node, rows};

use Target::*;

/// How far back a path may lead, in columns: more than the longest dead end and its lead-in.
pub(super) const MAX_BACKTRACK: i32 = 80;
/// The detour that is worth making to enter the upper lane of a dead end.
const ROOF_PENALTY: u32 = 40;
/// A node this near the last known column is as good as one in it, unless a small detour gets there.
pub(crate) const NEAR_FRONTIER: i32 = 2;
const SMALL_DETOUR: u32 = 24;
/// What a path along coins pays for each column in which it gets none.
const BARE_COLUMN: u32 = 20;
/// How far ahead a question block is still on the way.
const AHEAD: i32 = 4;
/// A block counts as overhead if it is at most this many rows above the floor.
const OVERHEAD: u32 = 5;
const IN_SIGHT: usize = 2 * SIGHT as usize + 1;

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    RightMost,
    LeftMost,
    Top,
    Ground,
    Brick,
    Question,
    Item,
    PowerUp,
    QuestionAhead,
    /// Rightmost, by a way that takes in coins.
    AlongCoins,
    /// A place that a predictive leaf has chosen, and only it can choose again.
    Detour,
    /// Stays last, for [`Target::COUNT`].
    PotCannon,
}

impl Target {
    pub(crate) const COUNT: usize = PotCannon as usize + 1;

    /// Whether it is the right end of the known map, and so moves as the map grows.
    pub(crate) fn is_frontier(self) -> bool {
        match self {
            RightMost | AlongCoins => true,
            LeftMost | Top | Ground | Brick | Question | Item | PowerUp | QuestionAhead
            | Detour | PotCannon => false,
        }
    }

    /// The nodes of a column that have this target's feature, as a mask of their floors.
    #[inline(always)]
    pub(crate) fn floors(self, map: &Map, column: i32) -> u16 {
        let known = map.column(column);
        let under = |mut blocks: u16| {
            (0..OVERHEAD).fold(0, |floors, _| {
                blocks <<= 1;
                let floors = floors | blocks;
                blocks &= !known.solid();
                floors
            })
        };
        map.floors(column)
            & match self {
                Brick => under(known.rows(Feature::Brick)),
                Question | QuestionAhead => under(known.rows(Feature::Question)),
                Item => map.floors_under_coins(column),
                PowerUp | Detour => 0,
                PotCannon => known.rows(Feature::PipeOrCannon),
                RightMost | AlongCoins | LeftMost | Top | Ground => u16::MAX,
            }
    }

    /// [`Target::floors`] of the columns in sight, from `first` on.
    fn floors_in_sight(self, map: &Map, first: i32) -> [u16; IN_SIGHT] {
        std::array::from_fn(|offset| match first + offset as i32 {
            column if self.may_be_in(map, column) => self.floors(map, column),
            _ => 0,
        })
    }

    /// A quick test, since most columns have none of the tiles that make a target.
    #[inline(always)]
    pub(crate) fn may_be_in(self, map: &Map, column: i32) -> bool {
        let feature = match self {
            Brick => Feature::Brick,
            Question | QuestionAhead => Feature::Question,
            Item => Feature::Coin,
            PotCannon => Feature::PipeOrCannon,
            PowerUp | Detour => return false,
            RightMost | AlongCoins | LeftMost | Top | Ground => return true,
        };
        map.column(column).rows(feature) != 0
    }
}

/// The right end of the known map.
pub(crate) struct Frontier {
    column: i32,
    first: i32,
    /// Whether the player has yet to choose between the lanes of a dead end.
    avoids_roofs: bool,
    likes_coins: bool,
}

/// Whether a node lies under a slab: two or more rows of ground.
fn is_roofed(map: &Map, node: Node) -> bool {
    let ground = map.ground(node.column) & (node.floor_bit() - 1);
    // The inside of a slab three rows thick can look like air.
    ground & (ground >> 1 | ground >> 2) != 0
}

impl Frontier {
    pub fn new(target: Target, map: &Map, start: Node) -> Frontier {
        let column = (start.column..map.width()).rfind(|&column| map.floors(column) != 0);
        Frontier {
            column: column.unwrap_or(start.column),
            first: start.column - MAX_BACKTRACK,
            avoids_roofs: !is_roofed(map, start),
            likes_coins: target == AlongCoins,
        }
    }

    /// The same, if the map ended at `column`.
    pub fn up_to(self, column: i32) -> Frontier {
        Frontier {
            column: self.column.min(column),
            ..self
        }
    }
}

impl Goal for Frontier {
    fn bounds(&self) -> (i32, i32) {
        (self.first, self.column)
    }

    fn columns(&self) -> (i32, i32) {
        (self.column, self.column)
    }

    /// Penalises the lower lane of a dead end, which is the closed one three times in four.
    fn terminal_cost(&self, map: &Map, node: Node, _: u32) -> Option<u32> {
        let is_risky = || self.avoids_roofs && is_roofed(map, node);
        (node.column == self.column).then(|| if is_risky() { ROOF_PENALTY } else { 0 })
    }

    fn fingerprint(&self, map: &Map, first: i32) -> u64 {
        let own = (self.column as u64) << 1 | u64::from(self.avoids_roofs);
        if !self.likes_coins {
            return own;
        }
        (first..=self.column).fold(own, |hash, column| {
            xxh3_64_with_seed(&map.column(column).rows(Feature::Coin).to_le_bytes(), hash)
        })
    }

    #[inline]
    fn extra_cost(&self, map: &Map, from: Node, link: Link) -> u32 {
        if !self.likes_coins {
            return 0;
        }
        let has_coin = Item.floors(map, link.to.column) & link.to.floor_bit() != 0;
        BARE_COLUMN * (link.to.column - from.column - i32::from(has_coin)).max(0) as u32
    }

    fn rank(&self, node: Node) -> i32 {
        node.column
    }

    /// The last columns in sight are often out of reach only until more is seen, so a node near
    /// them will do. That saves searching the whole map behind the player.
    fn settles(&self, best: Node, detour: u32) -> bool {
        best.column < self.column
            && best.column >= self.column - NEAR_FRONTIER
            && detour > SMALL_DETOUR + u32::from(self.likes_coins) * BARE_COLUMN * SIGHT as u32
    }
}

/// Any other target. It lies in sight, and so does the way there.
pub(crate) struct Nearby {
    target: Target,
    first: i32,
    /// For each column in sight, the floors of the nodes that are targets.
    floors: [u16; IN_SIGHT],
}

impl Nearby {
    /// `None` if there is no such target but the start.
    pub fn new(target: Target, map: &Map, start: Node, seen: &Observation<'_>) -> Option<Nearby> {
        let first = start.column - SIGHT;
        let mut floors = target.floors_in_sight(map, first);
        let all = floors.iter().fold(0, |all, floors| all | floors);
        match target {
            Top | Ground => {
                let row = if target == Top {
                    rows(all).next()
                } else {
                    rows(all).last()
                }?;
                if row == start.row + 1 {
                    return None;
                }
                floors = floors.map(|floors| floors & 1 << row);
            }
            LeftMost => {
                let leftmost = floors.iter().position(|&floors| floors != 0)?;
                floors[leftmost + 1..].fill(0);
            }
            QuestionAhead => {
                floors[..SIGHT as usize].fill(0);
                floors[(SIGHT + AHEAD) as usize + 1..].fill(0);
                floors = floors.map(|floors| floors & start.floor_bit());
            }
            Item | PowerUp => {
                for (_, x, y) in seen.bodies().filter(|(kind, ..)| kind.is(Kinds::ITEMS)) {
                    // The first floor from the item down; an item that is still rising is in it.
                    let below = map.floors(cell(x)) & u16::MAX << cell(y).clamp(0, 15);
                    if let Some(floors) = floors.get_mut((cell(x) - first) as usize) {
                        *floors |= below & below.wrapping_neg();
                    }
                }
            }
            RightMost | AlongCoins | Brick | Question | Detour | PotCannon => {}
        }
        floors[SIGHT as usize] &= !start.floor_bit();
        floors.iter().any(|&floors| floors != 0).then_some(Nearby {
            target,
            first,
            floors,
        })
    }
}

impl Goal for Nearby {
    fn bounds(&self) -> (i32, i32) {
        (self.first, self.first + 2 * SIGHT)
    }

    fn columns(&self) -> (i32, i32) {
        let column = |offset: Option<usize>| self.first + offset.unwrap_or(0) as i32;
        let any = |&floors: &u16| floors != 0;
        (
            column(self.floors.iter().position(any)),
            column(self.floors.iter().rposition(any)),
        )
    }

    fn terminal_cost(&self, _: &Map, node: Node, _: u32) -> Option<u32> {
        (self.floors[(node.column - self.first) as usize] & node.floor_bit() != 0).then_some(0)
    }

    fn fingerprint(&self, _: &Map, _: i32) -> u64 {
        xxh3_64_with_seed(
            self.floors.map(u16::to_le_bytes).as_flattened(),
            self.target as u64,
        )
    }

    fn rank(&self, node: Node) -> i32 {
        match self.target {
            LeftMost => -node.column,
            Top => -node.row,
            Ground => node.row,
            RightMost | AlongCoins | Brick | Question | Item | PowerUp | QuestionAhead | Detour
            | PotCannon => 0,
        }
    }
}
