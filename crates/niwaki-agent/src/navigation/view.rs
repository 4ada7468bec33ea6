//! A read-only view of the navigator, for replays and the `graph` command.

use niwaki_platformer::ObservedColumn;

use crate::navigation::graph::{Link, Node, find_leaps, is_take_off, rows};
use crate::navigation::navigator::Navigator;
use crate::senses::{LEFT, RIGHT};

/// The remembered map, the graph over it, and the current path.
#[derive(Clone, Copy, Debug)]
pub struct NavigationView<'a>(pub(crate) &'a Navigator);

impl<'a> NavigationView<'a> {
    /// What has been seen of each column, from the start of the level.
    pub fn columns(self) -> &'a [ObservedColumn] {
        self.0.map.columns()
    }

    /// The nodes of a column, from the top.
    pub fn nodes(self, column: i32) -> impl Iterator<Item = Node> {
        rows(self.0.map.floors(column)).map(move |floor| Node::new(column, floor - 1))
    }

    /// The links from a node, without those that have been dropped.
    pub fn links(self, from: Node) -> Vec<Link> {
        let Navigator { map, learned, .. } = self.0;
        let mut links = Vec::new();
        for side in [LEFT, RIGHT].into_iter().filter(|_| map.has(from)) {
            if map.has(from.beside(side)) {
                links.push(Link::walk(from, side));
            }
            if is_take_off(map, from, side) {
                find_leaps(map, from, side, |link| {
                    let is_known = |known: &Link| (known.to, known.kind) == (link.to, link.kind);
                    if !learned.is_dropped(from, link.to) && !links.iter().any(is_known) {
                        links.push(link);
                    }
                });
            }
        }
        links.extend(learned.macro_links_from(map, from));
        links
    }

    /// What is left of the path, starting with the link to the last node that the player was on.
    pub fn path(self) -> &'a [Link] {
        self.0.route.map_or(&[], |route| &self.0.path[route.at..])
    }
}
