//! The study file as it was typed: its keys, values and lines, before any value is understood.

use niwaki_support::SettingsError;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::layout::{MAX_RUNS, MAX_SYSTEMS};
use super::name::{check_name, label};

const MAX_FILE: usize = 1 << 20;
const HOW_TO_COMPARE: &str = "below a `[compare]` line, list each system's rivals, as in \
    `\"one\" = [\"another\", \"a-third\"]`; settings go above it";

pub(super) struct StudyFile {
    pub title: Option<String>,
    /// One for each `[[system]]` table, or one with no name if there are none.
    pub groups: Vec<Group>,
    /// The pairs of the `[compare]` table.
    pub comparisons: Vec<[Mention; 2]>,
}

/// A system's name in the `[compare]` table.
#[derive(Clone)]
pub(super) struct Mention {
    pub name: String,
    pub line: usize,
}

/// Settings whose every combination is a system.
#[derive(Clone)]
pub(super) struct Group {
    pub name: Option<String>,
    pub line: Option<usize>,
    pub runs: usize,
    pub entries: Vec<Entry>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub key: String,
    pub values: Vec<Value>,
}

#[derive(Clone)]
pub(super) struct Value {
    pub value: toml::Value,
    pub line: usize,
    /// Its part of a system's name, if it comes from a list.
    pub label: Option<String>,
}

pub(super) fn fault(line: Option<usize>, message: impl Into<String>) -> SettingsError {
    SettingsError::new(message).on_line(line)
}

pub(super) fn too_many_systems() -> SettingsError {
    fault(None, format!("a study has at most {MAX_SYSTEMS} systems"))
}

impl StudyFile {
    pub fn parse(text: &str) -> Result<Self, SettingsError> {
        if text.len() > MAX_FILE {
            return Err(fault(None, "the study file is larger than 1 MiB"));
        }
        let reader = Reader {
            text,
            line_ends: text.match_indices('\n').map(|(at, _)| at).collect(),
        };
        let table = DeTable::parse(text).map_err(|error| {
            let line = error.span().map(|span| reader.line_at(span.start));
            fault(line, niwaki_support::explained(error.message(), text, line))
        })?;
        let table = table.get_ref();
        if table.is_empty() {
            return Err(fault(Some(1), "the study file has no settings"));
        }

        let defaults = Group {
            name: None,
            line: None,
            runs: 1,
            entries: Vec::new(),
        };
        let common = reader.group(table, defaults, &["title", "system", "compare"])?;
        let title = table.get("title").map(|title| reader.text("title", title));
        Ok(Self {
            title: title.transpose()?.filter(|title| !title.trim().is_empty()),
            groups: match table.get("system") {
                Some(systems) => reader.systems(systems, &common)?,
                None => vec![common],
            },
            comparisons: match table.get("compare") {
                Some(pairs) => reader.comparisons(pairs)?,
                None => Vec::new(),
            },
        })
    }
}

struct Reader<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
}

