//! How each language spells types, names and values.

use std::fmt::Write;

use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

use super::ir::{Access, Function, Operator, Status, Type, Value, uses};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Language {
    Python,
    JavaScript,
    C,
    CSharp,
    GdScript,
    Lua,
}

use Language::{C, CSharp, GdScript, JavaScript, Lua, Python};

/// Writes the intermediate representation in one language.
pub(super) struct Printer {
    pub language: Language,
    /// The name of the generated class.
    pub class: String,
    /// The expression that holds the measures.
    pub measures: &'static str,
    /// How many numbers a message has room for, in C.
    pub most_numbers: usize,
}

/// A number as every language reads it.
pub(super) fn number(value: f64) -> String {
    let value = if value.is_nan() {
        0.0
    } else {
        value.clamp(f64::MIN, f64::MAX)
    };
    let text = format!("{value:?}");
    if text.contains('.') {
        text
    } else {
        text.replace('e', ".0e")
    }
}

impl Printer {
    pub fn type_name(&self, kind: Type) -> String {
        let name = match (kind, self.language) {
            (Type::Status | Type::Measures | Type::Message, C) => {
                return format!("{}{kind:?}", self.class);
            }
            (Type::Status | Type::Measures | Type::Message, _) => return format!("{kind:?}"),
            (Type::Object, _) => "Any",
            (Type::Void, Python) => "None",
            (Type::Void, _) => "void",
            (Type::Bool, _) => "bool",
            (Type::Long | Type::Seed, CSharp) => "long",
            (Type::Long | Type::Seed, C) => "long long",
            (Type::Int | Type::Long | Type::Seed, _) => "int",
            (Type::Text, Python) => "str",
            (Type::Text, C) => "const char *",
            (Type::Text, _) => "string",
            (Type::Number, Python | GdScript) => "float",
            (Type::Number, _) => "double",
            (Type::Memory, Python) => "dict[int, int]",
            (Type::Memory, CSharp) => "long[]",
            (Type::Memory, _) => "long long",
        };
        name.to_owned()
    }

    pub fn method(&self, access: Access, name: &str) -> String {
        match (self.language, access) {
            (Python | GdScript | Lua, Access::Private) => format!("_{name}"),
            (Python | GdScript | Lua, _) => name.to_owned(),
            (JavaScript, Access::Private) => format!("#{}", name.to_lower_camel_case()),
            (JavaScript, _) => name.to_lower_camel_case(),
            (C, _) => format!("{}_{name}", self.class.to_snake_case()),
            (CSharp, _) => name.to_upper_camel_case(),
        }
    }

    /// A parameter's name, from snake case.
    pub fn variable(&self, name: &str) -> String {
        match self.language {
            JavaScript | CSharp => name.to_lower_camel_case(),
            Python | C | GdScript | Lua => name.to_owned(),
        }
    }

    /// The name of a measure's field, in the languages that have a struct of them.
    pub fn member(&self, name: &str) -> String {
        match self.language {
            CSharp => name.to_upper_camel_case(),
            _ => name.to_owned(),
        }
    }

    /// Reads the measure `name`, whose identifier is `member`.
    fn measure(&self, name: &str, member: &str) -> String {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && name.starts_with(|c: char| c.is_ascii_alphabetic());
        match self.language {
            JavaScript if is_plain => format!("m.{name}"),
            Python | JavaScript | GdScript | Lua => {
                format!("{}[{}]", self.measures, self.string(name))
            }
            C => format!("m->{member}"),
            CSharp => format!("m.{}", self.member(member)),
        }
    }

    /// A measure that is true or false, as 1 or 0.
    fn as_number(&self, flag: &str) -> String {
        match self.language {
            C => flag.to_owned(),
            Python | GdScript => format!("(1.0 if {flag} else 0.0)"),
            JavaScript | CSharp => format!("({flag} ? 1.0 : 0.0)"),
            Lua => format!("({flag} and 1.0 or 0.0)"),
        }
    }

