//! What each column of a recording is to a game. A column that is nothing to it is passed over.

use niwaki_bt::{Binding, Leaf, LeafKind, Literal, Reading, Vocabulary};
use niwaki_play::TakenAction;
use niwaki_support::Error;

use super::sheet::{Row, Sheet, shown};
use super::{ENDS, EPISODE, MEASURE_PREFIX, NUMBER_PREFIX, REWARD, UNKNOWN};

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

struct ActionColumns<'a> {
    leaf: usize,
    name: &'a str,
    /// The number that stands for it in the action's column.
    value: Option<f64>,
    /// The name of each of its numbers, and that number's column if the file has it.
    numbers: Vec<(&'a str, Option<usize>)>,
}

pub(super) struct Columns<'a> {
    vocabulary: &'a Vocabulary,
    /// The column of each measure.
    measures: Vec<usize>,
    actions: Vec<ActionColumns<'a>>,
    action: usize,
    /// The flags that end an episode. They are not needed beside `episode`.
    ends: Vec<usize>,
    pub episode: Option<usize>,
    pub reward: Option<usize>,
}

impl<'a> Columns<'a> {
    pub fn new(sheet: &Sheet, vocabulary: &'a Vocabulary) -> Result<Self, Error> {
        let leaves = vocabulary.leaves().iter().enumerate();
        let leaves = Vec::from_iter(leaves.filter(|it| it.1.kind() == LeafKind::Action));
        let is_number = |name: &String| leaves.iter().any(|it| it.1.parameters().contains(name));
        // The first of these names that has a column which is not taken.
        let find = |names: &[&str], taken: &[usize]| -> Result<_, Error> {
            let is_free = |at| !taken.contains(&at) && !is_number(&sheet.header[at]);
            let found = names.iter().map(|name| {
                Ok(sheet
                    .column(name, is_free)?
                    .filter(|at| !taken.contains(at)))
            });
            found.filter_map(Result::transpose).next().transpose()
        };

        let mut taken = vec![sheet.action];
        for (index, name) in measure_names(vocabulary).into_iter().enumerate() {
            let free = || sheet.named_columns().filter(|at| !taken.contains(at));
            let is_alias = |&at: &usize| vocabulary.measure_index(&sheet.header[at]) == Some(index);
            let found = find(&[&format!("{MEASURE_PREFIX}{name}"), name], &taken)?;
            let Some(column) = found.or_else(|| free().find(is_alias)) else {
                let others = Vec::from_iter(free().take(20).map(|at| shown(&sheet.header[at])));
                return Err(sheet.header_fault(&format!(
                    "there is no column for the measure `{name}` among [{}]",
                    others.join(", ")
                )));
            };
            taken.push(column);
        }
        let measures = taken[1..].to_vec();

        let mut actions = Vec::new();
        for &(leaf, action) in &leaves {
            let name = action.name();
            let with_column = |it: &'a String| {
                let (own, shared) = (format!("{name}.{it}"), format!("{NUMBER_PREFIX}{it}"));
                Ok((it.as_str(), find(&[&own, &shared, it], &taken)?))
            };
            let numbers = action.parameters().iter().map(with_column);
            actions.push(ActionColumns {
                leaf,
                name,
                value: value_of(name, vocabulary),
                numbers: numbers.collect::<Result<_, Error>>()?,
            });
        }
        taken.extend(
            actions
                .iter()
                .flat_map(|it| &it.numbers)
                .filter_map(|it| it.1),
        );

