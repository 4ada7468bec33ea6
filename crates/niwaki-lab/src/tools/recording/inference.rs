//! The leaves of a game that is known only from a recording.
//!
//! The columns before the action's are measures, and so are all if there are none before it. One after
//! it is a number of the actions in whose rows it is filled. If it is filled for all actions alike, it
//! may as well be something else, and the user has to say what.

use std::collections::BTreeMap;

use niwaki_bt::{Binding, Span};
use niwaki_play::{Action, Interface, Measure};
use niwaki_support::Error;

use super::sheet::{Row, Sheet, shown};
use super::{
    ENDS, EPISODE, MEASURE_PREFIX, NUMBER_PREFIX, REWARD, RecordingFiles, UNKNOWN, check_length,
    have_same_letters, is_among,
};

/// The most actions, and the most values of a category.
const MAX_NAMES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Measure,
    Number,
    /// A number, if the rows in which it is filled show that.
    Undecided,
}

/// What a column has held so far.
#[derive(Default)]
struct Values {
    is_text: bool,
    range: Option<[f64; 2]>,
    has_fractions: bool,
    /// For each name in lower case, how often each spelling has come.
    names: BTreeMap<String, BTreeMap<String, usize>>,
}

impl Values {
    /// A name is taken only as it stands, since exported code has to use the game's own spelling.
    fn add(&mut self, row: &Row, column: usize) -> Result<(), Error> {
        if !self.is_text {
            let number = row.number(column)?;
            let [low, high] = self.range.unwrap_or([number; 2]);
            self.range = Some([low.min(number), high.max(number)]);
            self.has_fractions |= number.fract() != 0.0 || number.abs() >= f64::from(i32::MAX);
            return Ok(());
        }
        let text = row.text(column);
        let spellings = self.names.entry(text.to_lowercase()).or_default();
        *spellings.entry(text.to_owned()).or_default() += 1;
        let expected = match text.starts_with(char::is_alphabetic) && text.chars().all(is_in_names)
        {
            false => "a number, or a name: a letter, and then letters, digits and `_`".to_owned(),
            true if self.names.len() > MAX_NAMES => format!("at most {MAX_NAMES} different names"),
            true => return Ok(()),
        };
        let hint =
            "change that here and in the game, or leave a measure out with `--measure-columns`";
        Err(row.needs(column, &format!("{expected}; {hint}")))
    }

    /// The commonest spelling of a name that is in lower case.
    fn spelling(&self, name: &str) -> String {
        let commonest = self.names[name].iter().rev().max_by_key(|it| it.1);
        commonest.map_or(name, |it| it.0).to_owned()
    }

    fn span(&self) -> Span {
        let [low, high] = self.range.unwrap_or_default();
        match self.has_fractions {
            true if high > low => Span::real(low, high),
            true => Span::real(low, low + low.abs().max(1.0)),
            false => Span::whole(low as i32, high.max(low + 1.0) as i32),
        }
    }

    fn measure(&self, name: &str) -> Measure {
        const MEANING: &str = "a column of the recording";
        match self.span() {
            _ if self.is_text => {
                let names = self.names.keys().map(|it| self.spelling(it));
                Measure::category(name, MEANING, names.collect())
            }
            span if span == Span::whole(0, 1) => Measure::flag(name, MEANING),
            span if span.is_whole => {
                Measure::whole(name, MEANING, span.low as i32..=span.high as i32)
            }
            span => Measure::number(name, MEANING, span.low..=span.high),
        }
    }
}

fn is_in_names(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// A measure or a number, with its values in all files.
struct Column {
    header: String,
    role: Role,
    values: Values,
}

impl Column {
    /// A number can have any name. A measure's has `_` for what a name cannot hold.
    fn name(&self) -> String {
        if self.role != Role::Measure {
            return without_prefix(&self.header, NUMBER_PREFIX)
                .unwrap_or(&self.header)
                .to_owned();
        }
        let name = without_prefix(&self.header, MEASURE_PREFIX).unwrap_or(&self.header);
        let words = name
            .split(|it| !is_in_names(it))
            .filter(|it| !it.is_empty());
        Vec::from_iter(words).join("_")
    }
}

fn without_prefix<'a>(header: &'a str, prefix: &str) -> Option<&'a str> {
    let (first, rest) = header.split_at_checked(prefix.len())?;
    first.eq_ignore_ascii_case(prefix).then_some(rest)
}

