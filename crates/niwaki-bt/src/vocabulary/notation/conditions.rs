//! Reads conditions on measures: comparisons, and tests of categories.

use super::Reader;
use super::functions::FUNCTIONS;
use crate::syntax::{Category, Expr, Node, ParseError, Relation, Term, key};
use crate::vocabulary::{Reading, Vocabulary};

/// Reads a whole text as such a condition.
pub(crate) fn read_comparison(text: &str, known: &Vocabulary) -> Result<Node, ParseError> {
    let mut reader = Reader::new(text);
    let node = reader.comparison(known)?;
    match reader.at_end() {
        true => Ok(node),
        false => Err(reader.expected("the end of the comparison")),
    }
}

impl Reader<'_> {
    /// Whether a node that starts here is a comparison. A measure can have a leaf's name too, and a
    /// leaf can be called `Abs`.
    pub(super) fn at_comparison(&self, known: &Vocabulary) -> bool {
        if known.measures().is_empty() {
            return false;
        }
        let mut ahead = Reader::new(self.rest());
        match ahead.rest().chars().next() {
            Some(first) if first.is_alphabetic() => {
                let word = ahead.name();
                ahead.skip_blanks();
                let is_leaf = known.contains(word) || known.variants(word).next().is_some();
                ahead.rest().starts_with(['<', '>', '=', '!', '+', '*'])
                    || ahead.rest().starts_with('-') && !is_leaf
                    || FUNCTIONS.contains(&key(word).as_str())
                        && ahead.rest().starts_with('(')
                        && !is_leaf
                    || known.measure_index(word).is_some()
                        && (ahead.rest().starts_with('-') || !is_leaf)
            }
            first => first.is_some_and(|it| it.is_ascii_digit() || "(+-.".contains(it)),
        }
    }

    /// Whether the parenthesis here holds a condition, and so no arguments of the `name` before it.
    pub(super) fn at_enclosed_condition(&self, name: &str, known: &Vocabulary) -> bool {
        let mut ahead = Reader::new(self.rest());
        let takes_none = known
            .leaf(name)
            .is_none_or(|leaf| leaf.parameters().is_empty());
        let first = key(Reader::new(self.rest()[1..].trim_start()).word());
        if takes_none
            && known.variants(name).next().is_none()
            && (ahead.enclosed_flag(known).is_some() || first == "any" || first == "known")
        {
            return true;
        }
        let (mut depth, mut previous) = (0, ' ');
        for sign in self.rest().chars() {
            match sign {
                '<' | '>' | '!' | '{' if depth == 1 => return true,
                '=' if previous == '=' && depth == 1 => return true,
                '(' => depth += 1,
                ')' if depth > 1 => depth -= 1,
                ')' | '#' | '"' => break,
                '}' if depth == 1 => break,
                _ => {}
            }
            previous = sign;
        }
        false
    }

    pub(super) fn comparison(&mut self, known: &Vocabulary) -> Result<Node, ParseError> {
        let start = self.skip_blanks();
        if let Some(flag) = self.enclosed_flag(known) {
            return Ok(flag);
        }
        self.offset = start;
        let is_enclosed = self.eat('(');
        self.is_enclosed = is_enclosed;
        let node = match self.one_of(known)? {
            Some(node) => node,
            None => self.relation(known)?,
        };
        if is_enclosed && !self.eat(')') {
            return Err(self.expected("`)`"));
        }
        Ok(node)
    }

    /// Reads `(Sees)`, for a measure that is true or false.
    fn enclosed_flag(&mut self, known: &Vocabulary) -> Option<Node> {
        self.eat('(').then(|| self.skip_blanks())?;
        let leaf = known.leaf(self.name())?;
        let is_flag = matches!(leaf.reading(), Some(Reading::Holds(_)));
        (is_flag && self.eat(')')).then(|| Node::named(leaf.name()))
    }

    fn relation(&mut self, known: &Vocabulary) -> Result<Node, ParseError> {
        let (mut left, at) = (self.sum(known)?, self.skip_blanks());
        let Some(mut relation) = Relation::ALL
            .into_iter()
            .find(|it| self.eat_text(it.symbol()))
        else {
            let node = Node::Comparison {
                expr: left,
                relation: Relation::Greater,
            };
            let fault = || self.expected("`>` or `<` and a number, to compare this with");
            return Some(node)
                .filter(|it| it.as_test().is_some())
                .ok_or_else(fault);
        };
        let mut right = self.right_side(known)?;
        if left.is_constant() && !right.is_constant() {
            (left, right, relation) = (right, left, relation.flipped());
        }
        left.constant -= right.constant;
        left.terms.extend(right.terms.into_iter().map(|it| Term {
            weight: -it.weight,
            ..it
        }));
        // Places may be whole in one game and real in another.
        let has_places = left.measures().iter().any(|it| it.contains('.'));
        if matches!(relation, Relation::Equal | Relation::NotEqual)
            && !has_places
            && !known.has_whole_measures(&left)
        {
            let cause = format!(
                "`{}` is for whole numbers: write `>`, `<`, `>=` or `<=`",
                relation.symbol()
            );
            return Err(self.error(at, cause));
        }
        Ok(known.comparison(left, relation))
    }

    /// Outside parentheses, a first number ends the comparison: in `Hp < 5 Sees Flee`, `Sees` is the next node.
    fn right_side(&mut self, known: &Vocabulary) -> Result<Expr, ParseError> {
        let start = self.skip_blanks();
        let sign = self.sign().unwrap_or(1.0);
        if let Some(number) = self
            .magnitude()?
            .filter(|_| !self.is_enclosed && self.functions == 0)
        {
            return Ok((sign * number).into());
        }
        self.offset = start;
        self.sum(known)
    }

    /// Reads `Measure in {…}`, `Measure not in {…}`, or a category with `==` or `!=`. For anything
    /// else it stays where it is.
    fn one_of(&mut self, known: &Vocabulary) -> Result<Option<Node>, ParseError> {
        let start = self.skip_blanks();
        let Some(index) = known.measure_index(self.name()) else {
            self.offset = start;
            return Ok(None);
        };
        let ((measure, span), is_category) = (
            &known.measures()[index],
            !known.categories(index).is_empty(),
        );
        let (values, is_negated) = if is_category && self.eat_text("==") {
            (vec![self.value(index, known)?], false)
        } else if is_category && self.eat_text("!=") {
            (vec![self.value(index, known)?], true)
        } else {
            let is_negated = self.eat_word("not");
            if !self.eat_word("in") {
                self.offset = start;
                return Ok(None);
            }
            if !span.is_whole {
                return Err(self.error(
                    start,
                    format!("`in` is for categories and whole numbers, and `{measure}` is neither"),
                ));
            }
            (self.values(index, known)?, is_negated)
        };
        let measure = measure.clone();
        Ok(Some(Node::OneOf {
            measure,
            values,
            is_negated,
        }))
    }

    fn values(&mut self, measure: usize, known: &Vocabulary) -> Result<Vec<Category>, ParseError> {
        if !self.eat('{') {
            return Err(self.expected("`{`, as in `in {1, 2}`"));
        }
        let mut values = vec![self.value(measure, known)?];
        while self.eat(',') {
            values.push(self.value(measure, known)?);
        }
        self.eat('}')
            .then_some(values)
            .ok_or_else(|| self.expected("`,` or `}`"))
    }

    /// One value of a measure, in its declared spelling.
    fn value(&mut self, measure: usize, known: &Vocabulary) -> Result<Category, ParseError> {
        let start = self.skip_blanks();
        let value = match self.take_while(super::is_number_char) {
            "" => return Err(self.expected("a value of the measure")),
            word => word
                .parse()
                .map_or_else(|_| Category::Name(word.to_owned()), Category::Number),
        };
        let number = known.category_number(measure, &value);
        Ok(known.category(measure, number.map_err(|cause| self.error(start, cause))?))
    }

    fn eat_text(&mut self, text: &str) -> bool {
        self.skip_blanks();
        let found = self.rest().starts_with(text);
        self.offset += if found { text.len() } else { 0 };
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.skip_blanks();
        self.peek_word().eq_ignore_ascii_case(word) && !self.word().is_empty()
    }
}
