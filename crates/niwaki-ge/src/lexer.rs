//! Splits BNF text into tokens.

use crate::GrammarError;
use crate::grammar::Terminal;

const MAX_NAME: usize = 200;
const MAX_NUMBERS: usize = 1_000_000;
const MAX_REPEAT: usize = 1_000;

pub(crate) enum Kind<'a> {
    Name(&'a str),
    Defines,
    Bar,
    Repeat {
        min: usize,
        max: usize,
    },
    /// The values of a range of numbers.
    Range(Vec<String>),
    Terminal(Terminal),
}

pub(crate) struct Token<'a> {
    pub kind: Kind<'a>,
    pub line: usize,
    /// Whether white space stands before it.
    pub spaced: bool,
}

pub(crate) fn tokens(source: &str) -> Result<Vec<Token<'_>>, GrammarError> {
    let mut lexer = Lexer {
        rest: source,
        line: 1,
    };
    let (mut tokens, mut numbers) = (Vec::new(), 0);
    loop {
        let spaced = lexer.skip_blanks();
        let line = lexer.line;
        let kind = match lexer.rest.chars().next() {
            None => return Ok(tokens),
            Some('<') => lexer.name()?,
            Some(quote @ ('"' | '\'')) => lexer.quoted(quote)?,
            _ if lexer.eat("|") => Kind::Bar,
            _ if lexer.eat("::=") => Kind::Defines,
            _ => lexer.word()?,
        };
        if let Kind::Range(values) = &kind {
            numbers += values.len();
            if numbers > MAX_NUMBERS {
                return Err(lexer.error(format!("the ranges have more than {MAX_NUMBERS} values")));
            }
        }
        tokens.push(Token { kind, line, spaced });
    }
}

struct Lexer<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Lexer<'a> {
    fn error(&self, message: impl Into<String>) -> GrammarError {
        GrammarError::new(self.line, message)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let rest = self.rest.strip_prefix(prefix);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take_until(&mut self, stop: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(stop).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        self.line += taken.matches('\n').count();
        taken
    }

    /// Passes over white space and comments, and says whether there were any.
    fn skip_blanks(&mut self) -> bool {
        let before = self.rest.len();
        loop {
            self.take_until(|c| !c.is_whitespace());
            if !self.eat("#") {
                return self.rest.len() < before;
            }
            self.take_until(|c| c == '\n');
        }
    }

    fn name(&mut self) -> Result<Kind<'a>, GrammarError> {
        self.eat("<");
        let name = self.take_until(|c| matches!(c, '<' | '>' | '\n')).trim();
        if !self.eat(">") {
            return Err(self.error("a `<` has no `>`; put it in quotes if it is text"));
        }
        if name.is_empty() || name.len() > MAX_NAME {
            return Err(self.error(format!("a rule's name must be 1 to {MAX_NAME} bytes long")));
        }
        Ok(Kind::Name(name))
    }

    fn quoted(&mut self, quote: char) -> Result<Kind<'a>, GrammarError> {
        let mut terminal = Terminal::new("", false, self.line);
        let unclosed = self.error(format!("the quote {quote} that opens here is never closed"));
        let mut chars = self.rest[1..].chars();
        while let Some(written) = chars.next() {
            let meant = match written {
                _ if written == quote => {
                    self.rest = chars.as_str();
                    return Ok(Kind::Terminal(terminal));
                }
                // A lost quote would otherwise be reported far away, at the next one.
                '\n' if begins_a_rule(chars.as_str()) => break,
                '\n' => {
                    self.line += 1;
                    terminal.breaks.push(terminal.text.len());
                    '\n'
                }
                '\\' => self.escape(chars.next())?,
                _ => written,
            };
            terminal.text.push(meant);
        }
        Err(unclosed)
    }

    fn escape(&self, letter: Option<char>) -> Result<char, GrammarError> {
        match letter {
            Some('n') => Ok('\n'),
            Some('r') => Ok('\r'),
            Some('t') => Ok('\t'),
            Some(mark) if mark.is_ascii_punctuation() => Ok(mark),
            _ => Err(self.error(
                r"a backslash must be followed by n, r, t or a punctuation mark; write \\ for the backslash itself",
            )),
        }
    }

    fn word(&mut self) -> Result<Kind<'a>, GrammarError> {
        let word = self.take_until(|c| c.is_whitespace() || matches!(c, '<' | '|' | '"' | '\''));
        if word.contains(['“', '”', '‘', '’']) {
            return Err(self.error("curly quotes do not quote; write \" or '"));
        }
        if let Some(values) = crate::range::values(word).map_err(|cause| self.error(cause))? {
            return Ok(Kind::Range(values));
        }
        match word.strip_prefix('[') {
            Some(range) if range.contains(':') => self.repeat(range),
            _ => Ok(Kind::Terminal(Terminal::new(word, true, self.line))),
        }
    }

    fn repeat(&self, range: &str) -> Result<Kind<'a>, GrammarError> {
        let ends = range
            .strip_suffix(']')
            .and_then(|range| range.split_once(':'));
        match ends.map(|(min, max)| (min.parse(), max.parse())) {
            Some((Ok(min), Ok(max))) if min <= max && max <= MAX_REPEAT => Ok(Kind::Repeat { min, max }),
            _ => Err(self.error(format!(
                "`[{range}` is not a repeat: write [least:most]<rule>, the least first, up to {MAX_REPEAT}"
            ))),
        }
    }
}

fn begins_a_rule(text: &str) -> bool {
    let line = text.split('\n').next().unwrap_or_default().trim_start();
    let after_name = line.strip_prefix('<').and_then(|rest| rest.split_once('>'));
    after_name.is_some_and(|(_, rest)| rest.trim_start().starts_with("::="))
}
