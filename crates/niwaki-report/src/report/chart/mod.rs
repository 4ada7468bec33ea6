//! Draws figures as SVG: the look that they share.

mod axis;
mod curves;
mod labels;
mod legend;
mod scatter;
mod strips;

use std::f64::consts::TAU;

use plotters::coord::Shift;
use plotters::prelude::*;

pub(super) use curves::{Level, Line, Panel, curves};
pub(super) use scatter::scatter;
pub(super) use strips::{Strip, strips};

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = DrawResult<(), SVGBackend<'static>>;
type Spot = (i32, i32);

/// Plotters rounds to whole units, so figures are drawn with this many to a pixel.
const PX: i32 = 10;
const WIDE: i32 = 880 * PX;
const NARROW: i32 = 390 * PX;

const INK: RGBColor = RGBColor(0x22, 0x22, 0x22);
const GREY: RGBColor = RGBColor(0x66, 0x66, 0x66);
const GRID: RGBColor = RGBColor(0xe8, 0xe8, 0xe8);

/// How many series can be told apart.
pub(super) const STYLES: usize = 6;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; STYLES] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x56, 0xb4, 0xe9),
];

/// Each style's marker, for print without colour: its corners, its turn, and its radius in pixels.
const MARKERS: [(u32, f64, f64); STYLES] = [
    (16, 0.0, 3.8),
    (4, 0.125, 4.8),
    (3, 0.75, 5.2),
    (3, 0.25, 5.2),
    (4, 0.0, 5.0),
    (5, 0.75, 4.4),
];

/// A figure's SVG for print and desktops, and for phones.
pub(super) struct Drawing {
    pub wide: String,
    pub narrow: String,
}

impl Drawing {
    pub fn new(draw: impl Fn(i32) -> String) -> Self {
        Self {
            wide: draw(WIDE),
            narrow: draw(NARROW),
        }
    }
}

/// The SVG of a figure that `draw` fills.
fn svg(width: i32, height: i32, draw: impl FnOnce(&Area) -> Drawn) -> String {
    let mut drawing = String::new();
    {
        let size = (width as u32, height as u32);
        let area = SVGBackend::with_string(&mut drawing, size).into_drawing_area();
        area.fill(&WHITE)
            .and_then(|()| draw(&area))
            .and_then(|()| area.present())
            .expect("drawing into a string cannot fail");
    }
    let (_, content) = drawing.split_once('>').expect("an SVG opens with a tag");
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" \
         viewBox=\"0 0 {width} {height}\" stroke-linejoin=\"round\">{content}",
        width / PX,
        height / PX,
    )
}

fn font(colour: &'static RGBColor) -> TextStyle<'static> {
    let font = ("Helvetica, Arial, sans-serif", 17 * PX).into_font();
    font.color(colour)
}

/// A stroke so many tenths of a pixel wide.
fn stroke(colour: RGBColor, tenths: i32) -> ShapeStyle {
    colour.stroke_width((tenths * PX / 10) as u32)
}

fn path(area: &Area, spots: impl Into<Vec<Spot>>, style: ShapeStyle) -> Drawn {
    area.draw(&PathElement::new(spots, style))
}

fn dashes(area: &Area, spots: Vec<Spot>, length: i32, style: ShapeStyle) -> Drawn {
    let path = plotters::element::DashedPathElement::new(spots, length, 3 * PX, style);
    area.draw(&path)
}

fn marker(area: &Area, (x, y): Spot, style: usize, colour: RGBColor) -> Drawn {
    let (corners, turn, radius) = MARKERS[style];
    let corner = |index| {
        let (sin, cos) = ((turn + f64::from(index) / f64::from(corners)) * TAU).sin_cos();
        let reach = |share: f64| (share * radius * f64::from(PX)).round() as i32;
        (x + reach(cos), y + reach(sin))
    };
    let corners: Vec<_> = (0..corners).map(corner).collect();
    area.draw(&Polygon::new(corners, colour.filled()))
}
