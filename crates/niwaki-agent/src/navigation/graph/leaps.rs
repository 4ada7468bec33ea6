//! Finds the leaps from a node, by sweeping the player's jump arcs over the map. A *leap* is any
//! link other than a walk.

use niwaki_platformer::Feature;

use super::arcs::{ARCS, Advance, MAX_RISE, MAX_RUN_UP};
use super::map::{Map, Strip};
use super::node::{Link, LinkKind, Node};
use crate::senses::Side;

/// No leap goes further than this many columns.
pub(crate) const REACH: i32 = 12;
/// The longest low passage that a ducking player slides through, in cells.
const MAX_SLIDE: i32 = 4;
/// The rows that a jump off a wall rises.
const WALL_JUMP_RISE: usize = 3;
const LOWEST_ROW: i32 = 14;

/// Whether leaps from `from` toward `side` can reach anything that later ones cannot: a player
/// takes off at the end of a platform, where what is overhead changes, or under a hill top.
#[inline]
pub(crate) fn is_take_off(map: &Map, from: Node, side: Side) -> bool {
    let (here, next) = (map.column(from.column), map.column(from.column + side));
    let floor = from.floor_bit();
    let overhead = (floor - 1) & !((floor >> (MAX_RISE + 1)).max(1) - 1);
    ((here.floor() ^ next.floor()) | here.rows(Feature::OneWay)) & overhead != 0
        || next.floor() & floor == 0
        || (here.rows(Feature::Brick) & !next.rows(Feature::Brick)) & overhead != 0
}

/// Calls `found` with each link from `from` toward `side`, other than a walk: at most one to each
/// platform, to its nearest node.
pub(crate) fn find_leaps(map: &Map, from: Node, side: Side, found: impl FnMut(Link)) {
    let strip = map.strip(from.column);
    let start = Strip::bit(from.column);
    let near = (start << (REACH + 1)) - (start >> REACH);
    let mut sweep = Sweep {
        map,
        strip,
        from,
        side,
        head: if map.tall { u64::MAX } else { 0 },
        start,
        near,
        linked: [0; 16],
        found,
    };
    let platform = sweep.platform(start, from.row);
    sweep.linked[from.row as usize] = platform;

    let run_up = (1..=MAX_RUN_UP as i32)
        .take_while(|n| platform & shift(start, -side * n) != 0)
        .count();
    let take_off = |rise: usize| {
        Flight::new(
            start,
            from.row,
            side,
            rise,
            &ARCS.jumps[rise].after_run_up[run_up],
        )
    };
    if platform & shift(start, side) == 0 {
        sweep.slide(run_up as i32);
        let mut off_the_edge = take_off(0);
        sweep.advance(&mut off_the_edge);
        sweep.descend(off_the_edge, None);
    }
    let mut highest = None;
    for rise in (1..=MAX_RISE).rev() {
        let Some(apex) = sweep.ascend(take_off(rise)) else {
            continue;
        };
        // Out past the edge of a platform overhead, and back onto it.
        if apex.reached & shift(start, side) != 0 {
            sweep.land(start & sweep.clearance(apex.row), apex, None);
        }
        sweep.descend(apex, None);
        highest = highest.or(Some(apex));
        // A lower arc finds more only where a ceiling got in this one's way.
        if !apex.met_ceiling {
            break;
        }
    }
    if let Some(apex) = highest {
        sweep.wall_jump(apex);
    }
    if map.tall && map.column(from.column).rows(Feature::Brick) != 0 {
        sweep.break_through();
    }
}

fn shift(columns: u64, by: i32) -> u64 {
    columns.rotate_left(by as u32)
}

/// The bit of the column that lies furthest toward `side`.
fn furthest(columns: u64, side: Side) -> Option<u32> {
    if side > 0 {
        columns.checked_ilog2()
    } else {
        (columns != 0).then(|| columns.trailing_zeros())
    }
}

/// All the columns that one arc can have reached. Braking in the air is nearly instant, so these
/// are the `lead` column and every column behind it.
#[derive(Clone, Copy)]
struct Flight {
    reached: u64,
    /// Where full throttle has got to.
    lead: u64,
    row: i32,
    side: Side,
    rise: usize,
    stage: usize,
    advance: &'static Advance,
    met_ceiling: bool,
}

