//! The arguments of a call, with the names of their measures resolved.

use std::hash::{Hash, Hasher};

use niwaki_sight::Area;

use crate::syntax::{self, Expr, Node, Relation};
use crate::vocabulary::{CompileError, Reading, Vocabulary};

/// Something that an argument asks of the game.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Sense<'a> {
    /// The measure with this number.
    Measure(usize),
    /// How many things of the kind with this number lie in an area.
    Count(usize, &'a Area),
    /// The value with this index in the agent's [`Memory`](crate::Memory).
    Memory(usize),
}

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
    /// The lesser of two, or the greater if the flag is set.
    Extreme(Box<[Sum; 2]>, bool),
    Known(Sum),
    /// A kind, an area, and the most that is counted.
    Count(usize, Box<Area>, f64),
    /// An index into the program's [`Remembered`] values, and a hash of that value's definition.
    Memory(usize, u64),
}

/// A value that is worked out in every tick, whether or not the tree asks for it.
#[derive(Debug, Clone, Hash)]
pub(crate) enum Remembered {
    Change(Sum),
    Since(Argument),
}

/// Resolves the names in expressions, and collects what they need remembered.
pub(super) struct Resolver<'a> {
    pub vocabulary: &'a Vocabulary,
    /// Each has the hash of its definition, and comes after those that it uses.
    pub remembered: &'a mut Vec<(u64, Remembered)>,
}

impl Resolver<'_> {
    /// `expr` times `sign`, which is 1 or -1 and so changes no rounding.
    pub fn sum(&mut self, expr: &Expr, sign: f64) -> Result<Sum, CompileError> {
        let mut terms = Vec::new();
        for term in &expr.terms {
            terms.push((sign * term.weight, self.operand(&term.operand)?));
        }
        let constant = sign * expr.constant;
        Ok(Sum { terms, constant })
    }

    fn operand(&mut self, operand: &syntax::Operand) -> Result<Operand, CompileError> {
        use syntax::Operand::*;
        Ok(match operand {
            Measure(name) => Operand::Measure(self.vocabulary.resolve_measure(name)?),
            Abs(inner) => Operand::Abs(self.sum(inner, 1.0)?),
            Known(inner) => Operand::Known(self.sum(inner, 1.0)?),
            Min(both) | Max(both) => {
                let sums = [self.sum(&both[0], 1.0)?, self.sum(&both[1], 1.0)?];
                Operand::Extreme(sums.into(), matches!(operand, Max(_)))
            }
            Count(region) | Any(region) => {
                let most = if operand.is_test() {
                    1.0
                } else {
                    f64::INFINITY
                };
                Operand::Count(
                    self.vocabulary.kind_index(&region.kind)?,
                    region.area().into(),
                    most,
                )
            }
            Change(inner) => {
                let value = Remembered::Change(self.sum(inner, 1.0)?);
                self.remember(value)
            }
            Since(condition) => {
                let value = Remembered::Since(self.condition(condition)?);
                self.remember(value)
            }
        })
    }

    fn remember(&mut self, value: Remembered) -> Operand {
        let mut hasher = std::hash::DefaultHasher::new();
        value.hash(&mut hasher);
        self.remembered.push((hasher.finish(), value));
        Operand::Memory(self.remembered.len() - 1, hasher.finish())
    }

    /// An argument that is above 0 if the condition holds.
    pub fn condition(&mut self, node: &Node) -> Result<Argument, CompileError> {
        let reading = self.vocabulary.leaf_of(node).and_then(|it| it.reading());
        Ok(match (node, reading, node.exprs()) {
            (Node::Comparison { expr, relation }, ..) => match relation {
                Relation::Greater => Argument::Number(self.sum(expr, 1.0)?),
                Relation::Less => Argument::Number(self.sum(expr, -1.0)?),
                _ => Argument::Holds(self.sum(expr, 1.0)?, *relation),
            },
            (
                Node::OneOf {
                    measure,
                    values,
                    is_negated,
                },
                ..,
            ) => {
                let (measure, is_negated) =
                    (self.vocabulary.resolve_measure(measure)?, *is_negated);
                let values = values
                    .iter()
                    .map(|it| self.vocabulary.category_number(measure, it));
                Argument::OneOf {
                    measure,
                    values: values.collect::<Result<_, _>>()?,
                    is_negated,
                }
            }
            (_, Some(Reading::Holds(name)), []) => {
                let measure = self.vocabulary.resolve_measure(name)?;
                Argument::OneOf {
                    measure,
                    values: vec![0],
                    is_negated: true,
                }
            }
            (_, Some(reading @ (Reading::Above(name) | Reading::Below(name))), [bound]) => {
                let sign = if matches!(reading, Reading::Above(_)) {
                    1.0
                } else {
                    -1.0
                };
                let mut sum = self.sum(bound, -sign)?;
                sum.terms.insert(
                    0,
                    (
                        sign,
                        Operand::Measure(self.vocabulary.resolve_measure(name)?),
                    ),
                );
                Argument::Number(sum)
            }
            _ => return Err(CompileError::NoCondition(node.label())),
        })
    }
}

impl Sum {
    #[inline]
    pub fn value<E>(&self, read: &mut impl FnMut(Sense) -> Result<f64, E>) -> Result<f64, E> {
        let mut sum = 0.0;
        for (weight, operand) in &self.terms {
            sum += weight
                * match operand {
                    Operand::Measure(measure) => read(Sense::Measure(*measure))?,
                    other => other.value(read)?,
                };
        }
        Ok(sum + self.constant)
    }
}

impl Operand {
    fn value<E>(&self, read: &mut impl FnMut(Sense) -> Result<f64, E>) -> Result<f64, E> {
        Ok(match self {
            Self::Measure(measure) => read(Sense::Measure(*measure))?,
            Self::Abs(inner) => inner.value(read)?.abs(),
            Self::Known(inner) => (!inner.value(read)?.is_nan()).into(),
            // One that is unknown gives way to the other.
            Self::Extreme(both, false) => both[0].value(read)?.min(both[1].value(read)?),
            Self::Extreme(both, true) => both[0].value(read)?.max(both[1].value(read)?),
            Self::Count(kind, area, most) => read(Sense::Count(*kind, area))?.clamp(0.0, *most),
            Self::Memory(index, _) => read(Sense::Memory(*index))?,
        })
    }
}

impl Hash for Sum {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.terms.len(), self.constant.to_bits()).hash(state);
        for (weight, operand) in &self.terms {
            (weight.to_bits(), std::mem::discriminant(operand)).hash(state);
            match operand {
                Operand::Measure(measure) => measure.hash(state),
                Operand::Abs(inner) | Operand::Known(inner) => inner.hash(state),
                Operand::Extreme(both, is_greater) => (both, is_greater).hash(state),
                Operand::Count(kind, area, most) => {
                    (kind, area.map(|it| it.map(f64::to_bits)), most.to_bits()).hash(state)
                }
                Operand::Memory(_, definition) => definition.hash(state),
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
    pub fn value<E>(&self, mut read: impl FnMut(Sense) -> Result<f64, E>) -> Result<f64, E> {
        Ok(match self {
            Self::Number(sum) => sum.value(&mut read)?,
            Self::Holds(sum, relation) => relation.holds(sum.value(&mut read)?).into(),
            Self::OneOf {
                measure,
                values,
                is_negated,
            } => {
                let value = read(Sense::Measure(*measure))?;
                (!value.is_nan() && values.iter().any(|&it| it as f64 == value) != *is_negated)
                    .into()
            }
        })
    }
}
