//! Writes sums and tests of categories as scripts.

use super::GROUP;
use crate::syntax::{Category, Operand, Term};

/// A sum as a script. The library groups `a - b + c` from the right, so each step has parentheses.
pub(in crate::formats) fn write(terms: &[Term], constant: Option<f64>) -> String {
    let term = |Term { weight, operand }: &Term| match operand {
        Operand::Measure(name) => format!("{weight:?} * {name}"),
        Operand::Abs(inner) => {
            let inner = write(&inner.terms, Some(inner.constant));
            format!("{weight:?} * (({inner}) > 0.0 ? ({inner}) : -({inner}))")
        }
        // An export refuses these. A file that is written all the same cannot run wrongly.
        other => format!("{weight:?} * NoEqual({other})"),
    };
    let groups = terms.chunks(GROUP).map(|group| add(group.iter().map(term)));
    add(groups.chain(constant.map(|constant| format!("{constant:?}"))))
}

fn add(mut parts: impl Iterator<Item = String>) -> String {
    let first = parts.next().unwrap_or_else(|| "0.0".to_owned());
    parts.fold(first, |sum, part| match part.strip_prefix('-') {
        Some(size) => format!("({sum} - {size})"),
        None => format!("({sum} + {part})"),
    })
}

/// A test of a category or a whole number as a script.
pub(in crate::formats) fn write_one_of(
    measure: &str,
    values: &[Category],
    is_negated: bool,
) -> String {
    let (sign, joint) = if is_negated {
        ("!=", " && ")
    } else {
        ("==", " || ")
    };
    let test = |value: &Category| match value {
        Category::Name(name) => format!("({measure} {sign} '{name}')"),
        Category::Number(number) => format!("({measure} {sign} {number})"),
    };
    values.iter().map(test).collect::<Vec<_>>().join(joint)
}
