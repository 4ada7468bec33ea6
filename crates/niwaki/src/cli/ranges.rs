//! Lists of whole numbers, as in `--seeds -3,1-5`.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The most numbers in one list.
const MAX_LENGTH: usize = 100_000;

/// Distinct numbers, in the order given.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Numbers<T>(pub(super) Vec<T>);

impl<T: TryFrom<i64>> FromStr for Numbers<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut numbers = Vec::new();
        let mut seen = HashSet::new();
        for item in text.split(',').map(str::trim) {
            for number in range::<i64>(item)? {
                if !seen.insert(number) {
                    return Err(format!("{number} is listed twice"));
                }
                if numbers.len() == MAX_LENGTH {
                    return Err(format!("a list holds at most {MAX_LENGTH} numbers"));
                }
                numbers.push(narrow(number)?);
            }
        }
        Ok(Self(numbers))
    }
}

/// One number, or a range with both its ends.
pub(super) fn range<T: TryFrom<i64>>(text: &str) -> Result<RangeInclusive<T>, String> {
    let (first, last) = ends(text.trim())
        .ok_or_else(|| format!("`{text}` is neither a number nor a range such as 1-4"))?;
    if first > last {
        return Err(format!("the range `{text}` runs backwards"));
    }
    Ok(narrow(first)?..=narrow(last)?)
}

fn narrow<T: TryFrom<i64>>(number: i64) -> Result<T, String> {
    T::try_from(number).map_err(|_| format!("{number} is out of range"))
}

/// The ends of `N` or `N-M`. A dash in first place is a sign.
fn ends(item: &str) -> Option<(i64, i64)> {
    let dash = item.match_indices('-').find(|&(at, _)| at > 0);
    let (first, last) = dash.map_or((item, item), |(at, _)| (&item[..at], &item[at + 1..]));
    Some((first.trim().parse().ok()?, last.trim().parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::Numbers;

    #[test]
    fn ranges_may_be_negative() {
        let numbers = "-5--3, 7,-1-1".parse();
        assert_eq!(numbers, Ok(Numbers(vec![-5, -4, -3, 7, -1, 0, 1])));
    }

    #[test]
    fn bad_lists_say_why() {
        for (text, cause) in [
            ("", "neither"),
            ("1..3", "neither"),
            ("5-1", "backwards"),
            ("1-3,2", "twice"),
            ("-1", "out of range"),
            ("0-4000000000", "at most"),
        ] {
            let error = text.parse::<Numbers<u32>>().unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
