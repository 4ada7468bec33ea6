//! A tree as the Python code that builds it from the nodes of py_trees.

use std::collections::HashSet;

use super::helpers::{helper, helpers};
use super::ir::{Access, Function, Statement, Type, Value, variable};
use super::language::Printer;
use super::leaves::{Leaves, Method, described};
use super::names::Names;
use crate::syntax::Node;
use crate::vocabulary::{Leaf, LeafKind};

/// Nodes that are nested deeper get a method of their own.
const MAX_NESTING: usize = 6;

/// A method that builds part of the tree.
#[derive(serde::Serialize)]
pub(super) struct Builder {
    pub name: String,
    pub comment: String,
    /// The Python expression that it returns.
    pub code: String,
}

pub(super) struct PyTrees<'a> {
    printer: &'a Printer,
    pub leaves: Leaves<'a>,
    pub builders: Vec<Builder>,
    /// What each leaf evaluates.
    leaf_values: Vec<Value>,
    built_subtrees: HashSet<&'a str>,
}

impl<'a> PyTrees<'a> {
    pub fn new(printer: &'a Printer, leaves: Leaves<'a>) -> Self {
        Self {
            printer,
            leaves,
            builders: Vec::new(),
            leaf_values: Vec::new(),
            built_subtrees: HashSet::new(),
        }
    }

    /// Adds a method that builds the behaviour of `node`, and returns a call of it.
    pub fn builder(&mut self, node: &Node, name: &str, comment: &str) -> String {
        let index = self.builders.len();
        let builder = Builder {
            name: name.to_owned(),
            comment: comment.to_owned(),
            code: self.behaviour(node, 0),
        };
        self.builders.insert(index, builder);
        format!("self._{name}()")
    }

