//! The next step toward a goal.
//!
//! On a map, one breadth-first search from the player serves all of a tick's questions, and goes only as
//! far as they need. It tries the moves in the order of their names, so of equally short paths it finds
//! the first in that order. Without a map, each step is the move that ends nearest.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::grid::EDGE;
use crate::sighting::cell_of;
use crate::view::squared_distance;
use crate::{MapSighting, View};

/// Without a map, a path with more steps than this counts as this long.
const MAX_OPEN_STEPS: u32 = 10_000;

/// What a search notes of a cell, beside a bit for each kind that has a thing there.
const BLOCKED: u64 = 1 << 34;
const REACHED: u64 = 1 << 35;

/// Where a path leads. Each number is that of a kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// To a thing, or beside it if it is solid.
    GoTo(usize),
    /// To where the nearest thing is further away.
    Flee(usize),
    /// Toward the nearest cell that has not been seen.
    Explore,
}

/// A cell that a search has come to.
#[derive(Clone, Copy, Debug, Default)]
struct Visit {
    cell: u32,
    steps: u32,
    /// The first move of the path to it.
    first: u32,
    /// The visit before it on that path.
    parent: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    avoiding: Option<usize>,
    is_current: bool,
    /// The grid's cells, with the things on them and the search's notes.
    cells: Vec<u64>,
    /// What each move adds to the index of a cell.
    offsets: Vec<isize>,
    /// The cells that it has come to, in order, and room for more.
    visits: Vec<Visit>,
    /// Those that it has yet to go on from, which are the last.
    frontier: Range<usize>,
    /// The bits of the cells that it cannot cross.
    walls: u64,
    /// Each goal that it has looked for in this tick, with the visit there and the steps.
    found: Vec<(Goal, Option<(usize, u32)>)>,
}

impl Search {
    pub fn invalidate(&mut self) {
        self.is_current = false;
    }

    /// The first visit whose cell `is_goal`.
    #[inline]
    fn find(&mut self, is_goal: impl Fn(u64) -> bool) -> Option<usize> {
        let mut unchecked = 0..self.frontier.end;
        while !unchecked.is_empty() {
            let mut visits = self.visits[unchecked.clone()].iter();
            if let Some(at) = visits.position(|it| is_goal(self.cells[it.cell as usize])) {
                return Some(unchecked.start + at);
            }
            self.expand();
            unchecked = self.frontier.clone();
        }
        None
    }

    /// Goes one move on from each cell of the frontier.
    fn expand(&mut self) {
        let (parents, mut end) = (self.frontier.clone(), self.frontier.end);
        let room = (end + parents.len() * self.offsets.len()).min(self.cells.len() + 1);
        self.visits
            .resize(room.max(self.visits.len()), Visit::default());
        let (cells, visits) = (&mut self.cells[..], &mut self.visits[..]);
        for parent in parents {
            let from = visits[parent];
            if parent > 0
                && cells[from.cell as usize] & (self.walls | MapSighting::OPEN) != MapSighting::OPEN
            {
                continue;
            }
            for (step, &offset) in self.offsets.iter().enumerate() {
                let cell = (from.cell as usize).wrapping_add_signed(offset);
                // The visit of a cell that has been reached is overwritten by the next. A branch would often be mispredicted.
                visits[end] = Visit {
                    cell: cell as u32,
                    steps: from.steps + 1,
                    first: if parent == 0 { step as u32 } else { from.first },
                    parent: parent as u32,
                };
                end += usize::from(cells[cell] & REACHED == 0);
                cells[cell] |= REACHED;
            }
        }
        self.frontier = self.frontier.end..end;
    }
}