    /// A number without its fraction.
    fn truncated(&self, number: &str) -> String {
        match self.language {
            Python | GdScript => format!("(int({number}) + 0.0)"),
            JavaScript => format!("Math.trunc({number})"),
            C => format!("(double)(long long)({number})"),
            Lua => format!("(math.modf({number}))"),
            CSharp => format!("System.Math.Truncate({number})"),
        }
    }

    pub(super) fn integer(&self, whole: &Value) -> String {
        let number = self.value(whole);
        match (whole, self.language) {
            (Value::Number(constant), _) => (*constant as i64).to_string(),
            (_, Python | GdScript) => format!("int({number})"),
            (_, Lua) => format!("math.floor({number})"),
            (_, JavaScript | C | CSharp) => number,
        }
    }

    /// A message of the protocol. In C its numbers are padded.
    fn message(&self, action: &str, names: &[String], numbers: &[String]) -> String {
        let action = self.string(action);
        let names: Vec<_> = names.iter().map(|name| self.string(name)).collect();
        let entry = |(name, number): (&String, _)| match self.language {
            Lua => format!("[{name}] = {number}"),
            // Without brackets, this key would set the object's prototype.
            JavaScript if name == r#""__proto__""# => format!("[{name}]: {number}"),
            _ => format!("{name}: {number}"),
        };
        let entries: Vec<_> = names.iter().zip(numbers).map(entry).collect();
        let collection = format!("{{{}}}", entries.join(", "));
        match (self.language, numbers.len()) {
            (JavaScript, 0) => format!("{{ action: {action} }}"),
            (JavaScript, _) => format!("{{ action: {action}, numbers: {collection} }}"),
            (Python | GdScript, 0) => format!(r#"{{"action": {action}}}"#),
            (Python | GdScript, _) => format!(r#"{{"action": {action}, "numbers": {collection}}}"#),
            (Lua, 0) => format!("{{ action = {action} }}"),
            (Lua, _) => format!("{{ action = {action}, numbers = {collection} }}"),
            (CSharp, _) => {
                let names = format!("new string[] {{{}}}", names.join(", "));
                let all = [action, names].into_iter().chain(numbers.to_vec());
                format!("new Message({})", all.collect::<Vec<_>>().join(", "))
            }
            (C, count) => {
                let padded = |index: usize| {
                    let number = numbers.get(index).map_or("0.0", String::as_str);
                    let name = names.get(index).map_or("NULL", String::as_str);
                    format!(", {name}, {number}")
                };
                let list: String = (0..self.most_numbers.max(count)).map(padded).collect();
                format!(
                    "{}({action}, {count}{list})",
                    self.method(Access::Private, "message")
                )
            }
        }
    }

    /// A string literal, in which everything but plain letters, digits and a few signs is escaped.
    pub fn string(&self, text: &str) -> String {
        let mut out = String::from('"');
        for c in text.chars() {
            let _ = match (self.language, u32::from(c)) {
                _ if c.is_ascii_alphanumeric() || " _.".contains(c) => write!(out, "{c}"),
                (C, _) => c
                    .encode_utf8(&mut [0; 4])
                    .bytes()
                    .try_for_each(|byte| write!(out, "\\{byte:03o}")),
                (Lua, _) => c
                    .encode_utf8(&mut [0; 4])
                    .bytes()
                    .try_for_each(|byte| write!(out, "\\{byte:03}")),
                // Godot 3 and 4 have no escape in common for these.
                (GdScript, 0x10000..) => write!(out, "{c}"),
                (Python, code @ 0x10000..) => write!(out, "\\U{code:08x}"),
                _ => c
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .try_for_each(|unit| write!(out, "\\u{unit:04x}")),
            };
        }
        out + "\""
    }

    pub(super) fn field(&self, name: &str) -> String {
        match self.language {
            Python | Lua => format!("self._{name}"),
            JavaScript => format!("this.#{name}"),
            C => format!("self->{name}"),
            CSharp | GdScript => format!("_{name}"),
        }
    }

    fn status(&self, status: Status) -> String {
        let name = format!("{status:?}");
        match self.language {
            C => format!("{} {name}", self.class).to_shouty_snake_case(),
            CSharp => format!("Status.{name}"),
            _ => format!("Status.{}", name.to_uppercase()),
        }
    }

    fn call(&self, access: Access, name: &str, mut arguments: Vec<String>) -> String {
        let receiver = match self.language {
            Python => "self.",
            JavaScript => "this.",
            Lua => "self:",
            C | CSharp | GdScript => "",
        };
        if self.language == C {
            let first = if access == Access::Host {
                "self->host"
            } else {
                "self"
            };
            arguments.insert(0, first.to_owned());
        }
        let name = self.method(access, name);
        format!("{receiver}{name}({})", arguments.join(", "))
    }

    fn operator(&self, operator: Operator) -> &'static str {
        match (operator, self.language) {
            (Operator::Equal, JavaScript) => "===",
            (Operator::Equal, _) => "==",
            (Operator::NotEqual, JavaScript) => "!==",
            (Operator::NotEqual, Lua) => "~=",
            (Operator::NotEqual, _) => "!=",
            (Operator::Less, _) => "<",
            (Operator::AtMost, _) => "<=",
            (Operator::Greater, _) => ">",
            (Operator::Plus, _) => "+",
            (Operator::Minus, _) => "-",
            (Operator::Times, _) => "*",
            (Operator::Modulo, _) => "%",
            (Operator::AtLeast, _) => ">=",
        }
    }

    pub fn value(&self, value: &Value) -> String {
        let list = |values: &[Value]| values.iter().map(|it| self.value(it)).collect::<Vec<_>>();
        let [and, or, not] = match self.language {
            Python | GdScript | Lua => [" and ", " or ", "not "],
            JavaScript | C | CSharp => [" && ", " || ", "!"],
        };
        let operand = |value: &Value| match value {
            Value::All(_) | Value::Any(_) => format!("({})", self.value(value)),
            _ => self.value(value),
        };
        let joined = |values: &[Value], by| values.iter().map(operand).collect::<Vec<_>>().join(by);
        match value {
            Value::Bool(truth) if self.language == Python => {
                truth.to_string().to_upper_camel_case()
            }
            Value::Bool(truth) => truth.to_string(),
            Value::Int(value) => value.to_string(),
            Value::Number(value) => number(*value),
            Value::Text(text) => self.string(text),
            Value::ActionOf(message) => match self.language {
                Python | GdScript => format!(r#"{}["action"]"#, self.value(message)),
                _ => format!("{}.{}", self.value(message), self.member("action")),
            },
            Value::SameText(left, right) if self.language == C => {
                format!("strcmp({}, {}) == 0", self.value(left), self.value(right))
            }
            Value::SameText(left, right) => {
                self.value(&Value::Binary(left.clone(), Operator::Equal, right.clone()))
            }
            Value::OnHalt(action) if self.language == C => {
                format!(
                    "if (self->on_halt) self->on_halt(self->host, {})",
                    self.value(action)
                )
            }
            Value::OnHalt(action) => self.call(Access::Host, "on_halt", vec![self.value(action)]),
            Value::Unknown => self.unknown().to_owned(),
            Value::State(name) => self.field(name),
            Value::Entry(table, key) => self.entry(table, key),
            Value::Store(table, key, value) => self.store(table, key, value),
            Value::Clear(table) => self.clear(table),
            Value::Floor(number) => self.math("floor", number),
            Value::Root(number) => self.math("sqrt", number),
            Value::Place(both) => self.place(&both[0], &both[1]),
            Value::HasText(category) => self.has_text(category),
            Value::Can(action) => {
                self.call(Access::Private, "is_allowed", vec![self.value(action)])
            }
            Value::Status(status) => self.status(*status),
            Value::Variable(name) => self.variable(name),
            Value::Field(field) => self.field(&field.name()),
            Value::Measure(name, member) => self.measure(name, member),
            // In Lua, 0 counts as true.
            Value::Flag(flag) if self.language == Lua => format!("is_true({})", self.value(flag)),
            Value::Flag(flag) => self.value(flag),
            Value::Integer(number) => self.integer(number),
            Value::FlagAsNumber(flag) => self.as_number(&self.value(flag)),
            Value::Index(array, index) => format!("{}[{}]", self.value(array), self.value(index)),
            Value::Call(access, name, arguments) => self.call(*access, name, list(arguments)),
            Value::Message(action, names, numbers) => self.message(action, names, &list(numbers)),
            Value::Truncated(number) => self.truncated(&self.value(number)),
            Value::Negative(sum)
                if matches!(**sum, Value::Binary(_, Operator::Plus | Operator::Minus, _)) =>
            {
                format!("-({})", self.value(sum))
            }
            Value::Negative(number) => format!("-{}", self.value(number)),
            Value::Not(value) if matches!(**value, Value::Binary(..) | Value::SameText(..)) => {
                format!("{not}({})", self.value(value))
            }
            Value::Not(value) => format!("{not}{}", operand(value)),
            Value::Binary(left, operator, right) => {
                let is_product = matches!(operator, Operator::Times | Operator::Modulo);
                let is_sum = matches!(operator, Operator::Plus | Operator::Minus);
                let side = |value: &Value, groups_sums: bool| match value {
                    Value::Binary(_, Operator::Plus | Operator::Minus, _) if groups_sums => {
                        format!("({})", self.value(value))
                    }
                    _ => self.value(value),
                };
                let (left, right) = (side(left, is_product), side(right, is_product || is_sum));
                format!("{left} {} {right}", self.operator(*operator))
            }
            Value::All(values) => joined(values, and),
            Value::Any(values) => joined(values, or),
        }
    }

    /// C has no default values, so there a function takes a seed only if it uses it.
    pub fn parameters<'f>(
        &self,
        function: &'f Function,
    ) -> impl Iterator<Item = &'f (Type, String)> {
        let has_seed =
            self.language != C || uses(&function.body, &|value| value.reads("episode_seed"));
        let all = function.parameters.iter();
        all.filter(move |(kind, _)| has_seed || *kind != Type::Seed)
    }

