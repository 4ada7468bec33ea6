//! The arguments of a call, with the names of their measures resolved.

use std::hash::{Hash, Hasher};

use crate::syntax::{self, Expr, Relation};
use crate::vocabulary::{CompileError, Vocabulary};

/// An [`Expr`], ready to be evaluated.
#[derive(Debug, Clone, Default)]
pub(crate) struct Sum {
    terms: Vec<(f64, Operand)>,
    pub constant: f64,
}

#[derive(Debug, Clone)]
enum Operand {
    Measure(usize),
    Abs(Sum),
}

impl Sum {
    /// `expr` times `sign`, which is 1 or -1 and so changes no rounding.
    pub fn compile(expr: &Expr, sign: f64, vocabulary: &Vocabulary) -> Result<Self, CompileError> {
        let mut terms = Vec::new();
        for term in &expr.terms {
            let operand = match &term.operand {
                syntax::Operand::Measure(name) => {
                    Operand::Measure(vocabulary.resolve_measure(name)?)
                }
                syntax::Operand::Abs(inner) => Operand::Abs(Self::compile(inner, 1.0, vocabulary)?),
            };
            terms.push((sign * term.weight, operand));
        }
        let constant = sign * expr.constant;
        Ok(Self { terms, constant })
    }

    #[inline]
    fn value<E>(&self, read: &mut impl FnMut(usize) -> Result<f64, E>) -> Result<f64, E> {
        let mut sum = 0.0;
        for (weight, operand) in &self.terms {
            sum += weight
                * match operand {
                    Operand::Measure(measure) => read(*measure)?,
                    Operand::Abs(inner) => inner.value(read)?.abs(),
                };
        }
        Ok(sum + self.constant)
    }
}

impl Hash for Sum {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.terms.len(), self.constant.to_bits()).hash(state);
        for (weight, operand) in &self.terms {
            match operand {
                Operand::Measure(measure) => (weight.to_bits(), 0_u8, measure).hash(state),
                Operand::Abs(inner) => (weight.to_bits(), 1_u8, inner).hash(state),
            }
        }
    }
}

/// One argument. A game has one leaf for all comparisons, which asks whether its argument is above 0,
/// so the other kinds of comparison are arguments that are 1 or 0.
#[derive(Debug, Clone, Hash)]
pub(crate) enum Argument {
    Number(Sum),
    Holds(Sum, Relation),
    OneOf {
        measure: usize,
        values: Vec<i64>,
        is_negated: bool,
    },
}

impl Argument {
    /// What [`Call::args`](crate::Call::args) has for it.
    pub fn constant(&self) -> f64 {
        match self {
            Self::Number(sum) => sum.constant,
            Self::Holds(..) | Self::OneOf { .. } => 0.0,
        }
    }

    #[inline]
    pub fn value<E>(&self, mut read: impl FnMut(usize) -> Result<f64, E>) -> Result<f64, E> {
        Ok(match self {
            Self::Number(sum) => sum.value(&mut read)?,
            Self::Holds(sum, relation) => relation.holds(sum.value(&mut read)?).into(),
            Self::OneOf {
                measure,
                values,
                is_negated,
            } => {
                let value = read(*measure)?;
                (values.iter().any(|&it| it as f64 == value) != *is_negated).into()
            }
        })
    }
}
