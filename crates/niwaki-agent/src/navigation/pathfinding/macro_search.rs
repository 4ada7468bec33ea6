//! A best-first search of the player's movement, for ways past a wall that the graph lacks.
//!
//! It starts from a standstill on every reachable node, and holds each combination of keys for a
//! few ticks. The keys that lead to a new platform are a *macro move*, and every node that the
//! graph reaches from there becomes a start too. States are discretised into classes, and each
//! class is expanded once. The queue prefers states that are near the far side of the wall, take
//! few ticks, and lie in cells with few earlier states.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use niwaki_platformer::{Keys, Motion, cell};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::navigation::graph::{
    LearnedLinks, LinkCache, MAX_MACRO_TICKS, MacroMove, Map, Node, REACH, is_take_off, rows,
};
use crate::navigation::steering::braking_distance;
use crate::senses::{LEFT, RIGHT};

/// The columns that are searched, and how many of them lie before the wall.
const COLUMNS: usize = 80;
const BEFORE: i32 = 64;
/// Rows of sky above the level's 16.
const SKY: i32 = 4;
const ROWS: usize = 20;
/// The states that one search expands, which bounds the time of a decision.
const MAX_EXPANSIONS: usize = 14_000;
/// How many ticks the same keys are held.
const HOLD_TICKS: RangeInclusive<usize> = 2..=4;

/// A way must lead further than this past the wall, and not just into a pit at its foot.
const MIN_PROGRESS: i32 = 2;
/// A state's priority is a weighted sum of its distance from the far side, its ticks, and the
/// number of states in its cell, which has weight 1. The lowest goes first.
const DISTANCE_WEIGHT: u64 = 32;
const TICK_WEIGHT: u64 = 4;
/// The most results in the cache.
const CACHE_CAPACITY: usize = 4096;
const UNREACHABLE: u16 = u16::MAX;
/// The classes of state in a square of four pixels: by speed, by vertical speed, and by stance.
const CLASSES: usize = 16 * 8 * 4;

#[derive(Clone, Copy, Debug)]
struct SearchState {
    motion: Motion,
    parent: u32,
    keys: Keys,
    /// Ticks since the standstill.
    ticks: u8,
    class: Option<StateClass>,
}

/// The index of a state's cell, and the index of its class.
type StateClass = (u16, u32);

/// The search, with its buffers and its cache of results.
#[derive(Clone, Debug, Default)]
pub(crate) struct MacroSearch {
    first: i32,
    /// For each column, the floors of the nodes that can be reached.
    reached: Vec<u16>,
    new_nodes: Vec<Node>,
    /// For each cell, its distance from the far side, and how many states have been in it.
    distances: Vec<u16>,
    visits: Vec<u16>,
    queued_classes: Vec<u64>,
    states: Vec<SearchState>,
    queue: BinaryHeap<Reverse<u64>>,
    /// The macro moves that the last search found.
    pub found: Vec<MacroMove>,
    cache: FxHashMap<u128, Option<Box<[MacroMove]>>>,
}

/// The graph, as one search sees it.
pub(crate) struct SearchGraph<'a> {
    pub map: &'a Map,
    pub learned: &'a LearnedLinks,
    pub links: &'a mut LinkCache,
}

impl MacroSearch {
    /// Whether there is a way from `start` past the column `wall`. With `uses_cache`, the result is
    /// cached.
    pub fn run(
        &mut self,
        graph: &mut SearchGraph,
        start: Node,
        wall: i32,
        uses_cache: bool,
    ) -> bool {
        self.first = wall - BEFORE;
        self.reached.clear();
        self.reached.resize(COLUMNS, 0);
        self.new_nodes.clear();
        self.found.clear();
        if self.mark_reachable(graph, start) > wall + MIN_PROGRESS {
            return true;
        }
        if !uses_cache {
            return self.search(graph, wall);
        }
        let key = self.key(graph, wall);
        if let Some(answer) = self.cache.get(&key) {
            self.found.extend(answer.iter().flatten());
            return answer.is_some();
        }
        let passes = self.search(graph, wall);
        if self.cache.len() >= CACHE_CAPACITY {
            self.cache.clear();
        }
        self.cache
            .insert(key, passes.then(|| self.found[..].into()));
        passes
    }

