//! The key to a figure.

use plotters::style::text_anchor::HPos;

use super::{Area, COLOURS, Drawn, GREY, INK, PX, Spot};
use super::{dashes, font, marker, path, stroke, width_of, write};

const SAMPLE: i32 = 26 * PX;
const GAP: i32 = 7 * PX;
const ROW: i32 = 20 * PX;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sample {
    Series(usize),
    Unfinished,
    Published,
    Reference,
}

/// Entries in centred rows.
pub(super) struct Legend<'a>(Vec<Vec<(Sample, &'a str)>>);

impl<'a> Legend<'a> {
    pub fn new(entries: impl IntoIterator<Item = (Sample, &'a str)>, width: i32) -> Self {
        let mut rows: Vec<Vec<_>> = Vec::new();
        for entry in entries {
            match rows.last_mut() {
                Some(row) if length(row) + length(&[entry]) <= width => row.push(entry),
                _ => rows.push(vec![entry]),
            }
        }
        Self(rows)
    }

    pub fn height(&self) -> i32 {
        self.0.len() as i32 * ROW
    }

    /// Draws it with the middle of its upper edge at `top`.
    pub fn draw(&self, area: &Area, top: Spot) -> Drawn {
        for (row, index) in self.0.iter().zip(0..) {
            let (mut x, y) = (
                (top.0 - length(row) / 2).max(0),
                top.1 + index * ROW + ROW / 2,
            );
            for &(sample, label) in row {
                draw_sample(area, sample, (x, y))?;
                write(area, label, (x + SAMPLE + GAP, y), HPos::Left, &font(&INK))?;
                x += length(&[(sample, label)]);
            }
        }
        Ok(())
    }
}

fn length(row: &[(Sample, &str)]) -> i32 {
    let entry = |(_, label): &(Sample, &str)| SAMPLE + 4 * GAP + width_of(label);
    row.iter().map(entry).sum()
}

fn draw_sample(area: &Area, sample: Sample, (x, y): Spot) -> Drawn {
    let (line, middle) = (vec![(x, y), (x + SAMPLE, y)], (x + SAMPLE / 2, y));
    match sample {
        Sample::Series(style) => {
            path(area, line, stroke(COLOURS[style], 18))?;
            marker(area, middle, style, COLOURS[style])
        }
        Sample::Unfinished => dashes(area, line, 7 * PX, stroke(INK, 18)),
        Sample::Published => {
            path(area, line, stroke(INK, 12))?;
            super::strips::ring(area, middle)
        }
        Sample::Reference => dashes(area, line, 2 * PX, stroke(GREY, 14)),
    }
}
