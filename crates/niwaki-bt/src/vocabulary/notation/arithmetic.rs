//! Reads sums and comparisons.

use super::{Reader, parse_argument};
use crate::syntax::{Expr, Node, ParseError, Term};
use crate::vocabulary::Vocabulary;

/// The most terms in one sum.
const MAX_TERMS: usize = 10_000;

/// Reads a whole text as a leaf's arguments, without the parentheses.
pub(crate) fn read_arguments(text: &str, known: &Vocabulary) -> Result<Vec<Expr>, ParseError> {
    let (mut reader, mut sums) = (Reader::new(text), Vec::new());
    while sums.is_empty() || reader.eat(',') {
        sums.push(reader.argument(known)?);
    }
    match reader.at_end() {
        true => Ok(sums),
        false => Err(reader.expected("`,`")),
    }
}

/// Reads a whole text as a comparison.
pub(crate) fn read_comparison(text: &str, known: &Vocabulary) -> Result<Node, ParseError> {
    let mut reader = Reader::new(text);
    let node = reader.comparison(known)?;
    match reader.at_end() {
        true => Ok(node),
        false => Err(reader.expected("the end of the comparison")),
    }
}

impl Reader<'_> {
    /// Whether a node that starts here is a comparison. A measure can have a leaf's name too.
    pub(super) fn at_comparison(&self, known: &Vocabulary) -> bool {
        if known.measures().is_empty() {
            return false;
        }
        let mut ahead = Reader::new(self.rest());
        match ahead.rest().chars().next() {
            Some(first) if first.is_alphabetic() => {
                let word = ahead.word();
                ahead.skip_blanks();
                ahead.rest().starts_with(['<', '>', '+', '*'])
                    || ahead.rest().starts_with('-') && !known.contains(word)
                    || known.measure_index(word).is_some()
                        && (ahead.rest().starts_with('-') || !known.contains(word))
            }
            first => first.is_some_and(|it| it.is_ascii_digit() || "(+-.".contains(it)),
        }
    }

    /// Whether the parenthesis here holds a comparison, and so no arguments of the name before it.
    pub(super) fn at_enclosed_comparison(&self) -> bool {
        let mut signs = self
            .rest()
            .chars()
            .skip(1)
            .filter(|&it| "()<>{}#".contains(it));
        matches!(signs.next(), Some('<' | '>'))
    }

    pub(super) fn comparison(&mut self, known: &Vocabulary) -> Result<Node, ParseError> {
        let (start, is_enclosed) = (self.skip_blanks(), self.eat('('));
        let mut sum = self.sum(known)?;
        let is_above = self.eat('>');
        if !is_above && !self.eat('<') {
            return Err(self.expected("`>` or `<` and a number, to compare this with"));
        }
        if self.rest().starts_with('=') {
            return Err(self.error(self.offset - 1, "comparisons are strict: write `>` or `<`"));
        }
        let sign = self.sign().unwrap_or(1.0);
        let wanted = "a number (measures go on the left of a comparison)";
        sum.constant -= sign * self.magnitude()?.ok_or_else(|| self.expected(wanted))?;
        if is_enclosed && !self.eat(')') {
            return Err(self.expected("`)` (measures go on the left of a comparison)"));
        }
        let node = known.node(if is_above { ">" } else { "<" }, vec![sum]);
        node.map_err(|cause| self.error(start, cause))
    }

    /// A number or, in a game with measures, a sum.
    pub(super) fn argument(&mut self, known: &Vocabulary) -> Result<Expr, ParseError> {
        match known.measures().is_empty() {
            true => self.number("a number", parse_argument).map(Expr::from),
            false => self.sum(known),
        }
    }

    fn sum(&mut self, known: &Vocabulary) -> Result<Expr, ParseError> {
        let (start, mut sum) = (self.skip_blanks(), Expr::default());
        let mut sign = Some(self.sign().unwrap_or(1.0));
        while let Some(factor) = sign {
            let weight = self.magnitude()?;
            let is_product = weight.is_some() && self.eat('*');
            let at = self.skip_blanks();
            match (weight, self.word()) {
                (Some(number), "") if !is_product => sum.constant += factor * number,
                (_, "") => return Err(self.expected("a number or a measure")),
                (_, word) => {
                    let name = known.measure_name(word);
                    let name = name.map_err(|cause| self.error(at, cause))?.to_owned();
                    let after = (weight.is_none() && self.eat('*')).then(|| {
                        let sign = self.sign().unwrap_or(1.0);
                        Ok(sign * self.magnitude()?.ok_or_else(|| self.expected("a number"))?)
                    });
                    let weight = weight.or(after.transpose()?).unwrap_or(1.0);
                    sum.terms.push(Term::new(factor * weight, name));
                }
            }
            if sum.terms.len() > MAX_TERMS {
                return Err(self.error(start, format!("a sum has at most {MAX_TERMS} terms")));
            }
            sign = self.sign();
        }
        Ok(sum)
    }

    /// The product of the signs here, if there are any.
    fn sign(&mut self) -> Option<f64> {
        let one = || {
            self.eat('+')
                .then_some(1.0)
                .or_else(|| self.eat('-').then_some(-1.0))
        };
        std::iter::from_fn(one).reduce(|a, b| a * b)
    }

    /// A number without a sign, if one stands here.
    fn magnitude(&mut self) -> Result<Option<f64>, ParseError> {
        let start = self.skip_blanks();
        if self
            .take_while(|c| c.is_ascii_digit() || c == '.')
            .is_empty()
        {
            return Ok(None);
        }
        if let Some(exponent) = self.rest().strip_prefix(['e', 'E']) {
            let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            if digits.starts_with(|c: char| c.is_ascii_digit()) {
                self.offset = self.text.len() - digits.len();
                self.take_while(|c| c.is_ascii_digit());
            }
        }
        let number = parse_argument(&self.text[start..self.offset]);
        number.map(Some).map_err(|cause| self.error(start, cause))
    }
}