impl Flight {
    fn new(start: u64, row: i32, side: Side, rise: usize, advance: &'static Advance) -> Flight {
        Flight {
            reached: start,
            lead: start,
            row,
            side,
            rise,
            stage: 0,
            advance,
            met_ceiling: false,
        }
    }
}

/// The search for the leaps from one node. Each set of columns is a bit mask of the [`Strip`].
struct Sweep<'a, F> {
    map: &'a Map,
    strip: &'a Strip,
    from: Node,
    side: Side,
    /// All columns if the player's head takes up a row of its own, else none.
    head: u64,
    start: u64,
    /// The columns within reach.
    near: u64,
    /// For each row, the platforms that need no further link.
    linked: [u64; 16],
    found: F,
}

impl<F: FnMut(Link)> Sweep<'_, F> {
    /// Where the player fits with its feet in `row`.
    fn clearance(&self, row: i32) -> u64 {
        !(self.strip.solid(row) | self.strip.solid(row - 1) & self.head)
    }

    /// The unbroken run of nodes that holds `node`.
    fn platform(&self, node: u64, row: i32) -> u64 {
        let gaps = !(self.clearance(row) & self.strip.floor(row + 1));
        let past_right_end = gaps & !(node - 1) & (gaps & !(node - 1)).wrapping_neg();
        let left_end = 1u64 << (64 - (gaps & (node - 1)).leading_zeros());
        past_right_end.wrapping_sub(left_end)
    }

    /// Flies along the present row for one stage of the arc.
    #[inline(always)]
    fn advance(&self, flight: &mut Flight) {
        let clearance = self.clearance(flight.row) & self.near;
        for _ in 0..flight.advance[flight.stage] {
            flight.reached |= shift(flight.reached, flight.side) & clearance;
            flight.lead = shift(flight.lead, flight.side);
        }
    }

    /// Goes on to the next stage, in `row`, with those of the columns reached that are `open`.
    #[inline(always)]
    fn enter(&self, flight: &mut Flight, row: i32, open: u64) -> Option<()> {
        (flight.row, flight.stage) = (row, flight.stage + 1);
        flight.reached &= open;
        if flight.reached & flight.lead == 0 {
            flight.lead = 1 << furthest(flight.reached, flight.side)?;
            flight.advance = &ARCS.jumps[flight.rise].after_stop[flight.stage];
        }
        self.advance(flight);
        Some(())
    }

    /// Goes on to the row below, in the columns that have no floor there.
    #[inline(always)]
    fn sink(&self, flight: &mut Flight) -> Option<()> {
        let below = flight.row + 1;
        self.enter(flight, below, !self.strip.floor(below))
    }

    /// The flight at its highest row, if there is headroom for that.
    #[inline(always)]
    fn ascend(&self, mut flight: Flight) -> Option<Flight> {
        self.advance(&mut flight);
        for row in (flight.row - flight.rise as i32..flight.row).rev() {
            flight.met_ceiling |= furthest(flight.reached, flight.side)
                != furthest(flight.reached & self.clearance(row), flight.side);
            self.enter(&mut flight, row, self.clearance(row))?;
        }
        Some(flight)
    }

    fn descend(&mut self, mut flight: Flight, kind: Option<LinkKind>) {
        loop {
            self.land(flight.reached, flight, kind);
            if flight.row >= LOWEST_ROW || self.sink(&mut flight).is_none() {
                return;
            }
        }
    }

    /// Links to the platforms that only a second jump reaches, off a wall that the first ends at.
    fn wall_jump(&mut self, apex: Flight) {
        let wall = self.strip.solid(apex.row) & self.strip.solid(apex.row - 1);
        let against = apex.reached & shift(wall, -self.side) & !self.strip.floor(apex.row + 1);
        let Some(column) = furthest(against, self.side) else {
            return;
        };
        let advance = &ARCS.jumps[WALL_JUMP_RISE].after_run_up[0];
        let rebound = Flight::new(1 << column, apex.row, -self.side, WALL_JUMP_RISE, advance);
        let Some(mut rebound) = self.ascend(rebound) else {
            return;
        };
        while rebound.row < apex.row {
            let rise = apex.rise;
            self.land(
                rebound.reached,
                Flight { rise, ..rebound },
                Some(LinkKind::WallJump),
            );
            if self.sink(&mut rebound).is_none() {
                return;
            }
        }
    }

    /// Links to the platforms under `columns` in the flight's row.
    #[inline(always)]
    fn land(&mut self, columns: u64, flight: Flight, kind: Option<LinkKind>) {
        let Flight {
            row, rise, side, ..
        } = flight;
        let Some(&linked) = self.linked.get(row as usize) else {
            return;
        };
        let landings = columns & self.strip.floor(row + 1) & !linked;
        if landings != 0 {
            self.link(landings, row, rise, side, kind);
        }
    }

    #[inline(never)]
    fn link(
        &mut self,
        mut landings: u64,
        row: i32,
        rise: usize,
        heading: Side,
        kind: Option<LinkKind>,
    ) {
        while let Some(nearest) = furthest(landings, -heading) {
            let platform = self.platform(1 << nearest, row);
            self.linked[row as usize] |= platform;
            landings &= !platform;
            if row >= self.from.row && self.is_below_linked_wall(1 << nearest, row) {
                continue;
            }

            let aside = nearest as i32 - self.start.trailing_zeros() as i32;
            let to = Node::new(self.from.column + aside, row);
            let kind = kind.unwrap_or(match aside.abs() {
                0 if self.strip.solid(row + 1) & self.start == 0 => LinkKind::VerticalJump,
                0 | 1 if row < self.from.row => LinkKind::Jump,
                0 | 1 => LinkKind::Fall,
                _ => LinkKind::FaithJump,
            });
            (self.found)(Link::new(to, kind, self.side, rise));
        }
    }

    /// Whether a node lies at the far foot of a wall whose top has a link. Going by way of that
    /// top is hardly slower than clearing the wall, and far surer.
    fn is_below_linked_wall(&self, node: u64, row: i32) -> bool {
        let wall = shift(node, -self.side);
        let top = (0..=row).rfind(|&row| self.strip.floor(row) & wall == 0);
        top.is_some_and(|top| {
            top < self.from.row && top < row && self.linked[top as usize] & wall != 0
        })
    }

    /// Links to the platforms that a jump would reach if the brick overhead were gone.
    fn break_through(&mut self) {
        let known = self.map.column(self.from.column);
        let overhead = known.solid() & (self.from.floor_bit() - 1);
        let Some(brick) = overhead
            .checked_ilog2()
            .filter(|row| known.rows(Feature::Brick) >> row & 1 != 0)
        else {
            return;
        };
        let top = brick as i32 - 1;
        let rise = (self.from.row - top) as usize;
        if rise <= MAX_RISE && self.clearance(top) & self.start != 0 {
            let through = Flight::new(
                self.start,
                top,
                self.side,
                rise,
                &ARCS.jumps[rise].after_stop[0],
            );
            self.land(
                shift(self.start, self.side) & self.clearance(top),
                through,
                Some(LinkKind::BreakJump),
            );
        }
    }

    /// A link through a passage one cell high, which a tall player can only slide through.
    fn slide(&mut self, run_up: i32) {
        let row = self.from.row;
        let low = !self.strip.solid(row) & !self.clearance(row) & self.strip.floor(row + 1);
        let length = (1..=MAX_SLIDE)
            .take_while(|n| low & shift(self.start, self.side * n) != 0)
            .count() as i32;
        let beyond = self.side * (length + 1);
        if (1..=run_up + 1).contains(&length)
            && self.clearance(row) & shift(self.start, beyond) != 0
        {
            // Past the passage the player may find no floor, and drop.
            let floors = self.map.floors(self.from.column + beyond) & !(self.from.floor_bit() - 1);
            if floors != 0 {
                let to = Node::new(
                    self.from.column + beyond,
                    floors.trailing_zeros() as i32 - 1,
                );
                (self.found)(Link::new(to, LinkKind::Slide, self.side, 0));
            }
        }
    }
}
