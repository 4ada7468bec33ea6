//! A search of the player's own movement, for ways that the graph lacks.
//!
//! It starts from a standstill on every node that can be reached, and tries keys a few ticks at a time.
//! A landing on a new platform is a *stunt*, and whatever the graph reaches from there is started from
//! too. States go first that are near the far side, by way of the open cells, and in little-tried cells.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use niwaki_platformer::{Keys, Motion, cell};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use super::failures::Failures;
use super::foresight::HORIZON;
use super::graph::{Link, LinkKind, Node};
use super::link_cache::LinkCache;
use super::links::is_take_off;
use super::map::{Map, rows};
use super::rollout::braking_distance;
use crate::side::{LEFT, RIGHT};

/// The columns that are searched, and how many of them lie before the wall.
const COLUMNS: usize = 80;
const BEFORE: i32 = 64;
/// Rows of sky above the level's 16.
const SKY: i32 = 4;
const ROWS: usize = 20;
/// The states that one search expands, which bounds the time of a decision.
const EFFORT: usize = 14_000;
/// How many ticks the same keys are held.
const MOVE: RangeInclusive<usize> = 2..=4;
/// The longest stunt: a run-up and a flight.
const MAX_TICKS: usize = 2 * HORIZON;
/// A way must lead further than this past the wall, and not just into a pit at its foot.
const GAIN: i32 = 2;
/// What a state's distance, and each of its ticks, counts against it, where each state in its cell counts 1.
const WEIGHTS: (u64, u64) = (32, 4);
/// Answers are kept for so many searches.
const MAX_KEPT: usize = 4096;
const FAR: u16 = u16::MAX;
/// Kinds of state in a square of four pixels: by speed, by vertical speed, and by stance.
const CLASSES: usize = 16 * 8 * 4;

/// Keys that lead from a standstill in the middle of one node to the platform of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stunt {
    pub from: Node,
    pub to: Node,
    keys: [Keys; MAX_TICKS],
    length: u8,
}

impl Stunt {
    pub fn keys(&self) -> &[Keys] {
        &self.keys[..self.length.into()]
    }

