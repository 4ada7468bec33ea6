//! Nodes, links, and the store that keeps each node's links until the map changes near it.

use serde::Serialize;

use super::arcs::MAX_RUN_UP;
use super::links::{REACH, find_leaps};
use super::map::Map;
use crate::leaves::Side;

/// A cell in which the player can stand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Node {
    /// Its column in the level.
    pub column: i32,
    /// The row of the player's feet.
    pub row: i32,
}

impl Node {
    pub(super) fn new(column: i32, row: i32) -> Node {
        Node { column, row }
    }

    pub(super) fn beside(self, columns: i32) -> Node {
        Node::new(self.column + columns, self.row)
    }

    /// The row of its floor, as a mask.
    #[inline]
    pub(super) fn floor_bit(self) -> u16 {
        (1u64 << ((self.row + 1) & 63)) as u16
    }

    /// Where a player stands who is in the middle of it.
    pub(super) fn x(self) -> f32 {
        (self.column * 16 + 8) as f32
    }

    pub(super) fn y(self) -> f32 {
        (self.row * 16 + 15) as f32
    }

    pub(super) fn index(self) -> usize {
        (self.column * 16 + self.row) as usize
    }

    pub(super) fn from_index(index: usize) -> Node {
        Node::new((index / 16) as i32, (index % 16) as i32)
    }
}

/// How the player gets along a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LinkKind {
    /// To the next node of a platform.
    #[default]
    Walk,
    /// Up to a node at most one column aside.
    Jump,
    /// Straight up through a hill top.
    VerticalJump,
    /// Down to a node one column aside.
    Fall,
    /// Through the air to a node two or more columns aside.
    FaithJump,
    /// Up through a brick, which may turn out not to break.
    BreakJump,
    /// Ducking through a passage one cell high.
    Slide,
    /// Against a wall, and off it to a node that is too high for one jump.
    WallJump,
}

/// A way to a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Link {
    /// Where it leads.
    pub to: Node,
    /// How.
    pub kind: LinkKind,
    /// The way that the player sets off.
    #[serde(skip)]
    pub(super) side: i8,
    /// The rows that its arc rises.
    #[serde(skip)]
    pub(super) rise: u8,
}

impl Link {
    pub(super) fn walk(from: Node, side: Side) -> Link {
        Link {
            to: from.beside(side),
            kind: LinkKind::Walk,
            side: side as i8,
            rise: 0,
        }
    }

    /// Twice the papers' cost, which keeps it whole.
    pub(super) fn cost(&self, from: Node) -> u32 {
        let per_cell = match self.kind {
            LinkKind::Walk | LinkKind::Fall => 2,
            LinkKind::Jump | LinkKind::VerticalJump | LinkKind::FaithJump => 3,
            LinkKind::BreakJump | LinkKind::Slide | LinkKind::WallJump => 6,
        };
        per_cell * (from.column.abs_diff(self.to.column) + from.row.abs_diff(self.to.row))
    }
}

/// A link is dropped after going wrong this often.
pub(super) const MAX_FAILURES: u8 = 3;
/// The follower tries take-offs this many columns around a link's node, so what it learns about
/// the link holds for those neighbours' too.
pub(super) const TAKE_OFF_RANGE: i32 = 3;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Failure {
    from: Node,
    to: Node,
    count: u8,
}

impl Failure {
    fn covers(&self, from: Node, to: Node) -> bool {
        self.to == to
            && self.from.row == from.row
            && (self.from.column - from.column).abs() <= TAKE_OFF_RANGE
    }
}

/// Links are found when a search first asks for them.
#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    /// For each column and side, the nodes whose links are up to date.
    fresh: Vec<[u16; 2]>,
    /// For each node and side, where its links are in `links`.
    places: Vec<[(u32, u32); 2]>,
    links: Vec<Link>,
    failures: Vec<Failure>,
}

/// Outdated links are swept away when the store holds this many.
const MAX_STORED: usize = 1 << 16;

impl Graph {
    /// Forgets all links and what has been learnt about them.
    pub fn reset(&mut self) {
        self.fresh.clear();
        self.links.clear();
        self.failures.clear();
    }

    /// Replaces what has been learnt about the links.
    pub fn set_failures(&mut self, failures: &[Failure]) {
        if self.failures != failures {
            self.reset();
            self.failures.extend_from_slice(failures);
        }
    }

    /// Forgets the links that may pass over these columns.
    pub fn invalidate(&mut self, (first, last): (i32, i32)) {
        let columns = self.fresh.iter_mut().take((last + REACH + 1) as usize);
        columns
            .skip((first - REACH).max(0) as usize)
            .for_each(|fresh| *fresh = [0; 2]);
    }

    /// The links from a node toward `side`, other than the walk.
    #[inline]
    pub fn leaps(&mut self, map: &Map, from: Node, side: Side) -> &[Link] {
        let (column, side_index) = (from.column as usize, usize::from(side > 0));
        if self
            .fresh
            .get(column)
            .is_none_or(|fresh| fresh[side_index] & from.floor_bit() == 0)
        {
            self.refresh(map, from, side);
        }
        let (first, end) = self.places[from.index()][side_index];
        &self.links[first as usize..end as usize]
    }

    #[inline(never)]
    fn refresh(&mut self, map: &Map, from: Node, side: Side) {
        if self.links.len() > MAX_STORED {
            self.links.clear();
            self.fresh.clear();
        }
        let width = map.width() as usize;
        if self.fresh.len() < width {
            self.fresh.resize(width, [0; 2]);
            let nodes = self.places.len().max(16 * width);
            self.places.resize(nodes, Default::default());
        }
        let first = self.links.len() as u32;
        find_leaps(map, from, side, |link| {
            if !self.is_dropped(from, link.to) {
                self.links.push(link);
            }
        });
        let side = usize::from(side > 0);
        self.places[from.index()][side] = (first, self.links.len() as u32);
        self.fresh[from.column as usize][side] |= from.floor_bit();
    }

    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// The ends of the links that have been dropped.
    pub fn dropped(&self) -> impl Iterator<Item = (Node, Node)> {
        self.failures
            .iter()
            .filter(|f| f.count >= MAX_FAILURES)
            .map(|f| (f.from, f.to))
    }

    pub fn is_dropped(&self, from: Node, to: Node) -> bool {
        self.failures
            .iter()
            .any(|f| f.count >= MAX_FAILURES && f.covers(from, to))
    }

    /// Notes that a link went wrong `count` more times.
    pub fn blame(&mut self, from: Node, to: Node, count: u8) {
        match self
            .failures
            .iter_mut()
            .find(|f| f.from == from && f.to == to)
        {
            Some(failure) => failure.count = (failure.count + count).min(MAX_FAILURES),
            None => self.failures.push(Failure { from, to, count }),
        }
        self.invalidate((from.column, from.column));
    }

    /// Gives the links near a changed block another chance.
    pub fn forgive(&mut self, (first, last): (i32, i32)) {
        let near = first - MAX_RUN_UP as i32..=last + MAX_RUN_UP as i32;
        self.failures
            .retain(|failure| !near.contains(&failure.to.column));
    }
}
