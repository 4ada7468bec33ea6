//! Turns a tree into neutral functions: the parts that every form has.

use std::collections::HashMap;

use super::leaves::{Leaves, described};
use super::syntax::{Access, Function, Type};
use crate::syntax::Node;
use crate::{Binding, LeafKind};

/// Conditions that are nested deeper get a function of their own.
const MAX_NESTING: usize = 6;

/// A truth value, and how loosely its outermost operator binds.
pub(super) struct Test {
    pub text: String,
    looseness: u8,
}

impl Test {
    const ATOM: u8 = 0;
    const COMPARISON: u8 = 1;
    const AND: u8 = 2;
    const OR: u8 = 3;

    fn atom(text: String) -> Self {
        Self {
            text,
            looseness: Self::ATOM,
        }
    }

    fn within(self, looseness: u8) -> String {
        if self.looseness > looseness {
            format!("({})", self.text)
        } else {
            self.text
        }
    }

    pub fn negated(self) -> Self {
        match self.text.strip_prefix('!') {
            Some(text) if self.looseness == Self::ATOM => Self::atom(text.to_owned()),
            _ => Self::atom(format!("!{}", self.within(Self::ATOM))),
        }
    }

    /// Its text as an operand of `&&`.
    pub fn operand(self) -> String {
        self.within(Self::AND)
    }
}

/// Whether neutral text reads the measures, or passes them on.
pub(super) fn reads_measures(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    !text.starts_with('#') && words.any(|word| word == "m")
}

pub(super) struct Generator<'a> {
    pub leaves: Leaves<'a>,
    /// The tree's functions, each before those that it calls.
    pub functions: Vec<Function>,
    /// For each sub-tree that has a function: its place in `functions`, and how many places it numbers.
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

    pub fn sends_messages(&self) -> bool {
        self.leaves.vocabulary.binding() == &Binding::Program
    }

    /// Whether a node has no action and no loop, and so is an expression.
    pub fn is_test(&self, node: &Node) -> bool {
        match self.leaves.vocabulary.opened(node) {
            leaf if leaf.is_leaf() => {
                self.leaves.kind(super::leaves::name_of(leaf)) != LeafKind::Action
            }
            Node::Loop(..) | Node::UntilFails(_) | Node::UntilFailsLimited(..) => false,
            node => node.children().iter().all(|child| self.is_test(child)),
        }
    }

    /// Adds a private function, whose body `write` gives, and returns its place.
    pub fn define(
        &mut self,
        name: &str,
        comment: &str,
        result: Type,
        write: impl FnOnce(&mut Self) -> Vec<String>,
    ) -> usize {
        let place = self.functions.len();
        self.functions
            .push(Function::new(Access::Private, name, &[], result, comment));
        let body = write(self);
        let function = &mut self.functions[place];
        if !self.leaves.measures.is_empty() && body.iter().any(|line| reads_measures(line)) {
            function.parameters.push((Type::Measures, "m".to_owned()));
        }
        function.body = body;
        place
    }

    /// Calls the function at `place`, with `offset` if it takes one.
    pub fn call(&self, place: usize, offset: &str) -> String {
        let function = &self.functions[place];
        let arguments = function
            .parameters
            .iter()
            .map(|(kind, _)| if *kind == Type::Measures { "m" } else { offset });
        format!(
            "@{}({})",
            function.name,
            arguments.collect::<Vec<_>>().join(", ")
        )
    }

    /// Whether all of the nodes succeed, or else any.
    pub fn tests(&mut self, nodes: &[Node], all: bool) -> Test {
        self.joined(nodes, all, 0)
    }

    fn joined(&mut self, nodes: &[Node], all: bool, depth: usize) -> Test {
        let (sign, looseness) = if all {
            (" && ", Test::AND)
        } else {
            (" || ", Test::OR)
        };
        match nodes {
            [] => Test::atom(format!("%{all}")),
            [only] => self.test(only, depth),
            _ => {
                let operands = nodes
                    .iter()
                    .map(|node| self.test(node, depth).within(Test::COMPARISON));
                Test {
                    text: operands.collect::<Vec<_>>().join(sign),
                    looseness,
                }
            }
        }
    }

    fn test(&mut self, node: &Node, depth: usize) -> Test {
        let returning = |it: &mut Self, node| vec![format!("return {}", it.test(node, 0).text)];
        if let Some(subtree) = self.leaves.vocabulary.subtree_of(node) {
            if !self.subtrees.contains_key(subtree.name()) {
                let (name, note) = (
                    self.leaves.names.of("run", subtree.name()),
                    described(subtree.name(), subtree.meaning()),
                );
                let place =
                    self.define(&name, &note, Type::Bool, |it| returning(it, subtree.body()));
                self.subtrees.insert(subtree.name(), (place, 0));
            }
            return Test::atom(self.call(self.subtrees[subtree.name()].0, ""));
        }
        match (Some(node).filter(|it| it.is_leaf()), node) {
            (Some(leaf), _) => {
                let (text, is_comparison) = self.leaves.test(leaf);
                Test {
                    text,
                    looseness: if is_comparison {
                        Test::COMPARISON
                    } else {
                        Test::ATOM
                    },
                }
            }
            _ if depth > MAX_NESTING => {
                let name = self.leaves.names.fresh("run", "conditions");
                let place = self.define(&name, "", Type::Bool, |it| returning(it, node));
                Test::atom(self.call(place, ""))
            }
            (_, Node::Non(child)) => self.test(child, depth + 1).negated(),
            _ => self.joined(node.children(), node.is_sequence(), depth + 1),
        }
    }
}
