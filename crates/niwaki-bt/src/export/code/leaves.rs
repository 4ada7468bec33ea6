//! Leaves as neutral expressions, and what they ask of the host.

use crate::syntax::Node;
use crate::syntax::Term;
use std::collections::BTreeMap;

use super::names::{Names, comment};
use super::syntax::{Access, Function, Syntax, Type};
use crate::syntax::Expr;
use crate::syntax::key;
use crate::{Binding, Leaf, LeafKind, Reading, Span, Vocabulary};

pub(super) struct Measure {
    pub name: String,
    /// Its identifier.
    pub member: String,
    pub is_flag: bool,
    pub is_used: bool,
}

/// A method that the host has to write.
pub(super) struct Method {
    /// The name of its leaf.
    pub leaf: String,
    pub function: Function,
}

pub(super) struct Leaves<'a> {
    pub syntax: &'a Syntax,
    pub vocabulary: &'a Vocabulary,
    pub names: Names,
    /// All that the game shows, by key.
    pub measures: BTreeMap<String, Measure>,
    pub methods: Vec<Method>,
}

/// A number as every language reads it.
pub(super) fn number(value: f64) -> String {
    let value = if value.is_nan() {
        0.0
    } else {
        value.clamp(f64::MIN, f64::MAX)
    };
    let text = format!("{value:?}");
    if text.contains('.') {
        text
    } else {
        text.replace('e', ".0e")
    }
}

/// A name with its meaning, for a comment.
pub(super) fn described(name: &str, meaning: &str) -> String {
    comment(&match meaning {
        "" => name.to_owned(),
        meaning => format!("{name}: {meaning}"),
    })
}

impl<'a> Leaves<'a> {
    pub fn new(syntax: &'a Syntax, vocabulary: &'a Vocabulary) -> Self {
        let flags = vocabulary
            .leaves()
            .iter()
            .filter_map(|leaf| match leaf.reading()? {
                Reading::Holds(name) => Some((name, true)),
                Reading::Above(_) | Reading::Below(_) => None,
            });
        let numbers = vocabulary.measures().iter().map(|(name, _)| (name, false));
        let (mut members, mut measures) = (Names::default(), BTreeMap::new());
        for (name, is_flag) in flags.chain(numbers) {
            measures.entry(key(name)).or_insert_with(|| Measure {
                name: name.clone(),
                member: members.of("", name),
                is_flag,
                is_used: false,
            });
        }
        Self {
            syntax,
            vocabulary,
            names: Names::default(),
            measures,
            methods: Vec::new(),
        }
    }

    /// A tree that was built in code can hold any name, which then counts as an action.
    pub fn kind(&self, name: &str) -> LeafKind {
        self.vocabulary
            .leaf(name)
            .map_or(LeafKind::Action, Leaf::kind)
    }

    pub fn is_one_step(&self, name: &str) -> bool {
        self.vocabulary.leaf(name).is_some_and(Leaf::is_one_step)
    }

    fn measure(&mut self, name: &str, as_number: bool) -> String {
        let Some(measure) = self.measures.get_mut(&key(name)) else {
            return number(0.0);
        };
        measure.is_used = true;
        let read = self.syntax.measure(&measure.name, &measure.member);
        if as_number && measure.is_flag {
            self.syntax.as_number(&read)
        } else {
            read
        }
    }

    /// Terms are added from the left and the constant last, as the runner does.
    fn sum(&mut self, terms: &[Term], constant: f64) -> String {
        let mut out = String::new();
        for Term {
            weight,
            measure: name,
        } in terms
        {
            out += match (out.is_empty(), *weight < 0.0) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            if weight.abs() != 1.0 {
                out += &format!("{} * ", number(weight.abs()));
            }
            out += &self.measure(name, true);
        }
        match constant {
            _ if terms.is_empty() => number(constant),
            0.0 => out,
            ..0.0 => format!("{out} - {}", number(-constant)),
            _ => format!("{out} + {}", number(constant)),
        }
    }

    /// A condition or a request, and whether that is a comparison.
    pub fn test(&mut self, leaf: &Node) -> (String, bool) {
        let reading = self.vocabulary.leaf(name_of(leaf)).and_then(Leaf::reading);
        let mut compare = |name, sign, bound: &Expr| {
            let measure = self.measure(name, true);
            (
                format!(
                    "{measure} {sign} {}",
                    self.sum(&bound.terms, bound.constant)
                ),
                true,
            )
        };
        match (reading, leaf.exprs()) {
            (Some(Reading::Above(name)), [bound]) => compare(name, '>', bound),
            (Some(Reading::Below(name)), [bound]) => compare(name, '<', bound),
            (Some(Reading::Holds(name)), _) => (self.measure(name, false), false),
            (_, [sum]) if leaf.is_comparison() => {
                let (left, right) = (self.sum(&sum.terms, 0.0), number(0.0 - sum.constant));
                (format!("{left} {} {right}", name_of(leaf)), true)
            }
            _ => (
                format!(
                    "^{}({})",
                    self.method(leaf).name,
                    self.arguments(leaf).join(", ")
                ),
                false,
            ),
        }
    }

