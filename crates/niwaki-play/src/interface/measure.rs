//! What a game of measures shows.

use std::ops::RangeInclusive;

use niwaki_bt::Span;

/// How many thresholds a grammar chooses among, unless they are given.
const THRESHOLDS: u32 = 21;

/// Something that a game shows.
#[derive(Clone, Debug)]
pub struct Measure {
    pub(super) name: String,
    pub(super) meaning: String,
    pub(super) values: Values,
    pub(super) alias: Option<String>,
    pub(super) is_also_flag: bool,
}

/// The values that a measure has.
#[derive(Clone, Debug)]
pub(super) enum Values {
    Flag,
    /// A real number, with the thresholds that the grammar compares it with.
    Real(Vec<f64>),
    Whole(Span),
    Category(Vec<String>),
}

impl Measure {
    fn new(name: impl Into<String>, meaning: impl Into<String>, values: Values) -> Self {
        Self {
            name: name.into(),
            meaning: meaning.into(),
            values,
            alias: None,
            is_also_flag: false,
        }
    }

    /// A measure that is true or false. It is a condition of that name.
    pub fn flag(name: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self::new(name, meaning, Values::Flag)
    }

    /// A number with its usual range. `Angle` gives the conditions `AngleAbove(x)` and
    /// `AngleBelow(x)`; a name that ends in `Above` or `Below` gives that one alone.
    pub fn number(
        name: impl Into<String>,
        meaning: impl Into<String>,
        range: RangeInclusive<f64>,
    ) -> Self {
        let (low, step) = (range.start(), range.end() - range.start());
        let step = step / f64::from(THRESHOLDS - 1);
        let digits = (2.0 - step.log10().floor()).clamp(0.0, 300.0) as usize;
        let rounded = |value: f64| format!("{value:.digits$}").parse().unwrap_or(value) + 0.0;
        let values = (0..THRESHOLDS).map(|index| rounded(low + f64::from(index) * step));
        Self::among(name, meaning, values.collect())
    }

    /// A [number](Self::number) that the grammar compares with just these thresholds. Without any,
    /// it is a [flag](Self::flag).
    pub fn among(
        name: impl Into<String>,
        meaning: impl Into<String>,
        thresholds: Vec<f64>,
    ) -> Self {
        match thresholds.is_empty() {
            true => Self::flag(name, meaning),
            false => Self::new(name, meaning, Values::Real(thresholds)),
        }
    }

    /// A [number](Self::number) that is always whole, so that trees can also ask `(Ammo >= 1)` and
    /// `(Cell in {1, 2})`.
    pub fn whole(
        name: impl Into<String>,
        meaning: impl Into<String>,
        range: RangeInclusive<i32>,
    ) -> Self {
        Self::new(
            name,
            meaning,
            Values::Whole(Span::whole(*range.start(), *range.end())),
        )
    }

    /// A measure that has one of `names` as its value, as in `(Stance == Crouching)`. The game gives
    /// the index of that name.
    pub fn category(
        name: impl Into<String>,
        meaning: impl Into<String>,
        names: Vec<String>,
    ) -> Self {
        Self::new(name, meaning, Values::Category(names))
    }

    /// The same with another meaning.
    pub(crate) fn meaning(self, meaning: String) -> Self {
        Self { meaning, ..self }
    }

    /// Trees may also call it `alias`, such as a name that it had before.
    #[must_use]
    pub fn also_named(self, alias: impl Into<String>) -> Self {
        let alias = Some(alias.into());
        Self { alias, ..self }
    }

    /// A number that is also a sub-tree of its name, which succeeds unless it is 0.
    #[must_use]
    pub fn also_flag(self) -> Self {
        let is_also_flag = true;
        Self {
            is_also_flag,
            ..self
        }
    }

    pub(super) fn span(&self) -> Span {
        match &self.values {
            Values::Flag => Span::whole(0, 1),
            Values::Real(thresholds) => {
                let end = |pick: fn(f64, f64) -> f64| {
                    thresholds.iter().copied().fold(thresholds[0], pick)
                };
                Span::real(end(f64::min), end(f64::max))
            }
            Values::Whole(span) => *span,
            Values::Category(names) => Span::whole(0, names.len() as i32 - 1),
        }
    }

    /// The name of each of its conditions, with the side that it asks for.
    pub fn comparisons(&self) -> Vec<(String, &'static str)> {
        comparisons(&self.name)
    }
}

pub(super) fn comparisons(name: &str) -> Vec<(String, &'static str)> {
    let (lower, sides) = (
        name.to_lowercase(),
        [("above", "Above"), ("below", "Below")],
    );
    let full = |(side, title)| match name == lower {
        true => (format!("{name}_{side}"), side),
        false => (format!("{name}{title}"), side),
    };
    match sides.into_iter().find(|(side, _)| lower.ends_with(side)) {
        Some((side, _)) => vec![(name.to_owned(), side)],
        None => sides.map(full).into(),
    }
}
