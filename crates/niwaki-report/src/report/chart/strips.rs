//! Samples side by side: a row of dots for each, with its mean and spread.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::labels::Label;
use super::legend::{Legend, Sample};
use super::{Area, COLOURS, Drawn, GREY, GRID, INK, PX, Spot, WIDE};
use super::{dashes, font, marker, path, stroke, svg};

const ROW: i32 = 36 * PX;
const X_AXIS_HEIGHT: i32 = 46 * PX;
const MARGIN: i32 = 10 * PX;

pub struct Strip {
    pub label: String,
    pub style: usize,
    pub values: Vec<f64>,
    /// The mean and the deviation of the values.
    pub ours: (f64, Option<f64>),
    pub published: Option<(f64, f64)>,
    pub reference: Option<f64>,
}

impl Strip {
    fn extent(&self) -> impl Iterator<Item = f64> {
        let ours = (self.ours.0, self.ours.1.unwrap_or(0.0));
        let bars = self.published.into_iter().chain([ours]);
        let ends = bars.flat_map(|(mean, spread)| [mean - spread, mean + spread]);
        ends.chain(self.reference).chain(self.values.clone())
    }
}

/// The SVG of at least one strip. `name` says what is measured, and `published` is a legend entry.
pub fn strips(name: &str, strips: &[Strip], published: &str, width: i32) -> String {
    let x = Axis::around(strips.iter().flat_map(Strip::extent), 8);
    // A phone has no room for a name beside its row, so there it stands above.
    let is_narrow = width < WIDE;
    let room = if is_narrow {
        width - x.label_width() - 4 * MARGIN
    } else {
        width * 2 / 5
    };
    let labels: Vec<_> = strips
        .iter()
        .map(|strip| Label::new(&strip.label, room))
        .collect();
    let widest = labels.iter().map(Label::width).fold(0, i32::max);
    let tallest = labels.iter().map(Label::height).fold(0, i32::max) + 4 * PX;
    let (left, head, row) = match is_narrow {
        true => (x.label_width() / 2 + MARGIN, tallest, ROW + tallest),
        false => (
            widest.max(x.label_width() / 2) + 2 * MARGIN,
            0,
            ROW.max(tallest),
        ),
    };
    let length = width - left - x.label_width() / 2 - MARGIN;
    let x = x.fitted(length);
    let has = |part: fn(&Strip) -> bool, entry| strips.iter().any(part).then_some(entry);
    let entries = [
        has(|it| it.published.is_some(), (Sample::Published, published)),
        has(
            |it| it.reference.is_some(),
            (Sample::Reference, "reference behaviour"),
        ),
    ];
    let legend = Legend::new(entries.into_iter().flatten(), width - MARGIN);
    let bottom = MARGIN + row * strips.len() as i32 + X_AXIS_HEIGHT;

    svg(width, bottom + legend.height() + MARGIN, |area| {
        let size = (length, bottom - MARGIN);
        let part = area.clone().shrink((left, MARGIN), size);
        let mut chart = ChartBuilder::on(&part)
            .x_label_area_size(X_AXIS_HEIGHT)
            .build_cartesian_2d(x.range.clone(), 0.0..1.0)?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .x_desc(name)
            .x_labels(x.ticks)
            .x_label_formatter(&|value| x.label(*value))
            .max_light_lines(0)
            .bold_line_style(stroke(GRID, 10))
            .axis_style(stroke(GREY, 10))
            .set_all_tick_mark_size(4 * PX)
            .label_style(font(&INK))
            .draw()?;
        for (strip, index) in strips.iter().zip(0..) {
            let top = MARGIN + index * row;
            let middle = top + head + (row - head) / 2;
            let (at, side) = match is_narrow {
                true => ((left, top + head / 2), HPos::Left),
                false => ((left - MARGIN, middle), HPos::Right),
            };
            labels[index as usize].draw(area, at, side, &font(&INK))?;
            let rule = [(left, top), (left + size.0, top)];
            path(area, rule, stroke(GRID, 10))?;
            draw_strip(area, strip, middle, |value| {
                chart.backend_coord(&(value, 0.0)).0
            })?;
        }
        legend.draw(area, (width / 2, bottom + MARGIN / 2))
    })
}

fn draw_strip(area: &Area, strip: &Strip, middle: i32, x: impl Fn(f64) -> i32) -> Drawn {
    if let Some(reference) = strip.reference {
        let ends = [-ROW / 2, ROW / 2].map(|offset| (x(reference), middle + offset));
        dashes(area, ends.to_vec(), 2 * PX, stroke(GREY, 14))?;
    }
    let bar = |mean: f64, spread: f64, y| [(x(mean - spread), y), (x(mean + spread), y)];
    let colour = COLOURS[strip.style];
    let y = middle - strip.published.map_or(0, |_| 2 * PX);
    for &value in &strip.values {
        let dot = Circle::new((x(value), y - 9 * PX), 2 * PX, colour.mix(0.6).filled());
        area.draw(&dot)?;
    }
    let (mean, spread) = strip.ours;
    path(
        area,
        bar(mean, spread.unwrap_or(0.0), y),
        stroke(colour, 20),
    )?;
    marker(area, (x(mean), y), strip.style, colour)?;
    if let Some((mean, spread)) = strip.published {
        let y = middle + 9 * PX;
        path(area, bar(mean, spread, y), stroke(INK, 12))?;
        ring(area, (x(mean), y))?;
    }
    Ok(())
}

/// The marker of a published result.
pub(super) fn ring(area: &Area, at: Spot) -> Drawn {
    area.draw(&Circle::new(at, 4 * PX, INK.filled()))?;
    area.draw(&Circle::new(at, 28 * PX / 10, WHITE.filled()))
}