    /// A function's first line, without its `{` or `:`.
    pub fn signature(&self, function: &Function) -> String {
        let (name, result) = (
            self.method(function.access, &function.name),
            self.type_name(function.result),
        );
        let parameter = |(kind, name): &(Type, String)| {
            let (name, type_name) = (self.variable(name), self.type_name(*kind));
            match (self.language, kind) {
                (Python, Type::Seed) => format!("{name}: {type_name} = 0"),
                (JavaScript | GdScript, Type::Seed) => format!("{name} = 0"),
                (CSharp, Type::Seed) => format!("{type_name} {name} = 0"),
                (Python, _) => format!("{name}: {type_name}"),
                (JavaScript | GdScript | Lua, _) => name,
                (C, Type::Measures) => format!("const {type_name} *{name}"),
                (C | CSharp, _) => format!("{type_name} {name}"),
            }
        };
        let receiver = match (self.language, function.access) {
            (Python, _) => Some("self".to_owned()),
            (C, Access::Host) => Some("void *host".to_owned()),
            (C, _) => Some(format!("{} *self", self.class)),
            _ => None,
        };
        let all = receiver
            .into_iter()
            .chain(self.parameters(function).map(parameter));
        let list = all.collect::<Vec<_>>().join(", ");
        match (self.language, function.access) {
            (Python, _) => format!("def {name}({list}) -> {result}"),
            (JavaScript, _) => format!("{name}({list})"),
            (Lua, _) => format!("function {}:{name}({list})", self.class),
            (GdScript, _) => format!("func {name}({list})"),
            (C, Access::Host) => format!("{result} {name}({list})"),
            (C, _) => format!("static inline {result} {name}({list})"),
            (CSharp, Access::Public) => format!("public {result} {name}({list})"),
            (CSharp, Access::Private) => format!("private {result} {name}({list})"),
            (CSharp, Access::Host) => format!("protected abstract {result} {name}({list})"),
        }
    }
}
