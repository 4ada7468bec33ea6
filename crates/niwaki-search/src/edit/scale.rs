//! How large a measure, an expression or an argument usually is.

use niwaki_bt::syntax::{Expr, Node, Operand, Term};
use niwaki_bt::{Span, Vocabulary};

/// A measure usually changes by this share of its unit in a tick.
const CHANGE_IN_A_TICK: f64 = 0.1;

/// Where a measure usually is, and by how much it usually differs from that.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    pub centre: f64,
    pub unit: f64,
}

impl Scale {
    /// Games put their zeros where they mean something, so 0 is the centre of a range near it.
    pub fn of(measure: &str, vocabulary: &Vocabulary) -> Self {
        let index = vocabulary.measure_index(measure);
        let span = index.map_or(Span::real(-2.0, 2.0), |at| vocabulary.measures()[at].1);
        let width = Some(span.high - span.low)
            .filter(|&width| width > 0.0)
            .unwrap_or(1.0);
        let is_near_zero = span.nearest(0.0).abs() <= width / 10.0;
        let is_flag = span.is_whole && width <= 2.0;
        Self {
            centre: if is_near_zero { 0.0 } else { span.middle() },
            unit: if is_flag { 1.0 } else { width / 4.0 },
        }
    }

    /// That of a term's operand.
    pub fn of_term(term: &Term, vocabulary: &Vocabulary) -> Self {
        match &term.operand {
            Operand::Abs(inner) => Self {
                centre: 0.0,
                unit: Self::spread(inner, vocabulary).max(f64::MIN_POSITIVE),
            },
            Operand::Change(inner) => Self {
                centre: 0.0,
                unit: (CHANGE_IN_A_TICK * Self::spread(inner, vocabulary)).max(f64::MIN_POSITIVE),
            },
            _ => Self::of(term.measure().unwrap_or_default(), vocabulary),
        }
    }

    /// By how much an expression usually varies, if its measures are independent.
    pub fn spread(expr: &Expr, vocabulary: &Vocabulary) -> f64 {
        Self::spread_by(expr, |it| Self::of_term(it, vocabulary))
    }

    /// The same, with other scales than the declared ones.
    pub fn spread_by(expr: &Expr, scale_of: impl Fn(&Term) -> Self) -> f64 {
        let parts = expr
            .terms
            .iter()
            .map(|term| term.weight * scale_of(term).unit);
        parts.map(|part| part * part).sum::<f64>().sqrt()
    }
}

/// The range of a leaf's argument. Without a declared one, it is guessed from the value.
pub(crate) fn span_of(leaf: &Node, argument: usize, vocabulary: &Vocabulary) -> Span {
    let expr = &leaf.exprs()[argument];
    let (value, is_whole) = (expr.constant, expr.constant.fract() == 0.0);
    let radius = match is_whole {
        true => value.abs() + 2.0,
        false => 2.0 * value.abs(),
    };
    let declared = vocabulary.leaf_of(leaf);
    let declared = declared.and_then(|leaf| leaf.spans().get(argument).copied());
    let mut span = declared.unwrap_or(Span {
        low: value - radius,
        high: value + radius,
        is_whole,
    });
    if expr.terms.is_empty() {
        (span.low, span.high) = (span.low.min(value), span.high.max(value));
    }
    span
}

/// The size of a large change to one of a leaf's expressions, which has that spread.
pub(crate) fn unit_of(leaf: &Node, argument: usize, spread: f64, vocabulary: &Vocabulary) -> f64 {
    let span = span_of(leaf, argument, vocabulary);
    let unit = match leaf.is_comparison() {
        true => spread,
        false => f64::max(spread / 2.0, (span.high - span.low) / 2.0),
    };
    if unit > 0.0 { unit } else { 1.0 }
}
