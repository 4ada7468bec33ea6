//! A tree as the Python code that builds it from the nodes of py_trees.

use std::collections::HashSet;

use super::ir::{Value, variable};
use super::language::Printer;
use super::leaves::{Leaves, described};
use crate::syntax::Node;
use crate::vocabulary::LeafKind;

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
    pub leaf_values: Vec<Value>,
    /// Whether the host is told of halted actions.
    halts: bool,
    built_subtrees: HashSet<&'a str>,
}

impl<'a> PyTrees<'a> {
    pub fn new(printer: &'a Printer, leaves: Leaves<'a>, halts: bool) -> Self {
        Self {
            halts,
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
        let (class, parameters, value) = match self.leaves.kind(leaf) {
            LeafKind::Action if self.leaves.is_one_step(leaf) => {
                ("Step", "", self.leaves.action(leaf, false))
            }
            LeafKind::Action => (
                "Action",
                " resumed",
                self.leaves.action(leaf, variable("resumed")),
            ),
            LeafKind::Condition | LeafKind::Request => ("Check", "", self.leaves.test(leaf)),
        };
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
        let code = self.printer.value(&value);
        self.leaf_values.push(value);
        let name = self.printer.string(self.leaves.name(leaf));
        if self.leaves.vocabulary.binding().is_program() && class == "Action" {
            let method = self.leaves.method(leaf).name;
            let numbers = self.leaves.arguments(leaf);
            let numbers: Vec<_> = numbers.iter().map(|it| self.printer.value(it)).collect();
            let numbers = numbers.join(", ");
            return format!(r#"self._sent("{label}", {name}, "{method}", lambda: [{numbers}])"#);
        }
        let behaviour = format!(r#"{class}("{label}", lambda{parameters}: {code})"#);
        if !self.halts || class == "Check" {
            return behaviour;
        }
        let always_acts = self.printer.value(&self.leaves.always_acts(leaf).into());
        format!("self._tracked({name}, {always_acts}, {behaviour})")
    }
}
