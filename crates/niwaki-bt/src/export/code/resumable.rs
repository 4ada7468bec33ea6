//! Any tree, as a function for each inner node.
//!
//! Actions have *places*, numbered from 1 in the order of the tree, and the field `at` holds that of the
//! action under way, or 0. A tick finds its way back by skipping each child whose places all come before
//! it. Nodes that count or interrupt have a place too, under which they keep a number in `memory`. A
//! sub-tree numbers its places from an `offset`, so that one function serves all its uses.

use super::generator::Generator;
use super::leaves::described;
use super::leaves::name_of;
use super::syntax::{Access, Function, Type};
use crate::idle::{FAILS, Flow, SUCCEEDS};
use crate::syntax::Node;

/// The places of the root or of one sub-tree.
#[derive(Default)]
pub(super) struct Places {
    pub count: usize,
    is_relative: bool,
}

impl Places {
    /// The last that has been given.
    fn last(&self) -> String {
        match (self.is_relative, self.count) {
            (true, 0) => "offset".to_owned(),
            (true, count) => format!("offset + {count}"),
            (false, count) => count.to_string(),
        }
    }

    fn next(&mut self) -> String {
        self.count += 1;
        self.last()
    }
}

fn lines(text: &str) -> impl Iterator<Item = String> {
    text.split("; ").map(str::to_owned)
}

