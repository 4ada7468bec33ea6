//! A tree that starts at its root in every tick, as `if` statements.

use super::generator::Generator;
use super::leaves::described;
use crate::syntax::Node;

/// Deeper `if` statements are hard to read.
const MAX_NESTING: usize = 12;

impl Generator<'_> {
    /// Whether the node's success ends the pass after every action in it, and each takes one step.
    pub fn is_plain(&self, node: &Node, depth: usize) -> bool {
        let node = self.leaves.vocabulary.opened(node);
        match (node, node.children()) {
            _ if self.is_test(node) => true,
            _ if node.is_reactive() || depth > MAX_NESTING => false,
            (Node::Named { name, .. }, _) => self.leaves.is_one_step(name),
            (Node::Selector(_), children) => {
                children.iter().all(|child| self.is_plain(child, depth))
            }
            (Node::Sequence(_), [tests @ .., last]) => {
                tests.iter().all(|test| self.is_test(test)) && self.is_plain(last, depth + 1)
            }
            _ => false,
        }
    }

    /// Writes statements that return if the node succeeds. Returns whether they always do.
    pub fn plain(&mut self, node: &Node, out: &mut Vec<String>) -> bool {
        if self.is_test(node) {
            let test = self.tests(std::slice::from_ref(node), true);
            out.extend([format!("if {}", test.text), "return".into(), "end".into()]);
            return false;
        }
        let node = self.titled(node, out);
        match (
            Some(&node).filter(|it| it.is_leaf()),
            &node,
            node.children(),
        ) {
            (Some(leaf), ..) => {
                out.extend([self.leaves.action(leaf, ""), "return".into()]);
                true
            }
            (_, Node::Sequence(_), [tests @ .., last]) if !tests.is_empty() => {
                out.push(format!("if {}", self.tests(tests, true).text));
                self.plain(last, out);
                out.push("end".into());
                false
            }
            (.., children) => children.iter().any(|child| self.plain(child, out)),
        }
    }

    /// Opens a sub-tree, under a comment with its name.
    fn titled(&self, node: &Node, out: &mut Vec<String>) -> Node {
        let subtree = self.leaves.vocabulary.subtree_of(node);
        out.extend(subtree.map(|it| format!("# {}", described(it.name(), it.meaning()))));
        self.leaves.vocabulary.opened(node).clone()
    }

    /// Whether the node is a list of rules, each of conditions and then one action.
    pub fn is_rule_list(&self, node: &Node) -> bool {
        let vocabulary = self.leaves.vocabulary;
        let is_action = |node| vocabulary.opened(node).is_leaf() && !self.is_test(node);
        let node = vocabulary.opened(node);
        match (node, node.children()) {
            _ if node.is_reactive() => false,
            (Node::Selector(_), rules) => {
                !rules.is_empty() && rules.iter().all(|rule| self.is_rule_list(rule))
            }
            (Node::Sequence(_), [tests @ .., last]) => {
                tests.iter().all(|test| self.is_test(test)) && is_action(last)
            }
            _ => is_action(node),
        }
    }

    /// Writes an `if` for each rule, and numbers them on from `count`.
    pub fn rules(&mut self, node: &Node, count: &mut usize, out: &mut Vec<String>) {
        let node = self.titled(node, out);
        let (tests, action) = match (&node, node.children()) {
            (Node::Selector(_), rules) => {
                return rules.iter().for_each(|rule| self.rules(rule, count, out));
            }
            (_, [tests @ .., action]) => (tests, action),
            _ => (&[][..], &node),
        };
        *count += 1;
        let test = (!tests.is_empty()).then(|| self.tests(tests, true).operand() + " && ");
        let message = self.leaves.message(action);
        let line = format!("if {}@offer({count}, {message})", test.unwrap_or_default());
        out.extend([line, "return %true".into(), "end".into()]);
    }
}
