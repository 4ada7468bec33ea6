//! Reads helper functions from text, which is easier to follow than their intermediate representation.
//!
//! The notation is like Python's. A function begins with `public` or `private`. Parameters and locals are
//! numbers unless a type follows. `$name` is a number that the policy keeps, `name[key]` is an entry of a
//! table that it keeps, which is 0 until it is set, and `@3` is the fourth of the texts.

use std::iter::Peekable;

use super::ir::{Access, Function, Operand, Operator, Statement, Type, Value, call, variable};

const VALID: &str = "the templates are valid";

/// The binary operators, from those that bind least.
const RANKS: [&[(&str, Operator)]; 3] = [
    &[
        ("==", Operator::Equal),
        ("!=", Operator::NotEqual),
        ("<", Operator::Less),
        ("<=", Operator::AtMost),
        (">", Operator::Greater),
        (">=", Operator::AtLeast),
    ],
    &[("+", Operator::Plus), ("-", Operator::Minus)],
    &[("*", Operator::Times)],
];

pub(super) fn functions(source: &str, texts: &[String]) -> Vec<Function> {
    let mut lines = source.lines().filter(|it| !it.trim().is_empty()).peekable();
    let (mut all, mut comment) = (Vec::new(), "");
    while let Some(line) = lines.next() {
        if let Some(text) = line.strip_prefix("# ") {
            comment = text;
            continue;
        }
        let (access, rest) = line.trim_end_matches(':').split_once(' ').expect(VALID);
        let (name, rest) = rest.split_once('(').expect(VALID);
        let (list, result) = rest.split_once(')').expect(VALID);
        let parameters = list
            .split(", ")
            .filter(|it| !it.is_empty())
            .map(|it| it.split_once(": ").unwrap_or((it, "number")));
        let parameters = Vec::from_iter(parameters.map(|(name, kind)| (type_of(kind), name)));
        let access = if access == "public" {
            Access::Public
        } else {
            Access::Private
        };
        let function = Function::new(
            access,
            name,
            &parameters,
            type_of(result.trim_start_matches(" -> ")),
            std::mem::take(&mut comment),
        );
        let mut scope = Vec::from_iter(parameters.iter().map(|it| it.1.to_owned()));
        all.push(function.with_body(block(&mut lines, 4, &mut scope, texts)));
    }
    all
}

fn type_of(name: &str) -> Type {
    match name {
        "number" => Type::Number,
        "bool" => Type::Bool,
        "text" => Type::Text,
        "object" => Type::Object,
        _ => Type::Void,
    }
}

/// The lines with this indentation. A local is declared where it is first set, and lasts to the end of that block.
fn block<'a>(
    lines: &mut Peekable<impl Iterator<Item = &'a str>>,
    indent: usize,
    scope: &mut Vec<String>,
    texts: &[String],
) -> Vec<Statement> {
    let (mut body, outer) = (Vec::new(), scope.len());
    let read = |text: &str| {
        let spaced = "()[],".chars().fold(text.to_owned(), |it, sign| {
            it.replace(sign, &format!(" {sign} "))
        });
        Reader {
            words: spaced.split_whitespace().peekable(),
            texts,
        }
        .any()
    };
    while let Some(line) = lines.next_if(|it| it.len() - it.trim_start().len() == indent) {
        let line = line.trim().trim_end_matches(':');
        body.push(match line.split_once(' ').unwrap_or((line, "")) {
            ("#", text) => Statement::Comment(text.to_owned()),
            ("if", test) => Statement::If(read(test), block(lines, indent + 4, scope, texts)),
            ("while", test) => Statement::While(read(test), block(lines, indent + 4, scope, texts)),
            ("return", value) => Statement::Return((!value.is_empty()).then(|| read(value))),
            ("clear", table) => Statement::Run(Value::Clear(table.to_owned())),
            _ => match line
                .split_once(" = ")
                .map(|(target, value)| (read(target), read(value)))
            {
                None => Statement::Run(read(line)),
                Some((Value::Entry(table, key), value)) => {
                    Statement::Run(Value::Store(table, key, value.into()))
                }
                Some((Value::Variable(name), value)) if !scope.contains(&name) => {
                    Statement::Let(Type::Number, scope.push_mut(name).clone(), value)
                }
                Some((target, value)) => target.set(value),
            },
        });
    }
    scope.truncate(outer);
    body
}

struct Reader<'a> {
    words: Peekable<std::str::SplitWhitespace<'a>>,
    texts: &'a [String],
}

impl Reader<'_> {
    fn eat(&mut self, word: &str) -> bool {
        self.words.next_if_eq(&word).is_some()
    }

    fn separated(&mut self, by: &str, item: fn(&mut Self) -> Value) -> Vec<Value> {
        let mut all = vec![item(self)];
        while self.eat(by) {
            all.push(item(self));
        }
        all
    }

    fn joined(
        &mut self,
        by: &str,
        item: fn(&mut Self) -> Value,
        join: fn(Vec<Value>) -> Value,
    ) -> Value {
        <[Value; 1]>::try_from(self.separated(by, item)).map_or_else(join, |[only]| only)
    }

    fn any(&mut self) -> Value {
        self.joined(
            "or",
            |it| it.joined("and", |it| it.binary(0), Value::All),
            Value::Any,
        )
    }

    fn binary(&mut self, rank: usize) -> Value {
        let Some(operators) = RANKS.get(rank) else {
            return self.atom();
        };
        let mut value = self.binary(rank + 1);
        while let Some(&(_, operator)) = operators.iter().find(|it| self.eat(it.0)) {
            value = value.op(operator, self.binary(rank + 1));
        }
        match self.eat("is") {
            true => Value::SameText(value.into(), self.atom().into()),
            false => value,
        }
    }

    fn enclosed(&mut self) -> Value {
        let value = self.any();
        self.words.next();
        value
    }

    fn atom(&mut self) -> Value {
        match self.words.next().expect(VALID) {
            "(" => self.enclosed(),
            "not" => self.atom().negated(),
            "unknown" => Value::Unknown,
            word @ ("true" | "false") => Value::Bool(word == "true"),
            word if let Ok(number) = word.parse() => Value::Number(number),
            word if let Some(name) = word.strip_prefix('$') => Value::State(name.to_owned()),
            word if let Some(index) = word.strip_prefix('@') => {
                Value::Text(self.texts[index.parse::<usize>().expect(VALID)].clone())
            }
            table if self.eat("[") => Value::Entry(table.to_owned(), self.enclosed().into()),
            name if self.eat("(") => {
                let has_any = self.words.peek() != Some(&")");
                let mut arguments = if has_any {
                    self.separated(",", Self::any)
                } else {
                    Vec::new()
                };
                self.eat(")");
                match name {
                    "floor" => Value::Floor(arguments.remove(0).into()),
                    "root" => Value::Root(arguments.remove(0).into()),
                    "place" => Value::Place(arguments),
                    _ => call(name, arguments),
                }
            }
            name => variable(name),
        }
    }
}
