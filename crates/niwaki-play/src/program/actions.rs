//! A program's actions: as its greeting declares them, and as messages ask for them.

use std::io::Write;

use serde::Deserialize;
use serde_json::Value;

use super::measures::span;
use crate::interface::{Action, Move};

const MAX_NUMBERS: usize = 64;

/// An action, as it is asked for.
pub(super) struct Declared {
    /// Its name, as JSON.
    pub name: String,
    /// The name of each of its arguments as JSON, and how that is sent.
    parameters: Vec<(String, Format)>,
}

enum Format {
    Real,
    Whole,
    /// With each name as JSON.
    Category(Vec<String>),
    Thing,
}

impl Declared {
    pub fn write_numbers(&self, chosen: &Move, out: &mut Vec<u8>) {
        let mut things = chosen.things.iter();
        for (index, ((name, format), &number)) in
            self.parameters.iter().zip(&chosen.numbers).enumerate()
        {
            out.push(if index == 0 { b'{' } else { b',' });
            out.extend_from_slice(name.as_bytes());
            out.push(b':');
            match format {
                Format::Whole => drop(serde_json::to_writer(&mut *out, &(number as i64))),
                Format::Real => drop(serde_json::to_writer(&mut *out, &number)),
                Format::Category(names) => out.extend_from_slice(names[number as usize].as_bytes()),
                Format::Thing => {
                    let thing = things.next().expect("a move has each of its things");
                    match &thing.source {
                        Some(text) => out.extend_from_slice(text.as_bytes()),
                        None => drop(write!(
                            out,
                            "{{\"x\":{},\"y\":{}}}",
                            thing.at[0], thing.at[1]
                        )),
                    }
                }
            }
        }
        out.push(b'}');
    }
}

pub(super) fn declared_action(name: &str, numbers: &Value) -> Result<(Action, Declared), String> {
    let fault = || {
        format!(
            "declares the action {name:?} as {numbers}, and not as {{}} or with up to {MAX_NUMBERS} ranges, lists of names or kinds, as in \
        {{\"angle\": [-1, 1], \"way\": [\"Up\", \"Down\"], \"target\": {{\"thing\": [\"Grunt\"]}}}}"
        )
    };
    let quoted = |text: &str| Value::from(text).to_string();
    let names = |list: &Value| {
        Vec::<String>::deserialize(list)
            .ok()
            .filter(|it| !it.is_empty())
    };
    let mut action = Action::new(name, "one of the game's actions");
    let mut request = Declared {
        name: quoted(name),
        parameters: Vec::new(),
    };
    for (parameter, values) in numbers
        .as_object()
        .filter(|it| it.len() <= MAX_NUMBERS)
        .ok_or_else(fault)?
    {
        let format;
        (action, format) = if let Some(names) = names(values) {
            (
                action.with_category(parameter, &names),
                Format::Category(names.iter().map(|it| quoted(it)).collect()),
            )
        } else if let Some(kinds) = values.get("thing") {
            let kinds = names(kinds).or(kinds.as_str().map(|it| vec![it.to_owned()]));
            (
                action.with_thing(parameter, &kinds.ok_or_else(fault)?),
                Format::Thing,
            )
        } else {
            let span = span(values).ok_or_else(fault)?;
            (
                action.with(parameter, span),
                if span.is_whole {
                    Format::Whole
                } else {
                    Format::Real
                },
            )
        };
        request.parameters.push((quoted(parameter), format));
    }
    Ok((action, request))
}

/// The name of the idle action, if that is a fit one.
pub(super) fn checked_idle<'a>(
    idle: Option<&'a str>,
    actions: &[Action],
) -> Result<&'a str, String> {
    let idle = idle.ok_or("must name its \"idle\" action, which is sent when a tree takes none")?;
    match actions.iter().find(|action| action.name == idle) {
        Some(action) if action.parameters.is_empty() && action.choices.is_empty() => Ok(idle),
        Some(_) => Err(format!(
            "names {idle:?} as its idle action, which may not have numbers"
        )),
        None => Err(format!(
            "names {idle:?} as its idle action, but does not declare it"
        )),
    }
}
