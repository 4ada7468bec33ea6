//! A* over the graph.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::failures::Failures;
use super::graph::{Link, Node};
use super::link_cache::LinkCache;
use super::links::is_take_off;
use super::map::Map;
use crate::side::{LEFT, RIGHT, Side};

/// What a search looks for. Costs are in [`Link::cost`]'s units.
pub(super) trait Goal {
    /// The first and last column that a path may use.
    fn bounds(&self) -> (i32, i32);

    /// The first and last column that holds a target.
    fn columns(&self) -> (i32, i32);

    /// If `node` is a target, what ending there adds to the `cost` of getting there.
    fn terminal_cost(&self, map: &Map, node: Node, cost: u32) -> Option<u32>;

    /// How good `node` is to settle for if no target can be reached; higher is better.
    fn rank(&self, node: Node) -> i32;

    /// A hash of whatever tells it from other goals with the same start, in the columns from `first` on.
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

/// What is left to do at a node. Finding a node's leaps is the dear part, and any leap costs more
/// than a straight walk, so each side's leaps wait in the queue until they could be of use.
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

/// The buffers of a search, kept for the next.
#[derive(Clone, Debug, Default)]
pub(super) struct AStar {
    /// Estimate, cost still to come, node and task, packed so that they sort in that order.
    queue: BinaryHeap<Reverse<u64>>,
    /// An entry that is kept out of the queue. It is mostly the next step of a walk, and next in line.
    front: Option<u64>,
    records: Vec<NodeRecord>,
    generation: u32,
    targets: (i32, i32),
    bounds: (i32, i32),
    /// The leftmost column from which the last search went on.
    pub leftmost: i32,
}

impl AStar {
    /// Returns the cheapest target, or else the best node that can be reached.
    #[inline(never)]
    pub fn run(
        &mut self,
        map: &Map,
        failures: &Failures,
        start: Node,
        goal: &impl Goal,
        links: &mut LinkCache,
    ) -> Node {
        self.begin(map, goal);
        self.reach(
            start.index(),
            Link {
                to: start,
                ..Link::default()
            },
            0,
        );
        let direct = self.remaining(start);
        let mut best = start;
        self.leftmost = start.column;
        while let Some(entry) = self.dequeue() {
            let (estimate, index) = ((entry >> 40) as u32, (entry >> 2) as usize & 0xff_ffff);
            let (node, cost) = (Node::from_index(index), self.records[index].cost);
            if goal.settles(best, estimate - direct) {
                break;
            }
            let side = match entry & 3 {
                ARRIVE => return node,
                _ if estimate > goal.max_cost() => continue,
                WALK if estimate > cost + self.remaining(node) => continue,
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
                    for link in failures.stunts_from(map, node) {
                        self.reach(index, link, cost + link.cost(node));
                    }
                    continue;
                }
                LEAP_RIGHT => RIGHT,
                _ => LEFT,
            };
            for &link in links.leaps(map, node, side) {
                if failures.is_dropped(node, link.to) {
                    continue;
                }
                self.reach(
                    index,
                    link,
                    cost + link.cost(node) + goal.extra_cost(map, node, link),
                );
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

    /// The cost of a walk to the targets' columns, which no path beats.
    #[inline]
    fn remaining(&self, node: Node) -> u32 {
        2 * (self.targets.0 - node.column)
            .max(node.column - self.targets.1)
            .max(0) as u32
    }

    #[inline(always)]
    fn expand(&mut self, map: &Map, node: Node, cost: u32, goal: &impl Goal, side: Side) {
        let remaining = self.remaining(node);
        let task = if side == RIGHT { LEAP_RIGHT } else { LEAP_LEFT };
        if map.has(node.beside(side)) {
            let link = Link::walk(node, side);
            self.reach(
                node.index(),
                link,
                cost + 2 + goal.extra_cost(map, node, link),
            );
        }
        if !is_take_off(map, node, side) {
            return;
        }
        // The least that a leap adds: a fall of one row. Away from the targets it also adds
        // the column that it loses; a vertical jump is found from the other side too.
        let leads_away = remaining > 0 && self.remaining(node.beside(side)) > remaining;
        let extra = if leads_away { 6 } else { 2 };
        self.enqueue(cost + remaining + extra, remaining, node.index(), task);
    }

    #[inline(always)]
    fn reach(&mut self, parent: usize, link: Link, cost: u32) {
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
            let remaining = self.remaining(link.to);
            self.enqueue(cost + remaining, remaining, link.to.index(), WALK);
        }
    }

    #[inline]
    fn enqueue(&mut self, estimate: u32, remaining: u32, index: usize, task: u64) {
        let order = u64::from(estimate) << 14 | u64::from(remaining.min(0x3fff));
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
