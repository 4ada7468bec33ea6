//! Levels as text, one character a cell, in the format of the Mario AI Framework.

use crate::collision::TILE;
use crate::terrain::{MAX_HEIGHT, Terrain, Tiles};
use crate::{Kind, Level, LevelSpec, Spawn, Tile};

/// Characters that stand for one tile wherever they are. The first for a tile is the one written.
const TILES: [(char, Tile); 22] = [
    ('-', Tile::EMPTY),
    ('o', Tile::COIN),
    ('#', Tile::STAIR),
    ('D', Tile::USED_BLOCK),
    ('%', Tile::HILL_TOP[1]),
    ('|', Tile::HILL_BODY[1]),
    ('S', Tile::BRICK),
    ('C', Tile::COIN_BRICK),
    ('U', Tile::POWER_BRICK),
    ('?', Tile::POWER_QUESTION),
    ('@', Tile::POWER_QUESTION),
    ('Q', Tile::COIN_QUESTION),
    ('!', Tile::COIN_QUESTION),
    ('<', Tile::PIPE_TOP[0]),
    ('>', Tile::PIPE_TOP[1]),
    ('[', Tile::PIPE_BODY[0]),
    (']', Tile::PIPE_BODY[1]),
    ('B', Tile::CANNON_MOUTH),
    // The benchmark has neither extra lives nor hidden blocks.
    ('L', Tile::COIN_BRICK),
    ('1', Tile::EMPTY),
    ('2', Tile::EMPTY),
    // The corpus marks a player's path with this.
    ('x', Tile::EMPTY),
];

const WALKERS: [(char, Kind); 9] = [
    ('g', Kind::Goomba),
    ('E', Kind::Goomba),
    ('G', Kind::WingedGoomba),
    ('k', Kind::GreenKoopa),
    ('K', Kind::WingedGreenKoopa),
    ('r', Kind::RedKoopa),
    ('R', Kind::WingedRedKoopa),
    ('y', Kind::Spiky),
    ('Y', Kind::WingedSpiky),
];

/// What is wrong with a level's text, and where.
#[derive(Debug, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
#[non_exhaustive]
pub struct TextLevelError {
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
    /// The cause.
    pub message: String,
}

/// The characters of a level, as a rectangle.
struct CharGrid {
    rows: Vec<Vec<char>>,
    /// The line in the text of each row.
    lines: Vec<usize>,
}

impl CharGrid {
    fn read(text: &str) -> Result<CharGrid, TextLevelError> {
        let fail = |line, column, message| {
            Err(TextLevelError {
                line,
                column,
                message,
            })
        };
        let max_width = *LevelSpec::LENGTHS.end() as usize;
        let mut grid = CharGrid {
            rows: Vec::new(),
            lines: Vec::new(),
        };
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim_end);
        for (text, line) in lines.zip(1..).filter(|(text, _)| !text.is_empty()) {
            let row: Vec<char> = text.chars().take(max_width + 1).collect();
            let (width, expected) = (row.len(), grid.rows.first().map_or(row.len(), Vec::len));
            if grid.rows.len() == MAX_HEIGHT {
                return fail(line, 1, format!("a level has at most {MAX_HEIGHT} rows"));
            } else if width > max_width {
                return fail(
                    line,
                    width,
                    format!("a level has at most {max_width} columns"),
                );
            } else if width != expected {
                let message = format!("this row has {width} cells, but the first has {expected}");
                return fail(line, width.min(expected) + 1, message);
            }
            grid.rows.push(row);
            grid.lines.push(line);
        }
        if grid.rows.is_empty() {
            return fail(1, 1, "the level has no rows".into());
        }
        Ok(grid)
    }

    fn error(&self, (column, row): (usize, usize), message: String) -> TextLevelError {
        TextLevelError {
            line: self.lines[row],
            column: column + 1,
            message,
        }
    }

    /// How many cells straight above this one hold one of `characters`.
    fn run_above(&self, (column, row): (usize, usize), characters: &str) -> usize {
        let above = self.rows[..row].iter().rev();
        above
            .take_while(|cells| characters.contains(cells[column]))
            .count()
    }

    /// The tile of a cell, given the tile to its left.
    fn tile(&self, at: (usize, usize), left: Tile) -> Option<Tile> {
        Some(match self.rows[at.1][at.0] {
            'M' | 'F' => Tile::EMPTY,
            'X' if self.run_above(at, "X") == 0 => Tile::GROUND_SURFACE,
            'X' => Tile::SOLID_GROUND,
            't' | 'T' => {
                let is_right = left == Tile::PIPE_TOP[0] || left == Tile::PIPE_BODY[0];
                let is_top = self.run_above(at, "tT") == 0;
                (if is_top {
                    Tile::PIPE_TOP
                } else {
                    Tile::PIPE_BODY
                })[usize::from(is_right)]
            }
            '*' => Tile::cannon(self.run_above(at, "*") as i32),
            'b' => Tile::cannon(1 + self.run_above(at, "b") as i32),
            other => lookup(&TILES, other).or(lookup(&WALKERS, other).map(|_| Tile::EMPTY))?,
        })
    }
}

