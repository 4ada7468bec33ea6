//! Parses a script into a condition or a sum.

use super::rounding::Rounding;
use super::{Entry, Scope};
use crate::syntax::{Category, Expr, Node, Operand, Relation, Term, excerpt};
use crate::vocabulary::notation::parse_argument;
use crate::vocabulary::{LeafKind, Vocabulary};

/// A written sum has a pair of parentheses for each term of a group, and for each group.
const MAX_NESTING: usize = 300;
/// The library takes numbers that differ by no more than this for equal.
const TOLERANCE: f64 = f32::EPSILON as f64;

/// Tests of one measure that are joined by `&&` if `all`, and else by `||`, as one.
fn merged(conditions: &[Node], all: bool) -> Option<Node> {
    let Node::OneOf { measure, .. } = conditions.first()? else {
        return None;
    };
    let values = conditions.iter().map(|node| match node {
        Node::OneOf {
            measure: own,
            values,
            is_negated,
        } if own == measure && *is_negated == all => Some(values.clone()),
        _ => None,
    });
    Some(Node::OneOf {
        measure: measure.clone(),
        values: values.collect::<Option<Vec<_>>>()?.concat(),
        is_negated: all,
    })
}

/// Reads a script that is true or false.
pub(in crate::formats) fn read_condition(
    code: &str,
    scope: &Scope,
    vocabulary: &Vocabulary,
) -> Result<Node, String> {
    let mut reader = Reader::new(code, scope, vocabulary);
    let value = reader.whole()?;
    reader.condition(value)
}

/// Reads a script that is a sum.
pub(in crate::formats) fn read_sum(
    code: &str,
    scope: &Scope,
    vocabulary: &Vocabulary,
) -> Result<Expr, String> {
    Reader::new(code, scope, vocabulary).whole()?.sum()
}

enum Value {
    Sum(Expr),
    Condition(Node),
    /// The constant of a port, which the library holds as text.
    Text(f64),
}

impl Value {
    fn sum(self) -> Result<Expr, String> {
        match self {
            Self::Sum(sum) => Ok(sum),
            Self::Condition(_) => Err("a condition cannot stand for a number".to_owned()),
            Self::Text(_) => Err("the library holds a port's constant as text, which a script can only compare with a number".to_owned()),
        }
    }
}

fn negated(node: Node) -> Node {
    Node::Non(node.into())
}

