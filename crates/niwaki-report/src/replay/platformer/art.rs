//! The sheet of sprites.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Serialize;

pub(super) static ART: LazyLock<Art> = LazyLock::new(|| Art::read(include_str!("art.txt")));

/// A picture of the built-in sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Sprite(pub(super) usize);

impl Sprite {
    /// The sprite with this name, if the sheet has one.
    pub fn named(name: &str) -> Option<Sprite> {
        ART.names.get(name).copied()
    }
}

#[derive(Default, Serialize)]
pub(super) struct Art {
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

impl Art {
    /// The palette index of a letter; `None` for a transparent one.
    pub fn colour(&self, letter: char) -> Option<u8> {
        self.letters.find(letter).map(|index| index as u8)
    }

    fn add(&mut self, name: &'static str, scale: i32, rows: Vec<String>) {
        self.names.insert(name, Sprite(self.sprites.len()));
        self.sprites.push(Drawing { scale, rows });
    }

    fn read(sheet: &'static str) -> Art {
        let number = |word: &str| word.parse::<i32>().expect("a number");
        let mut art = Art::default();
        for line in sheet.lines().filter(|line| !line.starts_with('#')) {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["colour", letter, hex] => {
                    let colour = u32::from_str_radix(hex, 16).expect("a colour");
                    let [_, rgb @ ..] = colour.to_be_bytes();
                    art.palette.push(rgb);
                    art.letters += letter;
                }
                ["sprites", scale, ref names @ ..] => {
                    for name in names {
                        art.add(name, number(scale), Vec::new());
                    }
                }
                ["recolour", name, original, ref swaps @ ..] => {
                    let Drawing { scale, rows } = &art.sprites[art.names[original].0];
                    let swap = |row: String, pair: &&str| row.replace(&pair[..1], &pair[1..]);
                    let rows = rows.iter().map(|row| swaps.iter().fold(row.clone(), swap));
                    art.add(name, *scale, rows.collect());
                }
                ["sky", name, letter] => {
                    let sky = art.letters.find(letter).expect("a letter of the palette");
                    art.backdrops.entry(name).or_default().sky = sky as u8;
                }
                ["layer", name, sprite, x, y, gap, slowness] => {
                    let layer = (art.names[sprite], [x, y, gap, slowness].map(number));
                    art.backdrops.entry(name).or_default().layers.push(layer);
                }
                ref rows => {
                    for (sprite, row) in art.sprites.iter_mut().rev().zip(rows.iter().rev()) {
                        sprite.rows.push((*row).to_owned());
                    }
                }
            }
        }
        art
    }
}

#[test]
fn sprites_are_rectangles_of_known_colours() {
    for (name, sprite) in &ART.names {
        let rows = &ART.sprites[sprite.0].rows;
        assert!(rows.iter().all(|row| row.len() == rows[0].len()), "{name}");
        let is_known = |letter| letter == '.' || ART.colour(letter).is_some();
        assert!(rows.concat().chars().all(is_known), "{name}");
    }
}
