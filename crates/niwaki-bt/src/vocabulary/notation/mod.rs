//! Reads the text notation.

mod arithmetic;
mod conditions;
mod functions;
mod numbers;
mod scanning;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

pub(crate) use arithmetic::read_arguments;
pub(crate) use conditions::read_comparison;
pub(crate) use numbers::{parse_argument, parse_probability, parse_times};

use crate::syntax::comments::Layout;
use crate::syntax::{
    MAX_DEPTH, MAX_NODES, Node, ParseError, Subtree, Tree, excerpt, is_name, is_word_char, key,
};
use crate::vocabulary::{CompileError, Vocabulary, VocabularyError};

const KEYWORDS: [&str; 13] = [
    "selector",
    "sequence",
    "reactive_selector",
    "reactive_sequence",
    "loop",
    "non",
    "until_fails",
    "until_fails_limited",
    "random_selector",
    "keep",
    "timeout",
    "cooldown",
    "chance",
];

const END_OF_TREE: &str =
    "the end of the tree (several nodes need a `selector { }` or `sequence { }` around them)";

fn is_meaning_char(c: char) -> bool {
    !matches!(c, '"' | '\n' | '\r')
}

fn is_number_char(c: char) -> bool {
    is_word_char(c) || matches!(c, '+' | '-' | '.')
}

/// Reads a root node and any definitions around it.
pub(crate) fn read_tree(text: &str, vocabulary: &Vocabulary) -> Result<Tree, ParseError> {
    // Most trees define nothing, and are read in one pass.
    let mut reader = Reader::with_layout(text);
    let plain = read_lone_root(&mut reader, vocabulary);
    if plain.is_ok() || Reader::new(text).defined_names().is_empty() {
        return plain.map(|root| reader.into_tree(root, vocabulary));
    }
    let mut reader = Reader::with_layout(text);
    let (root, vocabulary) = read_user_file(&mut reader, vocabulary, true)?;
    let Some((start, root)) = root else {
        let cause = "there is no tree, only definitions: add the node to run, such as the name of one of them";
        return Err(ParseError::at(text, text.trim_end().len(), cause));
    };
    vocabulary
        .check_limits(&root)
        .map_err(|cause| ParseError::at(text, start, cause))?;
    Ok(reader.into_tree(root, &vocabulary))
}

/// `base` with a user's file of definitions.
pub(crate) fn read_user_definitions(
    text: &str,
    base: &Vocabulary,
) -> Result<Vocabulary, ParseError> {
    Ok(read_user_file(&mut Reader::new(text), base, false)?.1)
}

fn read_lone_root(reader: &mut Reader, vocabulary: &Vocabulary) -> Result<Node, ParseError> {
    let start = reader.skip_blanks();
    if reader.at_end() {
        return Err(reader.error(0, "there is no tree: the text is empty"));
    }
    let root = reader.node(vocabulary, 1)?;
    if !reader.at_end() {
        return Err(reader.stray(END_OF_TREE));
    }
    vocabulary
        .check_limits(&root)
        .map_err(|cause| reader.error(start, cause))?;
    Ok(root)
}

/// Adds a game's definitions, each of which may use those before it.
pub(crate) fn read_definitions(text: &str, vocabulary: &mut Vocabulary) -> Result<(), ParseError> {
    let mut reader = Reader::new(crate::syntax::without_byte_order_mark(text));
    while !reader.at_end() {
        if !reader.at_definition() {
            return Err(reader.expected("`define`"));
        }
        let (start, name) = reader.definition_name()?;
        let subtree = reader.definition_body(name, vocabulary)?;
        vocabulary
            .define(subtree)
            .map_err(|cause| reader.error(start, cause))?;
    }
    Ok(())
}

/// Reads a user's definitions, which may use each other in any order, and one root if it `takes_root`.
/// Returns the root with its offset, and `base` with the definitions.
fn read_user_file(
    reader: &mut Reader,
    base: &Vocabulary,
    takes_root: bool,
) -> Result<(Option<(usize, Node)>, Vocabulary), ParseError> {
    let known = base.with_placeholders(&Reader::new(reader.text).defined_names());
    let (mut root, mut subtrees, mut starts) = (None, Vec::new(), HashMap::new());
    while !reader.at_end() {
        let (first, begin) = (reader.noted_nodes(), reader.offset);
        if reader.at_definition() {
            let (start, name) = reader.definition_name()?;
            let Some(name) = known.user_subtree(name).map(Subtree::name) else {
                let name = name.to_owned();
                return Err(reader.error(start, CompileError::Redefined { name }));
            };
            if starts.insert(name, start).is_some() {
                return Err(reader.error(start, VocabularyError::Duplicate(name.to_owned())));
            }
            let subtree = reader.definition_body(name, &known)?;
            if let Some(layout) = &mut reader.layout {
                let is_wrapped = layout.nodes.len() - first < subtree.body().size();
                layout.enclose(first, begin..reader.offset, is_wrapped);
                layout.parts.insert(first, name.to_owned());
            }
            subtrees.push(subtree);
        } else if takes_root && root.is_none() && !reader.rest().starts_with('}') {
            reader.nodes = 0;
            if let Some(layout) = &mut reader.layout {
                layout.parts.insert(first, String::new());
            }
            root = Some((reader.offset, reader.node(&known, 1)?));
        } else {
            return Err(reader.stray(if takes_root { END_OF_TREE } else { "`define`" }));
        }
    }
    let vocabulary = base
        .with_user_subtrees(&subtrees)
        .map_err(|(name, cause)| {
            // A replaced definition can also break one that `base` holds and this text does not.
            let start = starts.get(name.as_str()).or(starts.values().min());
            reader.error(start.copied().unwrap_or(0), cause)
        })?;
    Ok((root, vocabulary))
}

