//! Paths that leave the way right for coins, a power-up or an enemy, and lead back to it.

use niwaki_platformer::{Feature, Kind, Kinds, SIGHT, cell};

use super::Pilot;
use crate::navigation::astar::Goal;
use crate::navigation::graph::{Link, Node};
use crate::navigation::map::{Map, rows};
use crate::navigation::navigator::Navigator;
use crate::navigation::pathfinder::{Pathfinder, Query};
use crate::navigation::targets::{Frontier, NEAR_FRONTIER, Target};

/// The most targets of one search.
const MAX_SPOTS: usize = 40;
/// A place is given up when it has been set out for this often.
const MAX_TRIES: u8 = 6;
/// A search that found nothing is made again when the player has come this many columns.
const RETRY: i32 = 3;
/// The furthest that an errand may lead, in units of cost.
const MAX_COST: u32 = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Spot {
    node: Node,
    /// What ending there adds to the cost.
    penalty: u32,
    /// The most that getting there may cost.
    limit: u32,
    /// How many columns to walk on from there.
    sweep: i32,
}

/// A few nodes as the goal of a search that goes no further than it has to.
pub(super) struct Spots {
    all: [Spot; MAX_SPOTS],
    count: usize,
    start: Node,
    limit: u32,
    columns: (i32, i32),
    /// For each column modulo 32, floors that may be among them.
    floors: [u16; 32],
}

impl Spots {
    pub fn around(start: Node, limit: u32) -> Self {
        let (all, limit) = ([Spot::default(); MAX_SPOTS], limit.min(MAX_COST));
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
        self.push(Spot {
            node,
            penalty,
            limit: self.limit,
            sweep: 0,
        });
    }

    fn push(&mut self, spot: Spot) {
        let Node { column, row } = spot.node;
        let least = 2 * column.abs_diff(self.start.column)
            + if row < self.start.row { 3 } else { 2 } * row.abs_diff(self.start.row);
        if self.count < MAX_SPOTS && least <= spot.limit.min(self.limit) {
            (self.all[self.count], self.count) = (spot, self.count + 1);
            self.columns = (self.columns.0.min(column), self.columns.1.max(column));
            self.floors[column as usize % 32] |= spot.node.floor_bit();
        }
    }

    fn best_at(&self, node: Node, cost: u32) -> Option<&Spot> {
        let fitting = self.all[..self.count]
            .iter()
            .filter(|spot| spot.node == node && cost <= spot.limit.min(self.limit));
        fitting.min_by_key(|spot| spot.penalty)
    }

    /// Leaves the path to the best of them in the `finder`.
    fn find(
        &self,
        navigator: &Navigator,
        finder: &mut Pathfinder,
        start: Node,
    ) -> Option<(Spot, u32)> {
        if self.count == 0 {
            return None;
        }
        finder.search(&Query {
            map: &navigator.map,
            failures: &navigator.failures,
            start,
            goal: self,
        });
        let end = finder.found.last()?.to;
        let cost = finder.astar.cost(end);
        Some((*self.best_at(end, cost)?, cost))
    }

    /// The cost of the best of them, with its penalty.
    pub fn search(
        &self,
        navigator: &Navigator,
        finder: &mut Pathfinder,
        start: Node,
    ) -> Option<u32> {
        self.find(navigator, finder, start)
            .map(|(spot, cost)| cost + spot.penalty)
    }
}

impl Goal for Spots {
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
            .map(|spot| spot.penalty)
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
pub(super) struct Errands {
    /// That of the last errand.
    purpose: Purpose,
    /// For each purpose, the last search that found nothing: from where, how far, and at what price.
    in_vain: [Option<(Node, u32, u32)>; 3],
    /// How many power-ups there were then.
    items: usize,
    /// How often each place has been set out for.
    pub tries: Vec<(Node, u8)>,
}

impl Errands {
    pub fn is_given_up(&self, node: Node) -> bool {
        self.tries
            .iter()
            .rev()
            .any(|&(place, tries)| place == node && tries >= MAX_TRIES)
    }

