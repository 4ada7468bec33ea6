//! What the player and shells do to the tiles that they touch.

use super::World;
use crate::body::Body;
use crate::collision::{Sideways, TILE};
use crate::{Kind, Kinds, Mode, Obstacles, Tile, cell};

/// The world as a body meets it that can change tiles.
pub(super) struct TileCollider<'a, const BY_PLAYER: bool>(pub &'a mut World);

impl<const BY_PLAYER: bool> Obstacles for TileCollider<'_, BY_PLAYER> {
    #[inline]
    fn solid(&self, column: i32) -> u64 {
        self.0.terrain.nearest(column).solid
    }

    #[inline]
    fn one_way(&self, column: i32) -> u64 {
        self.0.terrain.nearest(column).one_way
    }

    #[inline]
    fn loose(&self, column: i32) -> u64 {
        if BY_PLAYER {
            self.0.terrain.nearest(column).coin
        } else {
            0
        }
    }

    #[inline]
    fn brush(&mut self, column: i32, rows: u64) {
        if self.loose(column) & rows != 0 {
            self.0.collect_coins(column, rows);
        }
    }

    fn hit_ceiling(&mut self, column: i32, row: i32) {
        self.0.bump(column, row, self.0.player.mode != Mode::Small);
    }

    #[inline]
    fn hit_wall(&mut self, column: i32, rows: u64) {
        if !BY_PLAYER {
            for row in (0..self.0.terrain.height()).filter(|row| rows >> row & 1 != 0) {
                self.0.bump(column, row, true);
            }
        }
    }
}

impl World {
    /// Moves a shell sideways. It bumps the blocks that turn it round.
    pub(super) fn slide_shell(&mut self, index: usize) {
        let mut shape = self.bodies[index].shape;
        let blocked =
            shape.move_sideways(&mut TileCollider::<false>(self), false) != Sideways::Free;
        let shell = &mut self.bodies[index];
        (shell.shape.x, shell.shape.vx) = (shape.x, shape.vx);
        if blocked {
            shell.facing = -shell.facing;
        }
    }

    #[cold]
    fn collect_coins(&mut self, column: i32, rows: u64) {
        let mut coins = self.terrain.column(column).map_or(0, |c| c.coin & rows);
        while coins != 0 {
            self.terrain
                .set(column, coins.trailing_zeros() as i32, Tile::EMPTY);
            self.counters.coins += 1;
            coins &= coins - 1;
        }
    }

    fn bump(&mut self, column: i32, row: i32, breaks_bricks: bool) {
        let tile = self.terrain.tile(column, row);
        if !tile.is_brick() && !tile.is_question() {
            return;
        }
        self.collect_coins(column, 1 << row >> 1);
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
