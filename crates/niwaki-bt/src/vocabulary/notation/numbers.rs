//! Reads the plain numbers of the notation and of XML.

use crate::syntax::excerpt;

/// A repeat count, in either format.
pub(crate) fn parse_times(text: &str) -> Result<u32, String> {
    text.trim().parse().map_err(|_| {
        let (max, found) = (u32::MAX, excerpt(text));
        format!("the count must be a whole number from 0 to {max}, not `{found}`")
    })
}

/// The probability of a `chance`, in either format.
pub(crate) fn parse_probability(text: &str) -> Result<f64, String> {
    let number = text
        .trim()
        .parse()
        .ok()
        .filter(|it| (0.0..=1.0).contains(it));
    number.ok_or_else(|| {
        format!(
            "the probability must be from 0 to 1, not `{}`",
            excerpt(text)
        )
    })
}

/// An argument of a leaf, in either format.
pub(crate) fn parse_argument(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|n: &f64| n.is_finite());
    number.ok_or_else(|| {
        format!(
            "an argument must be a finite number, not `{}`",
            excerpt(text)
        )
    })
}
