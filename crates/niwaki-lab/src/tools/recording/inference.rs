//! The leaves of a game that is known only from a recording.
//!
//! The columns after `action` are the numbers of the actions in whose rows they are filled, and those
//! before it are measures. If there are none before it, all are measures.

use niwaki_bt::{Binding, Span};

use super::sheet::{Row, Sheet, shown};
use super::{ACTION, EPISODE, REWARD, key};
use crate::game::{Action, Interface, Measure};
use crate::support::Error;

/// The most actions, and the most values of a category.
const MAX_NAMES: usize = 256;

/// Any text, in the letters of a name.
fn as_name(text: &str) -> String {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words
        .filter(|it| !it.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}

/// What a column has held so far.
#[derive(Clone, Default)]
struct Values {
    range: Option<[f64; 2]>,
    has_fractions: bool,
    /// Its different texts that are not numbers.
    names: Vec<String>,
}

impl Values {
    /// The first row decides whether the column has numbers or names.
    fn add(&mut self, row: &Row, column: usize) -> Result<(), String> {
        if self.range.is_none() && (!self.names.is_empty() || row.try_number(column).is_none()) {
            return self.add_name(row, column).map(drop);
        }
        let number = row.number(column)?;
        let [low, high] = self.range.unwrap_or([number; 2]);
        self.range = Some([low.min(number), high.max(number)]);
        self.has_fractions |= number.fract() != 0.0 || number.abs() >= f64::from(i32::MAX);
        Ok(())
    }

    /// Returns the name's index.
    fn add_name(&mut self, row: &Row, column: usize) -> Result<usize, String> {
        let text = row.text(column);
        let same = self.names.iter().position(|it| it == text);
        if let Some(known) = same.or_else(|| self.names.iter().position(|it| key(it) == key(text)))
        {
            return Ok(known);
        }
        if !text.starts_with(char::is_alphabetic) {
            return Err(row.fault(
                column,
                "either a number in every row, or a name that begins with a letter",
            ));
        }
        if self.names.len() == MAX_NAMES {
            return Err(row.fault(column, &format!("at most {MAX_NAMES} different names")));
        }
        self.names.push(as_name(text));
        Ok(self.names.len() - 1)
    }

    fn span(&self) -> Span {
        let [low, high] = self.range.unwrap_or_default();
        match self.has_fractions {
            true => Span::real(
                low,
                if high > low {
                    high
                } else {
                    low + low.abs().max(1.0)
                },
            ),
            false => Span::whole(low as i32, high.max(low + 1.0) as i32),
        }
    }

    fn measure(&self, name: String) -> Measure {
        const MEANING: &str = "a column of the recording";
        match self.span() {
            _ if !self.names.is_empty() => Measure::category(name, MEANING, self.names.clone()),
            span if span == Span::whole(0, 1) => Measure::flag(name, MEANING),
            span if span.is_whole => {
                Measure::whole(name, MEANING, span.low as i32..=span.high as i32)
            }
            span => Measure::number(name, MEANING, span.low..=span.high),
        }
    }
}

pub(super) fn interface(sheet: &Sheet) -> Result<Interface, Error> {
    let action = sheet.column(ACTION).unwrap_or_default();
    let is_free = |&at: &usize| ![ACTION, EPISODE, REWARD].contains(&&*key(&sheet.header[at]));
    let (mut measures, mut numbers): (Vec<_>, Vec<_>) = sheet
        .named_columns()
        .filter(is_free)
        .partition(|&at| at < action);
    if measures.is_empty() {
        measures = std::mem::take(&mut numbers);
    }
    if let Some(&at) = measures
        .iter()
        .find(|&&at| !sheet.header[at].starts_with(char::is_alphabetic))
    {
        return Err(sheet.header_fault(&format!(
            "the column {} needs a name that begins with a letter",
            shown(&sheet.header[at])
        )));
    }
    let mut values = vec![Values::default(); sheet.header.len()];
    // Each action's name, how often it is taken, and the columns of its numbers.
    let mut taken: Vec<(String, usize, Vec<usize>)> = Vec::new();
    sheet.for_each_row(|row| {
        let filled = || {
            numbers
                .iter()
                .copied()
                .filter(|&at| !row.text(at).is_empty())
        };
        filled().try_for_each(|at| row.number(at).map(drop))?;
        measures
            .iter()
            .copied()
            .chain(filled())
            .chain([action])
            .try_for_each(|at| values[at].add(row, at))?;
        let name = match values[action].range {
            None => {
                let index = values[action].add_name(row, action)?;
                values[action].names[index].clone()
            }
            Some(_) => format!("Action{}", row.number(action)?),
        };
        match taken.iter().position(|it| it.0 == name) {
            Some(known) => taken[known].1 += 1,
            None if taken.len() <= MAX_NAMES => taken.push((name, 1, filled().collect())),
            None => {}
        }
        Ok(())
    })?;

    const MEANING: &str = "an action of the recording";
    let is_continuous = values[action].has_fractions
        || values[action].range.is_some_and(|it| it[0] < 0.0)
        || taken.len() > MAX_NAMES;
    let with_number =
        |it: Action, &at: &usize| it.with(as_name(&sheet.header[at]), values[at].span());
    let mut actions: Vec<_> = match is_continuous {
        true => vec![
            Action::new("Act", MEANING)
                .one_step()
                .with("value", values[action].span()),
        ],
        false => taken
            .iter()
            .map(|it| {
                it.2.iter()
                    .fold(Action::new(&it.0, MEANING).one_step(), with_number)
            })
            .collect(),
    };
    // The idle action is the commonest, unless that has numbers.
    let plain = taken.iter().filter(|it| it.2.is_empty() && !is_continuous);
    let idle = plain.max_by_key(|it| it.1).map(|it| it.0.as_str());
    actions.extend(idle.is_none().then(|| {
        Action::new("Idle", "does nothing")
            .one_step()
            .outside_grammar()
    }));
    let measures = measures
        .iter()
        .map(|&at| values[at].measure(as_name(&sheet.header[at])));
    let interface = Interface::new(measures.collect(), actions, idle.or(Some("Idle")));
    Ok(interface
        .map_err(|cause| sheet.header_fault(&cause.to_string()))?
        .bound(Binding::ProgramV2))
}
