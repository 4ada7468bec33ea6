//! What play has added to the graph: links that have gone wrong, and stunts that were found.

use super::arcs::MAX_RUN_UP;
use super::graph::{Link, Node};
use super::map::Map;
use super::stunts::Stunt;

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

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Failures {
    pub failed: Vec<Failure>,
    pub stunts: Vec<Stunt>,
}

impl Failures {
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

    /// What has been seen since a stunt was found can have taken its end away.
    #[inline]
    pub fn stunts_from(&self, map: &Map, from: Node) -> impl Iterator<Item = Link> {
        self.stunts
            .iter()
            .filter(move |stunt| stunt.from == from && map.has(stunt.to))
            .map(Stunt::link)
    }

    pub fn clear(&mut self) {
        self.failed.clear();
        self.stunts.clear();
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
