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
use super::search::{Goal, Search};
use super::{Link, Node};

/// The atlas starts afresh when it holds this many links.
const CAPACITY: usize = 1 << 18;
/// Most searches go no further back than this from their start.
const NEAR: i32 = 11;

/// What is filed under a key.
#[derive(Clone, Copy, Debug)]
enum Entry {
    /// Where the path is in [`Atlas::links`].
    Path(u32, u32),
    /// The search leaves the near columns, so its path is filed under a key of all that it may use.
    Far,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Atlas {
    entries: FxHashMap<u128, Entry>,
    links: Vec<Link>,
}

/// A search that may have been made before.
pub(super) struct Query<'a, G> {
    pub map: &'a Map,
    pub start: Node,
    pub goal: &'a G,
}

impl<G: Goal> Query<'_, G> {
    /// A hash of all that the search reads, if it goes on from no column left of `first`.
    fn key(&self, graph: &Graph, first: i32) -> u128 {
        let read = first - REACH - 1..self.goal.bounds().1 + REACH + 2;
        let mix =
            |seed: u64, number: usize| xxh3_64_with_seed(&(number as u64).to_le_bytes(), seed);
        let dropped = graph
            .dropped()
            .filter(|(from, _)| read.contains(&from.column));
        let numbers = dropped.flat_map(|(from, to)| [from.index(), to.index()]);
        let own = [
            2 * self.start.index() + usize::from(self.map.tall),
            first as usize,
        ];
        let seed = numbers
            .chain(own)
            .fold(self.goal.fingerprint(self.map, read.start), mix);
        xxh3_128_with_seed(self.map.outlines(read), seed)
    }
}

impl Atlas {
    /// Writes the path that `search` finds, and searches only if it is not on file.
    pub fn find(
        &mut self,
        query: Query<'_, impl Goal>,
        search: &mut Search,
        graph: &mut Graph,
        path: &mut Vec<Link>,
    ) {
        let near = query.start.column - NEAR;
        let far_key = |graph: &Graph| query.key(graph, query.goal.bounds().0);
        let mut key = query.key(graph, near);
        let mut entry = self.entries.get(&key);
        let is_far = matches!(entry, Some(Entry::Far));
        if is_far {
            key = far_key(graph);
            entry = self.entries.get(&key);
        }
        if let Some(&Entry::Path(first, end)) = entry {
            path.clear();
            return path.extend_from_slice(&self.links[first as usize..end as usize]);
        }
        let end = search.run(query.map, graph, query.start, query.goal);
        search.trace(end, path);
        if self.links.len() > CAPACITY {
            self.links.clear();
            self.entries.clear();
        }
        if !is_far && search.leftmost < near {
            self.entries.insert(key, Entry::Far);
            key = far_key(graph);
        }
        let first = self.links.len() as u32;
        self.links.extend_from_slice(path);
        self.entries
            .insert(key, Entry::Path(first, self.links.len() as u32));
    }
}
