//! Reads sums, and a leaf's arguments.

use super::functions::FUNCTIONS;
use super::{Reader, parse_argument};
use crate::syntax::{Expr, ParseError, Term, excerpt, key};
use crate::vocabulary::{Leaf, Vocabulary};

/// The most terms in one sum.
const MAX_TERMS: usize = 10_000;

/// Reads a whole text as the arguments of the leaf `name`, without the parentheses.
pub(crate) fn read_arguments(
    name: &str,
    text: &str,
    known: &Vocabulary,
) -> Result<Vec<Expr>, ParseError> {
    let text = format!("({text}\n)");
    let mut reader = Reader::new(&text);
    let args = reader.arguments(name, known, &mut Vec::new())?;
    match reader.at_end() {
        true => Ok(args),
        false => Err(reader.error(0, "a `)` among these arguments closes nothing")),
    }
}

impl<'a> Reader<'a> {
    /// The arguments of the leaf `name` in parentheses, in order or as `parameter: value`. Those
    /// that choose a variant go into `words`.
    pub(super) fn arguments(
        &mut self,
        name: &str,
        known: &Vocabulary,
        words: &mut Vec<(Option<String>, &'a str)>,
    ) -> Result<Vec<Expr>, ParseError> {
        let (start, mut args) = (self.offset, Vec::<(usize, Expr)>::new());
        let leaf = known
            .leaf(name)
            .or(known.variants(name).next().map(|it| it.0));
        self.eat('(');
        while !self.eat(')') {
            if args.len() + words.len() > 0 && !self.eat(',') {
                return Err(self.expected("`,` or `)`"));
            }
            let at = self.skip_blanks();
            if let Some(word) = self.word_argument(name, known) {
                words.push(word);
                continue;
            }
            let unnamed = leaf.map_or(args.len(), |leaf| leaf.parameter_at(args.len()));
            let index = self.parameter(leaf)?.unwrap_or(unnamed);
            if index < args.len() && args.iter().any(|(other, _)| *other == index) {
                return Err(self.error(at, "this parameter already has a value"));
            }
            args.push((index, self.argument(known)?));
        }
        args.sort_by_key(|(index, _)| *index);
        let parameters = leaf.map_or(&[][..], |leaf| leaf.parameters());
        let missing = args
            .iter()
            .zip(parameters)
            .enumerate()
            .find(|(at, (arg, _))| arg.0 != *at);
        match missing {
            Some((_, (_, parameter))) => {
                Err(self.error(start, format!("`{parameter}` needs a value")))
            }
            None => Ok(args.into_iter().map(|(_, arg)| arg).collect()),
        }
    }

    /// Moves past `Word` or `parameter: Word`, if that chooses a variant of `action`.
    fn word_argument(
        &mut self,
        action: &str,
        known: &Vocabulary,
    ) -> Option<(Option<String>, &'a str)> {
        let (first, _) = known.variants(action).next()?;
        let (start, mut parameter, mut word) = (self.offset, None, self.word());
        if self.eat(':') || self.eat('=') {
            self.skip_blanks();
            parameter = Some(std::mem::replace(&mut word, self.word()).to_owned());
        }
        let is_value = || {
            known
                .variants(action)
                .flat_map(|it| &it.1.words)
                .any(|it| key(&it.value) == key(word))
        };
        let is_word = match &parameter {
            Some(parameter) => first.parameter_index(parameter).is_none(),
            None => {
                first.parameters().is_empty() || known.measure_index(word).is_none() || is_value()
            }
        };
        if is_word
            && word.starts_with(char::is_alphabetic)
            && (self.is_next(',') || self.is_next(')'))
        {
            return Some((parameter, word));
        }
        self.offset = start;
        None
    }

    /// Moves past `parameter:`, `"parameter":` or `parameter =`, if that stands here, and returns its index.
    fn parameter(&mut self, leaf: Option<&Leaf>) -> Result<Option<usize>, ParseError> {
        let start = self.offset;
        let word = match self.rest().starts_with('"') {
            true => {
                self.quoted()?;
                serde_json::from_str(&self.text[start..self.offset])
                    .map_err(|_| self.error(start, "this name is no valid JSON string"))?
            }
            false => self.word().to_owned(),
        };
        if self.offset == start || !(self.eat(':') || self.eat('=')) {
            self.offset = start;
            return Ok(None);
        }
        let Some(leaf) = leaf else {
            return Ok(None);
        };
        leaf.parameter_index(&word).map(Some).ok_or_else(|| {
            let (name, known) = (leaf.name(), leaf.parameters().join(", "));
            self.error(
                start,
                format!(
                    "`{name}` has no parameter `{}`; it has ({known})",
                    excerpt(&word)
                ),
            )
        })
    }

    /// A number or, in a game with measures, a sum.
    pub(super) fn argument(&mut self, known: &Vocabulary) -> Result<Expr, ParseError> {
        match known.measures().is_empty() {
            true => self.number("a number", parse_argument).map(Expr::from),
            false => self.sum(known),
        }
    }

    pub(super) fn sum(&mut self, known: &Vocabulary) -> Result<Expr, ParseError> {
        let (start, mut sum) = (self.skip_blanks(), Expr::default());
        let mut sign = Some(self.sign().unwrap_or(1.0));
        while let Some(factor) = sign {
            let weight = self.magnitude()?;
            let is_product = weight.is_some() && self.eat('*');
            let at = self.skip_blanks();
            match (weight, self.name()) {
                (Some(number), "") if !is_product => sum.constant += factor * number,
                (_, "") => return Err(self.expected("a number or a measure")),
                (_, word) => {
                    let term = self.operand(word, at, known)?;
                    let after = (weight.is_none() && self.eat('*')).then(|| {
                        let sign = self.sign().unwrap_or(1.0);
                        Ok(sign * self.magnitude()?.ok_or_else(|| self.expected("a number"))?)
                    });
                    let weight = weight.or(after.transpose()?).unwrap_or(1.0);
                    sum.terms.push(Term {
                        weight: factor * weight,
                        ..term
                    });
                }
            }
            if sum.terms.len() > MAX_TERMS {
                return Err(self.error(start, format!("a sum has at most {MAX_TERMS} terms")));
            }
            sign = self.sign();
        }
        if !sum.constant.is_finite() {
            return Err(self.error(
                start,
                "the numbers of this sum add up to more than a number can hold",
            ));
        }
        Ok(sum)
    }

    /// The term of weight 1 that begins with `word`, which has been read from `at`.
    fn operand(&mut self, word: &str, at: usize, known: &Vocabulary) -> Result<Term, ParseError> {
        // A measure with a function's name can be followed by another condition in parentheses.
        let is_function = FUNCTIONS.contains(&key(word).as_str());
        if is_function
            && (known.measure_index(word).is_none() || self.rest().starts_with('('))
            && self.eat('(')
        {
            return Ok(Term {
                weight: 1.0,
                operand: self.function(word, at, known)?,
            });
        }
        let index = known
            .resolve_measure(word)
            .map_err(|cause| self.error(at, cause))?;
        let name = &known.measures()[index].0;
        match known.categories(index).first() {
            Some(first) => Err(self.error(
                at,
                format!(
                    "`{name}` is a category, and has no size; test it as in `({name} == {first})`"
                ),
            )),
            None => Ok(Term::new(1.0, name)),
        }
    }

    /// The product of the signs here, if there are any.
    pub(super) fn sign(&mut self) -> Option<f64> {
        let one = || {
            self.eat('+')
                .then_some(1.0)
                .or_else(|| self.eat('-').then_some(-1.0))
        };
        std::iter::from_fn(one).reduce(|a, b| a * b)
    }

    /// A number without a sign, if one stands here.
    pub(super) fn magnitude(&mut self) -> Result<Option<f64>, ParseError> {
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
