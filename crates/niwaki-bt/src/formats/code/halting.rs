//! Tells the host of an action that was running and is not resumed, when the runner would.

use super::helpers::helper;
use super::ir::Field::{self, HasHalted, IsLasting, Lasting, Resumed};
use super::ir::Status::{Acted, Running};
use super::ir::{Function, Operand, Statement, Type, Value, call, returns, variable, when};

pub(super) const HOOK_COMMENT: &str =
    "Override this to hear that an action which was running is interrupted.";

pub(super) fn halt() -> Statement {
    Statement::Run(call("halt", []))
}

/// What comes before a call of the host's action `name`.
pub(super) fn before_action(name: &str, always_acts: bool, is_resumed: Value) -> [Statement; 2] {
    [
        when(is_resumed, [IsLasting.set(false)]),
        match always_acts {
            true => halt(),
            false => when(IsLasting.and(Lasting.equals_text(name)), [halt()]),
        },
    ]
}

/// Wraps the choice of a program's next message, which must not return early. Any message but the
/// running action's halts that, and a halted action is not resumed.
pub(super) fn around_message(choice: Vec<Statement>) -> Vec<Statement> {
    let name = Value::ActionOf(Box::new(Field::Message.into()));
    let mut body = vec![when(
        variable("running"),
        [IsLasting.set(true), Lasting.set(name)],
    )];
    body.extend(choice);
    body.extend([
        Resumed.set(Resumed.and(IsLasting)),
        HasHalted.set(IsLasting.and(Resumed.negated())),
        when(Resumed, [IsLasting.set(false)]),
        halt(),
    ]);
    body
}

/// Each comes before those that it calls.
pub(super) fn helpers() -> [Function; 2] {
    let result = || variable("result");
    let parameters = [(Type::Text, "action"), (Type::Status, "result")];
    let comment = "An action that has acted halts any other, and is noted if it has more to do.";
    let track = helper("track", &parameters, Type::Status, comment).with_body([
        when(
            result().equals(Acted).or(result().equals(Running)),
            [halt()],
        ),
        when(
            result().equals(Running),
            [IsLasting.set(true), Lasting.set(variable("action"))],
        ),
        returns(result()),
    ]);
    let tell = Statement::Run(Value::OnHalt(Box::new(Lasting.into())));
    let halt = helper(
        "halt",
        &[],
        Type::Void,
        "Tells the host of the action that is left unfinished, if there is one.",
    )
    .with_body([when(IsLasting, [IsLasting.set(false), tell])]);
    [track, halt]
}
