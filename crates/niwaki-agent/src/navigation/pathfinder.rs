//! Answers path queries, and can keep the answers from one episode to the next.
//!
//! A population plays the same level hundreds of times, and mostly asks the same way. An answer is
//! filed under everything that the search read, so an agent gets from here only what its own map
//! would have given it.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use super::astar::{AStar, Goal};
use super::failures::Failures;
use super::graph::{Link, Node};
use super::link_cache::LinkCache;
use super::links::REACH;
use super::map::Map;
use super::stunts::StuntSearch;

/// The cache starts afresh when it holds this many links.
const CAPACITY: usize = 1 << 16;
/// Most searches go no further back than this from their start.
const NEAR: i32 = 11;

/// What is filed under a key.
#[derive(Clone, Copy, Debug)]
enum Entry {
    /// Where the path is in [`Pathfinder::paths`].
    Path(u32, u32),
    /// The search leaves the near columns, so its path is filed under a key of all that it may use.
    Far,
}

/// Caches and buffers. They only save work, and change no answer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pathfinder {
    pub keeps_paths: bool,
    /// How many queries have needed a search.
    pub searches: u64,
    /// A blank foresight, in the memory of the last episode's.
    pub spare: Option<Box<super::Foresight>>,
    /// The links of the map that was last asked about.
    pub(super) links: LinkCache,
    pub(super) astar: AStar,
    pub(super) stunts: StuntSearch,
    /// The answer to the last query.
    pub(super) found: Vec<Link>,
    entries: FxHashMap<u128, Entry>,
    paths: Vec<Link>,
}

/// All that the result of a search depends on.
pub(super) struct Query<'a, G> {
    pub map: &'a Map,
    pub failures: &'a Failures,
    pub start: Node,
    pub goal: &'a G,
}

impl<G: Goal> Query<'_, G> {
    /// A hash of all that the search reads, if it goes on from no column left of `first`.
    fn key(&self, first: i32) -> u128 {
        let read = first - REACH - 1..self.goal.bounds().1 + REACH + 2;
        let mix =
            |seed: u64, number: usize| xxh3_64_with_seed(&(number as u64).to_le_bytes(), seed);
        let dropped = self
            .failures
            .dropped()
            .filter(|(from, _)| read.contains(&from.column));
        let stunts = self
            .failures
            .stunts
            .iter()
            .flat_map(|it| [!it.from.index(), !it.to.index()]);
        let numbers = dropped
            .flat_map(|(from, to)| [from.index(), to.index()])
            .chain(stunts);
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

impl Pathfinder {
    /// Gets ready for queries about another map.
    pub fn forget_map(&mut self) {
        self.links.clear();
    }

    /// Replaces `path` with the answer to `query`, unless that leads nowhere.
    pub(super) fn find(&mut self, query: &Query<'_, impl Goal>, path: &mut Vec<Link>) -> bool {
        if self.keeps_paths {
            self.look_up(query);
        } else {
            self.search(query);
        }
        let leads_somewhere = self.found.len() > 1;
        if leads_somewhere {
            std::mem::swap(path, &mut self.found);
        }
        leads_somewhere
    }

    /// Leaves the path in [`Pathfinder::found`].
    pub(super) fn search(&mut self, query: &Query<'_, impl Goal>) {
        self.searches += 1;
        let (astar, links) = (&mut self.astar, &mut self.links);
        let end = astar.run(query.map, query.failures, query.start, query.goal, links);
        astar.trace(end, &mut self.found);
    }

    /// Like [`Pathfinder::search`], but searches only if the answer is not on file.
    fn look_up(&mut self, query: &Query<'_, impl Goal>) {
        let near = query.start.column - NEAR;
        let far_key = || query.key(query.goal.bounds().0);
        let mut key = query.key(near);
        let mut entry = self.entries.get(&key);
        let is_far = matches!(entry, Some(Entry::Far));
        if is_far {
            key = far_key();
            entry = self.entries.get(&key);
        }
        if let Some(&Entry::Path(first, end)) = entry {
            self.found.clear();
            return self.found.extend(&self.paths[first as usize..end as usize]);
        }
        self.search(query);
        if self.paths.len() > CAPACITY {
            self.paths.clear();
            self.entries.clear();
        }
        if !is_far && self.astar.leftmost < near {
            self.entries.insert(key, Entry::Far);
            key = far_key();
        }
        let first = self.paths.len() as u32;
        self.paths.extend(&self.found);
        let entry = Entry::Path(first, self.paths.len() as u32);
        self.entries.insert(key, entry);
    }
}