/// The role of each column that is not passed over.
fn roles(sheet: &Sheet, options: &RecordingFiles) -> Result<Vec<(usize, Role)>, Error> {
    let find = |name: &String| {
        let missing = || sheet.header_fault(&format!("there is no column `{name}`"));
        sheet
            .column(name, |at| at != sheet.action)?
            .ok_or_else(missing)
    };
    let find_all = |names: &[String]| names.iter().map(find).collect::<Result<Vec<_>, _>>();
    let (measures, numbers) = (
        find_all(&options.measure_columns)?,
        find_all(&options.number_columns)?,
    );
    let is_free =
        |&at: &usize| at != sheet.action && !is_among(&sheet.header[at], &[EPISODE, REWARD]);
    let first_free = sheet.named_columns().find(is_free);
    let begins_with_action = first_free.is_none_or(|at| at > sheet.action);
    // A table of transitions has the state after the action too.
    let is_next_state = |name: &str| {
        let mut others = sheet.header.iter();
        others.any(|it| is_among(name, &[&format!("next {it}"), &format!("{it} next")]))
    };
    let mut roles = Vec::new();
    for at in sheet.named_columns().filter(|&at| at != sheet.action) {
        let name = &sheet.header[at];
        let role = match at < sheet.action {
            _ if measures.contains(&at) => Role::Measure,
            _ if numbers.contains(&at) || without_prefix(name, NUMBER_PREFIX).is_some() => {
                Role::Number
            }
            _ if !is_free(&at) => continue,
            true if !measures.is_empty() => continue,
            true if is_among(name, &ENDS) => {
                return Err(sheet.header_fault(&format!(
                    "the column {} may be a measure, or may end episodes; list the measures with `--measure-columns`",
                    shown(name)
                )));
            }
            true => Role::Measure,
            false
                if is_among(name, &ENDS)
                    || name.to_lowercase().contains("next") && is_next_state(name) =>
            {
                continue;
            }
            false if begins_with_action && measures.is_empty() => Role::Measure,
            false if !numbers.is_empty() => continue,
            false => Role::Undecided,
        };
        roles.push((at, role));
    }
    Ok(roles)
}

/// The columns of all files, and what the action's column holds.
#[derive(Default)]
struct Table {
    columns: Vec<Column>,
    action: Values,
    /// For each action, its rows, and in how many of those each column is filled.
    taken: BTreeMap<String, (usize, BTreeMap<usize, usize>)>,
}

impl Table {
    fn add(&mut self, sheet: &Sheet, options: &RecordingFiles) -> Result<(), Error> {
        // Each of the sheet's columns, with its index in `self.columns`.
        let (mut places, known) = (Vec::new(), self.columns.len());
        for (at, role) in roles(sheet, options)? {
            let (header, contents) = (sheet.header[at].clone(), sheet.contents[at]);
            let is_same = |it: &Column| it.header.to_lowercase() == header.to_lowercase();
            let mut earlier = self.columns[..known].iter();
            let is_alike =
                |it: &Column| it.role == Role::Measure && have_same_letters(&it.header, &header);
            let index = earlier
                .clone()
                .position(is_same)
                .or_else(|| earlier.position(is_alike));
            places.push((at, index.unwrap_or(self.columns.len())));
            self.columns.extend(index.is_none().then(|| Column {
                header,
                role,
                values: Values {
                    is_text: role != Role::Number && contents.has_words && !contents.has_numbers,
                    ..Values::default()
                },
            }));
        }
        sheet.for_each_row(|row| {
            if row.text(sheet.action).is_empty() {
                return Ok(());
            }
            if self.taken.is_empty() {
                self.action.is_text = !sheet.contents[sheet.action].has_numbers;
            }
            self.action.add(row, sheet.action)?;
            let name = match self.action.is_text {
                true => row.text(sheet.action).to_lowercase(),
                false if self.is_continuous() => String::new(),
                false => format!("Action{}", row.number(sheet.action)?.abs()),
            };
            let (rows, filled) = self.taken.entry(name).or_default();
            *rows += 1;
            for &(at, index) in &places {
                let Column { role, values, .. } = &mut self.columns[index];
                if *role == Role::Measure {
                    if values.is_text || !row.text(at).eq_ignore_ascii_case(UNKNOWN) {
                        values.add(row, at)?;
                    }
                } else if !["", "NA", "NaN", "nan"].contains(&row.text(at)) {
                    *filled.entry(index).or_default() += 1;
                    if !values.is_text {
                        values.add(row, at)?;
                    }
                }
            }
            Ok(())
        })
    }

    /// Whether the action's column has the number of a single action.
    fn is_continuous(&self) -> bool {
        self.action.has_fractions
            || self.action.range.is_some_and(|it| it[0] < 0.0)
            || self.taken.len() > MAX_NAMES
    }

    /// Whether a column is filled in all rows of some actions and in no others, as only a number is.
    fn is_filled_like_a_number(&self, index: usize) -> bool {
        let counts = self
            .taken
            .values()
            .map(|(rows, filled)| (*rows, filled.get(&index).copied()));
        let is_single = self.taken.len() == 1 && self.action.is_text;
        let is_empty = counts.clone().all(|it| it.1.is_none());
        is_empty
            || !self.columns[index].values.is_text
                && !self.is_continuous()
                && counts
                    .clone()
                    .all(|(rows, filled)| filled.is_none_or(|it| it == rows))
                && (is_single || counts.clone().any(|it| it.1.is_none()))
    }