        let (episode, mut ends) = (find(&[EPISODE], &taken)?, Vec::new());
        for name in ENDS.into_iter().filter(|_| episode.is_none()) {
            ends.extend(find(&[name], &taken)?);
        }
        Ok(Self {
            vocabulary,
            measures,
            actions,
            action: sheet.action,
            ends,
            episode,
            reward: find(&[REWARD], &taken)?,
        })
    }

    /// Whether they give the score of each episode.
    pub fn tell_scores(&self) -> bool {
        self.reward.is_some() && (self.episode.is_some() || !self.ends.is_empty())
    }

    pub fn ends_episode(&self, row: &Row) -> Result<bool, Error> {
        let mut filled = self.ends.iter().filter(|&&at| !row.text(at).is_empty());
        filled.try_fold(false, |has_ended, &at| Ok(flag(row, at)? || has_ended))
    }

    pub fn state(&self, row: &Row) -> Result<Vec<f64>, Error> {
        let value = |(index, &column): (usize, &usize)| {
            let measure = self.vocabulary.measures().get(index);
            match self.vocabulary.categories(index) {
                names
                    if row.text(column).eq_ignore_ascii_case(UNKNOWN)
                        && !names.iter().any(|it| it.eq_ignore_ascii_case(UNKNOWN)) =>
                {
                    Ok(f64::NAN)
                }
                [] => match row.number(column)? {
                    number if measure.is_none_or(|it| it.1.is_whole) && number.fract() != 0.0 => {
                        Err(row.needs(column, "a whole number"))
                    }
                    number => Ok(number),
                },
                names => position(names.iter().map(String::as_str), row.text(column))
                    .map(|at| at as f64)
                    .ok_or_else(|| row.needs(column, &format!("one of {}", names.join(", ")))),
            }
        };
        self.measures.iter().enumerate().map(value).collect()
    }

    pub fn action(&self, row: &Row) -> Result<TakenAction, Error> {
        let (action, first_number) = self.named_action(row)?;
        let others = &action.numbers[usize::from(first_number.is_some())..];
        let number = |&(name, column): &(&str, Option<usize>)| match column {
            Some(at) => row.number(at),
            None => Err(row.fault(&format!(
                "the action {} needs a column `{name}`",
                action.name
            ))),
        };
        let numbers = first_number
            .map(Ok)
            .into_iter()
            .chain(others.iter().map(number));
        Ok(TakenAction::new(
            action.leaf,
            numbers.collect::<Result<_, _>>()?,
        ))
    }

    /// The cell has an action's name or value. If the game has one action beside the idle one, and
    /// its first number has no column, the cell has that number, which is returned too.
    fn named_action(&self, row: &Row) -> Result<(&ActionColumns<'a>, Option<f64>), Error> {
        let (text, all) = (row.text(self.action), self.actions.iter());
        let names = all.clone().map(|it| it.name);
        let by_alias = || {
            let leaf = self.vocabulary.leaf_index(text)?;
            all.clone().position(|it| it.leaf == leaf)
        };
        if let Some(at) = position(names.clone(), text).or_else(by_alias) {
            return Ok((&self.actions[at], None));
        }
        let number = row.try_number(self.action)?;
        if let ([only] | [only, _], Some(_)) = (&self.actions[..], number)
            && let [(_, None), ..] = only.numbers[..]
        {
            return Ok((only, number));
        }
        let mut with_value = all.filter(|it| number.is_some() && it.value == number);
        match (with_value.next(), with_value.next()) {
            (Some(action), None) => Ok((action, None)),
            (Some(first), Some(second)) => Err(row.fault(&format!(
                "{}, which is the value of both {} and {}; write the action's name",
                row.describe(self.action),
                first.name,
                second.name
            ))),
            _ => Err(row.needs(
                self.action,
                &format!("one of {}", Vec::from_iter(names).join(", ")),
            )),
        }
    }
}

fn flag(row: &Row, column: usize) -> Result<bool, Error> {
    match row.try_number(column)? {
        Some(value @ (0.0 | 1.0)) => Ok(value == 1.0),
        _ => Err(row.needs(column, "true or false")),
    }
}

/// What `env.step` is given for an action. In other games, only a name such as `Action2` tells a value.
fn value_of(action: &str, vocabulary: &Vocabulary) -> Option<f64> {
    let Binding::Gym(gym) = vocabulary.binding() else {
        return action.strip_prefix("Action")?.parse().ok();
    };
    match gym.actions.get(action)? {
        Literal::Bool(value) => Some(f64::from(*value)),
        Literal::Int(value) => Some(*value as f64),
        Literal::Float(value) => Some(*value),
        _ => None,
    }
}

/// The place of `text` among `names`. Letter case and the way that words are joined do not count, but
/// signs do: `move-left` is `MoveLeft`, and `Speed-` is not `Speed`.
fn position<'a>(mut names: impl Iterator<Item = &'a str> + Clone, text: &str) -> Option<usize> {
    let key = |name: &str| {
        name.replace(|it: char| it == '_' || it.is_whitespace(), "")
            .to_lowercase()
    };
    names.clone().position(|it| it == text).or_else(|| {
        let are_words = text
            .split('-')
            .all(|it| it.starts_with(char::is_alphabetic));
        let wanted = key(&text.replace(|it| it == '-' && are_words, ""));
        names.position(|it| key(it) == wanted)
    })
}