fn lookup<T: Copy>(table: &[(char, T)], character: char) -> Option<T> {
    table
        .iter()
        .find(|entry| entry.0 == character)
        .map(|entry| entry.1)
}

fn character_of<T: PartialEq>(table: &[(char, T)], value: T) -> Option<char> {
    table
        .iter()
        .find(|entry| entry.1 == value)
        .map(|entry| entry.0)
}

/// The lowest cell of a column that something can stand in.
fn standing_row(tiles: &Tiles, height: usize) -> Option<usize> {
    let holds = |tile: Tile| tile.is_solid() || tile.is_one_way();
    (0..height - 1).rfind(|&row| !tiles[row].is_solid() && holds(tiles[row + 1]))
}

impl Level {
    /// Reads a level in the text format of the Mario AI Framework: up to 16 rows of one length.
    pub fn from_text(text: &str) -> Result<Level, TextLevelError> {
        let grid = CharGrid::read(text)?;
        let (width, height) = (grid.rows[0].len(), grid.rows.len());
        let mut columns = vec![Tiles::default(); width];
        let mut spawns = Vec::new();
        let (mut start, mut finish) = (None, None);
        for at @ (column, row) in (0..height).flat_map(|row| (0..width).map(move |c| (c, row))) {
            let character = grid.rows[row][column];
            let left = column
                .checked_sub(1)
                .map_or(Tile::EMPTY, |left| columns[left][row]);
            let tile = (grid.tile(at, left))
                .ok_or_else(|| grid.error(at, format!("unknown character {character:?}")))?;
            columns[column][row] = tile;

            let is_wide = matches!(grid.rows[row].get(column + 1), Some('t' | 'T'));
            let plant =
                (character == 'T' && tile == Tile::PIPE_TOP[0] && is_wide).then_some(Kind::Plant);
            if let Some(kind) = plant.or(lookup(&WALKERS, character)) {
                spawns.push(Spawn {
                    column: column as i32,
                    row: row as i32,
                    kind,
                });
            }
            match character {
                'M' => start = Some(at),
                'F' => finish = Some(at),
                _ => {}
            }
        }
        spawns.sort_by_key(|spawn| (spawn.column, spawn.row));

        let on_floor = |column: usize, otherwise| {
            (
                column,
                standing_row(&columns[column], height).unwrap_or(otherwise),
            )
        };
        let start = match start.unwrap_or_else(|| on_floor(0, 0)) {
            // In the top row the player drops in as in a generated level.
            (column, 0) => (column as f32 * TILE, 0.0),
            (column, row) => (column as f32 * TILE + 8.0, row as f32 * TILE + 15.0),
        };
        let (column, row) = finish.unwrap_or_else(|| on_floor(width - 1, height - 1));
        let is_floor =
            |&row: &usize| columns[column][row].is_solid() || columns[column][row].is_one_way();
        let floor = (row + 1..height).find(is_floor).unwrap_or(height);
        let exit = (column as i32, floor as i32);
        Ok(Level::new(Terrain::new(columns, height), spawns, start, exit).with_flag())
    }

    /// Writes the level as [`Level::from_text`] reads it. A cell holds one character, so the
    /// start, the exit and walkers replace the tiles under them.
    pub fn to_text(&self) -> String {
        let row = |row| (0..self.width()).map(move |column| character(self.tile(column, row)));
        let mut rows: Vec<Vec<char>> = (0..self.height()).map(|r| row(r).collect()).collect();
        let mut write = |column: i32, row: i32, character: char| {
            if let Some(cell) = rows
                .get_mut(row as usize)
                .and_then(|r| r.get_mut(column as usize))
            {
                *cell = character;
            }
        };
        for &Spawn { column, row, kind } in self.spawns() {
            if let Some(walker) = character_of(&WALKERS, kind) {
                write(column, row, walker);
                continue;
            }
            for row in (row..).take_while(|&row| self.tile(column, row).is_pipe()) {
                write(column, row, 'T');
                write(column + 1, row, 'T');
            }
        }
        write(
            crate::cell(self.start().0),
            crate::cell(self.start().1),
            'M',
        );
        write(self.exit().0, self.exit().1 - 1, 'F');
        rows.iter()
            .flat_map(|row| row.iter().chain(&['\n']))
            .collect()
    }
}

fn character(tile: Tile) -> char {
    match tile {
        _ if tile.is_pipe() => 't',
        _ if tile.is_one_way() => '%',
        _ if tile.is_hill_body() => '|',
        Tile::CANNON_NECK | Tile::CANNON_BASE => 'b',
        _ => character_of(&TILES, tile).unwrap_or('X'),
    }
}