    /// The actions, and the idle one's name: the commonest that has no numbers.
    fn actions(&self) -> (Vec<Action>, String) {
        let action = |name: &str| Action::new(name, "an action of the recording").one_step();
        let with_numbers = |action: Action, is_filled: &dyn Fn(usize) -> bool| {
            let numbers = self.columns.iter().enumerate();
            let numbers = numbers.filter(|(at, it)| it.role == Role::Number && is_filled(*at));
            numbers.fold(action, |action, (_, it)| {
                // A column such as `Move.speed` is of that action alone.
                let (name, own) = (it.name(), format!("{}.", action.name()));
                action.with(
                    without_prefix(&name, &own).unwrap_or(&name),
                    it.values.span(),
                )
            })
        };
        let counted = |(name, (rows, filled)): (&String, &(usize, BTreeMap<usize, usize>))| {
            let name = if self.action.is_text {
                &self.action.spelling(name)
            } else {
                name
            };
            (
                with_numbers(action(name), &|at| filled.contains_key(&at)),
                *rows,
            )
        };
        let (mut actions, rows): (Vec<_>, Vec<_>) = match self.is_continuous() {
            true => {
                let first = action("Act").with("value", self.action.span());
                (vec![with_numbers(first, &|_| true)], vec![0])
            }
            false => self.taken.iter().map(counted).unzip(),
        };
        let plain = actions.iter().zip(rows).filter(|it| !it.0.has_numbers());
        let idle = plain.max_by_key(|it| it.1).map(|it| it.0.name().to_owned());
        let added = Action::new("Idle", "does nothing")
            .one_step()
            .outside_grammar();
        actions.extend(idle.is_none().then_some(added));
        (actions, idle.unwrap_or_else(|| "Idle".to_owned()))
    }
}

/// The first kind of thing, if the columns are those that `record` writes for a game with things or a map.
fn first_kind(sheet: &Sheet) -> Option<&str> {
    let has = |name: &str| sheet.header.iter().any(|it| it == name);
    let has_place = |kind: &&str| has(&format!("{kind}.X")) && has(&format!("{kind}.Y"));
    let mut kinds = sheet
        .header
        .iter()
        .filter_map(|it| it.strip_suffix(".Distance"));
    kinds.find(has_place).filter(|_| has_place(&"Player"))
}

pub(super) fn interface(sheets: &[Sheet], options: &RecordingFiles) -> Result<Interface, Error> {
    if let Some(kind) = first_kind(&sheets[0]).filter(|_| options.measure_columns.is_empty()) {
        return Err(sheets[0].header_fault(&format!(
            "this is a recording of a game with things, such as `{kind}`, and only that game declares them; \
             name it with `--game`, or list the columns that are plain measures with `--measure-columns`"
        )));
    }
    let mut table = Table::default();
    sheets.iter().try_for_each(|it| table.add(it, options))?;
    let fault = |text: &str| sheets[0].header_fault(text);

    let rows = table.taken.values().map(|it| it.0).sum();
    check_length(rows, sheets)?;
    for index in 0..table.columns.len() {
        if table.columns[index].role != Role::Undecided {
            continue;
        }
        let filled = table.taken.values().filter_map(|it| it.1.get(&index));
        // Remarks beside a few rows can be neither measures nor numbers.
        let is_passed_over = match filled.sum::<usize>() == rows {
            true => !options.measure_columns.is_empty(),
            false => table.columns[index].values.is_text,
        };
        if table.is_filled_like_a_number(index) {
            table.columns[index].role = Role::Number;
        } else if !is_passed_over {
            return Err(fault(&format!(
                "the column {} may be a number of the actions, or a measure, or neither; \
                 list the numbers with `--number-columns` or the measures with `--measure-columns`",
                shown(&table.columns[index].header)
            )));
        }
    }
    let measures = table.columns.iter().filter(|it| it.role == Role::Measure);
    let mut headers = BTreeMap::new();
    for column in measures.clone() {
        let name = column.name();
        if let Some(other) = headers.insert(name.replace('_', "").to_lowercase(), &column.header) {
            return Err(fault(&format!(
                "the columns {} and {} would both be the measure `{name}`; rename one of them",
                shown(other),
                shown(&column.header)
            )));
        }
    }
    let measures = Vec::from_iter(measures.map(|it| it.values.measure(&it.name())));
    if measures.is_empty() {
        return Err(fault("there is no column for a measure"));
    }
    let (actions, idle) = table.actions();
    let interface = Interface::new(measures, actions, Some(&idle), None);
    Ok(interface.map_err(|it| fault(&it))?.bound(Binding::Program))
}
