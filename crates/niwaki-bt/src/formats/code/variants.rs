//! Actions that follow a path or take a thing, in a game whose actions are methods of the host's.

use super::halting::halt;
use super::ir::Status::{Acted, Failure};
use super::ir::{
    Access, Function, Operand, Operator, Statement, Type, Value, call, returns, variable, when,
};
use super::leaves::Leaves;
use crate::syntax::Node;
use crate::vocabulary::Command;

impl Leaves<'_> {
    /// The function that stands for such a leaf. `host` is the method that the leaf would otherwise have.
    /// Like that, it goes on with what it has chosen if it is `resumed`.
    pub(super) fn choosing_function(
        &mut self,
        leaf: &str,
        command: &Command,
        host: &mut Function,
    ) -> Function {
        let name = self.names.of("try", leaf);
        let mut own = Function {
            name: name.clone(),
            access: Access::Private,
            ..host.clone()
        };
        let kept = |index: usize| Value::State(format!("{name}_choice_{index}"));
        let (mut choose, mut act) = (Vec::new(), Vec::new());
        if let Some((goal, avoiding)) = command.path {
            choose.extend([
                Statement::Let(
                    Type::Number,
                    "way".to_owned(),
                    self.next_move(goal, avoiding),
                ),
                when(variable("way").op(Operator::Less, 0.0), [returns(Failure)]),
                kept(0).set(variable("way")),
            ]);
            for (number, node) in self.moves().iter().enumerate() {
                act.push(when(kept(0).equals(number as f64), self.taking(node)));
            }
            act.push(returns(Failure));
        } else {
            let mut arguments = Vec::from_iter(host.parameters.iter().map(|it| variable(&it.1)));
            for (index, word) in command
                .words
                .iter()
                .filter(|it| it.kind.is_some())
                .enumerate()
            {
                let kind = self.kind_number(word.kind);
                choose.push(when(
                    call("find_nearest", [kind.clone()]).negated(),
                    [returns(Failure)],
                ));
                choose.push(kept(index).set(call("nearest_id", [kind])));
                // `resumed` stays the last.
                let place = arguments.len() - 1;
                arguments.insert(place, kept(index));
                host.parameters
                    .insert(place, (Type::Number, format!("id_of_thing_{}", index + 1)));
            }
            act.push(returns(Value::Call(
                Access::Host,
                host.name.clone(),
                arguments,
            )));
        }
        own.body = [vec![when(variable("resumed").negated(), choose)], act].concat();
        own
    }

    /// Takes a move, and returns its status.
    fn taking(&mut self, node: &Node) -> Vec<Statement> {
        let mut body = Vec::from_iter((self.halts && self.always_acts(node)).then(halt));
        let action = self.action(node, variable("resumed"));
        match self.is_one_step(node) {
            true => body.extend([Statement::Run(action), returns(Acted)]),
            false => body.push(returns(action)),
        }
        body
    }
}
