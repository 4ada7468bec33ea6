//! `change` and `since` as numbers that the policy keeps, and the function that works them out in each tick.

use super::ir::{Access, Function, Operand, Operator, Statement, Type, Value, uses, when};
use super::leaves::Leaves;
use super::names::comment;
use crate::syntax;

#[derive(Default)]
pub(super) struct Remembered {
    /// Each in the notation. Its place here numbers its fields.
    known: Vec<String>,
    updates: Vec<Statement>,
}

/// 0 before an episode's first tick, and then 1.
pub(super) fn has_past() -> Value {
    Value::State("has_past".to_owned())
}

impl Leaves<'_> {
    /// The value of a `change` or a `since`. Those inside it are worked out before it.
    pub(super) fn remembered(&mut self, operand: &syntax::Operand) -> Value {
        let text = operand.to_string();
        let state = |name: &str, index: usize| Value::State(format!("{name}_{}", index + 1));
        if let Some(index) = self.remembered.known.iter().position(|it| *it == text) {
            return state("recalled", index);
        }
        let now = match operand {
            syntax::Operand::Since(condition) => self.test(condition),
            change => self.expr(&change.exprs()[0]),
        };
        let index = self.remembered.known.len();
        let (value, last, is_first) = (
            || state("recalled", index),
            || state("before", index),
            has_past().equals(0.0),
        );
        self.remembered
            .updates
            .push(Statement::Comment(comment(&text)));
        self.remembered.updates.extend(match operand {
            syntax::Operand::Since(_) => vec![
                when(is_first, [value().set(Value::Unknown)]),
                value().set(value().op(Operator::Plus, 1.0)),
                when(now, [value().set(0.0)]),
            ],
            _ => vec![
                value().set(last()),
                last().set(now),
                when(is_first, [value().set(last())]),
                value().set(last().op(Operator::Minus, value())),
            ],
        });
        self.remembered.known.push(text);
        value()
    }
}

impl Remembered {
    pub fn function(&self) -> Option<Function> {
        let measures = uses(&self.updates, &|it| it.reads("m")).then_some((Type::Measures, "m"));
        let function = Function::new(
            Access::Private,
            "update_memory",
            measures.as_slice(),
            Type::Void,
            "Works out each `change` and `since`, once in a tick.",
        );
        (!self.updates.is_empty())
            .then(|| function.with_body([&self.updates[..], &[has_past().set(1.0)]].concat()))
    }
}
