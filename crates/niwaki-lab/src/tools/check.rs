//! Checks a grammar against a vocabulary.

use niwaki_bt::{ParseError, Tree, Vocabulary};
use niwaki_ge::{Grammar, GrammarError};

/// Parses each of the grammar's [samples](Grammar::samples), so that a misspelt leaf or a lost brace is
/// reported with its line in the grammar. A run does this before its first generation.
pub fn check_grammar(grammar: &Grammar, vocabulary: &Vocabulary) -> Result<(), GrammarError> {
    for sample in grammar.samples() {
        let Err(error) = Tree::parse(sample.text(), vocabulary) else {
            continue;
        };
        let text = sample.text();
        let at = offset(text, &error);
        return Err(match named_word(&text[at..], error.message()) {
            Some(distance) => GrammarError::new(sample.line_at(at + distance), error.message()),
            None => {
                let message = format!("{}, in the text `{}`", error.message(), excerpt(text, at));
                let message = match (sample.line_at(at), sample.line()) {
                    (place, cause) if place == cause => message,
                    (_, cause) => format!("{message}, derived with an alternative on line {cause}"),
                };
                GrammarError::new(sample.line_at(at), message)
            }
        });
    }
    Ok(())
}

/// The error's place as a byte offset.
fn offset(text: &str, error: &ParseError) -> usize {
    let start: usize = text
        .split_inclusive('\n')
        .take(error.line() - 1)
        .map(str::len)
        .sum();
    let column = text[start..].char_indices().nth(error.column() - 1);
    column.map_or(text.len(), |(distance, _)| start + distance)
}

/// Where the first word that `message` quotes stands in the element or word that `text` begins with.
/// An XML error points at its element, but the name at fault is usually written by another rule.
fn named_word(text: &str, message: &str) -> Option<usize> {
    let word = message
        .split('`')
        .nth(1)
        .filter(|word| word.starts_with(char::is_alphanumeric))?;
    if text.starts_with(word) {
        return Some(0);
    }
    let element = text.split('>').next().filter(|_| text.starts_with('<'))?;
    element.find(&format!("\"{word}\"")).map(|quote| quote + 1)
}

/// The text around an offset, on one line.
fn excerpt(text: &str, at: usize) -> String {
    const REACH: usize = 50;
    let start = text.floor_char_boundary(at.saturating_sub(REACH));
    let end = text.ceil_char_boundary(at + REACH);
    let words: Vec<_> = text[start..end].split_whitespace().collect();
    let dots = |cut| if cut { "…" } else { "" };
    format!(
        "{}{}{}",
        dots(start > 0),
        words.join(" "),
        dots(end < text.len())
    )
}
