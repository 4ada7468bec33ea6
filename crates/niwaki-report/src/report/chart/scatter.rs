//! Points against two axes.

use plotters::prelude::*;

use super::axis::Axis;
use super::{COLOURS, GREY, GRID, INK, PX, font, marker, stroke, svg};
use crate::report::text;

/// The SVG of at least one point. `names` says what the x and y axes measure.
pub fn scatter(names: [&str; 2], points: &[(f64, f64)]) -> String {
    let x = Axis::around(points.iter().map(|point| point.0), 8);
    let y = Axis::around(points.iter().map(|point| point.1), 6);
    svg(360 * PX, |area| {
        let mut chart = ChartBuilder::on(area)
            .margin(14 * PX)
            .x_label_area_size(46 * PX)
            .y_label_area_size(80 * PX)
            .build_cartesian_2d(x.range.clone(), y.range.clone())?;
        chart
            .configure_mesh()
            .x_desc(text::printable(names[0]))
            .y_desc(text::printable(names[1]))
            .x_labels(x.ticks)
            .y_labels(y.ticks)
            .x_label_formatter(&|value| x.label(*value))
            .y_label_formatter(&|value| y.label(*value))
            .max_light_lines(0)
            .bold_line_style(stroke(GRID, 10))
            .axis_style(stroke(GREY, 10))
            .label_style(font(&INK))
            .draw()?;
        points
            .iter()
            .try_for_each(|point| marker(area, chart.backend_coord(point), 0, COLOURS[0]))
    })
}