impl Reader<'_> {
    fn systems(
        &self,
        systems: &Spanned<DeValue>,
        common: &Group,
    ) -> Result<Vec<Group>, SettingsError> {
        let misshapen = || self.fault(systems, "write each system under a `[[system]]` line");
        let tables = systems.get_ref().as_array().filter(|all| !all.is_empty());
        let tables = tables.ok_or_else(misshapen)?;
        let system = |value: &Spanned<DeValue>| {
            let table = value.get_ref().as_table().ok_or_else(misshapen)?;
            let mut group = self.group(table, common.clone(), &["name"])?;
            let missing = || self.fault(value, "this `[[system]]` has no `name`");
            let place = table.get("name").ok_or_else(missing)?;
            let name = self.text("name", place)?.trim().to_owned();
            check_name(&name).map_err(|cause| self.fault(place, cause))?;
            group.name = Some(name);
            group.line = Some(self.line_at(place.span().start));
            Ok(group)
        };
        // Each system copies the common lists, so their number is limited before they are read.
        let values: usize = common.entries.iter().map(|entry| entry.values.len()).sum();
        if tables.len() > MAX_SYSTEMS || values > 2 * MAX_SYSTEMS {
            return Err(too_many_systems());
        }
        tables.iter().map(system).collect()
    }

    fn comparisons(&self, value: &Spanned<DeValue>) -> Result<Vec<[Mention; 2]>, SettingsError> {
        let misshapen = |place: &Spanned<DeValue>| self.fault(place, HOW_TO_COMPARE);
        let mention = |name: &str, offset| Mention {
            name: name.to_owned(),
            line: self.line_at(offset),
        };
        let table = value.get_ref().as_table().filter(|all| !all.is_empty());
        let mut pairs = Vec::new();
        for (first, others) in table.ok_or_else(|| misshapen(value))? {
            let first = mention(first.get_ref(), first.span().start);
            let others = match others.get_ref().as_array() {
                Some(list) if !list.is_empty() => list.as_ref(),
                _ => std::slice::from_ref(others),
            };
            for other in others {
                let name = other.get_ref().as_str().ok_or_else(|| misshapen(other))?;
                pairs.push([first.clone(), mention(name, other.span().start)]);
            }
        }
        Ok(pairs)
    }

    /// Lays a table over `group`. The keys in `others` are left to the caller.
    fn group(
        &self,
        table: &DeTable,
        mut group: Group,
        others: &[&str],
    ) -> Result<Group, SettingsError> {
        for (place, value) in table {
            match place.get_ref().as_ref() {
                "runs" => group.runs = self.runs(value)?,
                key if others.contains(&key) => {}
                "title" => {
                    return Err(self.fault(place, "`title` belongs above the first `[[system]]`"));
                }
                "compare" => return Err(self.fault(place, HOW_TO_COMPARE)),
                "name" => {
                    let message = "`name` belongs in a `[[system]]`; the study has a `title`";
                    return Err(self.fault(place, message));
                }
                key => {
                    let entry = self.entry(key, value)?;
                    match group.entries.iter_mut().find(|old| old.key == key) {
                        Some(old) => *old = entry,
                        None => group.entries.push(entry),
                    }
                }
            }
        }
        Ok(group)
    }

    fn entry(&self, key: &str, value: &Spanned<DeValue>) -> Result<Entry, SettingsError> {
        let one = |value: &Spanned<DeValue>, listed: bool| {
            if value.get_ref().is_table() {
                let message = format!("`{key}` takes a value or a list of values, not a table");
                return Err(self.fault(value, message));
            }
            let parsed = self.text[value.span()].parse();
            Ok(Value {
                value: parsed.map_err(|it: toml::de::Error| self.fault(value, it.message()))?,
                line: self.line_at(value.span().start),
                label: listed.then(|| label(key, value.get_ref())),
            })
        };
        let values = match value.get_ref().as_array() {
            None => vec![one(value, false)?],
            Some(_) if key == "seed" => {
                let message = "`seed` cannot be a list; `runs = N` takes N seeds, counted from it";
                return Err(self.fault(value, message));
            }
            Some(list) if list.is_empty() => {
                return Err(self.fault(value, format!("the list of `{key}` is empty")));
            }
            Some(list) => {
                let values = list.iter().map(|value| one(value, true));
                values.collect::<Result<_, _>>()?
            }
        };
        let key = key.to_owned();
        Ok(Entry { key, values })
    }

    fn runs(&self, value: &Spanned<DeValue>) -> Result<usize, SettingsError> {
        let number = value.get_ref().as_integer();
        number
            .and_then(|number| usize::from_str_radix(number.as_str(), number.radix()).ok())
            .filter(|runs| (1..=MAX_RUNS).contains(runs))
            .ok_or_else(|| {
                let message =
                    format!("`runs` must be one whole number from 1 to {MAX_RUNS}, unquoted");
                self.fault(value, message)
            })
    }

    fn text(&self, key: &str, value: &Spanned<DeValue>) -> Result<String, SettingsError> {
        let text = value.get_ref().as_str().map(str::to_owned);
        text.ok_or_else(|| self.fault(value, format!("`{key}` must be text in quotes")))
    }

    fn fault<T>(&self, place: &Spanned<T>, message: impl Into<String>) -> SettingsError {
        fault(Some(self.line_at(place.span().start)), message)
    }

    fn line_at(&self, offset: usize) -> usize {
        1 + self.line_ends.partition_point(|&end| end < offset)
    }
}
