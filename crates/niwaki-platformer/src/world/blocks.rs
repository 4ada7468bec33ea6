//! What the player and shells do to the tiles that they touch.

use super::World;
use crate::body::Body;
use crate::collision::{Sideways, TILE};
use crate::terrain::Terrain;
use crate::{Kind, Kinds, Mode, Motion, Obstacles, Tile, cell};

/// The tiles as the player meets them.
pub(super) struct PlayerTiles<'a> {
    terrain: &'a mut Terrain,
    coins: &'a mut u32,
    /// The cell that has stopped a rise, which ends a move.
    ceiling: Option<(i32, i32)>,
}

impl Obstacles for PlayerTiles<'_> {
    #[inline]
    fn solid(&self, column: i32) -> u64 {
        self.terrain.nearest(column).solid
    }

    #[inline]
    fn one_way(&self, column: i32) -> u64 {
        self.terrain.nearest(column).one_way
    }

    #[inline]
    fn loose(&self, column: i32) -> u64 {
        self.terrain.nearest(column).coin
    }

    #[inline]
    fn brush(&mut self, column: i32, rows: u64) {
        if self.loose(column) & rows != 0 {
            *self.coins += self.terrain.take_coins(column, rows);
        }
    }

    #[inline]
    fn hit_ceiling(&mut self, column: i32, row: i32) {
        self.ceiling = Some((column, row));
    }
}

/// The tiles as a sliding shell meets them.
struct ShellTiles<'a>(&'a mut World);

impl Obstacles for ShellTiles<'_> {
    #[inline]
    fn solid(&self, column: i32) -> u64 {
        self.0.terrain.nearest(column).solid
    }

    #[inline]
    fn one_way(&self, column: i32) -> u64 {
        self.0.terrain.nearest(column).one_way
    }

    #[inline]
    fn hit_wall(&mut self, column: i32, rows: u64) {
        for row in (0..self.0.terrain.height()).filter(|row| rows >> row & 1 != 0) {
            self.0.bump(column, row, true);
        }
    }
}

impl World {
    /// Makes a move of the player's, which takes coins and can bump a block.
    #[inline(always)]
    pub(super) fn move_among_tiles(&mut self, go: impl FnOnce(&mut Motion, &mut PlayerTiles)) {
        let mut tiles = PlayerTiles {
            terrain: &mut self.terrain,
            coins: &mut self.counters.coins,
            ceiling: None,
        };
        go(&mut self.player.motion, &mut tiles);
        if let Some((column, row)) = tiles.ceiling {
            self.bump(column, row, self.player.mode != Mode::Small);
        }
    }

    /// Moves a shell sideways. It bumps the blocks that turn it round.
    pub(super) fn slide_shell(&mut self, index: usize) {
        let mut shape = self.bodies[index].shape;
        let blocked = shape.move_sideways(&mut ShellTiles(self), false) != Sideways::Free;
        let shell = &mut self.bodies[index];
        (shell.shape.x, shell.shape.vx) = (shape.x, shape.vx);
        if blocked {
            shell.facing = -shell.facing;
        }
    }

    #[inline(never)]
    fn bump(&mut self, column: i32, row: i32, breaks_bricks: bool) {
        let tile = self.terrain.tile(column, row);
        if !tile.is_brick() && !tile.is_question() {
            return;
        }
        self.counters.coins += self.terrain.take_coins(column, 1 << row >> 1);
        self.jolt(column, row - 1);
        let remains = match tile {
            Tile::BRICK if breaks_bricks => Tile::EMPTY,
            Tile::BRICK => return,
            Tile::COIN_BRICK | Tile::COIN_QUESTION => {
                self.counters.coins += 1;
                Tile::USED_BLOCK
            }
            _ => {
                let is_small = self.player.mode == Mode::Small;
                let item = if is_small {
                    Kind::Mushroom
                } else {
                    Kind::Flower
                };
                let middle = |cells: i32| cells as f32 * TILE + 8.0;
                self.bear(Body::new(item, middle(column), middle(row), 1));
                Tile::USED_BLOCK
            }
        };
        self.terrain.set(column, row, remains);
        self.edits += 1;
    }

    /// Throws up whatever stands in a cell.
    fn jolt(&mut self, column: i32, row: i32) {
        let left = column as f32 * TILE;
        let away = -self.player.motion.facing;
        for body in &mut self.bodies {
            let half_width = if body.kind == Kind::Plant { 2.0 } else { 4.0 };
            let (x, y) = (body.shape.x, body.shape.y);
            if x + half_width <= left || x - half_width >= left + TILE || cell(y - 1.0) != row {
                continue;
            }
            if matches!(body.kind, Kind::Shell | Kind::Mushroom) {
                (body.shape.vy, body.facing) = (-10.0, away);
            } else if body.kind.is(Kinds::CREATURES) && !body.is_fading() {
                body.tumble(2.0 * f32::from(away), -5.0);
                self.spawner.retire(body);
            }
        }
    }
}
