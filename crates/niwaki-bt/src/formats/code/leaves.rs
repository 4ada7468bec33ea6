//! Leaves as values, and the measures and methods that they ask of the host.

use std::collections::BTreeMap;

use niwaki_sight::Property;

use super::ir::{Access, Function, Operand, Operator, Type, Value, call};
use super::memory::Remembered;
use super::names::{Names, comment};
use super::perception::Questions;
use crate::syntax::{self, Category, Expr, Node, Relation, Term, key};
use crate::vocabulary::{Binding, Leaf, LeafKind, Reading, Vocabulary};

/// A longer sum is added up in groups of this many terms. Python cannot compile a much longer chain.
const GROUP: usize = 500;

pub(super) struct Measure {
    pub name: String,
    /// Its identifier.
    pub member: String,
    /// [`Type::Bool`], [`Type::Number`], or [`Type::Text`] for a category.
    pub kind: Type,
    pub is_used: bool,
}

/// A method that the host has to write.
pub(super) struct Method {
    /// The name of its leaf.
    pub leaf: String,
    pub function: Function,
}

pub(super) struct Leaves<'a> {
    pub vocabulary: &'a Vocabulary,
    pub names: Names,
    /// All that the game shows, by key.
    pub measures: BTreeMap<String, Measure>,
    pub methods: Vec<Method>,
    /// Whether the language has structs in place of JSON's objects.
    pub has_structs: bool,
    /// Whether the host is told of halted actions.
    pub halts: bool,
    /// The generated functions that stand for leaves, by the leaf's name.
    pub choosing: BTreeMap<String, Function>,
    /// The measures that follow from the game's world, by key.
    properties: BTreeMap<String, Property>,
    pub questions: Questions,
    pub remembered: Remembered,
}

/// A name with its meaning, for a comment.
pub(super) fn described(name: &str, meaning: &str) -> String {
    comment(&match meaning {
        "" => name.to_owned(),
        meaning => format!("{name}: {meaning}"),
    })
}

impl<'a> Leaves<'a> {
    pub fn new(vocabulary: &'a Vocabulary) -> Self {
        let flags = vocabulary
            .leaves()
            .iter()
            .filter_map(|leaf| match leaf.reading()? {
                Reading::Holds(name) => Some((name, Type::Bool)),
                Reading::Above(_) | Reading::Below(_) => None,
            });
        let numbers = vocabulary
            .measures()
            .iter()
            .enumerate()
            .map(|(index, (name, _))| {
                let is_category = !vocabulary.categories(index).is_empty();
                (
                    name,
                    if is_category {
                        Type::Text
                    } else {
                        Type::Number
                    },
                )
            });
        let (mut members, mut measures) = (Names::default(), BTreeMap::new());
        let properties = vocabulary
            .world()
            .into_iter()
            .flat_map(|it| it.properties());
        let properties = BTreeMap::from_iter(properties.map(|(name, it)| (key(&name), it)));
        for (name, kind) in flags
            .chain(numbers)
            .filter(|it| !properties.contains_key(&key(it.0)))
        {
            measures.entry(key(name)).or_insert_with(|| Measure {
                name: name.clone(),
                member: members.of("", name),
                kind,
                is_used: false,
            });
        }
        Self {
            vocabulary,
            names: Names::default(),
            measures,
            methods: Vec::new(),
            has_structs: false,
            halts: false,
            choosing: BTreeMap::new(),
            properties,
            questions: Questions::default(),
            remembered: Remembered::default(),
        }
    }

    /// A tree that was built in code can hold any name, which then counts as an action.
    pub fn kind(&self, leaf: &Node) -> LeafKind {
        match leaf {
            Node::Comparison { .. } | Node::OneOf { .. } => LeafKind::Condition,
            _ => self
                .vocabulary
                .leaf_of(leaf)
                .map_or(LeafKind::Action, Leaf::kind),
        }
    }

    pub fn is_one_step(&self, leaf: &Node) -> bool {
        self.vocabulary.leaf_of(leaf).is_some_and(Leaf::is_one_step)
    }

