//! Numbers and names as they are shown.

/// A number with `decimals` places, thousands separators and a true minus sign.
pub(super) fn number(value: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let mut text = String::new();
    if value < 0.0 && digits.contains(|digit| !matches!(digit, '0' | '.')) {
        text.push('−');
    }
    for (index, digit) in whole.char_indices() {
        if index > 0 && (whole.len() - index) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text + fraction
}

/// How many decimal places give `value` so many significant digits.
pub(super) fn decimals(value: f64, significant: i32) -> usize {
    if !value.is_normal() {
        return 0;
    }
    (significant - 1 - value.abs().log10().floor() as i32).clamp(0, 12) as usize
}

pub(super) fn score(score: f64) -> String {
    number(score, decimals(score, 4))
}

pub(super) fn probability(p: f64) -> String {
    if p < 0.001 {
        format!("{p:.1e}").replace('-', "−")
    } else {
        format!("{p:.3}")
    }
}

/// A metric's or a setting's name as a heading: `time_left` becomes "Time left".
pub(super) fn heading(name: &str) -> String {
    let words = name.replace('_', " ");
    let mut letters = words.chars();
    let capital = letters.next().into_iter().flat_map(char::to_uppercase);
    capital.chain(letters).collect()
}

pub(super) fn one_line(tree: &str) -> String {
    tree.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A name as part of a file's name, on any system.
pub(super) fn slug(name: &str) -> String {
    let safe = |letter: char| match letter.to_ascii_lowercase() {
        letter @ ('a'..='z' | '0'..='9') => letter,
        _ => '-',
    };
    name.chars().take(60).map(safe).collect()
}

/// A name without the characters that XML cannot hold.
pub(super) fn printable(name: &str) -> String {
    let unfit = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    name.replace(unfit, " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_zero_has_no_sign() {
        assert_eq!(number(1_234_567.891, 1), "1,234,567.9");
        assert_eq!(number(-999.6, 0), "−1,000");
        assert_eq!(number(-0.004, 2), "0.00");
        assert_eq!(
            [42_617.0, 12.5, 0.02, 0.0].map(|value| decimals(value, 3)),
            [0, 1, 4, 0]
        );
    }

    #[test]
    fn names_cannot_leave_their_directory_or_break_xml() {
        assert_eq!(slug("../Time left"), "---time-left");
        assert_eq!(printable("a\u{1}b\nc"), "a b c");
    }
}
