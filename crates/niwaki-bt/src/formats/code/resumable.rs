//! Any tree, as a function for each inner node.
//!
//! Actions have *places*, numbered from 1 in the order of the tree, and the field `at` holds that of the
//! action under way, or 0. A tick finds its way back by skipping each child whose places all come before
//! it. Nodes that count or interrupt have a place too, under which they keep a number in `memory`. A
//! sub-tree numbers its places from an `offset`, so that one function serves all its uses.

use super::generator::Generator;
use super::halting::before_action;
use super::ir::Field::{At, Failed, Memory};
use super::ir::Status::{Acted, Failure, Running, Success};
use super::ir::{
    Access, Function, Operand, Operator, Statement, Status, Type, Value, call, returns, variable,
    when,
};
use super::leaves::described;
use crate::syntax::{Node, Subtree};
use crate::transform::{FAILS, Outcomes, SUCCEEDS};

/// The places of the root or of one sub-tree.
#[derive(Default)]
pub(super) struct Places {
    pub count: usize,
    is_relative: bool,
}

impl Places {
    /// The last that has been given.
    fn last(&self) -> Value {
        match (self.is_relative, self.count) {
            (true, 0) => variable("offset"),
            (true, count) => variable("offset").op(Operator::Plus, count),
            (false, count) => count.into(),
        }
    }

    pub fn next(&mut self) -> Value {
        self.count += 1;
        self.last()
    }
}

/// Evaluates `tick`, and returns its status if that compares so with `expected`.
pub(super) fn return_if(tick: Value, operator: Operator, expected: Status) -> Vec<Statement> {
    let status = || variable("status");
    vec![
        status().set(tick),
        when(status().op(operator, expected), [returns(status())]),
    ]
}

impl<'a> Generator<'a> {
    /// Adds the function of a node, and returns its index. `path` names those of its children.
    pub fn node_function(
        &mut self,
        node: &Node,
        name: &str,
        comment: &str,
        path: &str,
        places: &mut Places,
    ) -> usize {
        let index = self.define(name, comment, Type::Status, |it| {
            it.body(node, path, places)
        });
        if places.is_relative {
            let offset = (Type::Int, "offset".to_owned());
            self.functions[index].parameters.push(offset);
        }
        index
    }

    /// An expression that ticks a node.
    pub fn tick(&mut self, node: &Node, path: &str, places: &mut Places) -> Value {
        if let Node::Keep(child) = node {
            return self.tick(child, path, places);
        }
        let acts = !self.is_test(node);
        if let Some(subtree) = self.leaves.vocabulary.subtree_of(node).filter(|_| acts) {
            let (index, count) = self.subtree_function(subtree);
            let call = self.call(index, places.last());
            places.count += count;
            call
        } else if acts && node.is_leaf() && self.sends_messages() {
            call("send", [places.next(), self.leaves.message(node)])
        } else if acts && node.is_leaf() {
            let arguments = [vec![places.next()], self.leaves.arguments(node)].concat();
            call(&self.action_wrapper(node), arguments)
        } else {
            let name = self.leaves.names.fresh("run", path);
            let comment = described(&node.label(), "");
            let index = self.node_function(node, &name, &comment, &format!("{path} step"), places);
            self.call(index, variable("offset"))
        }
    }

    /// The index of a sub-tree's function, and how many places it numbers.
    fn subtree_function(&mut self, subtree: &'a Subtree) -> (usize, usize) {
        if !self.subtrees.contains_key(subtree.name()) {
            let name = self.leaves.names.of("run", subtree.name());
            let comment = described(subtree.name(), subtree.meaning());
            let path = format!("{} step", subtree.name());
            let mut places = Places {
                count: 0,
                is_relative: true,
            };
            let index = self.node_function(subtree.body(), &name, &comment, &path, &mut places);
            self.subtrees.insert(subtree.name(), (index, places.count));
        }
        self.subtrees[subtree.name()]
    }

    /// The name of the function that starts, resumes or finishes an action.
    fn action_wrapper(&mut self, leaf: &Node) -> String {
        let method = self.leaves.method(leaf);
        let name = self.leaves.names.of("act", self.leaves.name(leaf));
        if self.functions.iter().any(|function| function.name == name) {
            return name;
        }
        let mut numbers = method.parameters;
        numbers.retain(|(kind, _)| *kind == Type::Number);
        let can_last = method.result == Type::Status;
        let arguments = numbers.iter().map(|(_, name)| variable(name));
        let arguments = arguments.chain(can_last.then(|| At.differs_from(0)));
        let action = Value::Call(method.access, method.name, arguments.collect());

        let note = |status| returns(call("note", [variable("place"), status]));
        let mut body = vec![when(call("has_finished", []), [returns(Success)])];
        let own_name = self.leaves.action_name(leaf);
        body.extend(
            self.leaves
                .halts
                .then(|| before_action(own_name, self.leaves.always_acts(leaf), At.differs_from(0)))
                .into_iter()
                .flatten(),
        );
        match can_last {
            true if self.leaves.halts => body.push(note(call(
                "track",
                [Value::Text(own_name.to_owned()), action],
            ))),
            true => body.push(note(action)),
            false => body.extend([Statement::Run(action), note(Acted.into())]),
        }
        let place = [(Type::Int, "place")];
        let mut wrapper = Function::new(Access::Private, &name, &place, Type::Status, "");
        wrapper.parameters.extend(numbers);
        self.functions.push(wrapper.with_body(body));
        name
    }

