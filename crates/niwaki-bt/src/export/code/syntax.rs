//! Spells functions in each language.
//!
//! The generator writes lines of a neutral form: `if …`, `while …`, `end`, `return …`, `# comment`, an
//! assignment or a call. In them `$name` is a field, `@name(` calls a private method and `^name(` one of
//! the host's, `%name` is a constant, and the operators are C's. String literals escape all those signs.

use std::fmt::Write;

use heck::{ToLowerCamelCase, ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

const WIDTH: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Language {
    Python,
    JavaScript,
    C,
    CSharp,
    GdScript,
}

use Language::{C, CSharp, GdScript, JavaScript, Python};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Type {
    Void,
    Bool,
    Int,
    Number,
    Status,
    Measures,
    Message,
    /// Whole numbers, by place.
    Memory,
}

/// Who calls a method, and who writes it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Access {
    Public,
    Private,
    Host,
}

#[derive(Debug, Clone)]
pub(super) struct Function {
    pub name: String,
    pub access: Access,
    pub comment: String,
    pub parameters: Vec<(Type, String)>,
    pub result: Type,
    pub body: Vec<String>,
}

impl Function {
    pub fn new(
        access: Access,
        name: &str,
        parameters: &[(Type, &str)],
        result: Type,
        comment: &str,
    ) -> Self {
        Self {
            name: name.to_owned(),
            access,
            comment: comment.to_owned(),
            parameters: parameters
                .iter()
                .map(|&(kind, name)| (kind, name.to_owned()))
                .collect(),
            result,
            body: Vec::new(),
        }
    }

    /// With a body whose lines are separated by `;`.
    pub fn doing(mut self, lines: &str) -> Self {
        self.body.extend(
            lines
                .split(';')
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(str::to_owned),
        );
        self
    }
}

/// A language, and the name of the class.
pub(super) struct Syntax {
    pub language: Language,
    pub class: String,
}

impl Syntax {
    fn has_braces(&self) -> bool {
        !matches!(self.language, Python | GdScript)
    }

    fn indent(&self, depth: usize) -> String {
        match self.language {
            Python | CSharp => "    ".repeat(depth + 1),
            JavaScript => "  ".repeat(depth + 1),
            C => "    ".repeat(depth),
            GdScript => "\t".repeat(depth),
        }
    }

