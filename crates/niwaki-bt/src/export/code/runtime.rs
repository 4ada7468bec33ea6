//! The functions and fields that a tree's own functions lean on. Only those in use are written.

use super::generator::Generator;
use super::resumable::Places;
use super::syntax::{Access, Function, Syntax, Type};
use crate::cursor::visit_limit;
use crate::idle::Flow;
use crate::syntax::Node;
use crate::{Program, Tree, Vocabulary};
use Type::{Bool, Int, Measures, Memory, Message, Number, Status, Void};

pub(super) const FIELDS: &[(&str, Type, &str)] = &[
    (
        "at",
        Int,
        "the place of the action under way, in the order of the tree; 0 for none",
    ),
    ("running", Bool, "whether that action has more to do"),
    (
        "memory",
        Memory,
        "by place: a loop's rounds, or the action that a reactive node has suspended",
    ),
    (
        "rounds",
        Int,
        "how often loops have gone round in this tick",
    ),
    (
        "failed",
        Bool,
        "whether the last message failed, and the tree has yet to hear of it",
    ),
    ("started", Bool, "whether the root was started in this tick"),
    ("idles", Int, "how many fallbacks have failed in this tick"),
    (
        "resumed",
        Bool,
        "whether the message repeats one that is running",
    ),
    ("message", Message, "the last message"),
    ("held", Message, "the message that ended the last tick"),
];

/// After how many rounds without an action a tick is given up, if the tree can get that far.
pub(super) fn spin_limit(tree: &Tree, vocabulary: &Vocabulary) -> Option<usize> {
    let limit =
        Program::compile(tree, vocabulary).map_or(256, |program| visit_limit(&program.code));
    Some(limit).filter(|limit| Flow::at_worst(tree.root_node(), vocabulary).visits >= limit / 2)
}

/// Whether any of the functions has this neutral word.
pub(super) fn mentions(functions: &[Function], word: &str) -> bool {
    functions
        .iter()
        .flat_map(|it| &it.body)
        .any(|line| !line.starts_with('#') && line.contains(word))
}

/// Adds the helpers that `functions` call.
pub(super) fn add_helpers(
    functions: &mut Vec<Function>,
    syntax: &Syntax,
    sends_messages: bool,
    limit: usize,
) {
    let helper = |name, parameters: &[_], result, note| {
        Function::new(Access::Private, name, parameters, result, note)
    };
    let range = [(Number, "value"), (Number, "low"), (Number, "high")];
    let all = [
        helper("has_finished", &[], Bool, "Whether the tick has come back to an action that is done.")
            .doing("if $at == 0 || $running; return %false; end; $at = 0; return %true"),
        helper("note", &[(Int, "place"), (Status, "result")], Status, "Keeps the place of an action that has acted, which ends the tick.")
            .doing("if result == %success || result == %failure; $at = 0; return result; end")
            .doing("$at = place; $running = result == %running; return %running"),
        helper("offer", &[(Int, "rule"), (Message, "message")], Bool, "Chooses a rule's message, unless the tree is past that rule because one has failed.")
            .doing("if rule <= $at; return %false; end; $at = rule; $message = message; return %true"),
        helper("send", &[(Int, "place"), (Message, "message")], Status, "Chooses a message or, back at the action under way, tells how that went.")
            .doing("if $at == 0; $at = place; $message = message; return %running; end")
            .doing("if $failed; $at = 0; $failed = %false; return %failure; end")
            .doing("if $running; $message = $held; $resumed = %true; return %running; end")
            .doing("$at = 0; return %success"),
        helper("suspend", &[(Int, "place"), (Int, "last")], Void, "Sets aside an action that comes after `last`, so that an earlier child can run again.")
            .doing(if sends_messages { "if !$failed; $memory[place] = 0; end" } else { "$memory[place] = 0" })
            .doing("if $at > last; $memory[place] = $at; $at = 0; end"),
        helper("invert", &[(Status, "result")], Status, "")
            .doing("if result == %success; return %failure; end; if result == %failure; return %success; end; return result"),
        helper("is_spinning", &[], Bool, "A tick that goes round and round without acting is given up, and the next starts at the root.")
            .doing(&format!("$rounds += 1; return $rounds > {limit}")),
        helper("clamp_whole", &range, Number, "").doing(&format!(
            "value = @clamp(value, low, high); if value < 0.0; return {}; end; return {}",
            syntax.truncated("value - 0.5"),
            syntax.truncated("value + 0.5"),
        )),
        helper("clamp", &range, Number, "")
            .doing("if value < low; return low; end; if value > high; return high; end; return value"),
    ];
    for helper in all {
        if mentions(functions, &format!("@{}(", helper.name)) {
            functions.push(helper);
        }
    }
}