    /// In a game of measures, an action gets the nearest numbers in its ranges.
    pub fn arguments(&mut self, leaf: &Node) -> Vec<String> {
        let limits =
            !self.vocabulary.measures().is_empty() || self.vocabulary.binding() != &Binding::Code;
        let declared = self
            .vocabulary
            .leaf(name_of(leaf))
            .filter(|it| limits && it.kind() == LeafKind::Action);
        let spans = declared.map_or(&[][..], Leaf::spans);
        let argument = |(place, sum): (usize, &Expr)| match spans.get(place) {
            None => self.sum(&sum.terms, sum.constant),
            Some(span) if sum.terms.is_empty() => number(span.nearest(sum.constant)),
            Some(&Span {
                low,
                high,
                is_whole,
            }) => {
                let helper = if is_whole { "clamp_whole" } else { "clamp" };
                format!(
                    "@{helper}({}, {}, {})",
                    self.sum(&sum.terms, sum.constant),
                    number(low),
                    number(high)
                )
            }
        };
        leaf.exprs().iter().enumerate().map(argument).collect()
    }

    /// The host's method for a leaf, which is declared when it is first used.
    pub fn method(&mut self, leaf: &Node) -> Function {
        let declared = self.vocabulary.leaf(name_of(leaf));
        let name = declared.map_or(name_of(leaf), Leaf::name);
        if let Some(known) = self.methods.iter().find(|method| method.leaf == name) {
            return known.function.clone();
        }
        let (verb, result) = match self.kind(name) {
            LeafKind::Condition => ("check", Type::Bool),
            LeafKind::Request => ("do", Type::Bool),
            LeafKind::Action if self.is_one_step(name) => ("do", Type::Void),
            LeafKind::Action => ("do", Type::Status),
        };
        let note = described(name, declared.map_or("", Leaf::meaning));
        let mut function =
            Function::new(Access::Host, &self.names.of(verb, name), &[], result, &note);
        let (given, mut names) = (declared.map_or(&[][..], Leaf::parameters), Names::default());
        for place in 0..leaf.exprs().len() {
            let name = names.fresh("", given.get(place).map_or("", String::as_str));
            function.parameters.push((Type::Number, name));
        }
        if result == Type::Status {
            function.parameters.push((Type::Bool, "resumed".to_owned()));
        }
        self.methods.push(Method {
            leaf: name.to_owned(),
            function: function.clone(),
        });
        function
    }

    /// Calls the host's method for an action. `resumed` is passed if the action can last.
    pub fn action(&mut self, leaf: &Node, resumed: &str) -> String {
        let (method, mut arguments) = (self.method(leaf), self.arguments(leaf));
        arguments.extend((method.result == Type::Status).then(|| resumed.to_owned()));
        format!("^{}({})", method.name, arguments.join(", "))
    }

    /// A program's actions, in order. If the first has numbers, the idle leaf only stands for that one.
    pub fn program_actions(&self) -> Vec<&'a Leaf> {
        let all = self.vocabulary.leaves().iter();
        let mut actions: Vec<_> = all.filter(|leaf| leaf.kind() == LeafKind::Action).collect();
        if actions
            .first()
            .is_some_and(|first| !first.parameters().is_empty())
        {
            actions.retain(|&action| Some(action) != self.vocabulary.idle());
        }
        actions
    }

    pub fn most_numbers(&self) -> usize {
        self.program_actions()
            .iter()
            .map(|it| it.parameters().len())
            .max()
            .unwrap_or(0)
    }

    /// An action's numbers that are nearest to 0.
    pub fn at_rest(action: &Leaf) -> Vec<String> {
        action
            .spans()
            .iter()
            .map(|span| number(span.nearest(0.0)))
            .collect()
    }

    /// The message that asks a program for an action.
    pub fn message(&mut self, leaf: &Node) -> String {
        let (actions, most) = (self.program_actions(), self.most_numbers());
        match (self.vocabulary.leaf(name_of(leaf)), actions.first()) {
            (Some(own), Some(first)) if !actions.contains(&own) => {
                self.syntax
                    .message(first.name(), &Self::at_rest(first), most)
            }
            (own, _) => {
                let numbers = self.arguments(leaf);
                self.syntax.message(
                    own.map_or(name_of(leaf), Leaf::name),
                    &numbers,
                    most.max(numbers.len()),
                )
            }
        }
    }
}

/// The name under which the vocabulary has a leaf.
pub(super) fn name_of(leaf: &Node) -> &str {
    match leaf {
        Node::Comparison { relation, .. } => relation.symbol(),
        _ => leaf.name().unwrap_or_default(),
    }
}
