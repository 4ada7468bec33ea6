//! The places that a tree can ask the way to.

use niwaki_platformer::{Feature, Kinds, Observation, SIGHT, cell};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::map::{Map, rows};
use super::search::Goal;
use super::{Link, Node};

/// How far back a path may lead, in columns: more than the longest dead end and its lead-in.
const MEMORY: i32 = 80;
/// The detour that is worth making to enter the upper lane of a dead end.
const ROOF_TOLL: u32 = 40;
/// A node this near the last known column is as good as one in it, unless a small detour gets there.
const NEAR_FRONTIER: i32 = 2;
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
    PotCannon,
}

impl Target {
    pub(super) const COUNT: usize = Target::PotCannon as usize + 1;

    /// Whether it moves on as the map grows.
    pub(super) fn is_frontier(self) -> bool {
        matches!(self, Target::RightMost | Target::AlongCoins)
    }

    /// The nodes of a column that have this target's feature, as a mask of their floors.
    #[inline(always)]
    pub(super) fn floors(self, map: &Map, column: i32) -> u16 {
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
                Target::Brick => under(known.rows(Feature::Brick)),
                Target::Question | Target::QuestionAhead => under(known.rows(Feature::Question)),
                Target::Item => {
                    known.rows(Feature::Coin) << 1
                        | if map.tall {
                            known.rows(Feature::Coin) << 2
                        } else {
                            0
                        }
                }
                Target::PowerUp => 0,
                Target::PotCannon => known.rows(Feature::PipeOrCannon),
                _ => u16::MAX,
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
    pub(super) fn may_be_in(self, map: &Map, column: i32) -> bool {
        let feature = match self {
            Target::Brick => Feature::Brick,
            Target::Question | Target::QuestionAhead => Feature::Question,
            Target::Item => Feature::Coin,
            Target::PotCannon => Feature::PipeOrCannon,
            _ => return self != Target::PowerUp,
        };
        map.column(column).rows(feature) != 0
    }
}

/// The right end of the known map.
pub(super) struct Frontier {
    column: i32,
    first: i32,
    /// Whether the player has yet to choose between the lanes of a dead end.
    avoids_roofs: bool,
    likes_coins: bool,
}

/// Whether a node lies under a slab: two or more rows of ground.
fn is_roofed(map: &Map, node: Node) -> bool {
    let known = map.column(node.column);
    let blocks = known.rows(Feature::Brick) | known.rows(Feature::Question);
    let ground = known.solid() & !blocks & (node.floor_bit() - 1);
    // The inside of a slab three rows thick can look like air.
    ground & (ground >> 1 | ground >> 2) != 0
}

impl Frontier {
    pub fn new(target: Target, map: &Map, start: Node) -> Frontier {
        let column = (start.column..map.width()).rfind(|&column| map.floors(column) != 0);
        Frontier {
            column: column.unwrap_or(start.column),
            first: start.column - MEMORY,
            avoids_roofs: !is_roofed(map, start),
            likes_coins: target == Target::AlongCoins,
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

    /// Of two lanes, the lower is the one that is walled up three times in four.
    fn toll(&self, map: &Map, node: Node) -> Option<u32> {
        let is_risky = || self.avoids_roofs && is_roofed(map, node);
        (node.column == self.column).then(|| if is_risky() { ROOF_TOLL } else { 0 })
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
    fn surcharge(&self, map: &Map, from: Node, link: Link) -> u32 {
        if !self.likes_coins {
            return 0;
        }
        let has_coin = Target::Item.floors(map, link.to.column) & link.to.floor_bit() != 0;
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
pub(super) struct Nearby {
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
            Target::Top | Target::Ground => {
                let row = if target == Target::Top {
                    rows(all).next()
                } else {
                    rows(all).last()
                }?;
                if row == start.row + 1 {
                    return None;
                }
                floors = floors.map(|floors| floors & 1 << row);
            }
            Target::LeftMost => {
                let leftmost = floors.iter().position(|&floors| floors != 0)?;
                floors[leftmost + 1..].fill(0);
            }
            Target::QuestionAhead => {
                floors[..SIGHT as usize].fill(0);
                floors[(SIGHT + AHEAD) as usize + 1..].fill(0);
                floors = floors.map(|floors| floors & start.floor_bit());
            }
            Target::Item | Target::PowerUp => {
                for (_, x, y) in seen.bodies().filter(|(kind, ..)| kind.is(Kinds::ITEMS)) {
                    // The first floor from the item down; an item that is still rising is in it.
                    let below = map.floors(cell(x)) & u16::MAX << cell(y).clamp(0, 15);
                    if let Some(floors) = floors.get_mut((cell(x) - first) as usize) {
                        *floors |= below & below.wrapping_neg();
                    }
                }
            }
            _ => {}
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

    fn toll(&self, _: &Map, node: Node) -> Option<u32> {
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
            Target::LeftMost => -node.column,
            Target::Top => -node.row,
            Target::Ground => node.row,
            _ => 0,
        }
    }
}