    fn behaviour(&mut self, node: &Node, depth: usize) -> String {
        if let Some(subtree) = self.leaves.vocabulary.subtree_of(node) {
            let name = self.leaves.names.of("build", subtree.name());
            if self.built_subtrees.insert(subtree.name()) {
                self.builder(
                    subtree.body(),
                    &name,
                    &described(subtree.name(), subtree.meaning()),
                );
            }
            return format!(
                "named({}, self._{name}())",
                self.printer.string(subtree.name())
            );
        }
        if let Node::Keep(child) = node {
            return self.behaviour(child, depth);
        }
        if node.is_leaf() {
            return self.leaf(node);
        }
        let label = node.label();
        if depth > MAX_NESTING {
            let name = self.leaves.names.fresh("build", "part");
            return self.builder(node, &name, "");
        }
        let indent = "    ".repeat(depth + 2);
        let children = node
            .children()
            .iter()
            .map(|child| format!("\n{indent}    {},", self.behaviour(child, depth + 1)));
        let children = children.collect::<String>() + "\n" + &indent;
        let memory = if node.is_reactive() { "False" } else { "True" };
        match node {
            Node::Named { .. } | Node::Comparison { .. } | Node::OneOf { .. } => {
                unreachable!("a leaf has no children")
            }
            Node::Sequence(_) | Node::ReactiveSequence(_) => {
                format!(r#"Sequence("{label}", memory={memory}, children=[{children}])"#)
            }
            Node::Selector(_) | Node::ReactiveSelector(_) => {
                format!(r#"Selector("{label}", memory={memory}, children=[{children}])"#)
            }
            Node::Keep(_) => unreachable!("it is built as its child"),
            Node::RandomSelector(_) => format!(r#"Shuffled("{label}", self, [{children}])"#),
            Node::Timeout(ticks, _) => format!(r#"Timeout("{label}", {ticks}, self,{children})"#),
            Node::Cooldown(ticks, _) => format!(r#"Cooldown("{label}", {ticks}, self,{children})"#),
            Node::Chance(probability, _) => {
                format!(r#"Chance("{label}", {probability:?}, self,{children})"#)
            }
            Node::Non(_) => format!(r#"Inverter("{label}",{children})"#),
            Node::Loop(times, _) => format!(r#"Loop("{label}", {times},{children})"#),
            Node::UntilFails(_) => format!(r#"UntilFails("{label}", None,{children})"#),
            Node::UntilFailsLimited(times, _) => {
                format!(r#"UntilFails("{label}", {times},{children})"#)
            }
        }
    }

    fn leaf(&mut self, leaf: &Node) -> String {
        // The label is for people, so the signs of arithmetic stay as they are.
        let escape = |c: char| match "()<>+-,:=!{}".contains(c) {
            true => c.to_string(),
            false => self
                .printer
                .string(&c.to_string())
                .trim_matches('"')
                .to_owned(),
        };
        let label: String = leaf.to_string().chars().map(escape).collect();
        if self.leaves.kind(leaf) != LeafKind::Action {
            let test = self.leaves.test(leaf);
            return format!(r#"Check("{label}", lambda: {})"#, self.code(test));
        } else if self.leaves.vocabulary.binding().is_program() {
            return format!(r#"self._sent("{label}", lambda: {})"#, self.message(leaf));
        }
        let action = self.leaves.action(leaf, variable("resumed"));
        let behaviour = match (self.leaves.is_one_step(leaf), self.code(action)) {
            (true, code) => format!(r#"Step("{label}", lambda: {code})"#),
            (false, code) => format!(r#"Action("{label}", lambda resumed: {code})"#),
        };
        if !self.leaves.halts {
            return behaviour;
        }
        let name = self.printer.string(self.leaves.action_name(leaf));
        let always_acts = self.printer.value(&self.leaves.always_acts(leaf).into());
        format!("self._tracked({name}, {always_acts}, {behaviour})")
    }

    /// The code that takes the idle action.
    pub fn idle(&mut self, leaf: &Node) -> String {
        if self.leaves.vocabulary.binding().is_program() {
            return format!("self._take({}, False)", self.message(leaf));
        }
        let action = self.leaves.action(leaf, false);
        self.code(action)
    }

    fn code(&mut self, value: Value) -> String {
        self.printer.value(self.leaf_values.push_mut(value))
    }

    /// The code of a program's message, which the template hands to one of the host's methods.
    fn message(&mut self, leaf: &Node) -> String {
        self.declare(leaf);
        let message = self.leaves.message(leaf);
        self.code(message)
    }

    /// Declares the methods that a leaf's messages go to. The variants of an action share one, which
    /// takes their words after their numbers, and a path uses those of the moves.
    fn declare(&mut self, leaf: &Node) {
        let declared = self.leaves.vocabulary.leaf_of(leaf);
        let Some((declared, command)) = declared.zip(declared.and_then(Leaf::command)) else {
            self.leaves.method(leaf);
            return;
        };
        let (action, mut names) = (&command.action, Names::default());
        if command.path.is_some() {
            self.leaves.moves().iter().for_each(|it| self.declare(it));
        } else if self.leaves.methods.iter().all(|it| it.leaf != *action) {
            let numbers = declared.parameters().iter().map(|it| (Type::Number, it));
            let words = command.words.iter();
            let words =
                words.map(|it| (it.kind.map_or(Type::Text, |_| Type::Object), &it.parameter));
            let name = self.leaves.names.of("do", action);
            let note = described(action, declared.meaning());
            let mut function = Function::new(Access::Host, &name, &[], Type::Status, &note);
            let parameters = numbers.chain(words).map(|it| (it.0, names.fresh("", it.1)));
            function.parameters.extend(parameters);
            function.parameters.push((Type::Bool, "resumed".to_owned()));
            let leaf = action.clone();
            self.leaves.methods.push(Method { leaf, function });
        }
    }

    /// The functions that the leaves and the template call. Call this when the tree has been built.
    pub fn functions(&mut self, uses_chance: bool) -> Vec<Function> {
        let mut upkeep = self.leaves.upkeep();
        let start = Vec::from_iter(upkeep.see.into_iter().chain(upkeep.update));
        let reads = (!self.leaves.measures.is_empty()).then_some((Type::Measures, "m"));
        let own = |name, parameters: &[_], body: Vec<Statement>| {
            (!body.is_empty()).then(|| helper(name, parameters, Type::Void, "").with_body(body))
        };
        upkeep
            .functions
            .extend(own("begin_tick", reads.as_slice(), start));
        upkeep
            .functions
            .extend(own("begin_episode", &[], upkeep.forget));
        let is_called = |name: &str| match name {
            "begin_tick" | "begin_episode" => true,
            "track" => self.leaves.halts,
            "chance" => uses_chance,
            "is_possible" => self.leaves.vocabulary.binding().is_program(),
            _ => (self.leaf_values.iter()).any(|it| it.any(&|value| value.calls(name))),
        };
        helpers(is_called, upkeep.functions, false, 0, 0)
    }
}
