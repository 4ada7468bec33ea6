//! A* search (Hart, Nilsson and Raphael, 1968) over the navigation graph.
//!
//! Nodes leave the queue in order of `f = g + h`. Here `g` is the cost from the start, and the
//! heuristic `h` is the cost of walking to the nearest column with a target, which never
//! overestimates. Ties go to the lower `h`. Expansion is partial: a node's walks are generated at
//! once, and its leaps only when the search reaches the least `f` that they can have.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::navigation::graph::{LearnedLinks, Link, LinkCache, LinkKind, Map, Node, is_take_off};
use crate::senses::{LEFT, RIGHT, Side};

/// What a search looks for. Costs are in [`Link::cost`]'s units.
pub(crate) trait Goal {
    /// The first and last column that a path may use.
    fn bounds(&self) -> (i32, i32);

    /// The first and last column that holds a target.
    fn columns(&self) -> (i32, i32);

    /// If `node` is a target, what ending there adds to the `cost` of getting there.
    fn terminal_cost(&self, map: &Map, node: Node, cost: u32) -> Option<u32>;

    /// How good `node` is to settle for if no target can be reached; higher is better.
    fn rank(&self, node: Node) -> i32;

    /// A hash that distinguishes it from other goals with the same start, in the columns from
    /// `first` on. It is part of the path cache's key.
    fn fingerprint(&self, map: &Map, first: i32) -> u64;

    /// What the goal adds to the cost of a link.
    fn extra_cost(&self, _map: &Map, _from: Node, _link: Link) -> u32 {
        0
    }

    /// No path may cost more.
    fn max_cost(&self) -> u32 {
        u32::MAX
    }

    /// Whether to settle for `best` once every path left makes a detour of this cost.
    fn settles(&self, _best: Node, _detour: u32) -> bool {
        false
    }
}

/// The task of a queue entry: to end the search at its node, or to generate the node's walks or its
/// leaps to one side. Finding leaps is expensive, and any leap costs more than a straight walk, so
/// they are queued separately.
const ARRIVE: u64 = 0;
const WALK: u64 = 1;
const LEAP_RIGHT: u64 = 2;
const LEAP_LEFT: u64 = 3;

#[derive(Clone, Copy, Debug, Default)]
struct NodeRecord {
    /// The search that wrote this.
    generation: u32,
    cost: u32,
    parent: u32,
    link: Link,
}

/// An A* search. Its buffers are reused by the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct AStar {
    /// The open set. An entry packs `f`, `h`, the node's index and the task, to sort in that order.
    queue: BinaryHeap<Reverse<u64>>,
    /// One entry that is kept out of the heap. It is usually the next step of a walk and the next
    /// to be taken, which saves a push and a pop.
    front: Option<u64>,
    records: Vec<NodeRecord>,
    generation: u32,
    targets: (i32, i32),
    bounds: (i32, i32),
    /// The leftmost column in which the last search expanded a node.
    pub leftmost: i32,
}

impl AStar {
    /// Returns the cheapest target, or else the best node that can be reached.
    #[inline(never)]
    pub fn run(
        &mut self,
        map: &Map,
        learned: &LearnedLinks,
        start: Node,
        goal: &impl Goal,
        links: &mut LinkCache,
    ) -> Node {
        self.begin(map, goal);
        self.relax(start.index(), Link::new(start, LinkKind::Walk, 0, 0), 0);
        let start_h = self.heuristic(start);
        let mut best = start;
        self.leftmost = start.column;
        while let Some(entry) = self.dequeue() {
            let (f, index) = ((entry >> 40) as u32, (entry >> 2) as usize & 0xff_ffff);
            let (node, cost) = (Node::from_index(index), self.records[index].cost);
            if goal.settles(best, f - start_h) {
                break;
            }
            let side = match entry & 3 {
                ARRIVE => return node,
                _ if f > goal.max_cost() => continue,
                WALK if f > cost + self.heuristic(node) => continue,
                WALK => {
                    if goal.rank(node) > goal.rank(best) {
                        best = node;
                    }
                    if let Some(terminal_cost) = goal.terminal_cost(map, node, cost) {
                        self.enqueue(cost + terminal_cost, 0, index, ARRIVE);
                    }
                    self.leftmost = self.leftmost.min(node.column);
                    self.expand(map, node, cost, goal, RIGHT);
                    self.expand(map, node, cost, goal, LEFT);
                    for link in learned.macro_links_from(map, node) {
                        self.relax(index, link, cost + link.cost(node));
                    }
                    continue;
                }
                LEAP_RIGHT => RIGHT,
                _ => LEFT,
            };
            for &link in links.leaps(map, node, side) {
                if learned.is_dropped(node, link.to) {
                    continue;
                }
                let link_cost = link.cost(node) + goal.extra_cost(map, node, link);
                self.relax(index, link, cost + link_cost);
            }
        }
        best
    }

