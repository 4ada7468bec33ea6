//! Reads the text notation.

use crate::error::excerpt;
use crate::tree::Branch;
use crate::vocabulary::key;
use crate::{CompileError, MAX_DEPTH, MAX_NODES, Node, ParseError, Vocabulary};

const BRANCHES: [&str; 6] = [
    "selector",
    "sequence",
    "loop",
    "non",
    "until_fails",
    "until_fails_limited",
];

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the notation would read `text` as the name of a leaf or sub-tree.
pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(is_word_char)
        && !matches!(
            key(text).as_str(),
            "selector"
                | "sequence"
                | "loop"
                | "non"
                | "untilfails"
                | "untilfailslimited"
                | "define"
        )
}

pub(crate) fn read_tree(text: &str, vocabulary: &Vocabulary) -> Result<Node, ParseError> {
    let mut reader = Reader::new(text);
    let start = reader.skip_blanks();
    if reader.at_end() {
        return Err(reader.error(0, "there is no tree: the text is empty"));
    }
    let root = reader.node(vocabulary, 1)?;
    let end = reader.skip_blanks();
    if reader.eat('}') {
        return Err(reader.error(end, "this `}` closes nothing"));
    }
    if !reader.at_end() {
        return Err(reader.expected(
            "the end of the tree (several nodes need a `selector { }` or `sequence { }` around them)",
        ));
    }
    vocabulary
        .measure(&root)
        .map_err(|cause| reader.error(start, cause))?;
    Ok(root)
}

pub(crate) fn read_definitions(text: &str, vocabulary: &mut Vocabulary) -> Result<(), ParseError> {
    let mut reader = Reader::new(text.trim_start_matches('\u{feff}'));
    while !reader.at_end() {
        if !reader.peek_word().eq_ignore_ascii_case("define") {
            return Err(reader.expected("`define`"));
        }
        reader.word();
        let start = reader.skip_blanks();
        let name = reader.word();
        if name.is_empty() {
            return Err(reader.expected("the sub-tree's name"));
        }
        let meaning = reader.meaning()?;
        reader.nodes = 0;
        let body = <[Node; 1]>::try_from(reader.children(vocabulary, 0)?)
            .map_or_else(Node::Sequence, |[only]| only);
        vocabulary
            .define(name, meaning, body)
            .map_err(|cause| reader.error(start, cause))?;
    }
    Ok(())
}

/// A repeat count, in either format.
pub(crate) fn parse_times(text: &str) -> Result<u32, String> {
    text.trim().parse().map_err(|_| {
        let (max, found) = (u32::MAX, excerpt(text));
        format!("the count must be a whole number from 0 to {max}, not `{found}`")
    })
}

/// An argument of a leaf, in either format.
pub(crate) fn parse_argument(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|n: &f64| n.is_finite());
    number.ok_or_else(|| {
        format!(
            "an argument must be a finite number, not `{}`",
            excerpt(text)
        )
    })
}

