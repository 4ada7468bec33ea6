//! The functions that the host calls: `reset`, and `tick` or the protocol's `step`.

use super::generator::Generator;
use super::halting::{around_message, halt};
use super::helpers::helpers;
use super::ir::Field::{self, At, Failed, HasSent, Held, IsLasting, Now, Resumed, Rounds, Started};
use super::ir::Status::Running;
use super::ir::{
    Access, Function, Operand, Statement, Type, Value, any_uses, call, returns, variable, when,
};
use super::leaves::Leaves;
use super::memory::has_past;
use super::resumable::Places;
use crate::runtime::{Program, visit_limit};
use crate::syntax::{Node, Tree};
use crate::transform::Outcomes;
use crate::vocabulary::{Leaf, LeafKind, Vocabulary};

const RESTART_COMMENT: &str =
    "A pass that began in an earlier tick is followed by a new one at once.";

/// After how many rounds without an action a tick is given up, if the tree can get that far.
pub(super) fn spin_limit(tree: &Tree, vocabulary: &Vocabulary) -> Option<usize> {
    let limit =
        Program::compile(tree, vocabulary).map_or(256, |program| visit_limit(&program.code));
    Some(limit).filter(|limit| Outcomes::at_worst(tree.root(), vocabulary).visits >= limit / 2)
}

/// Whether the host may have to be told of a halted action.
pub(super) fn halts(root: &Node, vocabulary: &Vocabulary) -> bool {
    let can_last = |leaf: &Leaf| leaf.kind() == LeafKind::Action && !leaf.is_one_step();
    vocabulary.binding().is_program()
        || vocabulary.any_below(root, Node::can_halt) && vocabulary.leaves().iter().any(can_last)
}

/// `reset`, so far with only the seeding of chance.
fn reset_function(uses_chance: bool) -> Function {
    let comment = match uses_chance {
        true => "Goes back to the root, and seeds its chance. Call this before each episode.",
        false => "Goes back to the root. Call this before each episode.",
    };
    let seed = Statement::Run(call("start_chance", [variable("episode_seed")]));
    Function::new(
        Access::Public,
        "reset",
        &[(Type::Seed, "episode_seed")],
        Type::Void,
        comment,
    )
    .with_body(Vec::from_iter(uses_chance.then_some(seed)))
}

/// What the leaves need done for them, around the tree's own work.
pub(super) struct Upkeep {
    /// All that they and these statements may call.
    pub functions: Vec<Function>,
    /// Takes in what has been seen, at the start of a tick.
    pub see: Option<Statement>,
    /// Works out each `change` and `since`, after that.
    pub update: Option<Statement>,
    /// Begins an episode.
    pub forget: Vec<Statement>,
}

impl Leaves<'_> {
    /// Call this when all leaves have been written.
    pub(super) fn upkeep(&mut self) -> Upkeep {
        let mut functions = Vec::from_iter(self.message_helpers());
        functions.extend(self.perception());
        functions.extend(self.remembered.function());
        functions.extend(self.choosing.values().cloned());
        let call_of = |name: &str| {
            let function = functions.iter().find(|it| it.name == name)?;
            let arguments = function.parameters.iter().map(|it| variable(&it.1));
            Some(Statement::Run(call(name, Vec::from_iter(arguments))))
        };
        let (see, update) = (call_of("finish_seeing"), call_of("update_memory"));
        let mut forget = Vec::from_iter(call_of("forget_world"));
        forget.extend(update.as_ref().map(|_| has_past().set(0.0)));
        Upkeep {
            functions,
            see,
            update,
            forget,
        }
    }
}

