//! Numbers as spreadsheets write them: with a decimal point or comma, and perhaps in groups of digits.

/// The decimal marks. The one that a number does not use may part its groups.
pub(super) const MARKS: [char; 2] = ['.', ','];

/// The finite number that `text` is if `mark` is the decimal mark.
pub(super) fn parse(text: &str, mark: char) -> Option<f64> {
    let finite = |text: &str| text.parse().ok().filter(|it: &f64| it.is_finite());
    if let Some(plain) = finite(text).filter(|_| mark == '.' || !text.contains('.')) {
        return Some(plain);
    }
    let (sign, digits) = match text.strip_prefix(['-', '−']) {
        Some(digits) => ("-", digits),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, fraction) = digits.split_at(digits.find(mark).unwrap_or(digits.len()));
    let is_separator = |it: char| it.is_whitespace() || ".,'’".contains(it);
    if let Some((first, others)) = whole.split_once(is_separator) {
        let has_digits = |group: &str, least: usize| {
            (least..=3).contains(&group.len()) && group.bytes().all(|it| it.is_ascii_digit())
        };
        // In India, all groups but the last have two digits.
        let mut groups = others.rsplit(is_separator);
        if !(has_digits(first, 1)
            && !first.starts_with('0')
            && groups.next().is_some_and(|it| has_digits(it, 3))
            && groups.all(|it| has_digits(it, 2)))
        {
            return None;
        }
    }
    let (whole, fraction) = (whole.replace(is_separator, ""), fraction.replace(mark, "."));
    finite(&format!("{sign}{whole}{fraction}"))
}

/// True and false, as 1 and 0.
pub(super) fn parse_flag(text: &str) -> Option<f64> {
    [("true", 1.0), ("yes", 1.0), ("false", 0.0), ("no", 0.0)]
        .into_iter()
        .find_map(|(word, value)| word.eq_ignore_ascii_case(text).then_some(value))
}

/// What the cells of a column are.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub has_numbers: bool,
    /// Whether a cell is filled, but with neither a number nor a flag.
    pub has_words: bool,
    /// For each of [`MARKS`], whether a cell is a number only with that.
    needs: [bool; 2],
}

impl Contents {
    pub fn add(&mut self, text: &str) {
        match MARKS.map(|mark| parse(text, mark).is_some()) {
            [false, false] => {
                let is_unknown = text.is_empty() || text.eq_ignore_ascii_case(super::UNKNOWN);
                self.has_words |= !is_unknown && parse_flag(text).is_none();
            }
            [point, comma] => {
                self.has_numbers = true;
                self.needs[0] |= !comma;
                self.needs[1] |= !point;
            }
        }
    }

    /// For each of [`MARKS`], whether the column's cells show it or, if they show none, those of
    /// `all` columns of numbers do.
    pub fn marks(&self, all: &[Self]) -> [bool; 2] {
        match self.needs {
            [false, false] => [0, 1].map(|at| all.iter().any(|it| it.needs[at] && !it.has_words)),
            own => own,
        }
    }
}
