//! Curves against evaluations, in panels that share their axes.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::labels::Label;
use super::legend::{Legend, Sample};
use super::{Area, COLOURS, Drawn, GREY, GRID, INK, PX, STYLES, Spot, WIDE};
use super::{dashes, font, marker, path, stroke, svg};
use crate::report::curve::Point;
use crate::report::system::distinct;

const PLOT_HEIGHT: i32 = 300 * PX;
const X_AXIS_HEIGHT: i32 = 46 * PX;
/// Longer curves are thinned to about this many points.
const MOST_POINTS: usize = 500;
const MARKERS_ON_A_LINE: usize = 5;

pub struct Panel {
    title: String,
    pub lines: Vec<Line>,
    pub levels: Vec<Level>,
}

pub struct Line {
    pub label: String,
    pub style: usize,
    pub dashed: bool,
    pub points: Vec<Point>,
}

/// A horizontal line to compare with.
#[derive(PartialEq)]
pub struct Level {
    pub label: String,
    pub value: f64,
}

impl Panel {
    pub fn titled(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            lines: Vec::new(),
            levels: Vec::new(),
        }
    }
}

/// The SVG of at least one panel. `name` says what the vertical axis measures.
pub fn curves<'a>(name: &str, panels: &'a [Panel], whole: i32) -> String {
    let columns = panels.len().min(if whole < WIDE { 1 } else { 2 });
    let points = || lines(panels).flat_map(|line| &line.points);
    let last = points().map(|it| it.evaluations).fold(1.0, f64::max);
    let levels = panels.iter().flat_map(|it| &it.levels).map(|it| it.value);
    let y = Axis::around(points().flat_map(band).chain(levels), 8);
    let x = Axis::over(0.0..last * 1.02, 10).whole();
    let name = Label::new(name, PLOT_HEIGHT).cut(3);
    let left = y.label_width() + name.height() + 16 * PX;
    // A panel has room on its right for half of its last tick label.
    let (width, gutter) = (
        (whole - left) / columns as i32,
        x.label_width() / 2 + 8 * PX,
    );
    let x = x.fitted(width - gutter);

    // Titled panels share the legend of their lines. Untitled ones are told apart by their own.
    // Bold letters are wider.
    let titles: Vec<_> = panels
        .iter()
        .map(|it| Label::new(&it.title, (width - gutter) * 9 / 10))
        .collect();
    let title_height = titles.iter().map(Label::height).fold(0, i32::max);
    let is_titled = title_height > 0;
    let own = |panel: &'a [Panel]| {
        let named = line_entries(if is_titled { &[] } else { panel }).into_iter();
        let levels = panel.iter().flat_map(|panel| &panel.levels);
        let levels = levels.map(|level| (Sample::Reference, level.label.as_str()));
        Legend::new(named.chain(levels), width - gutter)
    };
    let legends: Vec<_> = panels.chunks(1).map(own).collect();
    let shared = Legend::new(
        line_entries(if is_titled { panels } else { &[] }),
        whole - left - gutter,
    );
    let head = title_height + legends.iter().map(Legend::height).fold(0, i32::max) + 10 * PX;
    // A wide gap between rows keeps a legend with the panel under it.
    let row_height =
        head + PLOT_HEIGHT + X_AXIS_HEIGHT + if panels.len() > columns { 36 } else { 6 } * PX;
    let bottom = row_height * panels.len().div_ceil(columns) as i32;

    svg(whole, bottom + shared.height() + 4 * PX, |area| {
        for (index, (panel, legend)) in panels.iter().zip(&legends).enumerate() {
            let (column, row) = ((index % columns) as i32, (index / columns) as i32);
            let (start, top) = (left + column * width, row * row_height);
            let middle = start + (width - gutter) / 2;
            legend.draw(area, (middle, top + title_height))?;
            let mut bold = font(&INK);
            bold.font = bold.font.style(FontStyle::Bold);
            titles[index].draw(area, (middle, top + title_height / 2), HPos::Center, &bold)?;
            if column == 0 {
                name.draw_upright(area, (2 * PX, top + head + PLOT_HEIGHT / 2), &font(&INK))?;
            }
            let labels = if column == 0 { left } else { 0 };
            let size = (width - gutter + labels, PLOT_HEIGHT + X_AXIS_HEIGHT);
            let part = area.clone().shrink((start - labels, top + head), size);
            draw_panel(area, &part, panel, (&x, &y), labels)?;
        }
        shared.draw(area, ((left + whole - gutter) / 2, bottom))
    })
}

