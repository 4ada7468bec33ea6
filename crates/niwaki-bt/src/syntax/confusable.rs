//! Characters that word processors and other keyboards put in the index of plain ones.

/// Prefixes an error `message` with its likely cause, if `line` has a character that only looks
/// like an ASCII one. Comments and closed quotations are skipped.
pub fn with_confusable_hint(message: &str, line: &str) -> String {
    let parts: Vec<_> = line.split('"').collect();
    let is_bare = |&(index, _): &(usize, &&str)| index % 2 == 0 || index + 1 == parts.len();
    let bare: String = parts
        .iter()
        .enumerate()
        .filter(is_bare)
        .map(|(_, part)| *part)
        .collect();
    let letters: Vec<_> = bare.chars().take_while(|&letter| letter != '#').collect();
    let cause = (0..letters.len()).find_map(|at| {
        let mut beside = [at.wrapping_sub(1), at + 1]
            .into_iter()
            .filter_map(|at| letters.get(at));
        let (letter, is_in_latin_word) = (letters[at], beside.any(char::is_ascii_alphabetic));
        let what = match (
            letter,
            deunicode::deunicode_char(letter).unwrap_or_default(),
        ) {
            ('\0'..='\x7f', _) => return None,
            ('‘'..='‟', plain) => format!("is a curly quote; type a straight {plain}"),
            ('\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}', _) => {
                "is invisible; delete it".to_owned()
            }
            ('\u{370}'..='\u{4ff}', _) if is_in_latin_word => "is not a Latin letter".to_owned(),
            ('\u{2010}'..='\u{2015}' | '−', _) => "only looks like `-`".to_owned(),
            _ if letter.is_whitespace() => "only looks like a space".to_owned(),
            ('！'..='～', plain) => format!("only looks like `{}`", plain.trim()),
            (_, plain) if !letter.is_alphanumeric() && plain.len() == 1 => {
                format!("only looks like `{plain}`")
            }
            _ => return None,
        };
        Some(format!(
            "`{}` (U+{:04X}) {what}",
            letter.escape_debug(),
            u32::from(letter)
        ))
    });
    cause.map_or(message.to_owned(), |cause| format!("{cause} ({message})"))
}

/// `text` without the mark that some editors put at the start of a file.
pub fn without_byte_order_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}
