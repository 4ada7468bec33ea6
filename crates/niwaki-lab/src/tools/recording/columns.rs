//! What each column of a recording is to a game.

use niwaki_bt::{Leaf, LeafKind, Reading, Vocabulary};

use super::sheet::{Row, Sheet, shown};
use super::{ACTION, EPISODE, REWARD, key};
use crate::game::TakenAction;
use crate::support::Error;

/// The names of a game's measures, in the order of a trace's.
pub(super) fn measure_names(vocabulary: &Vocabulary) -> Vec<&str> {
    let flags = vocabulary
        .leaves()
        .iter()
        .filter(|it| matches!(it.reading(), Some(Reading::Holds(_))));
    match vocabulary.measures() {
        [] => flags.map(Leaf::name).collect(),
        measures => measures.iter().map(|it| it.0.as_str()).collect(),
    }
}

/// The column of an action's number: its own name or, if that is taken, one such as `Move.speed`.
pub(super) fn number_column(action: &Leaf, parameter: &str, measures: &[&str]) -> String {
    match measures
        .iter()
        .chain(&[ACTION, EPISODE, REWARD])
        .any(|it| key(it) == key(parameter))
    {
        true => format!("{}.{parameter}", action.name()),
        false => parameter.to_owned(),
    }
}

struct ActionColumns<'a> {
    leaf: usize,
    name: &'a str,
    /// The name of each number's column, and its index if the file has it.
    numbers: Vec<(String, Option<usize>)>,
}

pub(super) struct Columns<'a> {
    vocabulary: &'a Vocabulary,
    /// The name and the column of each measure.
    measures: Vec<(&'a str, usize)>,
    actions: Vec<ActionColumns<'a>>,
    action: usize,
    pub episode: Option<usize>,
    pub reward: Option<usize>,
}

impl<'a> Columns<'a> {
    pub fn new(sheet: &Sheet, vocabulary: &'a Vocabulary) -> Result<Self, Error> {
        let names = measure_names(vocabulary);
        let column_of = |(index, name): (usize, &&str)| {
            let has_alias =
                |&at: &usize| vocabulary.measure_index(&sheet.header[at]) == Some(index);
            sheet
                .column(name)
                .or_else(|| sheet.named_columns().find(has_alias))
        };
        let found: Vec<_> = names.iter().enumerate().map(column_of).collect();
        let unless_measure = |name| sheet.column(name).filter(|&at| !found.contains(&Some(at)));
        let of_action = |(leaf, action): (usize, &'a Leaf)| {
            let columns = action
                .parameters()
                .iter()
                .map(|it| number_column(action, it, &names));
            let numbers = columns
                .map(|name| (name.clone(), sheet.column(&name)))
                .collect();
            (action.kind() == LeafKind::Action).then_some(ActionColumns {
                leaf,
                name: action.name(),
                numbers,
            })
        };
        let actions: Vec<_> = vocabulary
            .leaves()
            .iter()
            .enumerate()
            .filter_map(of_action)
            .collect();
        let [action, episode, reward] = [ACTION, EPISODE, REWARD].map(unless_measure);

        let numbers = || actions.iter().flat_map(|it| &it.numbers);
        let known: Vec<_> = numbers()
            .map(|it| it.1)
            .chain([action, episode, reward])
            .chain(found.clone())
            .collect();
        if let Some(other) = sheet.named_columns().find(|&at| !known.contains(&Some(at))) {
            let all: Vec<_> = names
                .iter()
                .copied()
                .chain([ACTION])
                .chain(numbers().map(|it| &*it.0))
                .collect();
            return Err(sheet.header_fault(&format!(
                "the column {} is none of the game's, which are {}; `{EPISODE}` and `{REWARD}` may be added",
                shown(&sheet.header[other]),
                all.join(", ")
            )));
        }
        let missing = |name: &str| sheet.header_fault(&format!("there is no column `{name}`"));
        let measures = names
            .iter()
            .zip(found)
            .map(|(&name, at)| Ok((name, at.ok_or_else(|| missing(name))?)));
        Ok(Self {
            measures: measures.collect::<Result<_, Error>>()?,
            action: action.ok_or_else(|| missing(ACTION))?,
            vocabulary,
            actions,
            episode,
            reward,
        })
    }

    pub fn measure_names(&self) -> Vec<String> {
        self.measures.iter().map(|it| it.0.to_owned()).collect()
    }

    pub fn state(&self, row: &Row) -> Result<Vec<f64>, String> {
        let value = |(index, &(_, column)): (usize, &(&str, usize))| {
            let is_whole = self
                .vocabulary
                .measures()
                .get(index)
                .is_none_or(|it| it.1.is_whole);
            match self.vocabulary.categories(index) {
                [] => match row.number(column)? {
                    number if is_whole && number.fract() != 0.0 => {
                        Err(row.fault(column, "a whole number"))
                    }
                    number => Ok(number),
                },
                names => position(names.iter().map(String::as_str), row.text(column))
                    .map(|at| at as f64)
                    .ok_or_else(|| row.fault(column, &format!("one of {}", names.join(", ")))),
            }
        };
        self.measures.iter().enumerate().map(value).collect()
    }

    /// The cell has an action's name or its place among the actions, counted from 0. If the game's
    /// action has just one number, and that has no column, the cell has the number.
    pub fn action(&self, row: &Row) -> Result<TakenAction, String> {
        let (text, names) = (row.text(self.action), self.actions.iter().map(|it| it.name));
        let number = row.try_number(self.action).filter(|it| it.is_finite());
        if let ([only] | [only, _], Some(number)) = (&self.actions[..], number)
            && let [(_, None)] = only.numbers[..]
        {
            return Ok(TakenAction::new(only.leaf, vec![number]));
        }
        let by_place = || {
            let place = number.filter(|it| *it >= 0.0 && it.fract() == 0.0)?;
            // A program's actions have no order, and a recording's own are named after their numbers.
            position(names.clone(), &format!("Action{place}")).or_else(|| {
                Some(place as usize).filter(|_| !self.vocabulary.binding().is_program())
            })
        };
        let by_alias = || {
            self.actions
                .iter()
                .position(|it| Some(it.leaf) == self.vocabulary.leaf_index(text))
        };
        let found = by_place()
            .or_else(|| position(names.clone(), text))
            .or_else(by_alias);
        let Some(action) = found.and_then(|at| self.actions.get(at)) else {
            return Err(row.fault(
                self.action,
                &format!("one of {}", Vec::from_iter(names).join(", ")),
            ));
        };
        let number = |(name, column): &(String, Option<usize>)| {
            row.number(
                column
                    .ok_or_else(|| format!("the action {} needs a column `{name}`", action.name))?,
            )
        };
        Ok(TakenAction::new(
            action.leaf,
            action
                .numbers
                .iter()
                .map(number)
                .collect::<Result<_, _>>()?,
        ))
    }
}

/// The place of `text` among `names`. The exact spelling is tried first, since that is faster.
fn position<'a>(mut names: impl Iterator<Item = &'a str> + Clone, text: &str) -> Option<usize> {
    names
        .clone()
        .position(|it| it.eq_ignore_ascii_case(text))
        .or_else(|| {
            let wanted = key(text);
            names.position(|it| key(it) == wanted)
        })
}