fn lines(panels: &[Panel]) -> impl Iterator<Item = &Line> {
    panels.iter().flat_map(|panel| &panel.lines)
}

fn band(point: &Point) -> [f64; 2] {
    let spread = point.deviation.unwrap_or(0.0);
    [point.mean - spread, point.mean + spread]
}

fn line_entries(panels: &[Panel]) -> Vec<(Sample, &str)> {
    let series = lines(panels).map(|line| (Sample::Series(line.style), line.label.as_str()));
    let unfinished = lines(panels).any(|line| line.dashed);
    let unfinished = unfinished.then_some((Sample::Unfinished, "unfinished"));
    distinct(series.chain(unfinished))
}

/// Draws into `part` of the figure, of which the left `labels` units are for the tick labels.
fn draw_panel(
    area: &Area,
    part: &Area,
    panel: &Panel,
    (x, y): (&Axis, &Axis),
    labels: i32,
) -> Drawn {
    let mut chart = ChartBuilder::on(part)
        .x_label_area_size(X_AXIS_HEIGHT)
        .y_label_area_size(labels)
        .build_cartesian_2d(x.range.clone(), y.range.clone())?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(stroke(GRID, 10))
        .axis_style(stroke(GREY, 10))
        .set_all_tick_mark_size(4 * PX)
        .label_style(font(&INK))
        .x_labels(x.ticks)
        .y_labels(y.ticks)
        .x_label_formatter(&|value| x.label(*value))
        .y_label_formatter(&|value| y.label(*value))
        .x_desc("Evaluations")
        .draw()?;
    let spot = |x: f64, y: f64| chart.backend_coord(&(x, y));

    for line in &panel.lines {
        let points = thinned(&line.points);
        let edge = |side: usize| move |it: &&Point| spot(it.evaluations, band(it)[side]);
        let outline = points.iter().map(edge(0));
        let outline: Vec<_> = outline.chain(points.iter().rev().map(edge(1))).collect();
        let colour = COLOURS[line.style];
        match points[..] {
            [
                Point {
                    deviation: None, ..
                },
                ..,
            ] => {}
            [_] => path(area, outline, stroke(colour, 10))?,
            _ => area.draw(&Polygon::new(outline, colour.mix(0.13).filled()))?,
        }
    }
    // The most jagged lines go underneath, where they hide no others.
    let mut lines: Vec<_> = panel.lines.iter().collect();
    lines.sort_by(|a, b| travel(b).total_cmp(&travel(a)));
    for line in lines {
        let points = thinned(&line.points).into_iter();
        let spots = points.map(|it| spot(it.evaluations, it.mean)).collect();
        draw_line(area, line, spots)?;
    }
    for level in &panel.levels {
        let ends = [x.range.start, x.range.end].map(|end| spot(end, level.value));
        dashes(area, ends.to_vec(), 2 * PX, stroke(GREY, 14))?;
    }
    Ok(())
}

/// How far a line moves up and down.
fn travel(line: &Line) -> f64 {
    let steps = line.points.windows(2);
    steps.map(|pair| (pair[1].mean - pair[0].mean).abs()).sum()
}

fn draw_line(area: &Area, line: &Line, spots: Vec<Spot>) -> Drawn {
    let colour = COLOURS[line.style];
    // Each style starts its markers elsewhere, so that those of close lines do not hide each other.
    let step = (spots.len() / MARKERS_ON_A_LINE).max(1);
    let first = step * line.style / STYLES;
    for &spot in spots.iter().rev().skip(first).step_by(step) {
        marker(area, spot, line.style, colour)?;
    }
    if line.dashed {
        dashes(area, spots, 7 * PX, stroke(colour, 16))
    } else {
        path(area, spots, stroke(colour, 16))
    }
}

/// Evenly spaced points that include the first and the last.
fn thinned(points: &[Point]) -> Vec<&Point> {
    let step = points.len().div_ceil(MOST_POINTS);
    let kept = (0..points.len()).filter(|index| index % step == 0 || index + 1 == points.len());
    kept.map(|index| &points[index]).collect()
}
