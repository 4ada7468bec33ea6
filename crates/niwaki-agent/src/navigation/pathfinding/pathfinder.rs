//! Runs path searches, and can cache the paths from one episode to the next.
//!
//! A population plays the same level hundreds of times, and mostly asks for the same paths. The
//! cache key is a hash of everything that the search read, so a cached path is the one that a
//! search of the agent's own map would have found.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use super::astar::{AStar, Goal};
use super::macro_search::MacroSearch;
use crate::navigation::graph::{LearnedLinks, Link, LinkCache, Map, Node, REACH};

/// The cache starts afresh when it holds this many links.
const CAPACITY: usize = 1 << 16;
/// Most searches go no further back than this from their start.
const NEAR: i32 = 11;

/// A value in the path cache.
#[derive(Clone, Copy, Debug)]
enum Entry {
    /// Where the path is in [`Pathfinder::paths`].
    Path(u32, u32),
    /// The search went further back than [`NEAR`], so its path is cached under a key that covers
    /// all the columns that it may use.
    Far,
}

/// The searches, with their buffers and caches. No result depends on what they hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pathfinder {
    pub uses_cache: bool,
    /// How many queries have needed a search.
    pub searches: u64,

    /// The links of the map that was last asked about.
    pub(crate) links: LinkCache,
    pub(crate) astar: AStar,
    pub(crate) macro_search: MacroSearch,
    /// The answer to the last query.
    pub(crate) found: Vec<Link>,
    entries: FxHashMap<u128, Entry>,
    paths: Vec<Link>,
}

/// All that the result of a search depends on.
pub(crate) struct Query<'a, G> {
    pub map: &'a Map,
    pub learned: &'a LearnedLinks,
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
            .learned
            .dropped()
            .filter(|(from, _)| read.contains(&from.column));
        let macro_moves = self
            .learned
            .macro_moves
            .iter()
            .flat_map(|it| [!it.from.index(), !it.to.index()]);
        let numbers = dropped
            .flat_map(|(from, to)| [from.index(), to.index()])
            .chain(macro_moves);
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
    pub(crate) fn find(&mut self, query: &Query<'_, impl Goal>, path: &mut Vec<Link>) -> bool {
        if self.uses_cache {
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
    pub(crate) fn search(&mut self, query: &Query<'_, impl Goal>) {
        self.searches += 1;
        let (astar, links) = (&mut self.astar, &mut self.links);
        let end = astar.run(query.map, query.learned, query.start, query.goal, links);
        astar.trace(end, &mut self.found);
    }

    /// Like [`Pathfinder::search`], but searches only if the path is not in the cache.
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