impl Generator<'_> {
    /// Writes all functions, those that the host calls first. Returns how many places there are.
    pub fn generate(&mut self, tree: &Tree) -> usize {
        let vocabulary = self.leaves.vocabulary;
        let limit = spin_limit(tree, vocabulary);
        self.may_spin = limit.is_some();
        let (folded, mut places) = (tree.opened(vocabulary).folded(), Places::default());
        let root = folded.root();
        self.leaves.halts = halts(root, vocabulary);
        let mut entry = match self.sends_messages() {
            true => self.step_function(root, &mut places),
            false => self.tick_function(root, tree.may_idle(vocabulary), &mut places),
        };
        let upkeep = self.leaves.upkeep();
        let update = upkeep.update.map(|it| match self.sends_messages() {
            true => when(variable("failed").negated().or(HasSent.negated()), [it]),
            false => it,
        });
        entry.body.splice(..0, upkeep.see.into_iter().chain(update));
        if !self.leaves.measures.is_empty() {
            entry.parameters.insert(0, (Type::Measures, "m".to_owned()));
        }
        // The tree's own functions come before those that only wrap an action.
        self.functions
            .sort_by_key(|function| function.name.starts_with("act_"));
        match entry.access {
            Access::Public => self.functions.insert(0, entry),
            _ => self.functions.push(entry),
        }
        let mut reset = reset_function(vocabulary.any_below(root, Node::is_random));
        for (field, value) in [
            (At, 0.into()),
            (Now, 0.into()),
            (IsLasting, Value::Bool(false)),
            (HasSent, Value::Bool(false)),
        ] {
            let is_used = any_uses(&self.functions, |value| *value == field.into());
            if is_used || field == IsLasting && self.leaves.halts {
                reset.body.push(field.set(value));
            }
        }
        reset.body.extend(upkeep.forget);
        self.functions.insert(0, reset);
        let is_called = |name: &str| any_uses(&self.functions, |value| value.calls(name));
        let helpers = helpers(
            is_called,
            upkeep.functions,
            self.sends_messages(),
            limit.unwrap_or(0),
            places.count,
        );
        self.functions.extend(helpers);
        places.count
    }

    /// Defines the root's function. Returns a call of it, and what must be done at the start of each tick.
    fn root_call(&mut self, root: &Node, places: &mut Places) -> (Value, Vec<Statement>) {
        let comment = match root.is_leaf() {
            true => String::new(),
            false => root.label(),
        };
        let index = self.node_function(root, "root", &comment, "block", places);
        let counts_rounds = any_uses(&self.functions, |value| value.calls("is_spinning"));
        let has_timers = self.leaves.vocabulary.any_below(root, Node::is_timer);
        let start = [
            counts_rounds.then(|| Rounds.set(0)),
            has_timers.then(|| Statement::Run(call("count_tick", []))),
        ];
        (self.call(index, 0), start.into_iter().flatten().collect())
    }

    /// `tick`, for a host whose actions are methods.
    fn tick_function(&mut self, root: &Node, may_idle: bool, places: &mut Places) -> Function {
        let mut body = Vec::new();
        if !may_idle && self.is_plain(root, 0) {
            self.plain(root, &mut body);
            body.pop_if(|last| *last == Statement::Return(None));
        } else {
            let (root, start_tick) = self.root_call(root, places);
            body.extend(start_tick);
            body.push(Statement::Comment(RESTART_COMMENT.to_owned()));
            let has_ended = At.equals(0).or(root.clone().differs_from(Running));
            body.push(when(has_ended, [Statement::Run(root)]));
            body.extend(self.leaves.halts.then(|| when(At.equals(0), [halt()])));
        }
        if let Some(idle) = self.leaves.vocabulary.idle().filter(|_| may_idle) {
            let idle = self.leaves.action(&Node::named(idle.name()), false);
            body.push(when(At.equals(0), [Statement::Run(idle)]));
        }
        let comment = "Runs the tree until it has acted. Call this once in each step of the game.";
        Function::new(Access::Public, "tick", &[], Type::Void, comment).with_body(body)
    }

    /// `step`, which chooses the next message for a program, given how the last one went.
    fn step_function(&mut self, root: &Node, places: &mut Places) -> Function {
        let mut body = match self.is_rule_list(root) {
            true => self.step_by_rules(root),
            false => self.step_by_nodes(root, places),
        };
        if let Some(idle) = self.leaves.vocabulary.idle() {
            let message = self.leaves.message(&Node::named(idle.name()));
            let comment = "The tree takes no action, and the game needs one.".to_owned();
            let send_idle = [Statement::Comment(comment), Field::Message.set(message)];
            body.push(when(At.equals(0), send_idle));
        }
        let mut body = around_message(body);
        let parameters = [(Type::Bool, "failed"), (Type::Bool, "running")];
        let ignore_status = parameters.map(|(_, name)| variable(name).set(false));
        let start = [
            Statement::Comment("A status from before the reset is for no action.".to_owned()),
            when(HasSent.negated(), ignore_status),
            HasSent.set(true),
        ];
        body.splice(..0, start);
        Function::new(Access::Private, "step", &parameters, Type::Void, "").with_body(body)
    }

    fn step_by_rules(&mut self, root: &Node) -> Vec<Statement> {
        let comment = "The first rule that applies wins.";
        let index = self.define("choose", comment, Type::Bool, |it| {
            let mut body = Vec::new();
            it.rules(root, &mut 0, &mut body);
            body.push(returns(false));
            body
        });
        let (choose, failed) = (self.call(index, 0), || variable("failed"));
        let has_next_rule = failed().and(At.differs_from(0)).and(choose.clone());
        let start_again = [
            At.set(0),
            when(
                Started.negated(),
                [Started.set(true), Statement::Run(choose)],
            ),
        ];
        vec![
            Resumed.set(variable("running").and(At.differs_from(0))),
            when(failed().negated(), [Started.set(false)]),
            when(Resumed.or(has_next_rule).negated(), start_again),
        ]
    }

    fn step_by_nodes(&mut self, root: &Node, places: &mut Places) -> Vec<Statement> {
        let (root, start_tick) = self.root_call(root, places);
        let mut new_tick = vec![
            Field::Running.set(variable("running")),
            Held.set(Field::Message),
            Started.set(false),
        ];
        new_tick.extend(start_tick);
        let has_ended = At.equals(0).or(root.clone().differs_from(Running));
        vec![
            Failed.set(variable("failed")),
            Resumed.set(false),
            when(variable("failed").negated(), new_tick),
            Statement::Comment(RESTART_COMMENT.to_owned()),
            when(
                has_ended.and(Started.negated()),
                [Started.set(true), Statement::Run(root)],
            ),
        ]
    }
}