    pub fn count(&mut self, node: Node, more: u8) {
        match self
            .tries
            .iter_mut()
            .rev()
            .find(|(place, _)| *place == node)
        {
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

impl Pilot<'_> {
    /// Keeps a path along the row of coins that suits best, of those within `limit` whose coins pay
    /// `price` points for each unit of detour. Rows further left come first, since the rest can wait.
    pub fn seek_coins(&mut self, limit: u32, price: u32) -> bool {
        let navigator = &*self.navigator;
        let has_coin =
            |link: &Link| coin_floors(&navigator.map, link.to.column) & link.to.floor_bit() != 0;
        if self.is_bound_for(Purpose::Coins)
            && navigator
                .route
                .is_some_and(|it| navigator.path[it.at..=it.goal].iter().rev().any(has_coin))
        {
            return true;
        }
        self.seek(Purpose::Coins, limit, price, |pilot, spots| {
            let (map, start) = (&*pilot.navigator.map, spots.start);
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
                        if allowed >= 0 && !pilot.foresight.errands.is_given_up(node) {
                            let penalty = (3 * (column - first)
                                + if sweep < 0 { 2 * length } else { 0 })
                                as u32;
                            spots.push(Spot {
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
        if std::mem::replace(&mut self.foresight.errands.items, count) != count {
            self.foresight.errands.in_vain[Purpose::PowerUp as usize] = None;
        }
        count > 0
            && (self.is_bound_near(Purpose::PowerUp, Kinds::ITEMS)
                || self.seek(Purpose::PowerUp, limit, 0, |pilot, spots| {
                    pilot
                        .bodies(Kinds::ITEMS)
                        .filter(|&node| !pilot.foresight.errands.is_given_up(node))
                        .for_each(|node| spots.add(node, 0));
                }))
    }

    /// Keeps a path to the nearest enemy or, failing that, to where one was born and will be again.
    pub fn seek_enemy(&mut self, limit: u32) -> bool {
        const CREATURES: Kinds = Kinds::ENEMIES.without(Kind::Shell).without(Kind::Bullet);
        let is_alone = self.bodies(CREATURES).next().is_none();
        if self.is_bound_near(Purpose::Enemy, CREATURES)
            || self.is_bound_for(Purpose::Enemy)
                && (is_alone || !self.foresight.ticks.is_multiple_of(16))
        {
            return true;
        }
        self.seek(Purpose::Enemy, limit, 0, |pilot, spots| {
            let (map, column) = (&*pilot.navigator.map, spots.start.column);
            let lairs = pilot
                .foresight
                .tracks
                .lairs
                .iter()
                .rev()
                .filter(|lair| (lair.column - column).abs() > SIGHT);
            let lairs = lairs.filter_map(|lair| node_below(map, lair.x(), lair.y() - 32.0));
            pilot.bodies(CREATURES).for_each(|node| spots.add(node, 0));
            lairs
                .filter(|&node| !pilot.foresight.errands.is_given_up(node))
                .for_each(|node| spots.add(node, 30));
        })
    }

    /// The nodes at which bodies of these kinds can be met. A plant is met on its pipe.
    fn bodies(&self, kinds: Kinds) -> impl Iterator<Item = Node> {
        let tracks = self
            .foresight
            .tracks
            .all
            .iter()
            .filter(move |track| track.is_foreseen && track.body.kind().is(kinds));
        tracks.filter_map(|track| {
            let ((x, y), shape) = (track.forecast[8], track.body.shape());
            match track.body.kind() {
                Kind::Plant => node_below(&self.navigator.map, shape.x, shape.y - 32.0),
                _ => node_below(&self.navigator.map, x, y),
            }
        })
    }

    /// Whether an errand for this purpose is under way, and its path still serves.
    fn is_bound_for(&self, purpose: Purpose) -> bool {
        let (navigator, (x, y)) = (&*self.navigator, self.seen.position());
        let Some(route) = navigator
            .route
            .filter(|_| self.foresight.errands.purpose == purpose && navigator.is_on_errand())
        else {
            return false;
        };
        if !self.is_free() {
            return true;
        }
        let (node, end) = (
            navigator.map.node_under(x, y),
            navigator.path[navigator.path.len() - 1].to,
        );
        let runs_out =
            navigator.map.width() > route.planned_on && (end.column - cell(x)).abs() < RETRY;
        !route.stale && !runs_out && navigator.path.iter().any(|link| Some(link.to) == node)
    }

    fn is_bound_near(&self, purpose: Purpose, kinds: Kinds) -> bool {
        let goal = self
            .navigator
            .route
            .filter(|_| self.is_bound_for(purpose))
            .map(|route| self.navigator.path[route.goal].to);
        goal.is_some_and(|goal| {
            self.bodies(kinds)
                .any(|node| node.row == goal.row && (node.column - goal.column).abs() <= 1)
        })
    }

    /// Sets out for the best of the spots that `list` gives, unless the way right is lost from there.
    fn seek(
        &mut self,
        purpose: Purpose,
        limit: u32,
        price: u32,
        list: impl Fn(&Self, &mut Spots),
    ) -> bool {
        let Some(start) = self.navigator.next_footing(self.seen) else {
            return false;
        };
        let is_known = |(from, far, dear): (Node, u32, u32)| {
            from.row == start.row
                && (from.column - start.column).abs() < RETRY
                && limit <= far
                && price >= dear
        };
        if self.foresight.errands.in_vain[purpose as usize].is_some_and(is_known) {
            return false;
        }
        let mut spots = Spots::around(start, limit);
        list(self, &mut spots);
        let found = spots.find(self.navigator, self.finder, start);
        let Some((spot, _)) = found.filter(|(spot, _)| spot.node != start || spot.sweep != 0)
        else {
            self.foresight.errands.in_vain[purpose as usize] = Some((start, limit, price));
            return false;
        };
        let (kept, navigator) = (self.navigator.path.len(), &mut *self.navigator);
        navigator.path.extend(&self.finder.found);
        let side = spot.sweep.signum();
        navigator.path.extend(
            (0..spot.sweep.abs()).map(|step| Link::walk(spot.node.beside(step * side), side)),
        );
        let (exit, goal) = (
            spot.node.beside(spot.sweep),
            navigator.path.len() - 1 - kept,
        );
        let frontier = Frontier::new(Target::RightMost, &navigator.map, start);
        let needed = self
            .foresight
            .wall
            .map_or(frontier.columns().0 - NEAR_FRONTIER, |wall| wall.column);
        if purpose != Purpose::Enemy || self.foresight.wall.is_none() {
            let query = Query {
                map: &navigator.map,
                failures: &navigator.failures,
                start: exit,
                goal: &frontier.up_to(needed + NEAR_FRONTIER),
            };
            self.finder.search(&query);
            if self
                .finder
                .found
                .last()
                .is_none_or(|link| link.to.column < needed)
            {
                navigator.path.truncate(kept);
                self.foresight.errands.count(spot.node, MAX_TRIES / 2);
                return false;
            }
            navigator.path.extend(&self.finder.found[1..]);
        }
        navigator.path.drain(..kept);
        navigator.set_out(Target::Errand, goal, self.seen);
        self.foresight.errands.purpose = purpose;
        self.foresight.errands.count(spot.node, 1);
        true
    }
}