impl Generator<'_> {
    /// Adds the function of a node, and returns where it is. `path` names those of its children.
    pub fn node_function(
        &mut self,
        node: &Node,
        name: &str,
        note: &str,
        path: &str,
        places: &mut Places,
    ) -> usize {
        let function = self.define(name, note, Type::Status, |it| it.body(node, path, places));
        if places.is_relative {
            self.functions[function]
                .parameters
                .push((Type::Int, "offset".to_owned()));
        }
        function
    }

    /// An expression that ticks a node.
    fn tick(&mut self, node: &Node, path: &str, places: &mut Places) -> String {
        let is_test = self.is_test(node);
        if let Some(subtree) = self.leaves.vocabulary.subtree_of(node).filter(|_| !is_test) {
            if !self.subtrees.contains_key(subtree.name()) {
                let (name, mut own) = (
                    self.leaves.names.of("run", subtree.name()),
                    Places {
                        count: 0,
                        is_relative: true,
                    },
                );
                let note = described(subtree.name(), subtree.meaning());
                let function = self.node_function(
                    subtree.body(),
                    &name,
                    &note,
                    &format!("{} step", subtree.name()),
                    &mut own,
                );
                self.subtrees.insert(subtree.name(), (function, own.count));
            }
            let (function, count) = self.subtrees[subtree.name()];
            let call = self.call(function, &places.last());
            places.count += count;
            return call;
        }
        match Some(node).filter(|it| it.is_leaf()).filter(|_| !is_test) {
            Some(leaf) if self.sends_messages() => {
                format!("@send({}, {})", places.next(), self.leaves.message(leaf))
            }
            Some(leaf) => {
                let arguments = [vec![places.next()], self.leaves.arguments(leaf)].concat();
                format!("@{}({})", self.wrapper(leaf), arguments.join(", "))
            }
            None => {
                let (name, note) = (
                    self.leaves.names.fresh("run", path),
                    described(&node.label(), ""),
                );
                let function =
                    self.node_function(node, &name, &note, &format!("{path} step"), places);
                self.call(function, "offset")
            }
        }
    }

    /// The name of the function that starts, resumes or finishes an action.
    fn wrapper(&mut self, leaf: &Node) -> String {
        let (method, name) = (
            self.leaves.method(leaf),
            self.leaves.names.of("act", name_of(leaf)),
        );
        if self.functions.iter().any(|function| function.name == name) {
            return name;
        }
        let mut wrapper = Function::new(
            Access::Private,
            &name,
            &[(Type::Int, "place")],
            Type::Status,
            "",
        );
        wrapper.parameters.extend_from_slice(
            &method.parameters[..leaf.exprs().len().min(method.parameters.len())],
        );
        let numbers = wrapper.parameters[1..]
            .iter()
            .map(|(_, name)| self.leaves.syntax.variable(name));
        let arguments =
            numbers.chain((method.result == Type::Status).then(|| "$at != 0".to_owned()));
        let call = format!(
            "^{}({})",
            method.name,
            arguments.collect::<Vec<_>>().join(", ")
        );
        let acts = match method.result {
            Type::Status => format!("return @note(place, {call})"),
            _ => format!("{call}; return @note(place, %acted)"),
        };
        self.functions.push(
            wrapper
                .doing("if @has_finished(); return %success; end")
                .doing(&acts),
        );
        name
    }

    fn body(&mut self, node: &Node, path: &str, places: &mut Places) -> Vec<String> {
        if self.is_test(node) {
            let test = self.tests(std::slice::from_ref(node), true).text;
            return lines(&format!("if {test}; return %success; end; return %failure")).collect();
        }
        if node.is_leaf() {
            return vec![format!("return {}", self.tick(node, path, places))];
        }
        if node.is_sequence() || node.is_selector() {
            return self.composite(node, node.is_sequence(), path, places);
        }
        let (child, path) = (
            &node.children()[0],
            path.trim_end_matches(" step").to_owned() + " round",
        );
        let quiet = Flow::at_worst(child, self.leaves.vocabulary).quiet;
        let is_quiet = quiet[SUCCEEDS] || quiet[FAILS] && matches!(node, Node::Loop(..));
        let guard = if self.may_spin && is_quiet {
            "if @is_spinning(); return %running; end; "
        } else {
            ""
        };
        let (times, stops, result) = match node {
            Node::Loop(times, _) => (times, "== %running", "%success"),
            Node::UntilFailsLimited(times, _) => (times, "!= %success", "%failure"),
            Node::UntilFails(_) => {
                let round = self.tick(child, &path, places);
                return lines(&format!("while %true; status = {round}; if status != %success; return status; end; {guard}end")).collect();
            }
            _ => {
                return vec![format!(
                    "return @invert({})",
                    self.tick(child, &path, places)
                )];
            }
        };
        let done = format!("$memory[{}]", places.next());
        let round = self.tick(child, &path, places);
        lines(&format!(
            "if $at == 0; {done} = 0; end; while {done} < {times}; status = {round}; if status {stops}; return status; end; \
             {done} += 1; {guard}end; return {result}"
        )).collect()
    }

    fn composite(
        &mut self,
        node: &Node,
        goes_on: bool,
        path: &str,
        places: &mut Places,
    ) -> Vec<String> {
        let (onward, stop) = if goes_on {
            ("%success", "%failure")
        } else {
            ("%failure", "%success")
        };
        let (children, is_reactive) = (node.children(), node.is_reactive());
        let is_test: Vec<_> = children.iter().map(|child| self.is_test(child)).collect();
        let last_acting = is_test.iter().rposition(|is_test| !is_test).unwrap_or(0);
        let own = (is_reactive && is_test[..last_acting].contains(&false)).then(|| places.next());
        // A failed message goes on with its tick, in which the earlier children have been run.
        let resumes = self.sends_messages();
        let (mut out, mut index) = (Vec::new(), 0);
        while index < children.len() {
            let (tests, is_early) = (
                is_test[index..].iter().take_while(|&&it| it).count(),
                index < last_acting,
            );
            if tests > 0 {
                let test = self.tests(&children[index..index + tests], goes_on);
                let stops = if goes_on { test.negated() } else { test };
                out.extend(lines(&match (is_early, is_reactive) {
                    (false, _) => format!("if {}", stops.text),
                    (true, false) => format!("if $at == 0 && {}", stops.operand()),
                    (true, true) if resumes => {
                        format!("if !$failed && {}; $at = 0", stops.operand())
                    }
                    (true, true) => format!("if {}; $at = 0", stops.text),
                }));
                out.extend(lines(&format!("return {stop}; end")));
                index += tests;
                continue;
            }
            let tick = self.tick(&children[index], &format!("{path} {}", index + 1), places);
            index += 1;
            if index == children.len() {
                out.push(format!("return {tick}"));
                return out;
            }
            let (run, last) = (
                format!("status = {tick}; if status != {onward}; return status; end"),
                places.last(),
            );
            out.extend(lines(&match (is_early, &own) {
                (false, _) => run,
                (true, None) => format!("if $at <= {last}; {run}; end"),
                (true, Some(own)) => {
                    let retest = format!("@suspend({own}, {last}); {run}; $at = $memory[{own}]");
                    if resumes {
                        format!("if !$failed || $at <= {last}; {retest}; end")
                    } else {
                        retest
                    }
                }
            }));
        }
        out.push(format!("return {onward}"));
        out
    }
}
