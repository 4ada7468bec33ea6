//! Arithmetic on a game's measures, and the ways to compare them.

use derive_more::Display;
use serde::{Deserialize, Serialize};

/// A sum of weighted measures and a constant, such as `0.8 Angle - abs(Spin) + 0.1`.
///
/// The terms are added from the left, and the constant last. A plain number has no terms.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Expr {
    /// The weighted measures.
    pub terms: Vec<Term>,
    /// What is added last.
    pub constant: f64,
    /// As an argument, the name of its parameter, if that is printed before it. It takes no part
    /// in equality.
    pub parameter: Option<String>,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.terms == other.terms && self.constant == other.constant
    }
}

impl Expr {
    /// The sum of `terms` and `constant`.
    pub fn new(terms: Vec<Term>, constant: f64) -> Self {
        Self {
            terms,
            constant,
            parameter: None,
        }
    }

    /// Whether it is a plain number.
    pub fn is_constant(&self) -> bool {
        self.terms.is_empty()
    }

    /// Its weights in order, and then its constant. Those inside an `abs` are not among them.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = f64> {
        let weights = self.terms.iter().map(|term| term.weight);
        weights.chain([self.constant])
    }

    /// Its numbers, to change them.
    pub fn numbers_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        let weights = self.terms.iter_mut().map(|term| &mut term.weight);
        weights.chain([&mut self.constant])
    }

    /// The name of each measure that it reads, in order.
    pub fn measures(&self) -> Vec<&str> {
        let terms = self.terms.iter();
        terms
            .flat_map(|term| match &term.operand {
                Operand::Measure(name) => vec![name.as_str()],
                Operand::Abs(inner) => inner.measures(),
            })
            .collect()
    }
}

impl From<f64> for Expr {
    fn from(constant: f64) -> Self {
        Self::new(Vec::new(), constant)
    }
}

/// An operand times a weight.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Term {
    /// What the operand is multiplied by.
    pub weight: f64,
    /// What is multiplied.
    pub operand: Operand,
}

/// What a [`Term`] multiplies.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Display)]
#[non_exhaustive]
pub enum Operand {
    /// The measure with this name.
    Measure(String),
    /// The absolute value of an expression.
    #[display("abs({_0})")]
    Abs(Box<Expr>),
}

impl Term {
    /// `weight` times the measure with this name.
    pub fn new(weight: f64, measure: impl Into<String>) -> Self {
        let operand = Operand::Measure(measure.into());
        Self { weight, operand }
    }

    /// `weight` times the absolute value of `inner`.
    pub(crate) fn abs(weight: f64, inner: Expr) -> Self {
        let operand = Operand::Abs(Box::new(inner));
        Self { weight, operand }
    }

    /// The name of its operand, if that is a measure.
    pub fn measure(&self) -> Option<&str> {
        match &self.operand {
            Operand::Measure(name) => Some(name),
            Operand::Abs(_) => None,
        }
    }
}

/// How a comparison relates its expression to 0. All but the first two are for whole numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Relation {
    /// `>`
    Greater,
    /// `<`
    Less,
    /// `>=`
    AtLeast,
    /// `<=`
    AtMost,
    /// `==`
    Equal,
    /// `!=`
    NotEqual,
}

impl Relation {
    /// Every relation, each before any whose symbol begins its own.
    pub(crate) const ALL: [Self; 6] = [
        Self::AtLeast,
        Self::AtMost,
        Self::Equal,
        Self::NotEqual,
        Self::Greater,
        Self::Less,
    ];

    /// Its sign in the notation.
    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Greater => ">",
            Self::Less => "<",
            Self::AtLeast => ">=",
            Self::AtMost => "<=",
            Self::Equal => "==",
            Self::NotEqual => "!=",
        }
    }

    /// The relation that holds once both sides are negated, or change places.
    #[must_use]
    pub fn flipped(self) -> Self {
        match self {
            Self::Greater => Self::Less,
            Self::Less => Self::Greater,
            Self::AtLeast => Self::AtMost,
            Self::AtMost => Self::AtLeast,
            Self::Equal | Self::NotEqual => self,
        }
    }

    /// Whether `value` stands in this relation to 0.
    pub fn holds(self, value: f64) -> bool {
        match self {
            Self::Greater => value > 0.0,
            Self::Less => value < 0.0,
            Self::AtLeast => value >= 0.0,
            Self::AtMost => value <= 0.0,
            Self::Equal => value == 0.0,
            Self::NotEqual => value != 0.0,
        }
    }

    /// Whether it is `>` or `<`, which also suit real numbers.
    pub fn is_strict(self) -> bool {
        matches!(self, Self::Greater | Self::Less)
    }
}

/// One value of a measure that is a category or a whole number.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[non_exhaustive]
pub enum Category {
    /// One of the names that the measure is declared with.
    Name(String),
    /// A whole number.
    Number(i64),
}
