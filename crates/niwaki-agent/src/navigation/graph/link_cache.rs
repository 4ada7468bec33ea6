//! Keeps each node's links until the map changes near it.

use super::leaps::{REACH, find_leaps};
use super::map::Map;
use super::node::{Link, Node};
use crate::senses::Side;

/// Links are found when a search first asks for them.
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkCache {
    /// For each column and side, the nodes whose links are up to date.
    fresh: Vec<[u16; 2]>,
    /// For each node and side, where its links are in `links`.
    ranges: Vec<[(u32, u32); 2]>,
    links: Vec<Link>,
}

/// The cache is cleared when it holds this many links, since outdated ones are never removed.
const MAX_STORED: usize = 1 << 16;

impl LinkCache {
    /// Forgets all links.
    pub fn clear(&mut self) {
        self.fresh.clear();
        self.links.clear();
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
        let (first, end) = self.ranges[from.index()][side_index];
        &self.links[first as usize..end as usize]
    }

    #[inline(never)]
    fn refresh(&mut self, map: &Map, from: Node, side: Side) {
        if self.links.len() > MAX_STORED {
            self.clear();
        }
        let width = map.width() as usize;
        if self.fresh.len() < width {
            self.fresh.resize(width, [0; 2]);
            let nodes = self.ranges.len().max(16 * width);
            self.ranges.resize(nodes, Default::default());
        }
        let first = self.links.len() as u32;
        find_leaps(map, from, side, |link| self.links.push(link));
        let side = usize::from(side > 0);
        self.ranges[from.index()][side] = (first, self.links.len() as u32);
        self.fresh[from.column as usize][side] |= from.floor_bit();
    }
}
