//! Draws a map and its things as SVG, with what the tree asked about them.

use std::fmt::Write;

use niwaki_play::Scene;

/// The least and the greatest x and y.
pub(super) type Extent = [[f64; 2]; 2];

/// How strongly something is drawn that is only remembered.
const FADED: f64 = 0.35;
/// Scenes share one extent if that is at most so many times as wide and as high as the largest needs.
const MAX_GROWTH: f64 = 3.0;

fn union(places: impl Iterator<Item = [f64; 2]>) -> Extent {
    let empty = [[f64::INFINITY, f64::NEG_INFINITY]; 2];
    places.fold(empty, |all, at| {
        [0, 1].map(|axis| [all[axis][0].min(at[axis]), all[axis][1].max(at[axis])])
    })
}

fn extent(scene: &Scene) -> Extent {
    let cells = scene.cells.iter().map(|it| it.0.map(f64::from));
    union(
        cells
            .chain(scene.things.iter().map(|it| it.1))
            .chain([scene.player]),
    )
}

/// One extent for all scenes, so that the picture stands still, unless the player travels far.
pub(super) fn common_extent<'a>(scenes: impl Iterator<Item = &'a Scene>) -> Option<Extent> {
    let each = Vec::from_iter(scenes.map(extent));
    let all = union(each.iter().flat_map(|[x, y]| [[x[0], y[0]], [x[1], y[1]]]));
    let size = |it: &Extent, axis: usize| it[axis][1] - it[axis][0] + 10.0;
    let fits = |axis| {
        each.iter()
            .any(|it| size(&all, axis) <= MAX_GROWTH * size(it, axis))
    };
    (fits(0) && fits(1)).then_some(all)
}

/// Hues that are a golden angle apart stay distinct.
fn colour(kind: usize) -> String {
    format!("hsl({},65%,58%)", (kind * 137 + 20) % 360)
}

/// The letters and digits of a name, which need no escape.
fn plain(name: &str) -> String {
    name.chars()
        .filter(|it| it.is_alphanumeric() || "_-".contains(*it))
        .collect()
}

pub(super) fn svg(scene: &Scene, common: Option<Extent>) -> String {
    let [[left, right], [top, bottom]] = common.unwrap_or_else(|| extent(scene));
    let span = (right - left).max(bottom - top);
    // The size of a thing: a cell, or without a map a share of the whole.
    let unit = if scene.cells.is_empty() && span > 0.0 {
        span / 30.0
    } else {
        1.0
    };
    let (left, top, width, height) = (
        left - unit,
        top - unit,
        right - left + 2.0 * unit,
        bottom - top + 2.0 * unit,
    );
    let (legend, legend_height) = legend(scene, [left, top + height], width);
    let mut out = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="800" viewBox="{left} {top} {width} {all}" font-family="sans-serif" stroke-width="{line}"><rect x="{left}" y="{top}" width="{width}" height="{all}" fill="#15171c"/>"##,
        all = height + legend_height,
        line = unit / 10.0
    );
    let is_run = |a: &([i32; 2], u32, bool), b: &([i32; 2], u32, bool)| {
        ([a.0[0] + 1, a.0[1]], a.1, a.2) == *b
    };
    for run in scene.cells.chunk_by(is_run) {
        let ([x, y], kinds, is_remembered) = run[0];
        let fill = if kinds == 0 {
            "#3b404b".to_owned()
        } else {
            colour(kinds.trailing_zeros() as usize)
        };
        let (x, y, opacity) = (
            f64::from(x) - 0.5,
            f64::from(y) - 0.5,
            if is_remembered { FADED } else { 1.0 },
        );
        let _ = write!(
            out,
            r#"<path d="M{x} {y}h{0}v1h-{0}z" fill="{fill}" opacity="{opacity}"/>"#,
            run.len()
        );
    }
    for &(kind, [xs, ys], is_found) in &scene.boxes {
        let x = [0, 1].map(|side| {
            (scene.player[0] + xs[side] + unit * (side as f64 - 0.5)).clamp(left, left + width)
        });
        let y = [0, 1].map(|side| {
            (scene.player[1] + ys[side] + unit * (side as f64 - 0.5)).clamp(top, top + height)
        });
        let _ = write!(
            out,
            r#"<path class="box" d="M{} {}H{}V{}H{0}z" stroke="{colour}" fill="{colour}" fill-opacity="{}"/>"#,
            x[0],
            y[0],
            x[1],
            y[1],
            if is_found { 0.3 } else { 0.0 },
            colour = colour(kind)
        );
    }
    if !scene.path.is_empty() {
        let points = Vec::from_iter(scene.path.iter().map(|[x, y]| format!("{x},{y}"))).join(" ");
        let _ = write!(
            out,
            r##"<polyline class="path" points="{points}" fill="none" stroke="#fff" stroke-dasharray="0.3 0.2"/>"##
        );
    }
    let mut token = |[x, y]: [f64; 2], fill: &str, name: &str, opacity: f64| {
        let letter = String::from_iter(name.chars().take(1));
        let _ = write!(
            out,
            r#"<g transform="translate({x} {y})scale({})" opacity="{opacity}"><circle r="4.5" fill="{fill}"/><text y="2.3" font-size="6.5" text-anchor="middle">{letter}</text></g>"#,
            unit / 10.0
        );
    };
    for &(kind, at, is_remembered) in &scene.things {
        token(
            at,
            &colour(kind),
            &plain(&scene.kinds[kind]),
            if is_remembered { FADED } else { 1.0 },
        );
    }
    token(scene.player, "#fff", "@", 1.0);
    for [x, y] in &scene.meant {
        let _ = write!(
            out,
            r##"<circle class="meant" cx="{x}" cy="{y}" r="{}" fill="none" stroke="#fff"/>"##,
            0.65 * unit
        );
    }
    out + &legend + "</svg>"
}

/// The names of the kinds in their colours, from `corner` on, and the height of that.
fn legend(scene: &Scene, corner: [f64; 2], width: f64) -> (String, f64) {
    const COLUMNS: usize = 6;
    const ROW: usize = 22;
    let scale = width / 800.0;
    let mut out = format!(
        r#"<g transform="translate({} {})scale({scale})" font-size="15">"#,
        corner[0], corner[1]
    );
    for (kind, name) in scene.kinds.iter().enumerate() {
        let (x, y) = (10 + kind % COLUMNS * 130, 15 + kind / COLUMNS * ROW);
        let _ = write!(
            out,
            r#"<text x="{x}" y="{y}" fill="{}">■ {}</text>"#,
            colour(kind),
            plain(name)
        );
    }
    let y = 15 + scene.kinds.len().div_ceil(COLUMNS) * ROW;
    let _ = write!(
        out,
        r##"<text x="10" y="{y}" fill="#bbb">Faded: only remembered. Box: asked about. Ring: the thing that was meant. Dashes: the path.</text></g>"##
    );
    (out, (y + 10) as f64 * scale)
}