    /// The cost of the way to a node that the last search reached.
    pub fn cost(&self, node: Node) -> u32 {
        self.records[node.index()].cost
    }

    /// Writes the way to a node that the last search reached. Its first link leads to the start.
    pub fn trace(&self, end: Node, path: &mut Vec<Link>) {
        path.clear();
        let mut index = end.index();
        loop {
            let record = &self.records[index];
            path.push(record.link);
            if record.cost == 0 {
                return path.reverse();
            }
            index = record.parent as usize;
        }
    }

    fn begin(&mut self, map: &Map, goal: &impl Goal) {
        self.queue.clear();
        self.front = None;
        self.generation = self.generation.checked_add(1).unwrap_or_else(|| {
            self.records.clear();
            1
        });
        if self.records.len() < 16 * map.width() as usize {
            self.records
                .resize(16 * map.width() as usize, NodeRecord::default());
        }
        (self.targets, self.bounds) = (goal.columns(), goal.bounds());
    }

    /// `h`: the cost of a walk to the targets' columns, which is a lower bound for any path.
    #[inline]
    fn heuristic(&self, node: Node) -> u32 {
        2 * (self.targets.0 - node.column)
            .max(node.column - self.targets.1)
            .max(0) as u32
    }

    #[inline(always)]
    fn expand(&mut self, map: &Map, node: Node, cost: u32, goal: &impl Goal, side: Side) {
        let h = self.heuristic(node);
        let task = if side == RIGHT { LEAP_RIGHT } else { LEAP_LEFT };
        if map.has(node.beside(side)) {
            let link = Link::walk(node, side);
            let link_cost = 2 + goal.extra_cost(map, node, link);
            self.relax(node.index(), link, cost + link_cost);
        }
        if !is_take_off(map, node, side) {
            return;
        }
        // The least that a leap adds: a fall of one row. Away from the targets it also adds
        // the column that it loses; a vertical jump is found from the other side too.
        let leads_away = h > 0 && self.heuristic(node.beside(side)) > h;
        let extra = if leads_away { 6 } else { 2 };
        self.enqueue(cost + h + extra, h, node.index(), task);
    }

    #[inline(always)]
    fn relax(&mut self, parent: usize, link: Link, cost: u32) {
        if !(self.bounds.0..=self.bounds.1).contains(&link.to.column) {
            return;
        }
        let record = &mut self.records[link.to.index()];
        if record.generation != self.generation || cost < record.cost {
            *record = NodeRecord {
                generation: self.generation,
                cost,
                parent: parent as u32,
                link,
            };
            let h = self.heuristic(link.to);
            self.enqueue(cost + h, h, link.to.index(), WALK);
        }
    }

    #[inline]
    fn enqueue(&mut self, f: u32, h: u32, index: usize, task: u64) {
        let order = u64::from(f) << 14 | u64::from(h.min(0x3fff));
        let entry = order << 26 | (index as u64) << 2 | task;
        match self.front {
            None => self.front = Some(entry),
            Some(front) => {
                self.front = Some(front.min(entry));
                self.queue.push(Reverse(front.max(entry)));
            }
        }
    }

    #[inline]
    fn dequeue(&mut self) -> Option<u64> {
        let Some(front) = self.front.take() else {
            return self.queue.pop().map(|entry| entry.0);
        };
        match self.queue.peek_mut() {
            Some(mut first) if first.0 < front => Some(std::mem::replace(&mut first.0, front)),
            _ => Some(front),
        }
    }
}
