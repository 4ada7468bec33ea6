//! Corrections to the graph that are learned in play: links that failed, and macro moves that were
//! found.

use niwaki_platformer::Keys;

use super::arcs::MAX_RUN_UP;
use super::map::Map;
use super::node::{Link, LinkKind, Node};
use crate::senses::{LEFT, RIGHT};

/// A link is dropped after going wrong this often.
pub(crate) const MAX_FAILURES: u8 = 3;
/// The follower tries take-offs this many columns around a link's node, so what it learns about
/// the link holds for those neighbours' too.
pub(crate) const TAKE_OFF_RANGE: i32 = 3;

/// The longest macro move, in ticks: a run-up and a flight.
pub(crate) const MAX_MACRO_TICKS: usize = 64;

/// Keys that lead from a standstill in the middle of one node to the platform of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MacroMove {
    pub from: Node,
    pub to: Node,
    pub keys: [Keys; MAX_MACRO_TICKS],
    pub length: u8,
}

impl MacroMove {
    pub fn keys(&self) -> &[Keys] {
        &self.keys[..self.length.into()]
    }

    fn link(&self) -> Link {
        let is_leftward = self.to.column < self.from.column;
        let side = if is_leftward { LEFT } else { RIGHT };
        Link::new(self.to, LinkKind::Stunt, side, 0)
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Failure {
    from: Node,
    to: Node,
    count: u8,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LearnedLinks {
    failed: Vec<Failure>,
    pub macro_moves: Vec<MacroMove>,
}

impl LearnedLinks {
    /// An empty one that reuses these allocations.
    pub fn recycled(&mut self) -> Self {
        self.clear();
        std::mem::take(self)
    }

    /// The ends of the links that have been dropped.
    pub fn dropped(&self) -> impl Iterator<Item = (Node, Node)> {
        self.failed
            .iter()
            .filter(|f| f.count >= MAX_FAILURES)
            .map(|f| (f.from, f.to))
    }

    #[inline]
    pub fn is_dropped(&self, from: Node, to: Node) -> bool {
        self.dropped().any(|(start, end)| {
            end == to
                && start.row == from.row
                && (start.column - from.column).abs() <= TAKE_OFF_RANGE
        })
    }

    /// The macro moves from a node, as links. Those whose end is no longer a node of the map are
    /// left out.
    #[inline]
    pub fn macro_links_from(&self, map: &Map, from: Node) -> impl Iterator<Item = Link> {
        self.macro_moves
            .iter()
            .filter(move |macro_move| macro_move.from == from && map.has(macro_move.to))
            .map(MacroMove::link)
    }

    pub fn clear(&mut self) {
        self.failed.clear();
        self.macro_moves.clear();
    }

    /// Notes that a link went wrong `count` more times.
    pub fn record(&mut self, from: Node, to: Node, count: u8) {
        match self
            .failed
            .iter_mut()
            .find(|f| f.from == from && f.to == to)
        {
            Some(failure) => failure.count = (failure.count + count).min(MAX_FAILURES),
            None => self.failed.push(Failure { from, to, count }),
        }
    }

    /// Gives the links near a changed block another chance.
    pub fn forget_near(&mut self, (first, last): (i32, i32)) {
        let near = first - MAX_RUN_UP as i32..=last + MAX_RUN_UP as i32;
        self.failed
            .retain(|failure| !near.contains(&failure.to.column));
    }
}