    fn body(&mut self, node: &Node, path: &str, places: &mut Places) -> Vec<Statement> {
        if self.is_test(node) {
            return vec![when(self.test(node), [returns(Success)]), returns(Failure)];
        }
        let child_path = path.trim_end_matches(" step").to_owned() + " round";
        match node {
            Node::Timeout(ticks, child) => self.timeout(*ticks, child, path, places),
            Node::Cooldown(ticks, child) => self.cooldown(*ticks, child, path, places),
            Node::Chance(probability, child) => self.chance(*probability, child, path, places),
            Node::RandomSelector(children) => self.random_selector(children, path, places),
            Node::Keep(_) | Node::Named { .. } | Node::Comparison { .. } | Node::OneOf { .. } => {
                vec![returns(self.tick(node, path, places))]
            }
            Node::Sequence(_)
            | Node::Selector(_)
            | Node::ReactiveSequence(_)
            | Node::ReactiveSelector(_) => self.composite(node, path, places),
            Node::Non(child) => {
                let tick = self.tick(child, &child_path, places);
                vec![returns(call("invert", [tick]))]
            }
            Node::UntilFails(_) => {
                let round = self.round(node, &child_path, places, None);
                vec![Statement::While(true.into(), round)]
            }
            Node::Loop(times, _) | Node::UntilFailsLimited(times, _) => {
                let done = Memory.at(places.next());
                let round = self.round(node, &child_path, places, Some(&done));
                let is_loop = matches!(node, Node::Loop(..));
                vec![
                    when(At.equals(0), [done.clone().set(0)]),
                    Statement::While(done.op(Operator::Less, *times as usize), round),
                    returns(if is_loop { Success } else { Failure }),
                ]
            }
        }
    }

    /// One round of a repeating decorator, which is counted in `counter`.
    fn round(
        &mut self,
        node: &Node,
        path: &str,
        places: &mut Places,
        counter: Option<&Value>,
    ) -> Vec<Statement> {
        let (child, ignores_failure) = (&node.children()[0], matches!(node, Node::Loop(..)));
        let tick = self.tick(child, path, places);
        let mut round = match ignores_failure {
            true => return_if(tick, Operator::Equal, Running),
            false => return_if(tick, Operator::NotEqual, Success),
        };
        round.extend(counter.map(|counter| counter.clone().increment()));
        let instant = Outcomes::at_worst(child, self.leaves.vocabulary).instant;
        if self.may_spin && (instant[SUCCEEDS] || instant[FAILS] && ignores_failure) {
            round.push(when(call("is_spinning", []), [returns(Running)]));
        }
        round
    }

    fn composite(&mut self, node: &Node, path: &str, places: &mut Places) -> Vec<Statement> {
        let (children, is_sequence) = (node.children(), node.is_sequence());
        let (goes_on, stops) = match is_sequence {
            true => (Success, Failure),
            false => (Failure, Success),
        };
        let is_test: Vec<_> = children.iter().map(|child| self.is_test(child)).collect();
        let last_acting = is_test.iter().rposition(|is_test| !is_test).unwrap_or(0);
        // A reactive node whose earlier children can act needs a place for the action that it suspends.
        let suspended =
            (node.is_reactive() && is_test[..last_acting].contains(&false)).then(|| places.next());
        // A failed message goes on with its tick, in which the earlier children have been run.
        let can_fail_late = self.sends_messages();
        let (mut out, mut index) = (Vec::new(), 0);
        while index < children.len() {
            let is_before_action = index < last_acting;
            let tests = is_test[index..].iter().take_while(|&&it| it).count();
            if tests > 0 {
                let test = self.tests(&children[index..index + tests], is_sequence);
                let decides = if is_sequence { test.negated() } else { test };
                let interrupt = [At.set(0), returns(stops)];
                out.push(match (is_before_action, node.is_reactive()) {
                    (false, _) => when(decides, [returns(stops)]),
                    (true, false) => when(At.equals(0).and(decides), [returns(stops)]),
                    (true, true) if can_fail_late => when(Failed.negated().and(decides), interrupt),
                    (true, true) => when(decides, interrupt),
                });
                index += tests;
                continue;
            }
            let tick = self.tick(&children[index], &format!("{path} {}", index + 1), places);
            index += 1;
            if index == children.len() {
                out.push(returns(tick));
                return out;
            }
            let mut run = return_if(tick, Operator::NotEqual, goes_on);
            let is_reached = At.op(Operator::AtMost, places.last());
            match (is_before_action, &suspended) {
                (false, _) => out.extend(run),
                (true, None) => out.push(when(is_reached, run)),
                (true, Some(own)) => {
                    let suspend = call("suspend", [own.clone(), places.last()]);
                    run.insert(0, Statement::Run(suspend));
                    run.push(At.set(Memory.at(own.clone())));
                    match can_fail_late {
                        true => out.push(when(Failed.negated().or(is_reached), run)),
                        false => out.extend(run),
                    }
                }
            }
        }
        out.push(returns(goes_on));
        out
    }
}
