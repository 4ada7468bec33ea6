//! Arithmetic on a game's measures, and the ways to compare them.

use derive_more::Display;
use serde::{Deserialize, Serialize};

use super::node::Node;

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
        let names = self
            .operands()
            .into_iter()
            .filter_map(|operand| match operand {
                Operand::Measure(name) => Some(name.as_str()),
                _ => None,
            });
        names.collect()
    }

    /// Each operand, followed by those inside it.
    pub fn operands(&self) -> Vec<&Operand> {
        let mut all = Vec::new();
        for Term { operand, .. } in &self.terms {
            all.push(operand);
            all.extend(operand.exprs().iter().flat_map(Self::operands));
        }
        all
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
    /// The lesser of two expressions.
    #[display("min({}, {})", _0[0], _0[1])]
    Min(Box<[Expr; 2]>),
    /// The greater of two expressions.
    #[display("max({}, {})", _0[0], _0[1])]
    Max(Box<[Expr; 2]>),
    /// An expression less its value in the agent's last tick.
    #[display("change({_0})")]
    Change(Box<Expr>),
    /// The ticks since a condition last held.
    #[display("since({_0})")]
    Since(Box<Node>),
    /// 1 if an expression has a value, and else 0.
    #[display("known({_0})")]
    Known(Box<Expr>),
    /// How many things lie in a region.
    #[display("count({_0})")]
    Count(Box<Region>),
    /// 1 if any thing lies in a region, and else 0.
    #[display("any({_0})")]
    Any(Box<Region>),
}

impl Operand {
    /// The expressions directly inside it.
    pub fn exprs(&self) -> &[Expr] {
        match self {
            Self::Abs(inner) | Self::Change(inner) | Self::Known(inner) => {
                std::slice::from_ref(inner)
            }
            Self::Min(both) | Self::Max(both) => &both[..],
            Self::Since(condition) => condition.exprs(),
            Self::Measure(_) | Self::Count(_) | Self::Any(_) => &[],
        }
    }

    /// Whether it is true or false, and so a condition by itself.
    pub fn is_test(&self) -> bool {
        matches!(self, Self::Known(_) | Self::Any(_))
    }

    /// The condition that it is above 0.
    pub fn into_test(self) -> Node {
        let expr = Expr::new(
            vec![Term {
                weight: 1.0,
                operand: self,
            }],
            0.0,
        );
        Node::Comparison {
            expr,
            relation: Relation::Greater,
        }
    }
}

/// The things of one kind in a box around the player, as in `Enemy, x: 1..3, y: ..0`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Region {
    /// The kind's name.
    pub kind: String,
    /// The least and the greatest x, and then y. Both ends are included, and a missing one is open.
    pub sides: [[Option<f64>; 2]; 2],
}

impl Region {
    /// Its sides, with infinity for those that are open.
    pub fn area(&self) -> niwaki_sight::Area {
        self.sides.map(|[low, high]| {
            [
                low.unwrap_or(f64::NEG_INFINITY),
                high.unwrap_or(f64::INFINITY),
            ]
        })
    }
}

impl Term {
    /// `weight` times the measure with this name.
    pub fn new(weight: f64, measure: impl Into<String>) -> Self {
        let operand = Operand::Measure(measure.into());
        Self { weight, operand }
    }

    /// `weight` times any operand.
    pub fn of(weight: f64, operand: Operand) -> Self {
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
            _ => None,
        }
    }
}

/// How a comparison relates its expression to 0. The last two are for whole numbers.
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

    /// Whether `value` stands in this relation to 0. An unknown one, which is NaN, stands in none.
    pub fn holds(self, value: f64) -> bool {
        match self {
            Self::Greater => value > 0.0,
            Self::Less => value < 0.0,
            Self::AtLeast => value >= 0.0,
            Self::AtMost => value <= 0.0,
            Self::Equal => value == 0.0,
            Self::NotEqual => value.abs() > 0.0,
        }
    }

    /// Whether it is `>` or `<`.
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