    /// A leaf's name, as the vocabulary spells it.
    pub fn name<'n>(&self, leaf: &'n Node) -> &'n str
    where
        'a: 'n,
    {
        let declared = self.vocabulary.leaf_of(leaf);
        declared.map_or(leaf.name().unwrap_or_default(), Leaf::name)
    }

    /// [`Leaves::name`], without the words of a variant.
    pub fn action_name<'n>(&self, leaf: &'n Node) -> &'n str
    where
        'a: 'n,
    {
        let command = self.vocabulary.leaf_of(leaf).and_then(Leaf::command);
        command.map_or(self.name(leaf), |it| &it.action)
    }

    fn measure(&mut self, name: &str, as_number: bool) -> Value {
        if let Some(&property) = self.properties.get(&key(name)) {
            let value = self.property(property);
            return if as_number {
                value
            } else {
                value.op(Operator::Greater, 0.0)
            };
        }
        let Some(measure) = self.measures.get_mut(&key(name)) else {
            return Value::Number(0.0);
        };
        measure.is_used = true;
        let value = Value::Measure(measure.name.clone(), measure.member.clone());
        match (measure.kind, as_number) {
            (Type::Bool, true) => Value::FlagAsNumber(Box::new(Value::Flag(Box::new(value)))),
            (Type::Bool, false) => Value::Flag(Box::new(value)),
            _ => value,
        }
    }

    /// Terms are added from the left and the constant last, as the runner does.
    fn sum(&mut self, terms: &[Term], constant: f64) -> Value {
        let add = |sum: Value, sign: f64, value: Value| match sign < 0.0 {
            true => sum.op(Operator::Minus, value),
            false => sum.op(Operator::Plus, value),
        };
        let (mut sum, mut terms) = (None, terms);
        if terms.len() > GROUP {
            let groups = std::mem::take(&mut terms)
                .chunks(GROUP)
                .map(|group| self.sum(group, 0.0));
            sum = groups.reduce(|sum, group| sum.op(Operator::Plus, group));
        }
        for term in terms {
            let mut product = self.operand(&term.operand);
            if term.weight.abs() != 1.0 {
                product = term.weight.abs().op(Operator::Times, product);
            }
            sum = Some(match sum {
                Some(sum) => add(sum, term.weight, product),
                None if term.weight < 0.0 => Value::Negative(Box::new(product)),
                None => product,
            });
        }
        match sum {
            None => constant.into(),
            Some(sum) if constant == 0.0 => sum,
            Some(sum) => add(sum, constant, constant.abs().into()),
        }
    }

    fn operand(&mut self, operand: &syntax::Operand) -> Value {
        use syntax::Operand::*;
        match operand {
            Measure(name) => self.measure(name, true),
            Abs(inner) => call("absolute", [self.expr(inner)]),
            Min(both) => call("lesser", both.each_ref().map(|it| self.expr(it))),
            Max(both) => call("greater", both.each_ref().map(|it| self.expr(it))),
            Change(_) | Since(_) => self.remembered(operand),
            Count(region) => self.count(region),
            Known(_) | Any(_) => call("bit_of", [self.holds(operand)]),
        }
    }

    /// Whether an `any` or a `known` holds.
    fn holds(&mut self, operand: &syntax::Operand) -> Value {
        if let syntax::Operand::Any(region) = operand {
            return self.count(region).op(Operator::Greater, 0.0);
        }
        let expr = &operand.exprs()[0];
        match expr.terms.first().and_then(Term::measure) {
            Some(name) if self.is_text(name) => Value::HasText(Box::new(self.measure(name, true))),
            _ => call("is_known", [self.expr(expr)]),
        }
    }

    fn is_text(&self, measure: &str) -> bool {
        self.measures
            .get(&key(measure))
            .is_some_and(|it| it.kind == Type::Text)
    }

    pub fn expr(&mut self, expr: &Expr) -> Value {
        self.sum(&expr.terms, expr.constant)
    }

    /// Whether a condition or a request succeeds.
    pub fn test(&mut self, leaf: &Node) -> Value {
        if let Some(operand) = leaf.as_test() {
            return self.holds(operand);
        }
        if let Node::Comparison { expr, relation } = leaf {
            let operator = match relation {
                Relation::Greater => Operator::Greater,
                Relation::Less => Operator::Less,
                Relation::AtLeast => Operator::AtLeast,
                Relation::AtMost => Operator::AtMost,
                Relation::Equal => Operator::Equal,
                // `!=` would hold for a value that is unknown.
                Relation::NotEqual => {
                    return call("absolute", [self.expr(expr)]).op(Operator::Greater, 0.0);
                }
            };
            return self.sum(&expr.terms, 0.0).op(operator, 0.0 - expr.constant);
        }
        if let Node::OneOf {
            measure,
            values,
            is_negated,
        } = leaf
        {
            return self.one_of(measure, values, *is_negated);
        }
        let reading = self.vocabulary.leaf_of(leaf).and_then(Leaf::reading);
        match (reading, leaf.exprs()) {
            (Some(Reading::Above(name)), [bound]) => self
                .measure(name, true)
                .op(Operator::Greater, self.expr(bound)),
            (Some(Reading::Below(name)), [bound]) => self
                .measure(name, true)
                .op(Operator::Less, self.expr(bound)),
            (Some(Reading::Holds(name)), _) => self.measure(name, false),
            _ => Value::Call(Access::Host, self.method(leaf).name, self.arguments(leaf)),
        }
    }

    fn one_of(&mut self, measure: &str, values: &[Category], is_negated: bool) -> Value {
        let (is_text, index) = (
            self.is_text(measure),
            self.vocabulary.measure_index(measure).unwrap_or(0),
        );
        let measure = self.measure(measure, true);
        let is = |value: &Category| match value {
            Category::Name(name) if is_text => measure.clone().equals_text(name),
            value => measure
                .clone()
                .equals(self.vocabulary.category_number(index, value).unwrap_or(-1) as f64),
        };
        let test = match values {
            [] => false.into(),
            [only] => is(only),
            _ => Value::Any(values.iter().map(is).collect()),
        };
        match (is_negated, is_text) {
            (false, _) => test,
            (true, true) => Value::HasText(Box::new(measure)).and(test.negated()),
            (true, false) => call("is_known", [measure]).and(test.negated()),
        }
    }

    /// Whether a leaf is an action that is declared to act whenever it is called.
    pub fn always_acts(&self, leaf: &Node) -> bool {
        self.vocabulary
            .leaf_of(leaf)
            .is_some_and(|it| it.kind() == LeafKind::Action && !it.can_fail())
    }

    /// In a game of measures, an action gets the nearest numbers in its ranges.
    pub fn arguments(&mut self, leaf: &Node) -> Vec<Value> {
        let is_clamped =
            !self.vocabulary.measures().is_empty() || self.vocabulary.binding() != &Binding::Code;
        let declared = self
            .vocabulary
            .leaf_of(leaf)
            .filter(|it| is_clamped && it.kind() == LeafKind::Action);
        let spans = declared.map_or(&[][..], Leaf::spans);
        let argument = |(index, expr): (usize, &Expr)| match spans.get(index) {
            None => self.expr(expr),
            Some(span) if expr.terms.is_empty() => span.nearest(expr.constant).into(),
            Some(span) => call(
                if span.is_whole {
                    "clamp_whole"
                } else {
                    "clamp"
                },
                [self.expr(expr), span.low.into(), span.high.into()],
            ),
        };
        leaf.exprs().iter().enumerate().map(argument).collect()
    }

    /// The host's method for a leaf, which is declared when it is first used.
    pub fn method(&mut self, leaf: &Node) -> Function {
        let (declared, name) = (self.vocabulary.leaf_of(leaf), self.name(leaf));
        if let Some(known) = self.choosing.get(name) {
            return known.clone();
        } else if let Some(known) = self.methods.iter().find(|method| method.leaf == name) {
            return known.function.clone();
        }
        let (verb, result) = match self.kind(leaf) {
            LeafKind::Condition => ("check", Type::Bool),
            LeafKind::Request => ("do", Type::Bool),
            LeafKind::Action if self.is_one_step(leaf) => ("do", Type::Void),
            LeafKind::Action => ("do", Type::Status),
        };
        let note = described(name, declared.map_or("", Leaf::meaning));
        let mut function =
            Function::new(Access::Host, &self.names.of(verb, name), &[], result, &note);
        let (given, mut names) = (declared.map_or(&[][..], Leaf::parameters), Names::default());
        for index in 0..leaf.exprs().len() {
            let name = names.fresh("", given.get(index).map_or("", String::as_str));
            function.parameters.push((Type::Number, name));
        }
        if result == Type::Status {
            function.parameters.push((Type::Bool, "resumed".to_owned()));
        }
        let command = declared
            .and_then(Leaf::command)
            .filter(|it| it.needs_world());
        let own = command.map(|it| self.choosing_function(name, it, &mut function));
        self.choosing
            .extend(own.clone().map(|it| (name.to_owned(), it)));
        if command.is_none_or(|it| it.path.is_none()) {
            self.methods.push(Method {
                leaf: name.to_owned(),
                function: function.clone(),
            });
        }
        own.unwrap_or(function)
    }

    /// Calls the host's method for an action. `resumed` is passed if the action can last.
    pub fn action(&mut self, leaf: &Node, resumed: impl Operand) -> Value {
        let (method, mut arguments) = (self.method(leaf), self.arguments(leaf));
        arguments.extend((method.result == Type::Status).then(|| resumed.into()));
        Value::Call(method.access, method.name, arguments)
    }

    /// The most numbers that an action takes.
    pub fn most_numbers(&self) -> usize {
        let leaves = self.vocabulary.leaves().iter();
        let actions = leaves.filter(|leaf| leaf.kind() == LeafKind::Action);
        // In a struct, a thing is its x, its y and its id.
        let of_words = |it: &Leaf| {
            let words = it
                .command()
                .filter(|it| it.path.is_none())
                .into_iter()
                .flat_map(|it| &it.words);
            words
                .map(|it| if it.kind.is_some() { 3 } else { 1 })
                .sum::<usize>()
        };
        actions
            .map(|it| it.parameters().len() + of_words(it))
            .max()
            .unwrap_or(0)
    }

    /// The message that asks a program for an action.
    pub fn message(&mut self, leaf: &Node) -> Value {
        let declared = self.vocabulary.leaf_of(leaf);
        let names = declared.map_or(&[][..], Leaf::parameters).to_vec();
        let mut numbers = self.arguments(leaf);
        for (number, span) in numbers
            .iter_mut()
            .zip(declared.map_or(&[][..], Leaf::spans))
        {
            if span.is_whole {
                *number = Value::Integer(Box::new(number.clone()));
            }
        }
        match declared.and_then(Leaf::command) {
            Some(command) => self.variant_message(self.name(leaf), command, names, numbers),
            None => Value::Message(self.name(leaf).to_owned(), names, numbers),
        }
    }
}
