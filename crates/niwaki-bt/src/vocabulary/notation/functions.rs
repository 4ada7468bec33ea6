//! Reads the functions in sums: `abs`, `min`, `max`, `change`, `since`, `known`, `count` and `any`.

use super::{Reader, parse_argument};
use crate::syntax::{Expr, Node, Operand, ParseError, Region, Term, key};
use crate::vocabulary::{CompileError, Reading, Vocabulary};

pub(super) const FUNCTIONS: [&str; 8] = [
    "abs", "min", "max", "change", "since", "known", "count", "any",
];

/// The most levels of functions inside functions.
const MAX_NESTING: usize = 8;

impl Reader<'_> {
    /// The call of the function `name`, whose `(` has been read.
    pub(super) fn function(
        &mut self,
        name: &str,
        at: usize,
        known: &Vocabulary,
    ) -> Result<Operand, ParseError> {
        if self.functions == MAX_NESTING {
            return Err(self.error(
                at,
                format!("`{name}` is nested more than {MAX_NESTING} deep"),
            ));
        }
        self.functions += 1;
        let operand = match key(name).as_str() {
            "abs" => Operand::Abs(self.sum(known)?.into()),
            "change" => Operand::Change(self.sum(known)?.into()),
            "known" => Operand::Known(self.anything(known)?.into()),
            "since" => Operand::Since(self.condition(known)?.into()),
            "count" => Operand::Count(self.region(known)?.into()),
            "any" => Operand::Any(self.region(known)?.into()),
            "min" => self.extreme(Operand::Min, known)?,
            _ => self.extreme(Operand::Max, known)?,
        };
        self.functions -= 1;
        self.eat(')')
            .then_some(operand)
            .ok_or_else(|| self.expected("`)`"))
    }

    /// Two sums or more. Each further one nests the call once more.
    fn extreme(
        &mut self,
        of: fn(Box<[Expr; 2]>) -> Operand,
        known: &Vocabulary,
    ) -> Result<Operand, ParseError> {
        let first = self.sum(known)?;
        if !self.eat(',') {
            return Err(self.expected("`,` and a second value"));
        }
        let start = self.skip_blanks();
        let mut second = self.sum(known)?;
        if self.eat(',') {
            if self.functions == MAX_NESTING {
                return Err(self.error(start, "there are too many values here"));
            }
            (self.offset, self.functions) = (start, self.functions + 1);
            second = Expr::new(
                vec![Term {
                    weight: 1.0,
                    operand: self.extreme(of, known)?,
                }],
                0.0,
            );
            self.functions -= 1;
        }
        Ok(of([first, second].into()))
    }

    /// A sum, or a category.
    fn anything(&mut self, known: &Vocabulary) -> Result<Expr, ParseError> {
        let start = self.skip_blanks();
        if let Ok(name) = known.measure_name(self.name())
            && self.is_next(')')
        {
            return Ok(Expr::new(vec![Term::new(1.0, name)], 0.0));
        }
        self.offset = start;
        self.sum(known)
    }

    /// A comparison, or a leaf that follows from a measure.
    fn condition(&mut self, known: &Vocabulary) -> Result<Node, ParseError> {
        let start = self.skip_blanks();
        if self.at_comparison(known) {
            return self.comparison(known);
        }
        let name = self.name();
        let node = self.named(known, name, start)?;
        let reading = known.leaf_of(&node).and_then(|it| it.reading());
        match (reading, node.exprs()) {
            (Some(Reading::Holds(_)), _) | (Some(_), [_]) => Ok(node),
            _ => Err(self.error(start, CompileError::NoCondition(node.label()))),
        }
    }

    fn region(&mut self, known: &Vocabulary) -> Result<Region, ParseError> {
        let start = self.skip_blanks();
        let kind = match (self.word(), known.world()) {
            (_, None) => return Err(self.error(start, "this game declares no things and no map")),
            ("", _) => return Err(self.expected("a kind of thing")),
            (word, Some(world)) => {
                &world.kinds[known.kind_index(word).map_err(|it| self.error(start, it))?]
            }
        };
        let mut region = Region {
            kind: kind.name.clone(),
            sides: [[None; 2]; 2],
        };
        while self.eat(',') {
            let (at, word) = (self.skip_blanks(), self.word());
            let axis = ["x", "y"]
                .iter()
                .position(|it| it.eq_ignore_ascii_case(word));
            let Some(axis) = axis.filter(|_| self.eat(':') || self.eat('=')) else {
                return Err(self.error(at, "expected `x:` or `y:`, as in `x: 1..3`"));
            };
            if region.sides[axis] != [None; 2] {
                return Err(self.error(at, format!("`{word}` is given twice")));
            }
            region.sides[axis] = self.range()?;
        }
        Ok(region)
    }

    /// `1`, `1..3`, `1..` or `..3`.
    fn range(&mut self) -> Result<[Option<f64>; 2], ParseError> {
        let start = self.skip_blanks();
        let text = self.take_while(|it| it.is_ascii_digit() || "+-.eE ".contains(it));
        let (low, high) = text.split_once("..").unwrap_or((text, text));
        let end = |it: &str| {
            Some(it.trim())
                .filter(|it| !it.is_empty())
                .map(parse_argument)
                .transpose()
        };
        match (end(low), end(high)) {
            (Ok(Some(low)), Ok(Some(high))) if low > high => {
                Err(self.error(start, format!("the range `{}` runs backwards", text.trim())))
            }
            (Ok(low), Ok(high)) if low.or(high).is_some() && !text.contains("...") => {
                Ok([low, high].map(|end| end.map(|it| it + 0.0)))
            }
            _ => Err(self.error(
                start,
                "expected a number or a range, as in `0`, `-2..2` or `1..`",
            )),
        }
    }
}
