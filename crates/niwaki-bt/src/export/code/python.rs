//! What only Python has: Gymnasium's values, and the nodes of py_trees.

use super::generator::{Generator, reads_measures};
use super::leaves::described;
use super::leaves::name_of;
use super::syntax::{Syntax, Type};
use crate::syntax::Node;
use crate::{LeafKind, Literal};

/// Nodes that are nested deeper get a method of their own.
const MAX_NESTING: usize = 6;

/// A value as code. `arguments` are those of its action, each with whether it is a whole number.
pub(super) fn literal(value: &Literal, arguments: &[(String, bool)], syntax: &Syntax) -> String {
    let one = |value| literal(value, arguments, syntax);
    let list = |values: &[Literal]| {
        values
            .iter()
            .map(|it| literal(it, arguments, syntax))
            .collect::<Vec<_>>()
            .join(", ")
    };
    match value {
        Literal::Bool(true) => "True".to_owned(),
        Literal::Bool(false) => "False".to_owned(),
        Literal::Int(number) => number.to_string(),
        Literal::Float(number) => super::leaves::number(*number),
        Literal::Text(text) => syntax.string(text),
        Literal::Argument(place) => match arguments.get(*place) {
            Some((name, true)) => format!("int({name})"),
            Some((name, false)) => name.clone(),
            None => "None".to_owned(),
        },
        Literal::List(values) => format!("[{}]", list(values)),
        Literal::Tuple(values) if values.len() == 1 => format!("({},)", list(values)),
        Literal::Tuple(values) => format!("({})", list(values)),
        Literal::Dict(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| format!("{}: {}", one(key), one(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        Literal::Array(dtype, values) => {
            format!("np.array({}, dtype={})", one(values), syntax.string(dtype))
        }
    }
}

impl Generator<'_> {
    /// Adds a method that builds the behaviour of `node`, and returns the neutral call of it. Its one
    /// line is finished Python.
    pub fn builder(&mut self, node: &Node, name: &str, note: &str) -> String {
        let place = self.define(name, note, Type::Void, |_| Vec::new());
        self.functions[place].body = vec![self.behaviour(node, 0)];
        format!("self._{name}()")
    }

    fn behaviour(&mut self, node: &Node, depth: usize) -> String {
        if let Some(subtree) = self.leaves.vocabulary.subtree_of(node) {
            let name = self.leaves.names.of("build", subtree.name());
            if self.subtrees.insert(subtree.name(), (0, 0)).is_none() {
                self.builder(
                    subtree.body(),
                    &name,
                    &described(subtree.name(), subtree.meaning()),
                );
            }
            return format!(
                "named({}, self._{name}())",
                self.leaves.syntax.string(subtree.name())
            );
        }
        if node.is_leaf() {
            return self.leaf(node);
        }
        let branch = node.label();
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
            Node::Named { .. } | Node::Comparison { .. } => unreachable!("a leaf has no children"),
            Node::Sequence(_) | Node::ReactiveSequence(_) => {
                format!(r#"Sequence("{branch}", memory={memory}, children=[{children}])"#)
            }
            Node::Selector(_) | Node::ReactiveSelector(_) => {
                format!(r#"Selector("{branch}", memory={memory}, children=[{children}])"#)
            }
            Node::Non(_) => format!(r#"Inverter("{branch}",{children})"#),
            Node::Loop(times, _) => format!(r#"Loop("{branch}", {times},{children})"#),
            Node::UntilFails(_) => format!(r#"UntilFails("{branch}", None,{children})"#),
            Node::UntilFailsLimited(times, _) => {
                format!(r#"UntilFails("{branch}", {times},{children})"#)
            }
        }
    }

    fn leaf(&mut self, leaf: &Node) -> String {
        let (class, parameters, code) = match self.leaves.kind(name_of(leaf)) {
            LeafKind::Action if self.leaves.is_one_step(name_of(leaf)) => {
                ("Step", "", self.leaves.action(leaf, ""))
            }
            LeafKind::Action => ("Action", " resumed", self.leaves.action(leaf, "resumed")),
            LeafKind::Condition | LeafKind::Request => ("Check", "", self.leaves.test(leaf).0),
        };
        // The label is for people, so the signs of arithmetic stay as they are.
        let syntax = self.leaves.syntax;
        let escape = |c: char| match "()<>+-,".contains(c) {
            true => c.to_string(),
            false => syntax.string(&c.to_string()).trim_matches('"').to_owned(),
        };
        let label: String = leaf.to_string().chars().map(escape).collect();
        let code = match (reads_measures(&code), syntax.spell(&code)) {
            (true, code) => code.replace("m[\"", "self.measures[\""),
            (false, code) => code,
        };
        format!(r#"{class}("{label}", lambda{parameters}: {code})"#)
    }
}
