//! How each language spells the tables and the mathematics that perception needs.

use super::ir::{Access, Value};
use super::language::Language::{C, CSharp, GdScript, JavaScript, Lua, Python};
use super::language::Printer;

impl Printer {
    pub(super) fn entry(&self, table: &str, key: &Value) -> String {
        let (table, key) = (self.field(table), self.value(key));
        match self.language {
            Python => format!("{table}.get({key}, 0.0)"),
            GdScript => format!("{table}.get(int({key}), 0.0)"),
            JavaScript => format!("({table}.get({key}) ?? 0)"),
            Lua => format!("({table}[{key}] or 0)"),
            CSharp => format!("ReadEntry({table}, {key})"),
            C => format!(
                "{}(&{table}, {key})",
                self.method(Access::Private, "read_entry")
            ),
        }
    }

    pub(super) fn store(&self, table: &str, key: &Value, value: &Value) -> String {
        let (table, key, value) = (self.field(table), self.value(key), self.value(value));
        match self.language {
            Python | Lua => format!("{table}[{key}] = {value}"),
            GdScript => format!("{table}[int({key})] = {value}"),
            JavaScript => format!("{table}.set({key}, {value})"),
            CSharp => format!("{table}[(long)({key})] = {value}"),
            C => format!(
                "{}(&{table}, {key}, {value})",
                self.method(Access::Private, "write_entry")
            ),
        }
    }

    pub(super) fn clear(&self, table: &str) -> String {
        let table = self.field(table);
        match self.language {
            Python | GdScript | JavaScript => format!("{table}.clear()"),
            Lua => format!("{table} = {{}}"),
            CSharp => format!("{table}.Clear()"),
            C => format!("{}(&{table})", self.method(Access::Private, "clear_table")),
        }
    }

    /// A call of `floor` or `sqrt`.
    pub(super) fn math(&self, function: &str, number: &Value) -> String {
        let function = match self.language {
            Python | Lua => format!("math.{function}"),
            JavaScript => format!("Math.{function}"),
            CSharp => format!("System.Math.{}", self.member(function)),
            GdScript | C => function.to_owned(),
        };
        format!("{function}({})", self.value(number))
    }

    pub(super) fn unknown(&self) -> &'static str {
        match self.language {
            Python => "math.nan",
            JavaScript => "NaN",
            Lua => "(0 / 0)",
            CSharp => "double.NaN",
            GdScript | C => "NAN",
        }
    }

    /// Whether a category has a value.
    pub(super) fn has_text(&self, category: &Value) -> String {
        let text = self.value(category);
        match self.language {
            Python => format!("isinstance({text}, str)"),
            JavaScript => format!("(typeof {text} === \"string\")"),
            Lua => format!("(type({text}) == \"string\")"),
            GdScript => format!("(typeof({text}) == TYPE_STRING)"),
            CSharp => format!("!string.IsNullOrEmpty({text})"),
            C => format!("({text}[0] != 0)"),
        }
    }

    /// A cell of the map, as the thing that an action is given.
    pub(super) fn place(&self, x: &Value, y: &Value) -> String {
        let [x, y] = [x, y].map(|it| self.integer(it));
        match self.language {
            Lua => format!("{{ x = {x}, y = {y} }}"),
            _ => format!(r#"{{"x": {x}, "y": {y}}}"#),
        }
    }
}
