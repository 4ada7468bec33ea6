//! The key to a figure.

use plotters::style::text_anchor::HPos;

use super::labels::Label;
use super::{Area, COLOURS, Drawn, GREY, INK, PX, Spot};
use super::{dashes, font, marker, path, stroke};

const SAMPLE: i32 = 26 * PX;
const GAP: i32 = 7 * PX;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sample {
    Series(usize),
    Unfinished,
    Published,
    Reference,
}

/// Entries in centred rows.
pub(super) struct Legend(Vec<Vec<Entry>>);

type Entry = (Sample, Label);

impl Legend {
    pub fn new<'a>(entries: impl IntoIterator<Item = (Sample, &'a str)>, width: i32) -> Self {
        let mut rows: Vec<Vec<_>> = Vec::new();
        for (sample, label) in entries {
            let entry = (sample, Label::new(label, width - SAMPLE - 3 * GAP));
            match rows.last_mut() {
                Some(row) if row.iter().chain([&entry]).map(length).sum::<i32>() <= width => {
                    row.push(entry)
                }
                _ => rows.push(vec![entry]),
            }
        }
        Self(rows)
    }

    pub fn height(&self) -> i32 {
        self.0.iter().map(|row| height(row)).sum()
    }

    /// Draws it with the middle of its upper edge at `top`.
    pub fn draw(&self, area: &Area, (middle, mut top): Spot) -> Drawn {
        for row in &self.0 {
            let (mut x, y) = (
                middle - row.iter().map(length).sum::<i32>() / 2,
                top + height(row) / 2,
            );
            for entry in row {
                draw_sample(area, entry.0, (x, y))?;
                entry
                    .1
                    .draw(area, (x + SAMPLE + GAP, y), HPos::Left, &font(&INK))?;
                x += length(entry);
            }
            top += height(row);
        }
        Ok(())
    }
}

fn length((_, label): &Entry) -> i32 {
    SAMPLE + 3 * GAP + label.width()
}

fn height(row: &[Entry]) -> i32 {
    row.iter()
        .map(|(_, label)| label.height())
        .fold(0, i32::max)
        + 3 * PX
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
