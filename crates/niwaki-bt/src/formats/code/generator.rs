//! The state that is shared while a tree's functions are generated, and its conditions as values.

use std::collections::HashMap;

use super::ir::{Access, Function, Operand, Statement, Type, Value, call, returns, uses, variable};
use super::leaves::{Leaves, described};
use crate::syntax::Node;
use crate::vocabulary::LeafKind;

/// Conditions that are nested deeper get a function of their own.
const MAX_NESTING: usize = 6;

pub(super) struct Generator<'a> {
    pub leaves: Leaves<'a>,
    /// The tree's functions, each before those that it calls.
    pub functions: Vec<Function>,
    /// For each sub-tree that has a function: its index in `functions`, and how many places it numbers.
    pub subtrees: HashMap<&'a str, (usize, usize)>,
    /// Whether loops have to count their rounds, to stop a tick that spins.
    pub may_spin: bool,
}

impl<'a> Generator<'a> {
    pub fn new(leaves: Leaves<'a>) -> Self {
        Self {
            leaves,
            functions: Vec::new(),
            subtrees: HashMap::new(),
            may_spin: false,
        }
    }

    /// Whether actions are messages of the game protocol, and not calls of the host's methods.
    pub fn sends_messages(&self) -> bool {
        self.leaves.vocabulary.binding().is_program()
    }

    /// Whether a node has no action, loop, timer or chance, and so is a Boolean expression.
    pub fn is_test(&self, node: &Node) -> bool {
        let node = self.leaves.vocabulary.expand(node);
        match node {
            Node::Named { .. } | Node::Comparison { .. } | Node::OneOf { .. } => {
                self.leaves.kind(node) != LeafKind::Action
            }
            Node::Loop(..)
            | Node::UntilFails(_)
            | Node::UntilFailsLimited(..)
            | Node::Timeout(..)
            | Node::Cooldown(..)
            | Node::Chance(..)
            | Node::RandomSelector(_) => false,
            Node::Sequence(_)
            | Node::Selector(_)
            | Node::ReactiveSequence(_)
            | Node::ReactiveSelector(_)
            | Node::Keep(_)
            | Node::Non(_) => node.children().iter().all(|child| self.is_test(child)),
        }
    }

    /// Adds a private function, whose body `write` gives, and returns its index.
    pub fn define(
        &mut self,
        name: &str,
        comment: &str,
        result: Type,
        write: impl FnOnce(&mut Self) -> Vec<Statement>,
    ) -> usize {
        let index = self.functions.len();
        self.functions
            .push(Function::new(Access::Private, name, &[], result, comment));
        let body = write(self);
        let function = &mut self.functions[index];
        if uses(&body, &|value| value.reads("m")) {
            function.parameters.push((Type::Measures, "m".to_owned()));
        }
        function.body = body;
        index
    }

    /// Calls the function at `index`, with `offset` if it takes one.
    pub fn call(&self, index: usize, offset: impl Operand) -> Value {
        let (function, offset) = (&self.functions[index], offset.into());
        let arguments = function.parameters.iter().map(|(kind, _)| match kind {
            Type::Measures => variable("m"),
            _ => offset.clone(),
        });
        call(&function.name, arguments.collect::<Vec<_>>())
    }

    /// Whether all of the nodes succeed, or else any. Each is a [test](Self::is_test).
    pub fn tests(&mut self, nodes: &[Node], needs_all: bool) -> Value {
        self.joined(nodes, needs_all, 0)
    }

    /// Whether a [test](Self::is_test) succeeds.
    pub fn test(&mut self, node: &Node) -> Value {
        self.nested_test(node, 0)
    }

    fn joined(&mut self, nodes: &[Node], needs_all: bool, depth: usize) -> Value {
        let operands = nodes.iter().map(|node| self.nested_test(node, depth));
        let mut operands: Vec<_> = operands.collect();
        match operands.len() {
            0 => needs_all.into(),
            1 => operands.remove(0),
            _ if needs_all => Value::All(operands),
            _ => Value::Any(operands),
        }
    }

    fn nested_test(&mut self, node: &Node, depth: usize) -> Value {
        if let Some(subtree) = self.leaves.vocabulary.subtree_of(node) {
            if !self.subtrees.contains_key(subtree.name()) {
                let name = self.leaves.names.of("run", subtree.name());
                let comment = described(subtree.name(), subtree.meaning());
                let index = self.define_test(&name, &comment, subtree.body());
                self.subtrees.insert(subtree.name(), (index, 0));
            }
            return self.call(self.subtrees[subtree.name()].0, 0);
        }
        match node {
            _ if node.is_leaf() => self.leaves.test(node),
            _ if depth > MAX_NESTING => {
                let name = self.leaves.names.fresh("run", "conditions");
                let index = self.define_test(&name, "", node);
                self.call(index, 0)
            }
            Node::Non(child) => self.nested_test(child, depth + 1).negated(),
            _ => self.joined(node.children(), node.is_sequence(), depth + 1),
        }
    }

    fn define_test(&mut self, name: &str, comment: &str, node: &Node) -> usize {
        self.define(name, comment, Type::Bool, |it| vec![returns(it.test(node))])
    }
}
