//! The answers to earlier searches, kept from one episode to the next.
//!
//! A population plays the same level hundreds of times, and mostly asks the same way. An answer is
//! filed under everything that the search read, so an agent gets from here only what its own map
//! would have given it.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use super::graph::Graph;
use super::links::REACH;
use super::map::Map;
use super::search::Goal;
use super::{Link, Node};

/// The atlas starts afresh when it holds this many links.
const CAPACITY: usize = 1 << 18;
/// A search that goes further back than this from its start is not filed.
pub(super) const BEHIND: i32 = 11;

#[derive(Clone, Debug, Default)]
pub(super) struct Atlas {
    /// Where each path is in `links`.
    places: FxHashMap<u128, (u32, u32)>,
    links: Vec<Link>,
}

impl Atlas {
    /// A hash of all that a search reads, if it keeps within [`BEHIND`].
    pub fn key(map: &Map, graph: &Graph, start: Node, goal: &impl Goal) -> u128 {
        let read = start.column - BEHIND - REACH - 1..goal.bounds().1 + REACH + 2;
        let mix =
            |seed: u64, number: usize| xxh3_64_with_seed(&(number as u64).to_le_bytes(), seed);
        let dropped = graph
            .dropped()
            .filter(|(from, _)| read.contains(&from.column));
        let numbers = dropped.flat_map(|(from, to)| [from.index(), to.index()]);
        let seed = numbers
            .chain([2 * start.index() + usize::from(map.tall)])
            .fold(goal.fingerprint(map, start), mix);
        xxh3_128_with_seed(map.outlines(read), seed)
    }

    pub fn get(&self, key: u128) -> Option<&[Link]> {
        let &(first, end) = self.places.get(&key)?;
        Some(&self.links[first as usize..end as usize])
    }

    pub fn file(&mut self, key: u128, path: &[Link]) {
        if self.links.len() > CAPACITY {
            self.links.clear();
            self.places.clear();
        }
        let first = self.links.len() as u32;
        self.links.extend_from_slice(path);
        self.places.insert(key, (first, self.links.len() as u32));
    }
}
