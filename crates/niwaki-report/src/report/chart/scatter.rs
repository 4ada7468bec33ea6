//! Points against two axes.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::axis::Axis;
use super::labels::Label;
use super::{COLOURS, GREY, GRID, INK, PX, font, marker, stroke, svg};

const HEIGHT: i32 = 340 * PX;

/// The SVG of at least one point. `names` says what the x and y axes measure.
pub fn scatter(names: [&str; 2], points: &[(f64, f64)], width: i32) -> String {
    let axis = |of: fn(&(f64, f64)) -> f64| match Axis::around(points.iter().map(of), 8) {
        axis if points.iter().all(|point| of(point).fract() == 0.0) => axis.whole(),
        axis => axis,
    };
    let (x, y) = (axis(|point| point.0), axis(|point| point.1));
    let upright = Label::new(names[1], HEIGHT - 70 * PX).cut(3);
    let (left, right) = (
        y.label_width() + upright.height() + 16 * PX,
        x.label_width() / 2 + 8 * PX,
    );
    let (x, under) = (
        x.fitted(width - left - right),
        Label::new(names[0], width - left - right),
    );
    svg(width, HEIGHT + under.height(), |area| {
        upright.draw_upright(area, (2 * PX, HEIGHT / 2), &font(&INK))?;
        under.draw(
            area,
            (
                (left + width - right) / 2,
                HEIGHT + under.height() / 2 - 2 * PX,
            ),
            HPos::Center,
            &font(&INK),
        )?;
        let mut chart = ChartBuilder::on(area)
            .margin_top(14 * PX)
            .margin_right(right)
            .margin_bottom(under.height())
            .x_label_area_size(30 * PX)
            .y_label_area_size(left)
            .build_cartesian_2d(x.range.clone(), y.range.clone())?;
        chart
            .configure_mesh()
            .set_all_tick_mark_size(4 * PX)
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