    /// A hash of all that the search reads.
    fn key(&self, SearchGraph { map, learned, .. }: &SearchGraph, wall: i32) -> u128 {
        let ends = learned
            .dropped()
            .chain(learned.macro_moves.iter().map(|it| (it.to, it.from)));
        let own = [
            wall as usize,
            usize::from(map.tall),
            learned.macro_moves.len(),
        ];
        let numbers = ends
            .flat_map(|(from, to)| [from.index(), to.index()])
            .chain(own);
        let numbers = numbers.chain(self.reached.iter().map(|&floors| floors.into()));
        let seed = numbers.fold(0, |seed, number| {
            xxh3_64_with_seed(&number.to_le_bytes(), seed)
        });
        xxh3_128_with_seed(map.outlines(self.first - REACH - 2..map.width()), seed)
    }

    fn has(&self, node: Node) -> Option<bool> {
        Some(self.reached.get((node.column - self.first) as usize)? & node.floor_bit() != 0)
    }

    /// Marks what the graph reaches from `start`, lists that in `new_nodes`, and returns its last column.
    fn mark_reachable(&mut self, graph: &mut SearchGraph, start: Node) -> i32 {
        let (map, learned, links) = (graph.map, graph.learned, &mut *graph.links);
        let (mut next, mut furthest) = (self.new_nodes.len(), start.column);
        self.mark(start);
        while let Some(&node) = self.new_nodes.get(next) {
            (next, furthest) = (next + 1, furthest.max(node.column));
            learned
                .macro_links_from(map, node)
                .for_each(|link| self.mark(link.to));
            for side in [LEFT, RIGHT] {
                if map.has(node.beside(side)) {
                    self.mark(node.beside(side));
                }
                if is_take_off(map, node, side) {
                    let leaps = links.leaps(map, node, side).iter();
                    leaps
                        .filter(|link| !learned.is_dropped(node, link.to))
                        .for_each(|link| self.mark(link.to));
                }
            }
        }
        furthest
    }

    fn mark(&mut self, node: Node) {
        if self.has(node) == Some(false) {
            self.reached[(node.column - self.first) as usize] |= node.floor_bit();
            self.new_nodes.push(node);
        }
    }

    fn cell_index(&self, column: i32, row: i32) -> Option<usize> {
        let (column, row) = ((column - self.first) as usize, (row + SKY) as usize);
        (column < COLUMNS && row < ROWS).then(|| column * ROWS + row)
    }

    /// Finds each open cell's distance to a node past the wall, by Dijkstra's algorithm. Climbing
    /// counts double.
    fn compute_distances(&mut self, map: &Map, wall: i32) {
        self.distances.clear();
        self.distances.resize(COLUMNS * ROWS, UNREACHABLE);
        self.queue.clear();
        for column in wall + MIN_PROGRESS + 1..map.width() {
            for floor in rows(map.floors(column)) {
                let cell = self.cell_index(column, floor - 1);
                self.queue.extend(cell.map(|cell| Reverse(cell as u64)));
            }
        }
        while let Some(Reverse(entry)) = self.queue.pop() {
            let (distance, index) = ((entry >> 32) as u16, entry as u32 as usize);
            if self.distances[index] != UNREACHABLE {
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
                let is_open =
                    (0..map.width()).contains(&column) && (row < 0 || !map.is_solid(column, row));
                if let Some(next) = self
                    .cell_index(column, row)
                    .filter(|&next| is_open && self.distances[next] == UNREACHABLE)
                {
                    self.queue
                        .push(Reverse(u64::from(distance + cost) << 32 | next as u64));
                }
            }
        }
    }

