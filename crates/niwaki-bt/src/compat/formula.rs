//! Leaves whose numbers are sums over a game's measures.
//!
//! Such a leaf is a [`Node::Named`] like any other. Its name lists the measures of each sum, as in
//! `Torque(Angle Spin)` or `>(Angle)`, and its arguments are each sum's weights and then its constant.

use std::fmt::{self, Display, Formatter};

use super::node::Node;
use crate::syntax::{self, Expr, Relation, Term};

const ABOVE: &str = ">";
const BELOW: &str = "<";

/// Measures with weights, and a constant: `0.8 Angle - Spin + 0.1`.
#[derive(Debug, Clone, Default, PartialEq)]
#[deprecated(note = "use `syntax::Expr`")]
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

impl From<Sum> for Expr {
    fn from(Sum { terms, constant }: Sum) -> Self {
        let term = |(weight, measure)| Term::new(weight, measure);
        Self::new(terms.into_iter().map(term).collect(), constant)
    }
}

impl From<&Expr> for Sum {
    fn from(expr: &Expr) -> Self {
        let term = |term: &Term| (term.weight, term.operand.to_string());
        Self {
            terms: expr.terms.iter().map(term).collect(),
            constant: expr.constant,
        }
    }
}

impl Display for Sum {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        Expr::from(self.clone()).fmt(out)
    }
}

/// A leaf or a sub-tree's name, with a sum for each of its numbers. It converts to and from a [`Node`].
#[derive(Debug, Clone, PartialEq)]
#[deprecated(note = "use `syntax::Node::Named` or `syntax::Node::Comparison`")]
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
        matches!(head(&self.name), ABOVE | BELOW)
    }
}

impl Display for Formula {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        syntax::Node::from(self.clone()).fmt(out)
    }
}

impl From<Formula> for syntax::Node {
    fn from(Formula { name, sums }: Formula) -> Self {
        let mut args: Vec<_> = sums.into_iter().map(Expr::from).collect();
        let relation = match (name.as_str(), args.len()) {
            (ABOVE, 1) => Relation::Greater,
            (BELOW, 1) => Relation::Less,
            _ => return Self::Named { name, args },
        };
        let expr = args.remove(0);
        Self::Comparison { expr, relation }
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
fn head(name: &str) -> &str {
    match name.ends_with(')') {
        true => name.split_once('(').map_or(name, |(head, _)| head),
        false => name,
    }
}
