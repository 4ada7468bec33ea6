//! The sheet of sprites.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Serialize;

pub(super) static SHEET: LazyLock<Sheet> = LazyLock::new(|| Sheet::read(include_str!("sheet.txt")));

/// A picture of the built-in sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Sprite(usize);

impl Sprite {
    /// The sprite with this name, if the sheet has one.
    pub fn named(name: &str) -> Option<Sprite> {
        SHEET.names.get(name).copied()
    }

    /// Its index among the sprites of the [`sheet()`](super::sheet()).
    pub fn index(self) -> usize {
        self.0
    }
}

#[derive(Default, Serialize)]
pub(super) struct Sheet {
    pub palette: Vec<[u8; 3]>,
    /// The letter of each colour of the palette.
    pub letters: String,
    pub sprites: Vec<Drawing>,
    pub backdrops: BTreeMap<&'static str, Backdrop>,
    #[serde(skip)]
    names: BTreeMap<&'static str, Sprite>,
}

#[derive(Serialize)]
pub(super) struct Drawing {
    pub scale: i32,
    pub rows: Vec<String>,
}

#[derive(Default, Serialize)]
pub(super) struct Backdrop {
    pub sky: u8,
    /// Each with its x, its height above the bottom, its period and its slowness.
    pub layers: Vec<(Sprite, [i32; 4])>,
}

impl Sheet {
    /// The palette index of a letter; `None` for a transparent one.
    pub fn colour(&self, letter: char) -> Option<u8> {
        self.letters.find(letter).map(|index| index as u8)
    }

    fn add(&mut self, name: &'static str, scale: i32, rows: Vec<String>) {
        self.names.insert(name, Sprite(self.sprites.len()));
        self.sprites.push(Drawing { scale, rows });
    }

    fn read(text: &'static str) -> Sheet {
        let number = |word: &str| word.parse::<i32>().expect("a number");
        let mut sheet = Sheet::default();
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["colour", letter, hex] => {
                    let colour = u32::from_str_radix(hex, 16).expect("a colour");
                    let [_, rgb @ ..] = colour.to_be_bytes();
                    sheet.palette.push(rgb);
                    sheet.letters += letter;
                }
                ["sprites", scale, ref names @ ..] => {
                    for name in names {
                        sheet.add(name, number(scale), Vec::new());
                    }
                }
                ["recolour", name, original, ref swaps @ ..] => {
                    let Drawing { scale, rows } = &sheet.sprites[sheet.names[original].0];
                    let swap = |row: String, pair: &&str| row.replace(&pair[..1], &pair[1..]);
                    let rows = rows.iter().map(|row| swaps.iter().fold(row.clone(), swap));
                    sheet.add(name, *scale, rows.collect());
                }
                ["sky", name, letter] => {
                    let sky = sheet.letters.find(letter).expect("a letter of the palette");
                    sheet.backdrops.entry(name).or_default().sky = sky as u8;
                }
                ["layer", name, sprite, x, y, gap, slowness] => {
                    let layer = (sheet.names[sprite], [x, y, gap, slowness].map(number));
                    sheet.backdrops.entry(name).or_default().layers.push(layer);
                }
                ref rows => {
                    for (sprite, row) in sheet.sprites.iter_mut().rev().zip(rows.iter().rev()) {
                        sprite.rows.push((*row).to_owned());
                    }
                }
            }
        }
        sheet
    }
}

#[test]
fn sprites_are_rectangles_of_known_colours() {
    for (name, sprite) in &SHEET.names {
        let rows = &SHEET.sprites[sprite.0].rows;
        assert!(rows.iter().all(|row| row.len() == rows[0].len()), "{name}");
        let is_known = |letter| letter == '.' || SHEET.colour(letter).is_some();
        assert!(rows.concat().chars().all(is_known), "{name}");
    }
}
