//! Lays functions out as lines: indentation, blocks, declarations and wrapping.

use super::ir::{Access, Function, Statement, Type, Value, uses};
use super::language::Language::{C, CSharp, GdScript, JavaScript, Lua, Python};
use super::language::Printer;

const WIDTH: usize = 100;

/// Whether a statement assigns the local variable `status`, at any depth.
fn sets_status(statement: &Statement) -> bool {
    match statement {
        Statement::Assign(target, _) => target.reads("status"),
        Statement::If(_, body) | Statement::While(_, body) => body.iter().any(sets_status),
        _ => false,
    }
}

impl Printer {
    fn has_braces(&self) -> bool {
        !matches!(self.language, Python | GdScript | Lua)
    }

    /// What stands before the name of a new local variable.
    fn declaration(&self, kind: Type) -> String {
        match self.language {
            Python => String::new(),
            JavaScript => "let ".to_owned(),
            GdScript => "var ".to_owned(),
            Lua => "local ".to_owned(),
            C | CSharp => self.type_name(kind) + " ",
        }
    }

    fn indent(&self, depth: usize) -> String {
        match self.language {
            Python | CSharp => "    ".repeat(depth + 1),
            JavaScript => "  ".repeat(depth + 1),
            C => "    ".repeat(depth),
            Lua => "  ".repeat(depth),
            GdScript => "\t".repeat(depth),
        }
    }

    /// A whole function, with its comment.
    pub fn function(&self, function: &Function) -> String {
        let mut lines = Vec::new();
        if !function.comment.is_empty() {
            lines.push(self.comment(0, &function.comment));
        }
        self.open(&mut lines, 0, self.signature(function));
        if self.language == C {
            let unused = unused_parameters(function).into_iter();
            lines.extend(unused.map(|name| self.ended(1, &format!("(void){name}"))));
        }
        let declaration = self.declaration(Type::Status);
        if self.language == Lua && uses(&function.body, &|value| value.reads("episode_seed")) {
            lines.push(self.ended(1, "episode_seed = episode_seed or 0"));
        }
        // `status` is declared where it is first set, unless that is inside a block.
        let first = function.body.iter().position(sets_status);
        let inline = first.filter(|&index| matches!(function.body[index], Statement::Assign(..)));
        if first != inline && self.language != Python {
            lines.push(self.ended(1, &format!("{declaration}status")));
        }
        for (index, statement) in function.body.iter().enumerate() {
            let prefix = if inline == Some(index) {
                &declaration
            } else {
                ""
            };
            self.statement(&mut lines, 1, prefix, statement);
        }
        if function.body.is_empty() && matches!(self.language, Python | GdScript) {
            lines.push(self.indent(1) + "pass");
        }
        self.close(&mut lines, 0);
        lines.join("\n")
    }

    fn comment(&self, depth: usize, text: &str) -> String {
        let sign = match self.language {
            Python | GdScript => "#",
            Lua => "--",
            JavaScript | C | CSharp => "//",
        };
        format!("{}{sign} {text}", self.indent(depth))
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
            Lua => lines.push(format!("{indent}{head}")),
            CSharp => lines.extend([format!("{indent}{head}"), format!("{indent}{{")]),
        }
    }

    fn close(&self, lines: &mut Vec<String>, depth: usize) {
        lines.extend(self.has_braces().then(|| self.indent(depth) + "}"));
        lines.extend((self.language == Lua).then(|| self.indent(depth) + "end"));
    }

    fn statement(
        &self,
        lines: &mut Vec<String>,
        depth: usize,
        prefix: &str,
        statement: &Statement,
    ) {
        let text = match statement {
            Statement::Comment(text) => return lines.push(self.comment(depth, text)),
            Statement::If(condition, body) => {
                return self.block(lines, depth, "if", condition, body);
            }
            Statement::While(condition, body) => {
                return self.block(lines, depth, "while", condition, body);
            }
            Statement::Assign(target, value) => {
                format!("{prefix}{} = {}", self.value(target), self.value(value))
            }
            Statement::Let(kind, name, value) => {
                format!(
                    "{}{} = {}",
                    self.declaration(*kind),
                    self.variable(name),
                    self.value(value)
                )
            }
            Statement::Increment(target) if self.language == Lua => {
                format!("{0} = {0} + 1", self.value(target))
            }
            Statement::Increment(target) => format!("{} += 1", self.value(target)),
            Statement::Run(call) => self.value(call),
            Statement::Return(None) => "return".to_owned(),
            Statement::Return(Some(value)) => format!("return {}", self.returned(value)),
        };
        lines.push(self.ended(depth, &self.wrapped(depth, &text)));
    }

    /// A value after `return`: typed as `bool` for Python, and in parentheses if it may need wrapping.
    fn returned(&self, value: &Value) -> String {
        let text = self.value(value);
        match value {
            Value::Call(Access::Private, ..) => text,
            _ if self.language == Python && value.any(&|it| matches!(it, Value::Measure(..))) => {
                format!("bool({text})")
            }
            _ if !self.has_braces() && text.len() > WIDTH / 2 => format!("({text})"),
            _ => text,
        }
    }

    fn block(
        &self,
        lines: &mut Vec<String>,
        depth: usize,
        keyword: &str,
        condition: &Value,
        body: &[Statement],
    ) {
        let condition = self.value(condition);
        let mut head = self.wrapped(depth, &format!("{keyword} ({condition})"));
        if !self.has_braces() && !head.contains('\n') {
            head = format!("{keyword} {condition}");
        }
        if self.language == Lua {
            head += if keyword == "if" { " then" } else { " do" };
        }
        self.open(lines, depth, head);
        for statement in body {
            self.statement(lines, depth + 1, "", statement);
        }
        self.close(lines, depth);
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

/// The parameters, `self` among them, that a C compiler would warn of.
fn unused_parameters(function: &Function) -> Vec<&str> {
    let parameters = function
        .parameters
        .iter()
        .filter(|(kind, _)| *kind != Type::Seed);
    let names = parameters.map(|(_, name)| name.as_str());
    let mut unused: Vec<_> = names
        .filter(|name| !uses(&function.body, &|value| value.reads(name)))
        .collect();
    if !uses(&function.body, &|it| {
        matches!(
            it,
            Value::Field(_)
                | Value::Call(..)
                | Value::State(_)
                | Value::Entry(..)
                | Value::Store(..)
                | Value::Clear(_)
                | Value::Can(_)
        )
    }) {
        unused.push("self");
    }
    unused
}