struct Reader<'a> {
    text: &'a str,
    offset: usize,
    nodes: usize,
    /// How many calls of functions it is inside.
    functions: usize,
    /// Whether the last comparison began with a parenthesis.
    is_enclosed: bool,
    /// The white space and comments that were skipped last.
    blanks: Range<usize>,
    /// Only if there may be comments to keep.
    layout: Option<Box<Layout>>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            nodes: 0,
            functions: 0,
            is_enclosed: false,
            blanks: 0..0,
            layout: None,
        }
    }

    fn with_layout(text: &'a str) -> Self {
        let layout = text.contains('#').then(Box::default);
        Self {
            layout,
            ..Self::new(text)
        }
    }

    fn noted_nodes(&self) -> usize {
        self.layout.as_ref().map_or(0, |it| it.nodes.len())
    }

    fn into_tree(self, root: Node, vocabulary: &Vocabulary) -> Tree {
        let mut tree = Tree::with_user_definitions(root, vocabulary);
        if let Some(layout) = self.layout {
            tree.comments = layout.into_comments(self.text);
        }
        tree
    }

    fn node(&mut self, vocabulary: &Vocabulary, depth: usize) -> Result<Node, ParseError> {
        let (first, start) = (self.noted_nodes(), self.skip_blanks());
        let node = self.node_at(start, vocabulary, depth)?;
        if let Some(layout) = &mut self.layout {
            // A leaf is followed past its end, in case it has arguments.
            let end = if self.offset == self.blanks.end {
                self.blanks.start
            } else {
                self.offset
            };
            layout.enclose(
                first,
                start..end,
                layout.nodes.len() - first + 1 < node.size(),
            );
        }
        Ok(node)
    }

    fn node_at(
        &mut self,
        start: usize,
        vocabulary: &Vocabulary,
        depth: usize,
    ) -> Result<Node, ParseError> {
        self.nodes += 1;
        if depth > MAX_DEPTH {
            return Err(self.error(start, CompileError::TooDeep));
        }
        if self.nodes > MAX_NODES {
            return Err(self.error(start, CompileError::TooLarge));
        }
        if !self.at_added_keyword() && self.at_comparison(vocabulary) {
            return self.comparison(vocabulary);
        }
        if !self.rest().starts_with(char::is_alphabetic) {
            return Err(self.expected("a leaf, a sub-tree or a keyword such as `sequence`"));
        }
        let word = self.name();
        // A game may have a leaf or a measure with the name of a keyword that is not reserved.
        let is_keyword = self.at_children() || !vocabulary.contains(word);
        // The kind of node, whose children are still to be read.
        let kind = match key(word).as_str() {
            "selector" => Node::Selector(Vec::new()),
            "sequence" => Node::Sequence(Vec::new()),
            "reactiveselector" if is_keyword => Node::ReactiveSelector(Vec::new()),
            "reactivesequence" if is_keyword => Node::ReactiveSequence(Vec::new()),
            "randomselector" if is_keyword => Node::RandomSelector(Vec::new()),
            "keep" if is_keyword => Node::Keep(Node::no_child()),
            "timeout" if is_keyword => Node::Timeout(
                self.number("ticks, as in `timeout 20 { }`", parse_times)?,
                Node::no_child(),
            ),
            "cooldown" if is_keyword => Node::Cooldown(
                self.number("ticks, as in `cooldown 60 { }`", parse_times)?,
                Node::no_child(),
            ),
            "chance" if is_keyword => Node::Chance(
                self.number("a probability, as in `chance 0.3 { }`", parse_probability)?,
                Node::no_child(),
            ),
            "loop" => Node::Loop(
                self.number("a count, as in `loop 3 { }`", parse_times)?,
                Node::no_child(),
            ),
            "non" => Node::Non(Node::no_child()),
            "untilfails" => Node::UntilFails(Node::no_child()),
            "untilfailslimited" => Node::UntilFailsLimited(
                self.number("a count, as in `until_fails_limited 3 { }`", parse_times)?,
                Node::no_child(),
            ),
            "define" => {
                let cause = "`define` cannot stand inside a node or another definition";
                return Err(self.error(start, cause));
            }
            _ => return self.named(vocabulary, word, start),
        };
        Ok(kind.with_children(self.children(vocabulary, depth)?))
    }

    /// Whether `{` comes next, perhaps after a number.
    fn at_children(&self) -> bool {
        let mut ahead = Reader::new(self.rest());
        ahead.skip_blanks();
        if ahead
            .rest()
            .starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        {
            ahead.take_while(is_number_char);
        }
        ahead.eat('{')
    }

    /// Whether a keyword that a measure can be named after starts a node with children here.
    fn at_added_keyword(&self) -> bool {
        static KEYS: LazyLock<[String; KEYWORDS.len()]> = LazyLock::new(|| KEYWORDS.map(key));
        let mut ahead = Reader::new(self.rest());
        let word = ahead.word();
        ahead.at_children() && KEYS.contains(&key(word))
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
                let (name, keywords) = (excerpt(name), KEYWORDS.join(", "));
                let cause = format!("`{name}` cannot have children; these can: {keywords}");
                return Err(self.error(start, cause));
            }
        }
        let (mut words, mut args) = (Vec::new(), Vec::new());
        if self.rest().starts_with('(') && !self.at_enclosed_condition(name, known) {
            // The arguments of a name that is unknown cannot be read, and the name is then the fault to tell.
            args = self.arguments(name, known, &mut words).map_err(|fault| {
                let unknown = known
                    .resolve(name, 0)
                    .err()
                    .filter(|_| !known.declares(name));
                unknown.map_or(fault, |it| self.error(start, it))
            })?;
        }
        let name = match known.variants(name).next() {
            Some(_) => known
                .variant(name, &words)
                .map_err(|it| self.error(start, it))?
                .name(),
            None => name,
        };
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
        match self.take_while(is_number_char) {
            "" => Err(self.expected(wanted)),
            digits => parse(digits).map_err(|cause| self.error(start, cause)),
        }
    }

    fn at_definition(&self) -> bool {
        key(self.peek_word()) == "define"
    }

    /// The word after each `define` that is outside comments and meanings.
    fn defined_names(mut self) -> Vec<&'a str> {
        let mut names = Vec::new();
        while !self.at_end() {
            if self.eat('"') {
                self.take_while(is_meaning_char);
                self.offset += usize::from(self.rest().starts_with('"'));
            } else if self.at_definition() {
                self.word();
                self.skip_blanks();
                names.push(self.word());
            } else if self.word().is_empty() {
                self.offset += self.rest().chars().next().map_or(0, char::len_utf8);
            }
        }
        names
    }

    /// Moves past `define Name`, and returns the name with its offset.
    fn definition_name(&mut self) -> Result<(usize, &'a str), ParseError> {
        self.word();
        let start = self.skip_blanks();
        match self.word() {
            "" => Err(self.expected("the sub-tree's name")),
            name if is_name(name) => Ok((start, name)),
            name => Err(self.error(start, VocabularyError::InvalidName(excerpt(name)))),
        }
    }

    fn definition_body(&mut self, name: &str, known: &Vocabulary) -> Result<Subtree, ParseError> {
        let meaning = self.meaning()?;
        self.nodes = 0;
        Ok(Subtree::new(name, meaning, self.children(known, 0)?))
    }

    fn meaning(&mut self) -> Result<&'a str, ParseError> {
        self.skip_blanks();
        match self.rest().chars().next() {
            Some('{') => Ok(""),
            Some('"') => self.quoted(),
            _ => Err(self.expected("`{`, or the sub-tree's meaning in double quotes")),
        }
    }

    /// The text between the quote that stands here and the next.
    fn quoted(&mut self) -> Result<&'a str, ParseError> {
        let open = self.offset;
        self.offset += 1;
        let text = self.take_while(is_meaning_char);
        if !self.rest().starts_with('"') {
            return Err(self.error(open, "this `\"` is not closed on its line"));
        }
        self.offset += 1;
        Ok(text)
    }

    fn error(&self, offset: usize, cause: impl ToString) -> ParseError {
        ParseError::at(self.text, offset, cause)
    }

    /// The error for something that stands outside every node and definition.
    fn stray(&self, wanted: &str) -> ParseError {
        if self.rest().starts_with('}') {
            return self.error(self.offset, "this `}` closes nothing");
        }
        self.expected(wanted)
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