impl View {
    /// The index among the world's moves of the next step, if there is one to take.
    pub fn step(&mut self, goal: Goal, avoiding: Option<usize>) -> Option<usize> {
        match goal {
            Goal::Flee(kind) => {
                let room = |at| {
                    let mut least = f64::INFINITY;
                    self.for_each(kind, |other, _| {
                        least = least.min(squared_distance(other, at))
                    });
                    least
                };
                self.best_move(self.at, |at| -room(at), |at| self.can_enter(at, avoiding))
            }
            Goal::GoTo(kind) if !self.world.has_map => {
                let target = self.find(kind)?.0;
                let step = self.best_move(
                    self.at,
                    |at| squared_distance(target, at),
                    |at| self.can_enter(at, avoiding),
                );
                step.filter(|_| self.steps_to(kind) != Some(0.0))
            }
            _ => {
                let (search, visit, steps) = self.search(goal, avoiding)?;
                (steps > 0).then(|| self.searches[search].visits[visit].first as usize)
            }
        }
    }

    /// The cells of the path on the map that [`View::step`] begins, from its end back to the player.
    pub fn path(&mut self, goal: Goal, avoiding: Option<usize>) -> Vec<[i64; 2]> {
        let Some((search, last, _)) = self.search(goal, avoiding) else {
            return Vec::new();
        };
        let visits = &self.searches[search].visits;
        let indices = std::iter::successors(Some(last), |&it| {
            (it > 0).then(|| visits[it].parent as usize)
        });
        indices
            .map(|it| self.grid.cell(visits[it].cell as usize))
            .collect()
    }

    pub(crate) fn steps_to(&mut self, kind: usize) -> Option<f64> {
        if self.world.has_map {
            return Some(self.search(Goal::GoTo(kind), None)?.2.into());
        }
        let (target, mut at, mut steps) = (self.find(kind)?.0, self.at, 0);
        let is_free = |at| !self.world.kinds[kind].is_solid || cell_of(at) != cell_of(target);
        while steps < MAX_OPEN_STEPS
            && let Some(step) = self.best_move(at, |at| squared_distance(target, at), |_| true)
            && is_free(self.after(at, step))
        {
            (at, steps) = (self.after(at, step), steps + 1);
        }
        Some(steps.into())
    }

    fn after(&self, at: [f64; 2], step: usize) -> [f64; 2] {
        [0, 1].map(|axis| at[axis] + self.world.moves[step].by[axis])
    }

    /// Of the moves that are allowed, the first with the least cost, if that is less than staying has.
    fn best_move(
        &self,
        from: [f64; 2],
        cost: impl Fn([f64; 2]) -> f64,
        is_allowed: impl Fn([f64; 2]) -> bool,
    ) -> Option<usize> {
        let (mut best, mut least) = (None, cost(from));
        for step in 0..self.world.moves.len() {
            let to = self.after(from, step);
            let cost = cost(to);
            if cost < least && is_allowed(to) {
                (best, least) = (Some(step), cost);
            }
        }
        best
    }

    /// Whether a single move may end there.
    fn can_enter(&self, at: [f64; 2], avoiding: Option<usize>) -> bool {
        let cell = cell_of(at);
        let bits = self.grid.get(cell);
        let mut is_free = !self.world.has_map || bits & MapSighting::OPEN != 0;
        for (kind, _) in self
            .world
            .kinds
            .iter()
            .enumerate()
            .filter(|it| it.1.is_solid)
        {
            is_free &=
                bits >> kind & 1 == 0 && self.things[kind].iter().all(|it| cell_of(it.at) != cell);
        }
        self.for_each_avoided(avoiding, |other| is_free &= other != cell);
        is_free
    }

    /// Visits the cell of each thing to avoid, and those that are one move from it.
    fn for_each_avoided(&self, avoiding: Option<usize>, mut visit: impl FnMut([i64; 2])) {
        let Some(kind) = avoiding else { return };
        self.for_each(kind, |at, index| {
            visit(cell_of_known(at, index));
            for step in 0..self.world.moves.len() {
                visit(cell_of_known(self.after(at, step), index));
            }
        });
    }

    /// The index of the search, its visit at the goal, and the steps that the player would take.
    fn search(&mut self, goal: Goal, avoiding: Option<usize>) -> Option<(usize, usize, u32)> {
        if let Goal::GoTo(kind) = goal {
            // Without this, it would search the whole map for a thing that is not there.
            self.find(kind)?;
        }
        let index = self.current_search(avoiding)?;
        if let Some(known) = self.searches[index].found.iter().find(|it| it.0 == goal) {
            return known.1.map(|(visit, steps)| (index, visit, steps));
        }
        let found = self.search_on(index, goal);
        self.searches[index].found.push((goal, found));
        found.map(|(visit, steps)| (index, visit, steps))
    }

