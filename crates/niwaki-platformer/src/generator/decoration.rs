//! Enemies, coins and rows of blocks above a floor.

use std::ops::Range;

use super::Builder;
use crate::{Kind, Tile};

/// Rows from one storey of blocks to the next.
const STOREY: i32 = 4;

/// The columns `left..right` of a floor.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    left: i32,
    right: i32,
    floor: i32,
}

impl Stretch {
    pub(super) fn new(left: i32, right: i32, floor: i32) -> Stretch {
        Stretch { left, right, floor }
    }

    fn within(self, margins: Margins) -> Range<i32> {
        self.left + margins.left..self.right - margins.right
    }
}

/// Columns left bare at each end of a stretch.
#[derive(Clone, Copy)]
pub(super) struct Margins {
    left: i32,
    right: i32,
}

impl Margins {
    pub(super) const NONE: Margins = Margins { left: 0, right: 0 };
}

impl Builder<'_> {
    pub(super) fn decorate(&mut self, stretch: Stretch) {
        let margins = self.margins();
        if self.one_in(self.difficulty + 1) {
            self.populate(stretch);
            if stretch.floor > 2 {
                self.coins(stretch, margins);
            }
        }
        self.block_rows(stretch, margins, true);
        if stretch.right - stretch.left > 4 {
            self.discard_draw();
        }
    }

    fn margins(&mut self) -> Margins {
        Margins {
            left: self.below(4),
            right: self.below(4),
        }
    }

    fn populate(&mut self, stretch: Stretch) {
        self.enemy_line(stretch.left + 1..stretch.right - 1, stretch.floor - 1);
    }

    /// Scatters walkers along a row, if it has two cells of headroom throughout.
    pub(super) fn enemy_line(&mut self, columns: Range<i32>, row: i32) {
        let is_clear = |column| self.is_empty(column, row) && self.is_empty(column, row - 1);
        if !self.spec.enemies || !columns.clone().all(is_clear) {
            return;
        }
        for column in columns {
            if self.below(35) <= self.difficulty {
                let kind = self.walker();
                self.spawn(column, row, kind);
            }
        }
    }

    fn walker(&mut self) -> Kind {
        const SPECIES: [[Kind; 2]; 4] = [
            [Kind::RedKoopa, Kind::WingedRedKoopa],
            [Kind::GreenKoopa, Kind::WingedGreenKoopa],
            [Kind::Goomba, Kind::WingedGoomba],
            [Kind::Spiky, Kind::WingedSpiky],
        ];
        let any = self.below(4);
        let species = match self.difficulty {
            0 => 2,
            1 | 2 => self.below(3),
            _ => any,
        };
        let winged = self.below(35) < self.difficulty;
        SPECIES[species as usize][usize::from(winged)]
    }

    fn coins(&mut self, stretch: Stretch, margins: Margins) {
        let Range { start, end } = stretch.within(margins);
        let (columns, row) = (start + 1..end - 1, stretch.floor - 2);
        if row >= 0 && columns.len() >= 2 {
            for column in columns {
                if self.is_empty(column, row) {
                    self.put(column, row, Tile::COIN);
                }
            }
        }
    }

    /// Stacks storeys of blocks up to the sky. A decoration spends one more draw on each.
    pub(super) fn block_rows(
        &mut self,
        mut stretch: Stretch,
        mut margins: Margins,
        is_decoration: bool,
    ) {
        while stretch.floor > STOREY {
            let columns = stretch.within(margins);
            if columns.len() > 2 {
                for column in columns.clone() {
                    if self.below(4) == 2 {
                        self.populate(stretch);
                    }
                    // Coins take up the enemies' headroom, so they come after the first draw.
                    if column == columns.start {
                        self.coins(stretch, margins);
                    }
                    self.block(column, stretch);
                }
                if is_decoration {
                    self.discard_draw();
                }
            }
            stretch.floor -= STOREY;
            margins = self.margins();
        }
        self.discard_draw();
    }

    fn block(&mut self, column: i32, stretch: Stretch) {
        let row = stretch.floor - STOREY;
        let is_free = row >= STOREY && (row - 3..=row).all(|row| self.is_empty(column, row));
        let may_be_question = column != stretch.left + 1 && column != stretch.right - 2;
        let [with_coin, with_power_up] = if may_be_question && self.one_in(3) {
            [Tile::COIN_QUESTION, Tile::POWER_QUESTION]
        } else if self.one_in(4) {
            [Tile::COIN_BRICK, Tile::POWER_BRICK]
        } else {
            if self.below(2) == 1 && is_free {
                self.put(column, row, Tile::BRICK);
            }
            return;
        };
        if is_free {
            let tile = if self.one_in(4) {
                with_power_up
            } else {
                with_coin
            };
            self.put(column, row, tile);
        }
    }
}
