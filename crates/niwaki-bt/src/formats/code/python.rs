//! Gymnasium's values, as Python code.

use super::language::Printer;
use crate::vocabulary::Literal;

/// A value as code. `arguments` are those of its action, each with whether it is a whole number.
pub(super) fn literal(value: &Literal, arguments: &[(String, bool)], printer: &Printer) -> String {
    let one = |value| literal(value, arguments, printer);
    let list = |values: &[Literal]| {
        values
            .iter()
            .map(|it| literal(it, arguments, printer))
            .collect::<Vec<_>>()
            .join(", ")
    };
    match value {
        Literal::Bool(true) => "True".to_owned(),
        Literal::Bool(false) => "False".to_owned(),
        Literal::Int(number) => number.to_string(),
        Literal::Float(number) => super::language::number(*number),
        Literal::Text(text) => printer.string(text),
        Literal::Argument(index) => match arguments.get(*index) {
            Some((name, true)) => format!("int({name})"),
            Some((name, false)) => name.clone(),
            None => "None".to_owned(),
        },
        Literal::List(values) => format!("[{}]", list(values)),
        Literal::Tuple(values) if values.len() == 1 => format!("({},)", list(values)),
        Literal::Tuple(values) => format!("({})", list(values)),
        Literal::Dict(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| format!("{}: {}", one(key), one(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        Literal::Array(dtype, values) => {
            format!("np.array({}, dtype={})", one(values), printer.string(dtype))
        }
    }
}