struct Reader<'a> {
    text: &'a str,
    offset: usize,
    nodes: usize,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            nodes: 0,
        }
    }

    fn node(&mut self, vocabulary: &Vocabulary, depth: usize) -> Result<Node, ParseError> {
        let start = self.skip_blanks();
        self.nodes += 1;
        if depth > MAX_DEPTH {
            return Err(self.error(start, CompileError::TooDeep));
        }
        if self.nodes > MAX_NODES {
            return Err(self.error(start, CompileError::TooLarge));
        }
        if !self.rest().starts_with(char::is_alphabetic) {
            return Err(self.expected("a leaf, a sub-tree or a keyword such as `sequence`"));
        }
        let word = self.word();
        let branch = match key(word).as_str() {
            "selector" => Branch::Selector,
            "sequence" => Branch::Sequence,
            "loop" => Branch::Loop(self.number("a count, as in `loop 3 { }`", parse_times)?),
            "non" => Branch::Non,
            "untilfails" => Branch::UntilFails,
            "untilfailslimited" => Branch::UntilFailsLimited(
                self.number("a count, as in `until_fails_limited 3 { }`", parse_times)?,
            ),
            _ => return self.named(vocabulary, word, start),
        };
        Ok(branch.with(self.children(vocabulary, depth)?))
    }

    fn children(&mut self, vocabulary: &Vocabulary, depth: usize) -> Result<Vec<Node>, ParseError> {
        let open = self.skip_blanks();
        if !self.eat('{') {
            return Err(self.expected("`{`"));
        }
        let mut children = Vec::new();
        while !self.eat('}') {
            if self.at_end() {
                return Err(self.error(open, "this `{` is never closed"));
            }
            children.push(self.node(vocabulary, depth + 1)?);
        }
        Ok(children)
    }

    fn named(&mut self, known: &Vocabulary, name: &str, start: usize) -> Result<Node, ParseError> {
        self.skip_blanks();
        if self
            .rest()
            .starts_with(|c: char| c == '{' || c.is_numeric())
        {
            let after_count = self.rest().trim_start_matches(char::is_numeric);
            if after_count.trim_start().starts_with('{') {
                let (name, keywords) = (excerpt(name), BRANCHES.join(", "));
                let cause = format!("`{name}` cannot have children; these can: {keywords}");
                return Err(self.error(start, cause));
            }
        }
        let mut args = Vec::new();
        if self.eat('(') {
            while !self.eat(')') {
                if !args.is_empty() && !self.eat(',') {
                    return Err(self.expected("`,` or `)`"));
                }
                args.push(self.number("a number", parse_argument)?);
            }
        }
        known
            .node(name, args)
            .map_err(|cause| self.error(start, cause))
    }

    fn number<T>(
        &mut self,
        wanted: &str,
        parse: fn(&str) -> Result<T, String>,
    ) -> Result<T, ParseError> {
        let start = self.skip_blanks();
        match self.take_while(|c| is_word_char(c) || matches!(c, '+' | '-' | '.')) {
            "" => Err(self.expected(wanted)),
            digits => parse(digits).map_err(|cause| self.error(start, cause)),
        }
    }

    fn meaning(&mut self) -> Result<&'a str, ParseError> {
        let open = self.skip_blanks();
        if !self.eat('"') {
            return Err(self.expected("the sub-tree's meaning in double quotes"));
        }
        let meaning = self.take_while(|c| !matches!(c, '"' | '\n' | '\r'));
        if !self.rest().starts_with('"') {
            return Err(self.error(open, "this `\"` is not closed on its line"));
        }
        self.offset += 1;
        Ok(meaning)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !keep(c)).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    /// Moves past white space and comments, and returns the new offset.
    fn skip_blanks(&mut self) -> usize {
        self.take_while(char::is_whitespace);
        while self.rest().starts_with('#') {
            self.take_while(|c| !matches!(c, '\n' | '\r'));
            self.take_while(char::is_whitespace);
        }
        self.offset
    }

    fn at_end(&mut self) -> bool {
        self.skip_blanks() == self.text.len()
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.skip_blanks();
        let found = self.rest().starts_with(symbol);
        if found {
            self.offset += symbol.len_utf8();
        }
        found
    }

    fn word(&mut self) -> &'a str {
        self.take_while(is_word_char)
    }

    fn peek_word(&self) -> &'a str {
        Reader::new(self.rest()).word()
    }

    fn error(&self, offset: usize, cause: impl ToString) -> ParseError {
        ParseError::at(self.text, offset, cause)
    }

    fn expected(&self, wanted: &str) -> ParseError {
        let found = match (self.peek_word(), self.rest().chars().next()) {
            (_, None) => "the end of the text".to_owned(),
            ("", Some(symbol)) => format!("`{}`", excerpt(&symbol.to_string())),
            (word, _) => format!("`{}`", excerpt(word)),
        };
        self.error(self.offset, format!("expected {wanted}, found {found}"))
    }
}