impl Generator<'_> {
    /// Writes all functions, those that the host calls first. Returns how many places there are.
    pub fn generate(&mut self, tree: &Tree) -> usize {
        let vocabulary = self.leaves.vocabulary;
        let (limit, may_idle) = (spin_limit(tree, vocabulary), tree.may_idle(vocabulary));
        let (folded, mut places) = (tree.opened(vocabulary).folded(), Places::default());
        let root = folded.root_node();
        self.may_spin = limit.is_some();
        let measures = [(Measures, "m")];
        let measures = if self.leaves.measures.is_empty() {
            &[][..]
        } else {
            &measures
        };
        let mut tick = match self.sends_messages() {
            true => Function::new(
                Access::Private,
                "step",
                &[measures, &[(Bool, "failed"), (Bool, "running")]].concat(),
                Void,
                "",
            ),
            false => Function::new(
                Access::Public,
                "tick",
                measures,
                Void,
                "Runs the tree until it has acted. Call this once in each step of the game.",
            ),
        };
        if self.sends_messages() && self.is_rule_list(root) {
            let rules = self.define("choose", "The first rule that applies wins.", Bool, |it| {
                let mut body = Vec::new();
                it.rules(root, &mut 0, &mut body);
                body.push("return %false".to_owned());
                body
            });
            let choose = self.call(rules, "");
            tick = tick
                .doing("$resumed = running && $at != 0; if !failed; $started = %false; $idles = 0; end")
                .doing(&format!("if $resumed || (failed && $at != 0 && {choose}); return; end; $at = 0"))
                .doing(&format!("if !$started; $started = %true; {choose}; end"));
        } else if !self.sends_messages() && !may_idle && self.is_plain(root, 0) {
            self.plain(root, &mut tick.body);
            tick.body.pop_if(|last| last == "return");
        } else {
            let function = self.node_function(
                root,
                "root",
                &if root.is_leaf() {
                    String::new()
                } else {
                    root.label()
                },
                "block",
                &mut places,
            );
            let root = self.call(function, "");
            let rounds = if mentions(&self.functions, "@is_spinning(") {
                "$rounds = 0;"
            } else {
                ""
            };
            let restarts =
                "# A pass that began in an earlier tick is followed by a new one at once.";
            tick = match self.sends_messages() {
                true => tick
                    .doing("$failed = failed; $resumed = %false; if !failed; $running = running; $held = $message")
                    .doing(&format!("$started = %false; $idles = 0; {rounds} end; {restarts}"))
                    .doing(&format!("if ($at == 0 || {root} != %running) && !$started; $started = %true; {root}; end")),
                false => tick.doing(&format!("{rounds} {restarts}; if $at == 0 || {root} != %running; {root}; end")),
            };
        }
        if self.sends_messages() {
            let count = self.leaves.program_actions().len();
            tick = tick.doing(&format!(
                "if $at == 0; # The tree takes no action, and the game needs one.; $started = %true; \
                 if $idles == {count}; $idles = 0; end; $message = %fallbacks[$idles]; $idles += 1; end"
            ));
        } else if let Some(idle) = vocabulary.idle().filter(|_| may_idle) {
            let idle = Node::named(idle.name());
            tick = tick.doing(&format!(
                "if $at == 0; {}; end",
                self.leaves.action(&idle, "%false")
            ));
        }
        let mut reset = Function::new(
            Access::Public,
            "reset",
            &[],
            Void,
            "Goes back to the root. Call this before each episode.",
        );
        if mentions(&self.functions, "$at") || mentions(std::slice::from_ref(&tick), "$at") {
            reset = reset.doing("$at = 0");
        }
        // The tree's own functions come before those that only wrap an action, and its rules before all.
        self.functions
            .sort_by_key(|function| function.name.starts_with("act_"));
        self.functions.insert(
            if tick.access == Access::Public {
                0
            } else {
                self.functions.len()
            },
            tick,
        );
        self.functions.insert(0, reset);
        let sends_messages = self.sends_messages();
        add_helpers(
            &mut self.functions,
            self.leaves.syntax,
            sends_messages,
            limit.unwrap_or(0),
        );
        places.count
    }
}
