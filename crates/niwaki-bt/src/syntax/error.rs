//! The error of every parser, and how messages quote their input.

use super::confusable::with_confusable_hint;

/// Why a text is not a tree, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct ParseError {
    line: usize,
    column: usize,
    message: String,
}

impl ParseError {
    /// An error at a byte offset of `text`.
    pub(crate) fn at(text: &str, offset: usize, message: impl ToString) -> Self {
        let before = text[..offset].replace("\r\n", "\n");
        let last_line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let rest = text[offset..]
            .split(['\n', '\r'])
            .next()
            .unwrap_or_default();
        Self {
            line: before.matches(['\n', '\r']).count() + 1,
            column: last_line.chars().count() + 1,
            message: with_confusable_hint(&message.to_string(), &format!("{last_line}{rest}")),
        }
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, counted from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// The start of a piece of input, short enough for a message and with control characters escaped.
pub(crate) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 60;
    let mut out = String::new();
    for (index, c) in text.chars().enumerate() {
        match c {
            _ if index == LENGTH => return out + "…",
            '"' | '\'' | '\\' => out.push(c),
            _ => out.extend(c.escape_debug()),
        }
    }
    out
}
