//! The fixed functions that a tree's own functions call. Only those in use are written.

use super::ir::Field::{self, At, Failed, Held, Memory, Resumed, Rounds};
use super::ir::Operator::{AtLeast, AtMost, Greater, Less, Minus, Plus, Times};
use super::ir::Status::{Failure, Running, Success};
use super::ir::{Access, Function, Operand, Type, Value, call, returns, uses, variable, when};
use super::{halting, source, stateful};

pub(super) fn helper(
    name: &str,
    parameters: &[(Type, &str)],
    result: Type,
    comment: &str,
) -> Function {
    Function::new(Access::Private, name, parameters, result, comment)
}

/// Those of the helpers and of `others` that are public or for which `is_called` is true, and those that they call.
pub(super) fn helpers(
    is_called: impl Fn(&str) -> bool,
    others: Vec<Function>,
    sends_messages: bool,
    spin_limit: usize,
    places: usize,
) -> Vec<Function> {
    let common = [
        has_finished(),
        note(),
        offer(),
        send(),
        suspend(sends_messages),
        invert(),
        is_spinning(spin_limit),
        clamp_whole(),
        clamp(),
        absolute(),
    ];
    let mut all = Vec::from_iter(
        common
            .into_iter()
            .chain(halting::helpers())
            .chain(stateful::helpers(places))
            .chain(others),
    );
    all.extend(source::functions(
        include_str!("templates/arithmetic.j2"),
        &[],
    ));
    let mut is_used = Vec::from_iter(
        all.iter()
            .map(|it| it.access == Access::Public || is_called(&it.name)),
    );
    let is_needed = |at: usize, is_used: &[bool]| {
        let mut used = all.iter().zip(is_used).filter(|it| *it.1);
        !is_used[at] && used.any(|(caller, _)| uses(&caller.body, &|it| it.calls(&all[at].name)))
    };
    while let Some(at) = (0..all.len()).find(|&at| is_needed(at, &is_used)) {
        is_used[at] = true;
    }
    all.into_iter()
        .zip(is_used)
        .filter_map(|(it, is_used)| is_used.then_some(it))
        .collect()
}

fn has_finished() -> Function {
    let comment = "Whether the tick has come back to an action that is done.";
    helper("has_finished", &[], Type::Bool, comment).with_body([
        when(At.equals(0).or(Field::Running), [returns(false)]),
        At.set(0),
        returns(true),
    ])
}

fn note() -> Function {
    let comment = "Keeps the place of an action that has acted, which ends the tick.";
    let parameters = [(Type::Int, "place"), (Type::Status, "result")];
    let result = || variable("result");
    helper("note", &parameters, Type::Status, comment).with_body([
        when(
            result().equals(Success).or(result().equals(Failure)),
            [At.set(0), returns(result())],
        ),
        At.set(variable("place")),
        Field::Running.set(result().equals(Running)),
        returns(Running),
    ])
}

fn is_impossible() -> Value {
    call("is_possible", [variable("message")]).negated()
}

fn offer() -> Function {
    let comment =
        "Chooses a rule's message, unless the tree is past that rule because one has failed.";
    let parameters = [(Type::Int, "rule"), (Type::Message, "message")];
    helper("offer", &parameters, Type::Bool, comment).with_body([
        when(
            variable("rule").op(AtMost, At).or(is_impossible()),
            [returns(false)],
        ),
        At.set(variable("rule")),
        Field::Message.set(variable("message")),
        returns(true),
    ])
}

fn send() -> Function {
    let comment = "Chooses a message or, back at the action under way, tells how that went.";
    let parameters = [(Type::Int, "place"), (Type::Message, "message")];
    let start = [
        when(is_impossible(), [returns(Failure)]),
        At.set(variable("place")),
        Field::Message.set(variable("message")),
        returns(Running),
    ];
    helper("send", &parameters, Type::Status, comment).with_body([
        when(At.equals(0), start),
        when(Failed, [At.set(0), Failed.set(false), returns(Failure)]),
        when(
            Field::Running,
            [
                Field::Message.set(Held),
                Resumed.set(true),
                returns(Running),
            ],
        ),
        At.set(0),
        returns(Success),
    ])
}

fn suspend(sends_messages: bool) -> Function {
    let comment =
        "Sets aside an action that comes after `last`, so that an earlier child can run again.";
    let parameters = [(Type::Int, "place"), (Type::Int, "last")];
    let saved = || Memory.at(variable("place"));
    helper("suspend", &parameters, Type::Void, comment).with_body([
        match sends_messages {
            true => when(Failed.negated(), [saved().set(0)]),
            false => saved().set(0),
        },
        when(
            At.op(Greater, variable("last")),
            [saved().set(At), At.set(0)],
        ),
    ])
}

fn invert() -> Function {
    let result = || variable("result");
    helper("invert", &[(Type::Status, "result")], Type::Status, "").with_body([
        when(result().equals(Success), [returns(Failure)]),
        when(result().equals(Failure), [returns(Success)]),
        returns(result()),
    ])
}

fn is_spinning(limit: usize) -> Function {
    let comment = "A tick that goes round and round without acting is given up, and the next starts at the root.";
    helper("is_spinning", &[], Type::Bool, comment)
        .with_body([Rounds.increment(), returns(Rounds.op(Greater, limit))])
}

const RANGE: &[(Type, &str)] = &[
    (Type::Number, "value"),
    (Type::Number, "low"),
    (Type::Number, "high"),
];

fn clamp_whole() -> Function {
    let value = || variable("value");
    let truncated = |number| Value::Truncated(Box::new(number));
    let comment = "The nearest whole number in the range. A half is rounded away from 0.";
    helper("clamp_whole", RANGE, Type::Number, comment).with_body([
        value().set(call("clamp", ["value", "low", "high"].map(variable))),
        returns(truncated(2.0.op(Times, value())).op(Minus, truncated(value()))),
    ])
}

fn clamp() -> Function {
    let [value, low, high] = ["value", "low", "high"].map(|name| move || variable(name));
    let comment = "The nearest number in the range; for NaN, the middle of the range.";
    helper("clamp", RANGE, Type::Number, comment).with_body([
        when(value().op(Less, low()), [returns(low())]),
        when(value().op(Greater, high()), [returns(high())]),
        // Adding 0 turns -0 into 0.
        when(value().op(AtLeast, low()), [returns(value().op(Plus, 0.0))]),
        returns(0.5.op(Times, low()).op(Plus, 0.5.op(Times, high()))),
    ])
}

fn absolute() -> Function {
    let value = || variable("value");
    helper("absolute", &[(Type::Number, "value")], Type::Number, "").with_body([
        when(
            value().op(Less, 0.0),
            [returns(Value::Negative(Box::new(value())))],
        ),
        returns(value()),
    ])
}
