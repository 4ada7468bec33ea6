//! The stretches that a level is strung together from. Each returns the columns that it used.

use std::ops::Range;

use super::decoration::{Margins, Stretch};
use super::{Builder, HEIGHT};
use crate::{Kind, LevelType, Tile};

/// One of the two lanes of a dead end. A zone outside any lane picks its own floor.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    floor: i32,
    /// Free rows above the floor.
    clearance: i32,
    /// The upper lane's floor is a slab this thick; the lower lane's goes all the way down.
    slab: Option<i32>,
}

#[derive(Clone, Copy)]
enum Zone {
    Straight,
    Hill,
    Pipes,
    Gap,
    Cannons,
    DeadEnd,
}

/// The rows of the ground whose surface is `floor`.
fn ground_rows(floor: i32, lane: Option<Lane>) -> Range<i32> {
    floor
        ..lane
            .and_then(|lane| lane.slab)
            .map_or(HEIGHT, |slab| floor + slab)
}

/// Cannons and gaps stand on a slab one row thicker than other zones'.
fn thick_ground_rows(floor: i32, lane: Option<Lane>) -> Range<i32> {
    floor..ground_rows(floor, lane).end + 1
}

/// `height`, cut so that `spare` rows of a lane stay free.
fn fit(height: i32, lane: Option<Lane>, spare: i32) -> i32 {
    lane.map_or(height, |lane| height.min(lane.clearance - spare))
}