    pub fn type_name(&self, kind: Type) -> String {
        let name = match (kind, self.language) {
            (Type::Status | Type::Measures | Type::Message, C) => {
                return format!("{}{kind:?}", self.class);
            }
            (Type::Status | Type::Measures | Type::Message, _) => return format!("{kind:?}"),
            (Type::Void, Python) => "None",
            (Type::Void, _) => "void",
            (Type::Bool, _) => "bool",
            (Type::Int, _) => "int",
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
            (Python | GdScript, Access::Private) => format!("_{name}"),
            (Python | GdScript, _) => name.to_owned(),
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
            Python | C | GdScript => name.to_owned(),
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
    pub fn measure(&self, name: &str, member: &str) -> String {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && name.starts_with(|c: char| c.is_ascii_alphabetic());
        match self.language {
            JavaScript if is_plain => format!("m.{name}"),
            Python | JavaScript | GdScript => format!("m[{}]", self.string(name)),
            C => format!("m->{member}"),
            CSharp => format!("m.{}", self.member(member)),
        }
    }

    /// A measure that is true or false, as 1 or 0.
    pub fn as_number(&self, flag: &str) -> String {
        match self.language {
            Python | C => flag.to_owned(),
            JavaScript => format!("Number({flag})"),
            CSharp => format!("({flag} ? 1.0 : 0.0)"),
            GdScript => format!("float({flag})"),
        }
    }

    /// A number without its fraction.
    pub fn truncated(&self, number: &str) -> String {
        match self.language {
            Python | GdScript => format!("float(int({number}))"),
            JavaScript => format!("Math.trunc({number})"),
            C => format!("(double)(long long)({number})"),
            CSharp => format!("System.Math.Truncate({number})"),
        }
    }

    /// A message of the protocol. In C it has room for `most` numbers.
    pub fn message(&self, action: &str, numbers: &[String], most: usize) -> String {
        let (action, list) = (self.string(action), numbers.join(", "));
        match (self.language, numbers.len()) {
            (JavaScript, 0) => format!("{{ action: {action} }}"),
            (JavaScript, _) => format!("{{ action: {action}, numbers: [{list}] }}"),
            (Python | GdScript, 0) => format!(r#"{{"action": {action}}}"#),
            (Python | GdScript, _) => format!(r#"{{"action": {action}, "numbers": [{list}]}}"#),
            (CSharp, 0) => format!("new Message({action})"),
            (CSharp, _) => format!("new Message({action}, {list})"),
            (C, count) => {
                let padded = numbers
                    .iter()
                    .map(String::as_str)
                    .chain(std::iter::repeat("0.0"));
                let list: String = padded
                    .take(most)
                    .flat_map(|number| [", ", number])
                    .collect();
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

    fn field(&self, name: &str) -> String {
        match self.language {
            Python => format!("self._{name}"),
            JavaScript => format!("this.#{name}"),
            C => format!("self->{name}"),
            CSharp | GdScript => format!("_{name}"),
        }
    }

    fn constant(&self, name: &str) -> String {
        match (name, self.language) {
            ("true" | "false", Python) => name.to_upper_camel_case(),
            ("true" | "false", _) => name.to_owned(),
            (_, C) => format!(
                "{}_{}",
                self.class.to_shouty_snake_case(),
                name.to_uppercase()
            ),
            ("fallbacks", CSharp) => "Fallbacks".to_owned(),
            ("fallbacks", _) => "FALLBACKS".to_owned(),
            (_, CSharp) => format!("Status.{}", name.to_upper_camel_case()),
            _ => format!("Status.{}", name.to_uppercase()),
        }
    }

    /// The start of a call, up to its first argument.
    fn call(&self, access: Access, name: &str, has_arguments: bool) -> String {
        let (name, comma) = (
            self.method(access, name),
            if has_arguments { ", " } else { "" },
        );
        match (self.language, access) {
            (Python, _) => format!("self.{name}("),
            (JavaScript, _) => format!("this.{name}("),
            (C, Access::Host) => format!("{name}(self->host{comma}"),
            (C, _) => format!("{name}(self{comma}"),
            (CSharp | GdScript, _) => format!("{name}("),
        }
    }

    /// A neutral expression or assignment in this language.
    pub fn spell(&self, neutral: &str) -> String {
        let operators: &[_] = match self.language {
            Python | GdScript => &[("&&", "and"), ("||", "or"), ("!=", "!="), ("!", "not ")],
            JavaScript => &[("==", "==="), ("!=", "!==")],
            C | CSharp => &[],
        };
        let (mut out, mut rest) = (String::new(), neutral);
        while let Some(sign) = rest.chars().next() {
            if let Some((from, to)) = operators.iter().find(|(from, _)| rest.starts_with(from)) {
                (out, rest) = (out + to, &rest[from.len()..]);
                continue;
            }
            rest = &rest[sign.len_utf8()..];
            if !"$%@^".contains(sign) {
                out.push(sign);
                continue;
            }
            let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            let (name, after) = rest.split_at(length.unwrap_or(rest.len()));
            let access = if sign == '^' {
                Access::Host
            } else {
                Access::Private
            };
            (out, rest) = match sign {
                '$' => (out + &self.field(name), after),
                '%' => (out + &self.constant(name), after),
                _ => (
                    out + &self.call(access, name, !after.starts_with("()")),
                    &after[1..],
                ),
            };
        }
        out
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
                (Python, _) => format!("{name}: {type_name}"),
                (JavaScript | GdScript, _) => name,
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
            .chain(function.parameters.iter().map(parameter));
        let list = all.collect::<Vec<_>>().join(", ");
        match (self.language, function.access) {
            (Python, _) => format!("def {name}({list}) -> {result}"),
            (JavaScript, _) => format!("{name}({list})"),
            (GdScript, _) => format!("func {name}({list})"),
            (C, Access::Host) => format!("{result} {name}({list})"),
            (C, _) => format!("static inline {result} {name}({list})"),
            (CSharp, Access::Public) => format!("public {result} {name}({list})"),
            (CSharp, Access::Private) => format!("private {result} {name}({list})"),
            (CSharp, Access::Host) => format!("protected abstract {result} {name}({list})"),
        }
    }

    /// A whole function, with its comment.
    pub fn function(&self, function: &Function) -> String {
        let mut lines = Vec::new();
        if !function.comment.is_empty() {
            self.statement(&mut lines, 0, &format!("# {}", function.comment));
        }
        self.open(&mut lines, 0, self.signature(function));
        let start = lines.len();
        let declaration = match self.language {
            Python => String::new(),
            JavaScript => "let ".to_owned(),
            GdScript => "var ".to_owned(),
            C | CSharp => self.type_name(Type::Status) + " ",
        };
        let (mut depth, mut is_declared) = (1, self.language == Python);
        for line in &function.body {
            let mut line = line.clone();
            if line.starts_with("status = ") && !std::mem::replace(&mut is_declared, true) {
                match depth {
                    1 => line.insert_str(0, &declaration),
                    _ => lines.insert(start, self.ended(1, &format!("{declaration}status"))),
                }
            }
            depth = self.statement(&mut lines, depth, &line);
        }
        if self.language == C {
            let words = lines[start..].join(" ");
            let words: Vec<_> = words
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .collect();
            let names = function
                .parameters
                .iter()
                .map(|(_, name)| name.as_str())
                .chain(["self"]);
            let unused = names
                .filter(|name| !words.contains(name))
                .map(|name| self.ended(1, &format!("(void){name}")));
            let unused: Vec<_> = unused.collect();
            lines.splice(start..start, unused);
        }
        if function.body.is_empty() && !self.has_braces() {
            lines.push(self.indent(1) + "pass");
        }
        self.statement(&mut lines, 1, "end");
        lines.join("\n")
    }

    fn ended(&self, depth: usize, statement: &str) -> String {
        format!(
            "{}{statement}{}",
            self.indent(depth),
            if self.has_braces() { ";" } else { "" }
        )
    }

    fn open(&self, lines: &mut Vec<String>, depth: usize, head: String) {
        let indent = self.indent(depth);
        match self.language {
            Python | GdScript => lines.push(format!("{indent}{head}:")),
            JavaScript | C => lines.push(format!("{indent}{head} {{")),
            CSharp => lines.extend([format!("{indent}{head}"), format!("{indent}{{")]),
        }
    }

    /// Writes a neutral line, and returns the depth of the next.
    fn statement(&self, lines: &mut Vec<String>, depth: usize, line: &str) -> usize {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("#", text) => lines.push(format!(
                "{}{} {text}",
                self.indent(depth),
                if self.has_braces() { "//" } else { "#" }
            )),
            ("end", _) => {
                lines.extend(self.has_braces().then(|| self.indent(depth - 1) + "}"));
                return depth - 1;
            }
            (keyword @ ("if" | "while"), condition) => {
                let condition = self.spell(condition);
                let head = self.wrapped(depth, &format!("{keyword} ({condition})"));
                let is_bare = !self.has_braces() && !head.contains('\n');
                self.open(
                    lines,
                    depth,
                    if is_bare {
                        format!("{keyword} {condition}")
                    } else {
                        head
                    },
                );
                return depth + 1;
            }
            ("return", value)
                if self.language == Python && value.contains("m[") && !value.starts_with('@') =>
            {
                lines.push(self.ended(
                    depth,
                    &self.wrapped(depth, &format!("return bool({})", self.spell(value))),
                ));
            }
            ("return", value)
                if !self.has_braces() && !value.starts_with('@') && value.len() > WIDTH / 2 =>
            {
                lines.push(self.ended(
                    depth,
                    &self.wrapped(depth, &format!("return ({})", self.spell(value))),
                ));
            }
            _ => lines.push(self.ended(depth, &self.wrapped(depth, &self.spell(line)))),
        }
        depth
    }

    /// Breaks a long line before operators. Without braces, that takes an open parenthesis.
    fn wrapped(&self, depth: usize, line: &str) -> String {
        let mut pieces = vec![String::new()];
        let (mut open, mut is_quoted) = (0, false);
        for word in line.split(' ') {
            let is_operator = ["&&", "||", "and", "or", "+", "-"].contains(&word);
            if is_operator && !is_quoted && (open > 0 || self.has_braces()) {
                pieces.push(String::new());
            }
            *pieces.last_mut().expect("there is one") += &format!(" {word}");
            open += word.matches('(').count() as isize - word.matches(')').count() as isize;
            is_quoted ^= word.matches('"').count() % 2 == 1;
        }
        let (mut out, mut column) = (String::new(), 4 * depth + 6);
        for piece in pieces {
            if column + piece.len() > WIDTH && !out.is_empty() {
                out += &format!("\n{}{}", self.indent(depth + 2), piece.trim_start());
                column = 4 * depth + 14;
            } else {
                out += &piece;
            }
            column += piece.len();
        }
        out.trim_start().to_owned()
    }
}