    pub fn link(&self) -> Link {
        let side = if self.to.column < self.from.column {
            -1
        } else {
            1
        };
        Link {
            to: self.to,
            kind: LinkKind::Stunt,
            side,
            rise: 0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Step {
    motion: Motion,
    parent: u32,
    keys: Keys,
    /// Ticks since the standstill.
    ticks: u8,
    kind: Option<Kind>,
}

/// A state's cell, and the number that it shares with those that are like it.
type Kind = (u16, u32);

/// The buffers of the search, and its earlier answers.
#[derive(Clone, Debug, Default)]
pub(super) struct StuntSearch {
    first: i32,
    /// For each column, the floors of the nodes that can be reached.
    reached: Vec<u16>,
    fresh: Vec<Node>,
    /// For each cell, the way to the far side, and how many states it has had.
    distances: Vec<u16>,
    visits: Vec<u16>,
    known: Vec<u64>,
    steps: Vec<Step>,
    queue: BinaryHeap<Reverse<u64>>,
    /// The stunts that the last search found.
    pub found: Vec<Stunt>,
    kept: FxHashMap<u128, Option<Box<[Stunt]>>>,
}

/// The graph, as one search sees it.
pub(super) struct Terrain<'a> {
    pub map: &'a Map,
    pub failures: &'a Failures,
    pub links: &'a mut LinkCache,
}

impl StuntSearch {
    /// Whether there is a way from `start` past the column `wall`. With `keeps`, the answer is kept.
    pub fn run(&mut self, terrain: &mut Terrain, start: Node, wall: i32, keeps: bool) -> bool {
        self.first = wall - BEFORE;
        self.reached.clear();
        self.reached.resize(COLUMNS, 0);
        self.fresh.clear();
        self.found.clear();
        if self.spread(terrain, start) > wall + GAIN {
            return true;
        }
        if !keeps {
            return self.search(terrain, wall);
        }
        let key = self.key(terrain, wall);
        if let Some(answer) = self.kept.get(&key) {
            self.found.extend(answer.iter().flatten());
            return answer.is_some();
        }
        let passes = self.search(terrain, wall);
        if self.kept.len() >= MAX_KEPT {
            self.kept.clear();
        }
        self.kept.insert(key, passes.then(|| self.found[..].into()));
        passes
    }

    /// A hash of all that the search reads.
    fn key(&self, Terrain { map, failures, .. }: &Terrain, wall: i32) -> u128 {
        let ends = failures
            .dropped()
            .chain(failures.stunts.iter().map(|it| (it.to, it.from)));
        let own = [wall as usize, usize::from(map.tall), failures.stunts.len()];
        let numbers = ends
            .flat_map(|(from, to)| [from.index(), to.index()])
            .chain(own);
        let numbers = numbers.chain(self.reached.iter().map(|&floors| floors.into()));
        let seed = numbers.fold(0, |seed, number| {
            xxh3_64_with_seed(&number.to_le_bytes(), seed)
        });
        xxh3_128_with_seed(map.outlines(self.first - COLUMNS as i32..map.width()), seed)
    }

    fn has(&self, node: Node) -> Option<bool> {
        Some(self.reached.get((node.column - self.first) as usize)? & node.floor_bit() != 0)
    }

    /// Marks what the graph reaches from `start`, lists that in `fresh`, and returns its last column.
    fn spread(
        &mut self,
        Terrain {
            map,
            failures,
            links,
        }: &mut Terrain,
        start: Node,
    ) -> i32 {
        let (mut next, mut furthest) = (self.fresh.len(), start.column);
        self.mark(start);
        while let Some(&node) = self.fresh.get(next) {
            (next, furthest) = (next + 1, furthest.max(node.column));
            failures
                .stunts_from(map, node)
                .for_each(|link| self.mark(link.to));
            for side in [LEFT, RIGHT] {
                if map.has(node.beside(side)) {
                    self.mark(node.beside(side));
                }
                if is_take_off(map, node, side) {
                    let leaps = links.leaps(map, node, side).iter();
                    leaps
                        .filter(|link| !failures.is_dropped(node, link.to))
                        .for_each(|link| self.mark(link.to));
                }
            }
        }
        furthest
    }

    fn mark(&mut self, node: Node) {
        if self.has(node) == Some(false) {
            self.reached[(node.column - self.first) as usize] |= node.floor_bit();
            self.fresh.push(node);
        }
    }

    fn cell_index(&self, column: i32, row: i32) -> Option<usize> {
        let (column, row) = ((column - self.first) as usize, (row + SKY) as usize);
        (column < COLUMNS && row < ROWS).then(|| column * ROWS + row)
    }

    /// Fills in each open cell's distance to a node past the wall. Climbing counts double.
    fn flood(&mut self, map: &Map, wall: i32) {
        self.distances.clear();
        self.distances.resize(COLUMNS * ROWS, FAR);
        self.queue.clear();
        for column in wall + GAIN + 1..map.width() {
            for floor in rows(map.floors(column)) {
                let cell = self.cell_index(column, floor - 1);
                self.queue.extend(cell.map(|cell| Reverse(cell as u64)));
            }
        }
        while let Some(Reverse(entry)) = self.queue.pop() {
            let (distance, index) = ((entry >> 32) as u16, entry as u32 as usize);
            if self.distances[index] != FAR {
                continue;
            }
            self.distances[index] = distance;
            let (column, row) = (
                self.first + (index / ROWS) as i32,
                (index % ROWS) as i32 - SKY,
            );
            for (column, row, cost) in [
                (column - 1, row, 1),
                (column + 1, row, 1),
                (column, row - 1, 1),
                (column, row + 1, 2),
            ] {
                let is_open = (0..map.width()).contains(&column)
                    && (row < 0 || u32::from(map.column(column).solid()) >> row & 1 == 0);
                if let Some(next) = self
                    .cell_index(column, row)
                    .filter(|&next| is_open && self.distances[next] == FAR)
                {
                    self.queue
                        .push(Reverse(u64::from(distance + cost) << 32 | next as u64));
                }
            }
        }
    }

    fn search(&mut self, terrain: &mut Terrain, wall: i32) -> bool {
        let mut map = terrain.map;
        self.flood(map, wall);
        self.steps.clear();
        self.visits.clear();
        self.visits.resize(COLUMNS * ROWS, 0);
        self.known.clear();
        self.known.resize(COLUMNS * ROWS * 16 * CLASSES / 64, 0);
        // In an order that does not depend on where the player stands.
        self.fresh.sort_unstable_by_key(|node| node.index());
        for _ in 0..EFFORT {
            while let Some(node) = self.fresh.pop() {
                let mut motion = Motion::new(node.x(), node.y(), map.tall);
                (motion.shape.on_ground, motion.shape.vy, motion.may_jump) = (true, 1e-8, true);
                let step = Step {
                    motion,
                    parent: 0,
                    keys: Keys::NONE,
                    ticks: 0,
                    kind: None,
                };
                self.offer(Step {
                    kind: self.kind(&motion),
                    ..step
                });
            }
            let Some(Reverse(entry)) = self.queue.pop() else {
                break;
            };
            let (parent, from) = (entry as u32, self.steps[entry as u32 as usize]);
            let Motion {
                shape, may_jump, ..
            } = from.motion;
            let jumps = if may_jump || shape.vy < -4.0 {
                &[Keys::NONE, Keys::JUMP][..]
            } else {
                &[Keys::NONE]
            };
            let third = if map.tall && shape.on_ground {
                Keys::DOWN
            } else {
                Keys::NONE
            };
            let ways = [third, Keys::RIGHT, Keys::LEFT];
            let ways = &ways[..if from.motion.is_ducking() && !shape.on_ground {
                1
            } else {
                3
            }];
            for keys in ways
                .iter()
                .flat_map(|&way| jumps.iter().map(move |&jump| way | jump | Keys::SPEED))
            {
                let mut step = Step {
                    parent,
                    keys,
                    ..from
                };
                // Keys are held until they have led to another kind of state.
                for tick in 1..=*MOVE.end() {
                    step.motion.advance(keys, &mut map);
                    step.ticks += 1;
                    if let Some(to) = self.new_footing(map, &step.motion) {
                        self.record(step, to);
                        if self.spread(terrain, to) > wall + GAIN {
                            return true;
                        }
                    }
                    if usize::from(step.ticks) >= MAX_TICKS {
                        break;
                    }
                    if tick >= *MOVE.start() {
                        step.kind = self.kind(&step.motion);
                        if step.kind != from.kind {
                            self.offer(step);
                            break;
                        }
                    }
                }
            }
        }
        self.found.clear();
        false
    }

    /// The node that the player stands on, if it is a new one and the player can stay on it.
    #[inline]
    fn new_footing(&self, map: &Map, motion: &Motion) -> Option<Node> {
        let shape = Some(motion.shape).filter(|shape| shape.on_ground)?;
        let node = map
            .node_under(shape.x, shape.y)
            .filter(|&node| self.has(node) == Some(false))?;
        let stop = shape.x + braking_distance(shape.vx) / 2.0;
        let is_wall = u32::from(map.column(cell(stop)).solid()) >> node.row & 1 != 0;
        (is_wall || map.node_under(stop, shape.y).is_some()).then_some(node)
    }

    fn record(&mut self, mut step: Step, to: Node) {
        let (mut keys, length) = ([Keys::NONE; MAX_TICKS], step.ticks);
        while step.ticks > 0 {
            let parent = self.steps[step.parent as usize];
            keys[parent.ticks.into()..step.ticks.into()].fill(step.keys);
            step = parent;
        }
        let from = Node::new(cell(step.motion.shape.x), cell(step.motion.shape.y));
        self.found.push(Stunt {
            from,
            to,
            keys,
            length,
        });
    }

    #[inline]
    fn kind(&self, motion: &Motion) -> Option<Kind> {
        let Motion {
            shape, may_jump, ..
        } = *motion;
        let (x, y) = ((shape.x / 4.0) as i32, (shape.y / 4.0 + 64.0) as i32 - 64);
        let index = self
            .cell_index(x >> 2, y >> 2)
            .filter(|&index| self.distances[index] != FAR)?;
        let speed = ((shape.vx + 10.0) / 1.4 + 0.5).clamp(0.0, 15.0) as u8 as usize;
        let rise = if shape.on_ground {
            7
        } else {
            ((shape.vy + 9.0) / 3.0).clamp(0.0, 6.0) as u8 as usize
        };
        let class =
            speed << 5 | rise << 2 | usize::from(may_jump) << 1 | usize::from(motion.is_ducking());
        Some((
            index as u16,
            ((index * 16 + ((x & 3) * 4 + (y & 3)) as usize) * CLASSES + class) as u32,
        ))
    }

    /// Queues a state, unless one like it has been.
    #[inline]
    fn offer(&mut self, step: Step) {
        let Some((index, bit)) = step
            .kind
            .map(|(index, bit)| (usize::from(index), bit as usize))
        else {
            return;
        };
        if self.known[bit / 64] >> (bit % 64) & 1 != 0 {
            return;
        }
        self.known[bit / 64] |= 1 << (bit % 64);
        self.visits[index] += 1;
        let priority = WEIGHTS.1 * u64::from(step.ticks)
            + WEIGHTS.0 * u64::from(self.distances[index])
            + u64::from(self.visits[index]);
        self.queue
            .push(Reverse(priority << 32 | self.steps.len() as u64));
        self.steps.push(step);
    }
}
