//! The XML of the papers' tree editor, and the helpers that all XML formats share.

mod read;
mod source;
mod write;

pub(super) use read::read;
pub(super) use source::{Source, attribute, is};
pub(super) use write::write;

fn is_forbidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// Text for an XML element or attribute. A character that XML cannot hold becomes a space.
pub(super) fn escape(text: &str) -> String {
    text.replace(is_forbidden, " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