    fn search(&mut self, graph: &mut SearchGraph, wall: i32) -> bool {
        let mut map = graph.map;
        self.compute_distances(map, wall);
        self.states.clear();
        self.visits.clear();
        self.visits.resize(COLUMNS * ROWS, 0);
        self.queued_classes.clear();
        self.queued_classes
            .resize(COLUMNS * ROWS * 16 * CLASSES / 64, 0);
        // In an order that does not depend on where the player stands.
        self.new_nodes.sort_unstable_by_key(|node| node.index());
        for _ in 0..MAX_EXPANSIONS {
            while let Some(node) = self.new_nodes.pop() {
                let mut motion = Motion::new(node.x(), node.y(), map.tall);
                (motion.shape.on_ground, motion.shape.vy, motion.may_jump) = (true, 1e-8, true);
                self.enqueue(SearchState {
                    motion,
                    parent: 0,
                    keys: Keys::NONE,
                    ticks: 0,
                    class: self.class(&motion),
                });
            }
            let Some(Reverse(entry)) = self.queue.pop() else {
                break;
            };
            let (parent, from) = (entry as u32, self.states[entry as u32 as usize]);
            for keys in successor_keys(&from.motion, map.tall) {
                let mut state = SearchState {
                    parent,
                    keys,
                    ..from
                };
                // Keys are held until they lead to another class of state.
                for tick in 1..=*HOLD_TICKS.end() {
                    state.motion.advance(keys, &mut map);
                    state.ticks += 1;
                    if let Some(to) = self.new_landing(map, &state.motion) {
                        self.record(state, to);
                        if self.mark_reachable(graph, to) > wall + MIN_PROGRESS {
                            return true;
                        }
                    }
                    if usize::from(state.ticks) >= MAX_MACRO_TICKS {
                        break;
                    }
                    if tick >= *HOLD_TICKS.start() {
                        state.class = self.class(&state.motion);
                        if state.class != from.class {
                            self.enqueue(state);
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
    fn new_landing(&self, map: &Map, motion: &Motion) -> Option<Node> {
        let shape = Some(motion.shape).filter(|shape| shape.on_ground)?;
        let node = map
            .node_under(shape.x, shape.y)
            .filter(|&node| self.has(node) == Some(false))?;
        let stop = shape.x + braking_distance(shape.vx) / 2.0;
        let is_wall = map.is_solid(cell(stop), node.row);
        (is_wall || map.node_under(stop, shape.y).is_some()).then_some(node)
    }

    fn record(&mut self, mut state: SearchState, to: Node) {
        let (mut keys, length) = ([Keys::NONE; MAX_MACRO_TICKS], state.ticks);
        while state.ticks > 0 {
            let parent = self.states[state.parent as usize];
            keys[parent.ticks.into()..state.ticks.into()].fill(state.keys);
            state = parent;
        }
        let from = Node::new(cell(state.motion.shape.x), cell(state.motion.shape.y));
        self.found.push(MacroMove {
            from,
            to,
            keys,
            length,
        });
    }

    #[inline]
    fn class(&self, motion: &Motion) -> Option<StateClass> {
        let (shape, may_jump) = (motion.shape, motion.may_jump);
        let (x, y) = ((shape.x / 4.0) as i32, (shape.y / 4.0 + 64.0) as i32 - 64);
        let index = self
            .cell_index(x >> 2, y >> 2)
            .filter(|&index| self.distances[index] != UNREACHABLE)?;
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

    /// Queues a state, unless one of its class has been queued before.
    #[inline]
    fn enqueue(&mut self, state: SearchState) {
        let Some((index, bit)) = state
            .class
            .map(|(index, bit)| (usize::from(index), bit as usize))
        else {
            return;
        };
        if self.queued_classes[bit / 64] >> (bit % 64) & 1 != 0 {
            return;
        }
        self.queued_classes[bit / 64] |= 1 << (bit % 64);
        self.visits[index] += 1;
        let priority = TICK_WEIGHT * u64::from(state.ticks)
            + DISTANCE_WEIGHT * u64::from(self.distances[index])
            + u64::from(self.visits[index]);
        self.queue
            .push(Reverse(priority << 32 | self.states.len() as u64));
        self.states.push(state);
    }
}

/// The keys that are worth trying from a state.
#[inline]
fn successor_keys(motion: &Motion, is_tall: bool) -> impl Iterator<Item = Keys> + use<> {
    let shape = motion.shape;
    let can_rise = motion.may_jump || shape.vy < -4.0;
    let jumps = &[Keys::NONE, Keys::JUMP][..if can_rise { 2 } else { 1 }];
    let can_duck = is_tall && shape.on_ground;
    let neutral = if can_duck { Keys::DOWN } else { Keys::NONE };
    let can_steer = shape.on_ground || !motion.is_ducking();
    let directions = [neutral, Keys::RIGHT, Keys::LEFT].into_iter();
    (directions.take(if can_steer { 3 } else { 1 })).flat_map(move |direction| {
        jumps
            .iter()
            .map(move |&jump| direction | jump | Keys::SPEED)
    })
}
