//! A tree that starts at its root in every tick, as `if` statements.

use super::generator::Generator;
use super::ir::{Operand, Statement, call, returns, when};
use super::leaves::described;
use crate::syntax::Node;

/// Deeper `if` statements are hard to read.
const MAX_NESTING: usize = 12;

impl<'a> Generator<'a> {
    /// Whether the node's success ends the pass after every action in it, and each takes one step.
    pub fn is_plain(&self, node: &Node, depth: usize) -> bool {
        let node = self.leaves.vocabulary.expand(node);
        match (node, node.children()) {
            _ if self.is_test(node) => true,
            _ if depth > MAX_NESTING => false,
            (Node::Keep(child), _) => self.is_plain(child, depth),
            (Node::Named { .. }, _) => self.leaves.is_one_step(node),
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
    pub fn plain(&mut self, node: &Node, out: &mut Vec<Statement>) -> bool {
        if self.is_test(node) {
            out.push(when(self.test(node), [Statement::Return(None)]));
            return false;
        }
        let node = self.expand_with_comment(node, out);
        match (node, node.children()) {
            _ if node.is_leaf() => {
                out.push(Statement::Run(self.leaves.action(node, false)));
                out.push(Statement::Return(None));
                true
            }
            (Node::Sequence(_), [tests @ .., last]) if !tests.is_empty() => {
                let (condition, mut body) = (self.tests(tests, true), Vec::new());
                self.plain(last, &mut body);
                out.push(when(condition, body));
                false
            }
            (_, children) => children.iter().any(|child| self.plain(child, out)),
        }
    }

    /// A sub-tree's body, under a comment with its name. Any other node is returned as it is.
    fn expand_with_comment<'n>(&self, node: &'n Node, out: &mut Vec<Statement>) -> &'n Node
    where
        'a: 'n,
    {
        let subtree = self.leaves.vocabulary.subtree_of(node);
        out.extend(subtree.map(|it| Statement::Comment(described(it.name(), it.meaning()))));
        self.leaves.vocabulary.expand(node)
    }

    /// Whether the node is a list of rules, each of conditions and then one action.
    pub fn is_rule_list(&self, node: &Node) -> bool {
        let vocabulary = self.leaves.vocabulary;
        let is_action = |node| vocabulary.expand(node).is_leaf() && !self.is_test(node);
        let node = vocabulary.expand(node);
        match (node, node.children()) {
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
    pub fn rules(&mut self, node: &Node, count: &mut usize, out: &mut Vec<Statement>) {
        let node = self.expand_with_comment(node, out);
        let (tests, action) = match (node, node.children()) {
            (Node::Selector(_), rules) => {
                return rules.iter().for_each(|rule| self.rules(rule, count, out));
            }
            (_, [tests @ .., action]) => (tests, action),
            _ => (&[][..], node),
        };
        *count += 1;
        let test = (!tests.is_empty()).then(|| self.tests(tests, true));
        let action = self.leaves.vocabulary.expand(action);
        let offer = call("offer", [(*count).into(), self.leaves.message(action)]);
        let condition = match test {
            Some(test) => test.and(offer),
            None => offer,
        };
        out.push(when(condition, [returns(true)]));
    }
}