    fn search_on(&mut self, index: usize, goal: Goal) -> Option<(usize, u32)> {
        let search = &mut self.searches[index];
        let walls = search.walls;
        let (visit, is_solid) = match goal {
            Goal::GoTo(kind) if self.world.fixed_axis().is_some() => {
                let mut lines = std::mem::take(search);
                let visit = self.find_line(&mut lines, kind);
                self.searches[index] = lines;
                (visit?, false)
            }
            Goal::GoTo(kind) if self.world.kinds[kind].is_solid => {
                (search.find(|it| it >> kind & 1 != 0)?, true)
            }
            Goal::GoTo(kind) => (
                search.find(|it| it & (1 << kind | walls) == 1 << kind)?,
                false,
            ),
            Goal::Explore => (
                search.find(|it| it & (MapSighting::OPEN | walls) == 0)?,
                false,
            ),
            Goal::Flee(_) => return None,
        };
        let steps = self.searches[index].visits[visit].steps;
        Some((visit, steps.saturating_sub(is_solid.into())))
    }

    /// For a player that moves along one axis, the first free cell that is in line with a thing.
    fn find_line(&self, search: &mut Search, kind: usize) -> Option<usize> {
        const IN_LINE: u64 = 1 << 36;
        let (axis, own) = (self.world.fixed_axis()?, cell_of(self.at));
        self.for_each(kind, |at, index| {
            let mut cell = cell_of_known(at, index);
            cell[axis] = own[axis];
            if let Some(index) = self.grid.index(cell) {
                search.cells[index] |= IN_LINE;
            }
        });
        let walls = search.walls;
        let visit = search.find(|it| it & (IN_LINE | walls) == IN_LINE);
        search.cells.iter_mut().for_each(|it| *it &= !IN_LINE);
        visit
    }

    /// The index of this tick's search that avoids that kind, unless the player is not on the map.
    fn current_search(&mut self, avoiding: Option<usize>) -> Option<usize> {
        let known = self.searches.iter().position(|it| it.avoiding == avoiding);
        if let Some(index) = known.filter(|&it| self.searches[it].is_current) {
            return Some(index);
        }
        let own = cell_of(self.at);
        let start = self.grid.index(own).filter(|_| self.grid.covers(own))?;
        let mut search = known.map_or_else(Search::default, |it| self.searches.swap_remove(it));
        (search.avoiding, search.is_current, search.frontier) = (avoiding, true, 0..1);
        search.cells.clone_from(&self.grid.cells);
        search.walls = EDGE | BLOCKED;
        let mut note = |cell, bit: u64| {
            if let Some(index) = self.grid.index(cell) {
                search.cells[index] |= bit;
            }
        };
        for (kind, things) in self.things.iter().enumerate() {
            search.walls |= u64::from(self.world.kinds[kind].is_solid) << kind;
            things.iter().for_each(|it| note(cell_of(it.at), 1 << kind));
        }
        self.for_each_avoided(avoiding, |cell| note(cell, BLOCKED));
        // The player is where it is, whatever else is there.
        search.cells[start] = search.cells[start] & !BLOCKED | REACHED | MapSighting::OPEN;
        let width = self.grid.width as isize;
        search.offsets.clear();
        search.offsets.extend(
            self.world
                .moves
                .iter()
                .map(|it| it.by[1] as isize * width + it.by[0] as isize),
        );
        search.found.clear();
        search
            .visits
            .resize(search.visits.len().max(1), Visit::default());
        search.visits[0].cell = start as u32;
        self.searches.push(search);
        Some(self.searches.len() - 1)
    }
}

/// The cell of what [`View::for_each`] visits. A place on the map is whole already, and rounding it takes time.
#[inline]
fn cell_of_known(at: [f64; 2], index: Option<usize>) -> [i64; 2] {
    index.map_or(at.map(|it| it as i64), |_| cell_of(at))
}