struct Reader<'a> {
    rest: &'a str,
    scope: &'a Scope,
    vocabulary: &'a Vocabulary,
    /// Of the comparison that is being read.
    rounding: Rounding,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn new(rest: &'a str, scope: &'a Scope, vocabulary: &'a Vocabulary) -> Self {
        Self {
            rest,
            scope,
            vocabulary,
            rounding: Rounding::default(),
            depth: 0,
        }
    }

    fn whole(&mut self) -> Result<Value, String> {
        let value = self.logic()?;
        self.eat(&[";"]);
        match (self.rest.trim(), value) {
            ("", Value::Sum(sum)) if !sum.numbers().all(f64::is_finite) => {
                Err("a number is not finite".to_owned())
            }
            ("", value) => Ok(value),
            _ => Err(self.unexpected()),
        }
    }

    fn eat(&mut self, symbols: &[&'static str]) -> Option<&'static str> {
        self.rest = self.rest.trim_start();
        let found = symbols
            .iter()
            .find(|&symbol| self.rest.starts_with(symbol))?;
        self.rest = &self.rest[found.len()..];
        Some(found)
    }

    fn unexpected(&self) -> String {
        match self.rest.trim() {
            "" => "the script ends too soon".to_owned(),
            rest => format!(
                "a script can only compare sums of measures, and `{}` is no part of that",
                excerpt(rest)
            ),
        }
    }

    /// Operands that are joined by `&&`, and then by `||`. In that order, their ranks do not matter.
    fn logic(&mut self) -> Result<Value, String> {
        let first = self.comparison()?;
        let conjunction = self.joined(first, "&&")?;
        let disjunction = self.joined(conjunction, "||")?;
        match self.eat(&["&&"]) {
            Some(_) => Err("the library gives `&&` and `||` one rank: add parentheses".to_owned()),
            None => Ok(disjunction),
        }
    }

    /// `first` with the operands that follow it, each after that `operator`.
    fn joined(&mut self, first: Value, operator: &'static str) -> Result<Value, String> {
        let mut operands = vec![first];
        while self.eat(&[operator]).is_some() {
            operands.push(self.comparison()?);
        }
        if operands.len() == 1 {
            return Ok(operands.remove(0));
        }
        let conditions = operands.into_iter().map(|value| self.condition(value));
        let conditions: Vec<_> = conditions.collect::<Result<_, _>>()?;
        let all = operator == "&&";
        let one = merged(&conditions, all);
        Ok(Value::Condition(
            one.unwrap_or(Node::composite(all, conditions)),
        ))
    }

    /// A number is true unless it is 0.
    fn condition(&self, value: Value) -> Result<Node, String> {
        let sum = match value {
            Value::Condition(node) => return Ok(node),
            number => number.sum()?,
        };
        match &sum.terms[..] {
            [] => Ok(Node::constant(sum.constant != 0.0)),
            [
                Term {
                    weight: 1.0,
                    operand: Operand::Measure(measure),
                },
            ] if sum.constant == 0.0
                && let Some(flag) = self.flag(measure) =>
            {
                Ok(flag)
            }
            _ => Ok(Node::Selector(vec![
                self.compare(sum.clone(), true)?,
                self.compare(sum, false)?,
            ])),
        }
    }

    fn flag(&self, name: &str) -> Option<Node> {
        let leaf = self.vocabulary.leaf(name)?;
        let is_flag = leaf.kind() == LeafKind::Condition && leaf.parameters().is_empty();
        is_flag.then(|| Node::named(leaf.name()))
    }

    fn compare(&self, sum: Expr, is_above: bool) -> Result<Node, String> {
        if self.vocabulary.measures().is_empty() {
            return Err("this game has no measures to compare".to_owned());
        }
        if !sum.numbers().all(f64::is_finite) {
            return Err("a number is not finite".to_owned());
        }
        let relation = if is_above {
            Relation::Greater
        } else {
            Relation::Less
        };
        Ok(Node::Comparison {
            expr: sum,
            relation,
        })
    }

    fn comparison(&mut self) -> Result<Value, String> {
        let outer = std::mem::take(&mut self.rounding);
        let left = self.sum()?;
        let Some(sign) = self.eat(&[">=", "<=", "==", "!=", ">", "<"]) else {
            self.rounding.include(outer);
            return Ok(left);
        };
        let value = match (left, self.sum()?) {
            (Value::Text(left), right @ Value::Sum(_)) => {
                self.relate(Value::Sum(left.into()), sign, right)
            }
            (left, Value::Text(right)) if !matches!(left, Value::Text(_)) => {
                self.relate(left, sign, Value::Sum(right.into()))
            }
            (left, right) => self.relate(left, sign, right),
        };
        self.rounding = outer;
        value
    }

    fn relate(&mut self, left: Value, sign: &str, right: Value) -> Result<Value, String> {
        // The notation has the measures on the left.
        let (left, right, is_swapped) = match (left, right) {
            (Value::Sum(left), right)
                if left.terms.is_empty()
                    && !matches!(&right, Value::Sum(it) if it.terms.is_empty()) =>
            {
                (right, left, true)
            }
            (left, right) => (left, right.sum()?, false),
        };
        let is_flag = match &left {
            Value::Sum(Expr {
                terms, constant, ..
            }) => {
                *constant == 0.0
                    && matches!(&terms[..], [Term { weight: 1.0, operand: Operand::Measure(measure) }] if self.flag(measure).is_some())
            }
            Value::Condition(_) => true,
            Value::Text(_) => false,
        };
        if is_flag
            && sign.starts_with(['=', '!'])
            && [Expr::from(0.0), Expr::from(1.0)].contains(&right)
        {
            let (holds, is_wanted) = (
                self.condition(left)?,
                (sign == "==") == (right.constant == 1.0),
            );
            return Ok(Value::Condition(if is_wanted {
                holds
            } else {
                negated(holds)
            }));
        }
        let difference = self.rounding.difference(left.sum()?, right);
        let is_equality = sign.starts_with(['=', '!']);
        if !is_equality {
            self.rounding.check()?;
        }
        let relation = Relation::ALL.into_iter().find(|it| it.symbol() == sign);
        let is_whole = !difference.is_constant()
            && self.vocabulary.has_whole_measures(&difference)
            && (!is_equality || difference.numbers().all(|it| it.fract() == 0.0));
        if let Some(relation) = relation.filter(|it| !it.is_strict() && is_whole) {
            let relation = if is_swapped {
                relation.flipped()
            } else {
                relation
            };
            return Ok(Value::Condition(
                self.vocabulary.comparison(difference, relation),
            ));
        }
        Ok(Value::Condition(match sign {
            ">" | "<" => self.compare(difference, (sign == ">") != is_swapped)?,
            ">=" | "<=" => negated(self.compare(difference, (sign == "<=") != is_swapped)?),
            "!=" => self.differs_from_zero(difference)?,
            _ => negated(self.differs_from_zero(difference)?),
        }))
    }

    fn differs_from_zero(&self, sum: Expr) -> Result<Node, String> {
        if !sum.numbers().all(f64::is_finite) {
            return Err("a number is not finite".to_owned());
        }
        match sum.is_constant() {
            true => Ok(Node::constant(sum.constant.abs() > TOLERANCE)),
            false => self.compare(Expr::new(vec![Term::abs(1.0, sum)], -TOLERANCE), true),
        }
    }

    fn sum(&mut self) -> Result<Value, String> {
        let (mut value, mut last) = (self.product()?, None);
        while let Some(sign) = self.eat(&["+", "-"]) {
            self.chain(last.replace(sign), "-", "`a - b + c` as `a - (b + c)`")?;
            let other = self.product()?.sum()?;
            let other = self
                .rounding
                .times(other, if sign == "-" { -1.0 } else { 1.0 });
            value = Value::Sum(self.rounding.plus(value.sum()?, other));
        }
        Ok(value)
    }

    fn product(&mut self) -> Result<Value, String> {
        let (mut value, mut last) = (self.operand()?, None);
        while let Some(sign) = self.eat(&["*", "/"]) {
            self.chain(last.replace(sign), "/", "`a / b * c` as `a / (b * c)`")?;
            let (left, right) = (value.sum()?, self.operand()?.sum()?);
            value = Value::Sum(match (sign, left.is_constant(), right.is_constant()) {
                ("/", _, true) => self.rounding.over(left, right.constant),
                ("*", _, true) => self.rounding.times(left, right.constant),
                ("*", true, _) => self.rounding.times(right, left.constant),
                _ => {
                    return Err(
                        "a measure can only be multiplied or divided by a number".to_owned()
                    );
                }
            });
        }
        Ok(value)
    }

    /// Checks an operator that follows `last`, of the same rank. The library groups them from the
    /// right, which changes the value after an `inverse`, and else the rounding.
    fn chain(&mut self, last: Option<&str>, inverse: &str, example: &str) -> Result<(), String> {
        self.rounding.is_reordered |= last.is_some();
        match last == Some(inverse) {
            true => Err(format!(
                "some versions of the library read {example}: add parentheses"
            )),
            false => Ok(()),
        }
    }

    fn operand(&mut self) -> Result<Value, String> {
        let Some(symbol) = self.eat(&["(", "-", "!"]) else {
            return self.word();
        };
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(format!("the script is nested more than {MAX_NESTING} deep"));
        }
        let value = if symbol == "(" {
            self.logic().and_then(|value| self.absolute_value(value))
        } else {
            self.operand()
        }?;
        self.depth -= 1;
        match symbol {
            "(" => self
                .eat(&[")"])
                .map(|_| value)
                .ok_or_else(|| self.unexpected()),
            "-" => Ok(Value::Sum(self.rounding.times(value.sum()?, -1.0))),
            _ => Ok(Value::Condition(negated(self.condition(value)?))),
        }
    }

    /// The rest of `x > 0 ? x : -x`, if `?` follows `value`.
    fn absolute_value(&mut self, value: Value) -> Result<Value, String> {
        if self.eat(&["?"]).is_none() {
            return Ok(value);
        }
        let inner = self.sum()?.sum()?;
        self.eat(&[":"]).ok_or_else(|| self.unexpected())?;
        let is_negated = self.sum()?.sum()? == self.rounding.times(inner.clone(), -1.0);
        match value {
            Value::Condition(Node::Comparison {
                expr,
                relation: Relation::Greater,
            }) if is_negated && expr == inner => {
                Ok(Value::Sum(Expr::new(vec![Term::abs(1.0, inner)], 0.0)))
            }
            _ => Err("`?` is read only as an absolute value: `(x > 0 ? x : -x)`".to_owned()),
        }
    }

    /// The rest of `Stance == 'Crouching'`, after the measure with this index.
    fn category_test(&mut self, index: usize) -> Result<Node, String> {
        let measure = self.vocabulary.measures()[index].0.clone();
        let fault = || {
            format!("`{measure}` is a category: compare it by `==` or `!=` with a name in quotes")
        };
        let is_negated = self.eat(&["==", "!="]).ok_or_else(fault)? == "!=";
        let quote = self.eat(&["'", "\""]).ok_or_else(fault)?;
        let (name, rest) = self.rest.split_once(quote).ok_or_else(fault)?;
        self.rest = rest;
        // The library compares letter for letter.
        if !self
            .vocabulary
            .categories(index)
            .iter()
            .any(|it| it == name)
        {
            return Err(format!("`{}` is no value of `{measure}`", excerpt(name)));
        }
        let values = vec![Category::Name(name.to_owned())];
        Ok(Node::OneOf {
            measure,
            values,
            is_negated,
        })
    }

    fn word(&mut self) -> Result<Value, String> {
        let is_number = self
            .rest
            .starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let mut last = ' ';
        let length = self.rest.find(|c: char| {
            let is_exponent = is_number && "+-".contains(c) && "eE".contains(last);
            last = c;
            !(c.is_alphanumeric() || "_.@".contains(c) || is_exponent)
        });
        let (word, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        if let Some(entry) = self.scope.entry(word) {
            self.rest = rest;
            return Ok(match entry {
                Entry::Text(number) => Value::Text(*number),
                Entry::Number(sum) => Value::Sum(sum.clone()),
            });
        }
        let sum = match word.trim_start_matches('@') {
            "" => return Err(self.unexpected()),
            "true" => Expr::from(1.0),
            "false" => Expr::from(0.0),
            number if is_number => self.rounding.number(parse_argument(number)?),
            name if !self.scope.sees_measures && name == word => {
                let name = excerpt(name);
                return Err(format!(
                    "this sub-tree has no entry `{name}`: give its <SubTree> that port or `_autoremap=\"true\"`, or write `@{name}`"
                ));
            }
            name => match (self.vocabulary.measure_name(name), self.flag(name)) {
                (Ok(name), _) => {
                    let index = self.vocabulary.measure_index(name).unwrap_or_default();
                    if !self.vocabulary.categories(index).is_empty() {
                        self.rest = rest;
                        return self.category_test(index).map(Value::Condition);
                    }
                    Expr::new(vec![Term::new(1.0, name)], 0.0)
                }
                (_, Some(flag)) => {
                    self.rest = rest;
                    return Ok(Value::Condition(flag));
                }
                (Err(cause), None) => return Err(cause.to_string()),
            },
        };
        self.rest = rest;
        Ok(Value::Sum(sum))
    }
}
