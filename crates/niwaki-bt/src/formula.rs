//! Leaves whose numbers are sums over a game's measures.
//!
//! Such a leaf is a [`Node::Named`] like any other. Its name lists the measures of each sum, as in
//! `Torque(Angle Spin)` or `>(Angle)`, and its arguments are each sum's weights and then its constant.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::Node;

/// The name of the leaf that runs every comparison.
pub(crate) const ABOVE: &str = ">";
pub(crate) const BELOW: &str = "<";

/// The usual values of a parameter or a measure.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Span {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
    /// Whether only whole numbers count.
    #[serde(default, rename = "whole", skip_serializing_if = "std::ops::Not::not")]
    pub is_whole: bool,
}

// A vocabulary refuses ends that are not finite.
impl Eq for Span {}

impl Span {
    /// Any number from `low` to `high`.
    pub const fn real(low: f64, high: f64) -> Self {
        let is_whole = false;
        Self {
            low,
            high,
            is_whole,
        }
    }

    /// The whole numbers from `low` to `high`.
    pub const fn whole(low: i32, high: i32) -> Self {
        let is_whole = true;
        Self {
            is_whole,
            ..Self::real(low as f64, high as f64)
        }
    }

    /// The number halfway between its ends.
    pub fn middle(self) -> f64 {
        self.low / 2.0 + self.high / 2.0
    }

    /// The one of its numbers that is nearest to `value`; for NaN, to its middle.
    pub fn nearest(self, value: f64) -> f64 {
        let value = if value.is_nan() { self.middle() } else { value };
        let value = if self.is_whole { value.round() } else { value };
        value.max(self.low).min(self.high) + 0.0
    }
}

/// Measures with weights, and a constant: `0.8 Angle - Spin + 0.1`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sum {
    /// Each weight with the name of its measure.
    pub terms: Vec<(f64, String)>,
    /// What is added last.
    pub constant: f64,
}

impl From<f64> for Sum {
    fn from(constant: f64) -> Self {
        let terms = Vec::new();
        Self { terms, constant }
    }
}

impl Sum {
    /// Writes its terms, and if `is_whole` its constant.
    fn write(&self, out: &mut Formatter<'_>, is_whole: bool) -> fmt::Result {
        for (place, (weight, measure)) in self.terms.iter().enumerate() {
            out.write_str(match (place, *weight < 0.0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            })?;
            match weight.abs() {
                1.0 => out.write_str(measure)?,
                size => write!(out, "{size} {measure}")?,
            }
        }
        match self.constant {
            constant if self.terms.is_empty() => write!(out, "{constant}"),
            constant if !is_whole || constant == 0.0 => Ok(()),
            constant if constant < 0.0 => write!(out, " - {}", -constant),
            constant => write!(out, " + {constant}"),
        }
    }
}

impl Display for Sum {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.write(out, true)
    }
}

/// A leaf or a sub-tree's name, with a sum for each of its numbers. It converts to and from a [`Node`].
#[derive(Debug, Clone, PartialEq)]
pub struct Formula {
    /// The leaf's name. `>` and `<` ask whether their one sum is above or below 0.
    pub name: String,
    /// One for each parameter.
    pub sums: Vec<Sum>,
}

impl Formula {
    /// The condition that `sum` is above 0, or else below.
    pub fn comparison(sum: Sum, is_above: bool) -> Self {
        Self {
            name: if is_above { ABOVE } else { BELOW }.to_owned(),
            sums: vec![sum],
        }
    }

    /// What a node says, unless it is an inner one.
    pub fn of(node: &Node) -> Option<Self> {
        let Node::Named { name, args } = node else {
            return None;
        };
        let mut numbers = args.iter().copied();
        let sums = match name.strip_suffix(')').and_then(|name| name.split_once('(')) {
            None => numbers.map(Sum::from).collect(),
            Some((_, lists)) => {
                let sum = |list: &str| {
                    let terms = list.split_whitespace().zip(&mut numbers);
                    let terms = terms.map(|(measure, weight)| (weight, measure.to_owned()));
                    Sum {
                        terms: terms.collect(),
                        constant: numbers.next().unwrap_or(0.0),
                    }
                };
                lists.split(',').map(sum).collect()
            }
        };
        let name = head(name).to_owned();
        Some(Self { name, sums })
    }

    /// Whether it is `>` or `<`.
    pub fn is_comparison(&self) -> bool {
        is_comparison(&self.name)
    }

    pub(crate) fn arguments(&self) -> String {
        let sums: Vec<_> = self.sums.iter().map(Sum::to_string).collect();
        sums.join(", ")
    }
}

impl Display for Formula {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match &self.sums[..] {
            [] => out.write_str(&self.name),
            [sum] if self.is_comparison() && sum.terms.is_empty() => {
                write!(out, "{sum} {} 0", self.name)
            }
            [sum] if self.is_comparison() => {
                sum.write(out, false)?;
                write!(out, " {} {}", self.name, 0.0 - sum.constant)
            }
            _ => write!(out, "{}({})", self.name, self.arguments()),
        }
    }
}

impl From<Formula> for Node {
    fn from(Formula { mut name, sums }: Formula) -> Self {
        if sums.iter().any(|sum| !sum.terms.is_empty()) {
            let list = |sum: &Sum| {
                let measures: Vec<_> = sum.terms.iter().map(|(_, name)| name.as_str()).collect();
                measures.join(" ")
            };
            name = format!(
                "{name}({})",
                sums.iter().map(list).collect::<Vec<_>>().join(",")
            );
        }
        let weights = |sum: Sum| {
            sum.terms
                .into_iter()
                .map(|term| term.0)
                .chain([sum.constant])
        };
        let args = sums.into_iter().flat_map(weights).collect();
        Self::Named { name, args }
    }
}

/// The leaf in a node's name.
pub(crate) fn head(name: &str) -> &str {
    match name.ends_with(')') {
        true => name.split_once('(').map_or(name, |(head, _)| head),
        false => name,
    }
}

pub(crate) fn is_comparison(name: &str) -> bool {
    matches!(head(name), ABOVE | BELOW)
}
