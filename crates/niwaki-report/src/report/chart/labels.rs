//! Anyone's text, in the room that a figure has for it.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthChar;

use super::{Area, Drawn, PX, Spot};
use crate::report::text;

const LINE: i32 = 18 * PX;
/// A longer label ends in an ellipsis.
const MAX_LINES: usize = 8;

/// At least the width of a text in the figures' font, or in what a browser puts in its place.
pub(super) fn width_of(words: &str) -> i32 {
    let tenths = |letter: char| match letter {
        'i' | 'j' | 'l' | '.' | ',' | ':' | ' ' => 45,
        'f' | 'r' | 't' | 'I' | '-' | '(' | ')' => 55,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 135,
        'A'..='Z' => 105,
        '!'..='~' | '−' => 82,
        _ => [0, 125, 145][letter.width().unwrap_or(1).min(2)],
    };
    words.chars().take(1000).map(tenths).sum::<i32>() * PX / 10
}

/// A text that is broken into lines.
pub(super) struct Label(Vec<String>);

impl Label {
    /// Lines of at most `width`, which end after a space or a hyphen where they can.
    pub fn new(words: &str, width: i32) -> Self {
        let (mut lines, mut line) = (Vec::new(), String::new());
        for letter in text::printable(words).chars() {
            line.push(letter);
            let last = line.len() - letter.len_utf8();
            if width_of(&line) > width && last > 0 {
                let rest = line.split_off(
                    line[..last]
                        .rfind([' ', '-', '_'])
                        .map_or(last, |at| at + 1),
                );
                lines.push(std::mem::replace(&mut line, rest));
            }
        }
        lines.extend(Some(line).filter(|line| !line.is_empty()));
        Self(lines).cut(MAX_LINES)
    }

    /// No more than so many lines.
    pub fn cut(mut self, lines: usize) -> Self {
        if self.0.len() > lines {
            self.0.truncate(lines);
            self.0[lines - 1].pop();
            self.0[lines - 1].push('…');
        }
        self
    }

    pub fn width(&self) -> i32 {
        self.0.iter().map(|line| width_of(line)).max().unwrap_or(0)
    }

    pub fn height(&self) -> i32 {
        self.0.len() as i32 * LINE
    }

    /// Writes it, centred in height on `at`.
    pub fn draw(&self, area: &Area, (x, y): Spot, anchor: HPos, style: &TextStyle) -> Drawn {
        let (style, first) = (
            style.pos(Pos::new(anchor, VPos::Center)),
            y - (self.height() - LINE) / 2,
        );
        let mut lines = self.0.iter().zip(0..);
        lines.try_for_each(|(line, index)| area.draw_text(line, &style, (x, first + index * LINE)))
    }

    /// Writes it upwards, with the middle of its left edge at `at`.
    pub fn draw_upright(&self, area: &Area, (x, y): Spot, style: &TextStyle) -> Drawn {
        let style = style
            .transform(FontTransform::Rotate270)
            .pos(Pos::new(HPos::Center, VPos::Center));
        let mut lines = self.0.iter().zip(0..);
        lines.try_for_each(|(line, index)| {
            area.draw_text(line, &style, (x + LINE / 2 + index * LINE, y))
        })
    }
}
