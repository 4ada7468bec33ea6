//! Detours: paths that leave the rightward route for coins, a power-up or an enemy, and then rejoin
//! it.

use niwaki_platformer::{Feature, Kind, Kinds, SIGHT, cell};

use super::LocalPlanner;
use super::tracks::CREATURES;
use crate::navigation::graph::{Link, Map, Node, rows};
use crate::navigation::navigator::Navigator;
use crate::navigation::pathfinding::{Frontier, Goal, NEAR_FRONTIER, Pathfinder, Target};

/// The most targets of one search.
const MAX_DESTINATIONS: usize = 40;
/// A destination is given up after this many attempts.
pub(super) const MAX_TRIES: u8 = 6;
/// A search that found nothing is made again when the player has come this many columns.
const RETRY_COLUMNS: i32 = 3;
/// The furthest that a detour may lead, in units of cost.
const MAX_COST: u32 = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Destination {
    node: Node,
    /// What ending there adds to the cost.
    penalty: u32,
    /// The most that getting there may cost.
    limit: u32,
    /// How many columns to walk on from there.
    sweep: i32,
}

/// An A* goal made of a few nodes, with a limit on the path's cost.
pub(super) struct Destinations {
    all: [Destination; MAX_DESTINATIONS],
    count: usize,
    start: Node,
    limit: u32,
    columns: (i32, i32),
    /// For each column modulo 32, floors that may be among them.
    floors: [u16; 32],
}

impl Destinations {
    pub fn around(start: Node, limit: u32) -> Self {
        let (all, limit) = (
            [Destination::default(); MAX_DESTINATIONS],
            limit.min(MAX_COST),
        );
        Self {
            all,
            count: 0,
            start,
            limit,
            columns: (i32::MAX, i32::MIN),
            floors: [0; 32],
        }
    }

    pub fn add(&mut self, node: Node, penalty: u32) {
        self.push(Destination {
            node,
            penalty,
            limit: self.limit,
            sweep: 0,
        });
    }

    fn push(&mut self, destination: Destination) {
        let Node { column, row } = destination.node;
        let least = 2 * column.abs_diff(self.start.column)
            + if row < self.start.row { 3 } else { 2 } * row.abs_diff(self.start.row);
        if self.count < MAX_DESTINATIONS && least <= destination.limit.min(self.limit) {
            (self.all[self.count], self.count) = (destination, self.count + 1);
            self.columns = (self.columns.0.min(column), self.columns.1.max(column));
            self.floors[column as usize % 32] |= destination.node.floor_bit();
        }
    }

    fn best_at(&self, node: Node, cost: u32) -> Option<&Destination> {
        let fitting = self.all[..self.count].iter().filter(|destination| {
            destination.node == node && cost <= destination.limit.min(self.limit)
        });
        fitting.min_by_key(|destination| destination.penalty)
    }

    /// Leaves the path to the best of them in the `finder`.
    fn find(&self, navigator: &Navigator, finder: &mut Pathfinder) -> Option<(Destination, u32)> {
        if self.count == 0 {
            return None;
        }
        navigator.search(finder, self.start, self);
        let end = finder.found.last()?.to;
        let cost = finder.astar.cost(end);
        Some((*self.best_at(end, cost)?, cost))
    }

    /// The cost of the best of them, with its penalty.
    pub fn least_cost(&self, navigator: &Navigator, finder: &mut Pathfinder) -> Option<u32> {
        self.find(navigator, finder)
            .map(|(destination, cost)| cost + destination.penalty)
    }
}

impl Goal for Destinations {
    fn bounds(&self) -> (i32, i32) {
        let reach = self.limit as i32 / 2;
        (self.start.column - reach, self.start.column + reach)
    }

    fn columns(&self) -> (i32, i32) {
        self.columns
    }

    #[inline]
    fn terminal_cost(&self, _: &Map, node: Node, cost: u32) -> Option<u32> {
        let may_be = self.floors[node.column as usize % 32] & node.floor_bit() != 0;
        may_be
            .then(|| self.best_at(node, cost))?
            .map(|destination| destination.penalty)
    }

    fn rank(&self, _: Node) -> i32 {
        0
    }

    fn max_cost(&self) -> u32 {
        self.limit
    }

