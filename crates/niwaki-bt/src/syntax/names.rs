//! What counts as a name, and when two names are the same.

/// The keywords that nothing can be named after, as [`key`]s. Keywords that were added later, such
/// as `reactive_sequence`, are not among them, because a game may already have a leaf of that name.
const RESERVED: [&str; 7] = [
    "selector",
    "sequence",
    "loop",
    "non",
    "untilfails",
    "untilfailslimited",
    "define",
];

/// The form in which names and keywords are compared: in lower case, and without `_`.
pub(crate) fn key(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the notation would read `text` as the name of a leaf or sub-tree.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(is_word_char)
        && !RESERVED.contains(&key(text).as_str())
}

/// A parameter's name as the notation writes it: a word, or else a JSON string.
pub fn parameter_text(name: &str) -> String {
    if name.starts_with(char::is_alphabetic) && name.chars().all(is_word_char) {
        return name.to_owned();
    }
    let escaped = |c: char| match c.is_control() || "\"\\\u{fffe}\u{ffff}".contains(c) {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    format!("\"{}\"", name.chars().map(escaped).collect::<String>())
}
