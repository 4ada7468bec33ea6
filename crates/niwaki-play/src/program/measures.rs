//! A program's measures: as its greeting declares them, and as its answers give them.

use niwaki_bt::Span;
use serde::Deserialize;
use serde_json::Value;

use super::answer::Scalar;
use crate::interface::Measure;

const MAX_CATEGORY_NAMES: usize = 1000;

/// How a measure's values are sent.
pub(super) enum MeasureKind {
    Flag,
    Number,
    Whole,
    Category(Vec<String>),
}

impl MeasureKind {
    /// The value of the measure `name`. `null` is false for a flag, and else unknown.
    #[inline]
    pub fn read(&self, name: &str, value: &Scalar) -> Result<f64, String> {
        let number = || value.number("the measure", name);
        match (self, value) {
            (Self::Flag, Scalar::Null) => Ok(0.0),
            (_, Scalar::Null) => Ok(f64::NAN),
            (Self::Flag, _) => Ok((number()? != 0.0).into()),
            (Self::Number, _) => number(),
            (Self::Whole, _) => Some(number()?)
                .filter(|it| it.fract() == 0.0)
                .ok_or_else(|| {
                    format!("sent {value} for the measure {name:?}, which it declares as whole")
                }),
            (Self::Category(names), _) => {
                let is_named = |it: &String| matches!(value, Scalar::Text(text) if text == it);
                let fault = || {
                    format!(
                        "sent {value} for the category {name:?}, which has only {}",
                        names.join(", ")
                    )
                };
                Ok(names.iter().position(is_named).ok_or_else(fault)? as f64)
            }
        }
    }
}

pub(super) fn check_count(what: &str, count: f64, most: usize) -> Result<usize, String> {
    match count.fract() == 0.0 && (1.0..=most as f64).contains(&count) {
        true => Ok(count as usize),
        false => Err(format!(
            "declares {count} {what}, but must have from 1 to {most}"
        )),
    }
}

pub(super) fn declared_measure(
    name: &str,
    declared: &Value,
) -> Result<(Measure, MeasureKind), String> {
    if declared
        .as_str()
        .is_some_and(|it| it.eq_ignore_ascii_case("bool"))
    {
        return Ok((
            Measure::flag(name, format!("{name} is true")),
            MeasureKind::Flag,
        ));
    }
    if let Ok(names) = Vec::<String>::deserialize(declared) {
        check_count(
            &format!("names for the category {name:?}"),
            names.len() as f64,
            MAX_CATEGORY_NAMES,
        )?;
        return Ok((
            Measure::category(name, name, names.clone()),
            MeasureKind::Category(names),
        ));
    }
    match span(declared) {
        Some(Span {
            low,
            high,
            is_whole: true,
        }) => Ok((
            Measure::whole(name, name, low as i32..=high as i32),
            MeasureKind::Whole,
        )),
        Some(Span { low, high, .. }) => {
            Ok((Measure::number(name, name, low..=high), MeasureKind::Number))
        }
        None => Err(format!(
            "declares the measure {name:?} as {declared}, which is neither \"bool\", a range such as [0, 100], \
             {{\"whole\": [0, 3]}} nor a list of names"
        )),
    }
}

pub(super) fn span(range: &Value) -> Option<Span> {
    let whole = range.get("whole");
    let [low, high] = <[f64; 2]>::deserialize(whole.unwrap_or(range)).ok()?;
    let is_whole = whole.is_some();
    let fits = !is_whole || [low, high].iter().all(|&end| f64::from(end as i32) == end);
    (fits && low <= high && (high - low).is_finite()).then_some(Span {
        low,
        high,
        is_whole,
    })
}