    /// Its searches are not kept.
    fn fingerprint(&self, _: &Map, _: i32) -> u64 {
        0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Purpose {
    #[default]
    Coins,
    PowerUp,
    Enemy,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Detours {
    /// The purpose of the last detour.
    purpose: Purpose,
    /// For each purpose, the last search that found nothing: from where, how far, and at what price.
    failed_searches: [Option<(Node, u32, u32)>; 3],
    /// How many power-ups there were then.
    items: usize,
    /// The number of attempts at each destination.
    pub tries: Vec<(Node, u8)>,
}

impl Detours {
    pub fn is_given_up(&self, node: Node) -> bool {
        self.tries
            .iter()
            .rev()
            .any(|&(place, tries)| place == node && tries >= MAX_TRIES)
    }

    pub fn count(&mut self, node: Node, more: u8) {
        let mut latest_first = self.tries.iter_mut().rev();
        match latest_first.find(|(place, _)| *place == node) {
            Some((_, tries)) => *tries = tries.saturating_add(more),
            None => self.tries.push((node, more)),
        }
    }
}

/// The first node at or under a place.
fn node_below(map: &Map, x: f32, y: f32) -> Option<Node> {
    let floor = rows(map.floors(cell(x)) & u16::MAX << cell(y).clamp(0, 15)).next()?;
    Some(Node::new(cell(x), floor - 1))
}

/// The floors of the nodes from which a coin is got. A small player has to jump for some.
fn coin_floors(map: &Map, column: i32) -> u16 {
    let coins = map.column(column).rows(Feature::Coin);
    if coins == 0 {
        0
    } else {
        (coins << 1 | coins << 2) & map.floors(column)
    }
}

impl LocalPlanner<'_> {
    /// Keeps a path along the row of coins that suits best, of those within `limit` whose coins pay
    /// `price` points for each unit of detour. Rows further left come first, since the rest can wait.
    pub fn seek_coins(&mut self, limit: u32, price: u32) -> bool {
        let navigator = &*self.navigator;
        let has_coin =
            |link: &Link| coin_floors(&navigator.map, link.to.column) & link.to.floor_bit() != 0;
        if self.is_heading_for(Purpose::Coins)
            && navigator
                .route
                .is_some_and(|it| navigator.path[it.at..=it.goal].iter().rev().any(has_coin))
        {
            return true;
        }
        self.seek(Purpose::Coins, limit, price, |planner, destinations| {
            let (map, start) = (&*planner.navigator.map, destinations.start);
            let first = start.column - SIGHT.min(limit as i32 / 2);
            let mut before = 0;
            for column in first..=start.column + SIGHT {
                let floors = coin_floors(map, column);
                for floor in rows(floors & !std::mem::replace(&mut before, floors)) {
                    let length = (column..)
                        .take_while(|&next| coin_floors(map, next) >> floor & 1 != 0)
                        .count() as i32;
                    let left = Node::new(column, floor - 1);
                    for (node, sweep) in [(left, length - 1), (left.beside(length - 1), 1 - length)]
                    {
                        let exit = node.column + sweep;
                        let allowed = 16 * length / price.max(1) as i32 + 2 * (exit - start.column)
                            - 2 * sweep.abs();
                        if allowed >= 0 && !planner.predictor.detours.is_given_up(node) {
                            let penalty = (3 * (column - first)
                                + if sweep < 0 { 2 * length } else { 0 })
                                as u32;
                            destinations.push(Destination {
                                node,
                                penalty,
                                limit: allowed as u32,
                                sweep,
                            });
                        }
                    }
                }
            }
        })
    }

    /// Keeps a path to the nearest mushroom or flower, if it costs no more than `limit`.
    pub fn seek_power_up(&mut self, limit: u32) -> bool {
        let count = self.bodies(Kinds::ITEMS).count();
        if std::mem::replace(&mut self.predictor.detours.items, count) != count {
            self.predictor.detours.failed_searches[Purpose::PowerUp as usize] = None;
        }
        count > 0
            && (self.is_heading_near(Purpose::PowerUp, Kinds::ITEMS)
                || self.seek(Purpose::PowerUp, limit, 0, |planner, destinations| {
                    planner
                        .bodies(Kinds::ITEMS)
                        .filter(|&node| !planner.predictor.detours.is_given_up(node))
                        .for_each(|node| destinations.add(node, 0));
                }))
    }

    /// Keeps a path to the nearest enemy or, failing that, to where one spawned and will be again.
    pub fn seek_enemy(&mut self, limit: u32) -> bool {
        let is_alone = self.bodies(CREATURES).next().is_none();
        if self.is_heading_near(Purpose::Enemy, CREATURES)
            || self.is_heading_for(Purpose::Enemy)
                && (is_alone || !self.predictor.ticks.is_multiple_of(16))
        {
            return true;
        }
        self.seek(Purpose::Enemy, limit, 0, |planner, destinations| {
            let (map, column) = (&*planner.navigator.map, destinations.start.column);
            let spawns = planner.predictor.tracks.spawns.iter().rev();
            let spawns = spawns.filter(|spawn| (spawn.column - column).abs() > SIGHT);
            let spawns = spawns.filter_map(|spawn| node_below(map, spawn.x(), spawn.y() - 32.0));
            planner
                .bodies(CREATURES)
                .for_each(|node| destinations.add(node, 0));
            spawns
                .filter(|&node| !planner.predictor.detours.is_given_up(node))
                .for_each(|node| destinations.add(node, 30));
        })
    }

    /// The nodes at which bodies of these kinds can be met. A plant is met on its pipe.
    fn bodies(&self, kinds: Kinds) -> impl Iterator<Item = Node> {
        self.predictor.tracks.of(kinds).filter_map(|track| {
            let ((x, y), shape) = (track.forecast[8], track.body.shape());
            match track.body.kind() {
                Kind::Plant => node_below(&self.navigator.map, shape.x, shape.y - 32.0),
                _ => node_below(&self.navigator.map, x, y),
            }
        })
    }

    /// Whether a detour for this purpose is under way, and its path still serves.
    fn is_heading_for(&self, purpose: Purpose) -> bool {
        let (navigator, (x, y)) = (&*self.navigator, self.seen.position());
        let Some(route) = navigator
            .route
            .filter(|_| self.predictor.detours.purpose == purpose && navigator.is_on_detour())
        else {
            return false;
        };
        if !self.is_free() {
            return true;
        }
        let node = navigator.map.node_under(x, y);
        let end = navigator.path[navigator.path.len() - 1].to;
        let runs_out = navigator.map.width() > route.planned_on
            && (end.column - cell(x)).abs() < RETRY_COLUMNS;
        !route.stale && !runs_out && navigator.path.iter().any(|link| Some(link.to) == node)
    }

    fn is_heading_near(&self, purpose: Purpose, kinds: Kinds) -> bool {
        let goal = self
            .navigator
            .route
            .filter(|_| self.is_heading_for(purpose))
            .map(|route| self.navigator.path[route.goal].to);
        goal.is_some_and(|goal| {
            self.bodies(kinds)
                .any(|node| node.row == goal.row && (node.column - goal.column).abs() <= 1)
        })
    }

    /// Starts a detour to the best of the destinations that `list` gives, unless no path leads on
    /// to the right from there.
    fn seek(
        &mut self,
        purpose: Purpose,
        limit: u32,
        price: u32,
        list: impl Fn(&Self, &mut Destinations),
    ) -> bool {
        let Some(start) = self.navigator.start_node(self.seen) else {
            return false;
        };
        let is_known = |(from, old_limit, old_price): (Node, u32, u32)| {
            from.row == start.row
                && (from.column - start.column).abs() < RETRY_COLUMNS
                && limit <= old_limit
                && price >= old_price
        };
        if self.predictor.detours.failed_searches[purpose as usize].is_some_and(is_known) {
            return false;
        }
        let mut destinations = Destinations::around(start, limit);
        list(self, &mut destinations);
        let found = destinations.find(self.navigator, self.finder);
        let Some((destination, _)) =
            found.filter(|(destination, _)| destination.node != start || destination.sweep != 0)
        else {
            self.predictor.detours.failed_searches[purpose as usize] = Some((start, limit, price));
            return false;
        };
        let (kept, navigator) = (self.navigator.path.len(), &mut *self.navigator);
        navigator.path.extend(&self.finder.found);
        let side = destination.sweep.signum();
        navigator.path.extend(
            (0..destination.sweep.abs())
                .map(|step| Link::walk(destination.node.beside(step * side), side)),
        );
        let exit = destination.node.beside(destination.sweep);
        let goal = navigator.path.len() - 1 - kept;
        let frontier = Frontier::new(Target::RightMost, &navigator.map, start);
        let needed = self
            .predictor
            .wall
            .map_or(frontier.columns().0 - NEAR_FRONTIER, |wall| wall.column);
        if purpose != Purpose::Enemy || self.predictor.wall.is_none() {
            navigator.search(self.finder, exit, &frontier.up_to(needed + NEAR_FRONTIER));
            let end = self.finder.found.last();
            if end.is_none_or(|link| link.to.column < needed) {
                navigator.path.truncate(kept);
                self.predictor
                    .detours
                    .count(destination.node, MAX_TRIES / 2);
                return false;
            }
            navigator.path.extend(&self.finder.found[1..]);
        }
        navigator.path.drain(..kept);
        navigator.start_route(Target::Detour, goal, self.seen);
        self.predictor.detours.purpose = purpose;
        self.predictor.detours.count(destination.node, 1);
        true
    }
}
