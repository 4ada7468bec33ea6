//! One moment of a game, and its pixels.

use serde::Serialize;

use super::sheet::{Drawing, SHEET, Sprite};

const WIDTH: i32 = 320;
pub(super) const TILE: i32 = 16;
/// A lower level stands at the bottom of a picture of this many rows.
const MIN_ROWS: i32 = 15;

/// A sprite at a position in the level. It serialises as `[sprite, x, y, flips]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Figure(Sprite, i32, i32, u8);

impl Figure {
    /// `x` and `y` are the pixel under the middle of the sprite's feet. In `flips`, bit 0 mirrors
    /// it sideways and bit 1 turns it upside down.
    pub fn new(sprite: Sprite, x: i32, y: i32, flips: u8) -> Figure {
        Figure(sprite, x, y, flips)
    }
}

/// What the screen shows.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// The screen's left edge in the level, in pixels.
    pub camera: i32,
    /// The level's height in cells.
    pub rows: i32,
    /// Whether the backdrop is dark.
    pub night: bool,
    /// The tiles of each column in view, from the top.
    pub tiles: Vec<(i32, Vec<Option<Sprite>>)>,
    /// What is drawn before the tiles.
    pub behind: Vec<Figure>,
    /// What is drawn after the tiles.
    pub figures: Vec<Figure>,
}

/// A drawn [`Scene`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// A palette index for each pixel.
    pixels: Vec<u8>,
    width: i32,
}

impl Scene {
    /// The height of its picture, in pixels.
    pub fn height(&self) -> i32 {
        TILE * self.rows.max(MIN_ROWS)
    }

    /// The name of its backdrop in the [`sheet()`](super::sheet()).
    pub fn backdrop(&self) -> &'static str {
        if self.night { "night" } else { "day" }
    }

    /// Draws it.
    pub fn picture(&self) -> Picture {
        self.panorama(WIDTH)
    }

    /// Draws it on a screen of `width` pixels.
    pub(crate) fn panorama(&self, width: i32) -> Picture {
        let (backdrop, height) = (&SHEET.backdrops[self.backdrop()], self.height());
        let mut picture = Picture {
            pixels: vec![backdrop.sky; (width * height) as usize],
            width,
        };
        for &(sprite, [x, y, gap, slowness]) in &backdrop.layers {
            let first = (x - self.camera / slowness).rem_euclid(gap) - gap;
            for x in (first..width + gap).step_by(gap as usize) {
                picture.stamp(Figure(sprite, x, height - y, 0));
            }
        }
        let tiles = self.tiles.iter().flat_map(|(column, tiles)| {
            let x = column * TILE + TILE / 2;
            let place = move |(tile, row): (&Option<_>, i32)| {
                tile.map(|sprite| Figure(sprite, x, row * TILE, 0))
            };
            tiles.iter().zip(1..).filter_map(place)
        });
        let behind = self.behind.iter().copied();
        let top = height - self.rows * TILE;
        for Figure(sprite, x, y, flips) in behind.chain(tiles).chain(self.figures.clone()) {
            picture.stamp(Figure(sprite, x - self.camera, y + top, flips));
        }
        picture
    }
}

impl Picture {
    /// Pixels in a row: 320 on a screen.
    pub fn width(&self) -> usize {
        self.width as usize
    }

    /// Rows of pixels: 240, or 256 for a level of 16 rows.
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width()
    }

    /// Its width, its height, and each pixel's index in the [`palette`](super::palette), which is
    /// what a GIF needs.
    pub fn into_indexed(self) -> (u16, u16, Vec<u8>) {
        (self.width as u16, self.height() as u16, self.pixels)
    }

    /// Red, green and blue of each pixel, row by row from the top.
    pub fn rgb(&self) -> Vec<u8> {
        let palette = &SHEET.palette;
        let colours = self.pixels.iter().map(|&index| palette[usize::from(index)]);
        colours.collect::<Vec<_>>().into_flattened()
    }

    /// The picture as a PNG file.
    pub fn png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height() as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(SHEET.palette.as_flattened());
        let written = encoder
            .add_text_chunk("Software".to_owned(), "Niwaki platformer".to_owned())
            .and_then(|()| encoder.write_header())
            .and_then(|mut writer| writer.write_image_data(&self.pixels));
        written.expect("memory takes any picture");
        file
    }

    fn stamp(&mut self, Figure(sprite, x, y, flips): Figure) {
        let &Drawing { scale, ref rows } = &SHEET.sprites[sprite.index()];
        let (wide, high) = (rows[0].len() as i32, rows.len() as i32);
        let (left, top) = (x - wide * scale / 2, y - high * scale);
        let height = self.height() as i32;
        let span =
            |start: i32, end| start.clamp(0, end) as usize..(start + scale).clamp(0, end) as usize;
        for (letters, row) in rows.iter().zip(0..) {
            let row = if flips & 2 == 0 { row } else { high - 1 - row };
            for (letter, at) in letters.chars().zip(0..) {
                let at = if flips & 1 == 0 { at } else { wide - 1 - at };
                let Some(colour) = SHEET.colour(letter) else {
                    continue;
                };
                for line in span(top + row * scale, height) {
                    self.pixels[line * self.width as usize..][span(left + at * scale, self.width)]
                        .fill(colour);
                }
            }
        }
    }
}
