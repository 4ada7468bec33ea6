//! Draws a tree from left to right, a row for each leaf, with a parent level with its first child.
//!
//! The picture has no style sheet and no ids, so several can be pasted into one page.

use super::{Figure, Role};
use crate::formats::xml::escape;

const MARGIN: usize = 12;
const BOX_HEIGHT: usize = 20;
const ROW: usize = 24;
/// Between a box's outline and its label.
const PADDING: usize = 9;
/// Between a parent and its children.
const GAP: usize = 20;
/// Above and below each block. Blocks also stand further to the right, to make room for a number.
const BLOCK_PADDING: usize = 5;
const BLOCK_GAP: usize = 46;
const FONT: &str = r#"font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace" font-size="12""#;
const LEGEND: [(Role, &str); 4] = [
    (Role::Condition, "condition"),
    (Role::Action, "action"),
    (Role::Request, "request"),
    (Role::Subtree, "sub-tree"),
];

pub(crate) fn write(root: &Figure, caption: Option<&str>) -> String {
    let mut canvas = Canvas::default();
    let bottom = canvas.figure(root, MARGIN, MARGIN, true);
    let bottom = canvas.legend(bottom);
    let height = caption.map_or(bottom, |text| canvas.caption(text, bottom)) + MARGIN;
    let width = canvas.right + MARGIN;
    let Canvas {
        bands,
        lines,
        boxes,
        ..
    } = canvas;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="A behaviour tree" {FONT} text-anchor="middle" fill="#1d2433">
<rect width="100%" height="100%" fill="#ffffff"/>
{bands}<path d="{lines}" fill="none" stroke="#8a94a6"/>
{boxes}</svg>
"##
    )
}

/// The layers of the picture, from the back to the front.
#[derive(Default)]
struct Canvas {
    bands: String,
    lines: String,
    boxes: String,
    /// The right edge of what has been drawn.
    right: usize,
    roles: Vec<Role>,
}

impl Canvas {
    /// Draws a figure with its top left corner at `x`, `top`, and returns the top of the next row.
    fn figure(&mut self, figure: &Figure, x: usize, top: usize, is_root: bool) -> usize {
        let has_blocks = is_root && figure.role == Role::Selector;
        let opens_root = is_root && figure.role == Role::Subtree;
        let (padding, gap) = match has_blocks {
            true => (BLOCK_PADDING, BLOCK_GAP),
            false => (0, GAP),
        };
        // A root's name is level with its definition, which has room above its first block.
        let is_padded = opens_root && figure.children.iter().any(|it| it.role == Role::Selector);
        let drop = if is_padded { BLOCK_PADDING } else { padding };
        let right = self.label(figure.role, &figure.label, figure.meaning, x, top + drop);
        let (trunk, left) = (right + GAP / 2, right + gap);
        let first = top + drop + ROW / 2;
        let (mut y, mut last) = (top, first);
        for (index, child) in figure.children.iter().enumerate() {
            last = y + drop + ROW / 2;
            let from = if index == 0 { right } else { trunk };
            self.lines += &format!("M{from} {last}H{left}");
            let bottom = self.figure(child, left, y + padding, opens_root) + padding;
            if has_blocks {
                self.block(index + 1, (trunk + left) / 2, y, bottom);
            }
            y = bottom;
        }
        if last != first {
            self.lines += &format!("M{trunk} {first}V{last}");
        }
        y.max(top + padding + ROW)
    }

    /// Numbers a block, and shades every other one.
    fn block(&mut self, number: usize, x: usize, top: usize, bottom: usize) {
        let (y, height) = (top + BLOCK_PADDING + ROW / 2 - 4, bottom - top);
        self.boxes += &format!(
            "<text x=\"{x}\" y=\"{y}\" font-size=\"11\" fill=\"#566074\">{number}</text>\n"
        );
        if number.is_multiple_of(2) {
            self.bands += &format!(
                "<rect y=\"{top}\" width=\"100%\" height=\"{height}\" fill=\"#f5f7fa\"/>\n"
            );
        }
    }

    /// Names the kinds of leaves that have been drawn, and returns the bottom of the picture.
    fn legend(&mut self, top: usize) -> usize {
        let (mut x, mut bottom) = (MARGIN, top);
        for (role, name) in LEGEND {
            if self.roles.contains(&role) {
                if x == MARGIN {
                    x += 4 * PADDING;
                    let (centre, y) = (MARGIN + 14, top + MARGIN + ROW / 2 + 4);
                    self.boxes += &format!("<text x=\"{centre}\" y=\"{y}\">key:</text>\n");
                }
                x = self.label(role, name, "", x, top + MARGIN) + PADDING;
                bottom = top + MARGIN + ROW;
            }
        }
        bottom
    }

    /// Writes a line of text in the row at `top`, and returns the bottom of the picture.
    fn caption(&mut self, text: &str, top: usize) -> usize {
        self.right = self.right.max(MARGIN + text_width(text));
        let (y, text) = (top + ROW / 2 + 8, escape(text));
        self.boxes +=
            &format!("<text x=\"{MARGIN}\" y=\"{y}\" text-anchor=\"start\">{text}</text>\n");
        top + ROW
    }

    /// Draws one box in the row at `top`, and returns its right edge.
    fn label(&mut self, role: Role, label: &str, meaning: &str, x: usize, top: usize) -> usize {
        let width = text_width(label) + 2 * PADDING;
        let (fill, outline) = role.colours();
        // The kinds of leaves differ in outline too, for print and for colour-blind readers.
        let shape = match role {
            Role::Condition => r#"rx="10""#,
            Role::Request => r#"rx="2" stroke-dasharray="4 2""#,
            Role::Subtree => r#"rx="2" stroke-width="2""#,
            _ => r#"rx="2""#,
        };
        let title = match meaning {
            "" => String::new(),
            _ => format!("<title>{}</title>", escape(meaning)),
        };
        let (y, centre, baseline) = (
            top + (ROW - BOX_HEIGHT) / 2,
            x + width / 2,
            top + ROW / 2 + 4,
        );
        let label = escape(label);
        self.boxes += &format!(
            r#"<g>{title}<rect x="{x}" y="{y}" width="{width}" height="{BOX_HEIGHT}" {shape} fill="{fill}" stroke="{outline}"/><text x="{centre}" y="{baseline}">{label}</text></g>"#
        );
        self.boxes.push('\n');
        if !self.roles.contains(&role) {
            self.roles.push(role);
        }
        self.right = self.right.max(x + width);
        x + width
    }
}

/// Room for a label: 7.25 pixels a character, and twice that from where the wide scripts begin.
fn text_width(text: &str) -> usize {
    let cells = text.chars().map(|c| if c < '\u{1100}' { 1 } else { 2 });
    (cells.sum::<usize>() * 29).div_ceil(4)
}