impl Builder<'_> {
    /// Builds a random zone at column `start`, with `room` columns to use.
    pub(super) fn zone(&mut self, start: i32, room: i32, lane: Option<Lane>) -> i32 {
        match (self.pick_zone(), lane) {
            (Zone::Straight, _) => self.straight(start, room, lane),
            (Zone::Hill, None) => self.hill(start, room),
            (Zone::Pipes, _) => self.pipes(start, room, lane),
            (Zone::Gap, Some(lane)) => self.gap(start, lane),
            (Zone::Cannons, _) => self.cannons(start, room, lane),
            (Zone::DeadEnd, None) if self.spec.dead_ends => self.dead_end(start, room),
            _ => 0,
        }
    }

    fn pick_zone(&mut self) -> Zone {
        let d = self.difficulty;
        let overground = self.spec.level_type == LevelType::Overground;
        let odds = [
            (Zone::Straight, 20),
            (Zone::Hill, i32::from(overground)),
            (Zone::Pipes, 2 + d),
            (Zone::Gap, 3 * d),
            (Zone::Cannons, (5 * d - 10).max(0)),
            (Zone::DeadEnd, 2 + 2 * d),
        ];
        let mut ticket = self.below(odds.iter().map(|(_, weight)| weight).sum());
        let winner = odds.into_iter().find(|(_, weight)| {
            ticket -= weight;
            ticket < 0
        });
        winner.expect("the ticket is below the sum of the odds").0
    }

    pub(super) fn floor(&mut self, lane: Option<Lane>) -> i32 {
        let drawn = HEIGHT - 1 - self.below(4);
        lane.map_or(drawn, |lane| lane.floor)
    }

    fn straight(&mut self, start: i32, room: i32, lane: Option<Lane>) -> i32 {
        let length = match lane {
            Some(Lane { slab: Some(_), .. }) => room,
            _ => room.min(self.below(10) + 2),
        };
        let floor = self.floor(lane);
        self.ground(start..start + length, ground_rows(floor, lane));
        if length > 5 {
            self.decorate(Stretch::new(start, start + length, floor));
        }
        length
    }

    /// A straight with nothing on it.
    pub(super) fn safe_straight(&mut self, start: i32, room: i32, floor: Option<i32>) -> i32 {
        self.below(10);
        let length = room.min(10 + self.below(5));
        let drawn = self.floor(None);
        self.ground(start..start + length, floor.unwrap_or(drawn)..HEIGHT);
        length
    }

    fn hill(&mut self, start: i32, room: i32) -> i32 {
        let length = room.min(self.below(10) + 10);
        let floor = self.floor(None);
        self.ground(start..start + length, floor..HEIGHT);
        self.enemy_line(start + 1..start + length - 1, floor - 1);

        let mut tier_edges = Vec::new();
        let mut top = floor;
        loop {
            top -= 2 + self.below(3);
            if top <= 0 {
                return length;
            }
            let width = self.below(5) + 3;
            let left = start + 1 + self.below(length - width - 2);
            let right = left + width;
            let edges = [left - 1, left, right, right + 1];
            if edges.iter().any(|edge| tier_edges.contains(edge)) {
                return length;
            }
            tier_edges.extend([left, right]);
            self.enemy_line(left..right, top - 1);
            let is_summit = self.one_in(4);
            if is_summit {
                self.decorate(Stretch::new(left - 1, right + 1, top));
            }
            self.paint_tier(left..right, top..floor);
            if is_summit {
                return length;
            }
        }
    }

    /// Paints a tier of a hill behind whatever is there already.
    fn paint_tier(&mut self, columns: Range<i32>, rows: Range<i32>) {
        for column in columns.clone() {
            let part = usize::from(column > columns.start) + usize::from(column == columns.end - 1);
            for row in rows.clone() {
                let tile = match self.tile(column, row) {
                    Tile::EMPTY if row == rows.start => Tile::HILL_TOP[part],
                    Tile::EMPTY => Tile::HILL_BODY[part],
                    tile if tile == Tile::HILL_TOP[0] => Tile::HILL_TOP_IN_FRONT[0],
                    tile if tile == Tile::HILL_TOP[2] => Tile::HILL_TOP_IN_FRONT[1],
                    tile => tile,
                };
                self.put(column, row, tile);
            }
        }
    }

    fn pipes(&mut self, start: i32, room: i32, lane: Option<Lane>) -> i32 {
        let length = room.min(self.below(10) + 5);
        let floor = self.floor(lane);
        let mut pipe = start + 1 + self.below(4);
        let mut top = floor - fit(2 + self.below(2), lane, 2);
        for column in start..start + length {
            if column > pipe + 1 {
                pipe += 3 + self.below(4);
                top = floor - fit(2 + self.below(2), lane, 3);
            }
            if pipe >= start + length - 2 {
                pipe += 10;
            }
            if column == pipe && self.below(11) <= self.difficulty && self.spec.enemies {
                self.spawn(column, top, Kind::Plant);
            }
            self.ground(column..column + 1, ground_rows(floor, lane));
            if let side @ (0 | 1) = column - pipe {
                for row in top..floor {
                    let part = if row == top {
                        Tile::PIPE_TOP
                    } else {
                        Tile::PIPE_BODY
                    };
                    self.put(column, row, part[side as usize]);
                }
            }
        }
        length
    }

    fn cannons(&mut self, start: i32, room: i32, lane: Option<Lane>) -> i32 {
        let length = room.min(self.below(10) + 2);
        let floor = self.floor(lane);
        let mut cannon = start + 1 + self.below(4);
        for column in start..start + length {
            if column > cannon {
                cannon += 2 + self.below(4);
            }
            if cannon == start + length - 1 {
                cannon += 10;
            }
            let top = floor - fit(1 + self.below(4), lane, 0);
            self.ground(column..column + 1, thick_ground_rows(floor, lane));
            if column == cannon {
                for row in top..floor {
                    self.put(column, row, Tile::cannon(row - top));
                }
            }
        }
        length
    }

    fn gap(&mut self, start: i32, lane: Lane) -> i32 {
        let bank = self.below(4) + 2;
        let hole = self.below(2) + 2;
        self.discard_draw();
        // Gaps have no odds at difficulty 0, so this never divides by zero.
        let length = 2 * bank + hole + self.random.next_int() % self.difficulty + 1;
        let has_stairs = self.one_in(3) && lane.clearance > 5;
        let floor = self.floor(Some(lane)) - 1;
        let end = start + length;
        for column in (start..end).filter(|&column| column < start + bank || column >= end - bank) {
            self.ground(column..column + 1, thick_ground_rows(floor, Some(lane)));
            if has_stairs {
                let on_near_bank = column < start + bank;
                let steps = if on_near_bank {
                    column - start - 1
                } else {
                    end - column - 2
                };
                for row in floor - steps..floor {
                    self.put(column, row, Tile::STAIR);
                }
            }
        }
        if length < 0 { 1 } else { length.min(12) }
    }

    /// A lead-in with blocks to climb, then two lanes, of which one ends in a wall.
    fn dead_end(&mut self, start: i32, room: i32) -> i32 {
        let floor = HEIGHT - 2 - self.below(2);
        let lead = 7 + self.below(10);
        let lead_in = self.safe_straight(start, lead, Some(floor));
        self.block_rows(
            Stretch::new(start, start + lead, floor),
            Margins::NONE,
            false,
        );

        self.discard_draw();
        let odds = self.below(5) + 1;
        let lower_is_blocked = self.below(odds) != 1;
        let drawn_slab_row = 3 + self.below(floor - 8);
        let slab = 2 + self.below(2);
        let depth = (12 + self.below(15) + self.difficulty).min(room - lead_in);
        let slab_row = drawn_slab_row.min(floor - slab - 4);
        let wall = 2 + self.below(3);

        let fork = start + lead_in;
        let upper = Lane {
            floor: slab_row,
            clearance: slab_row - 1,
            slab: Some(slab),
        };
        let lower = Lane {
            floor,
            clearance: floor - slab_row - slab,
            slab: None,
        };
        self.fill_lane(fork, depth, upper);
        let used = self.fill_lane(fork, depth, lower);

        let wall_rows = if lower_is_blocked {
            slab_row..HEIGHT
        } else {
            0..slab_row + 1
        };
        self.ground(fork + depth - wall..fork + depth, wall_rows);
        lead_in + used
    }

    fn fill_lane(&mut self, start: i32, depth: i32, lane: Lane) -> i32 {
        let mut used = 0;
        while used < depth {
            used += self.zone(start + used, depth - used, Some(lane));
        }
        used
    }
}
