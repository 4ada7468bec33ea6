//! Parses XML, and reports errors with their line and column.

use roxmltree::{Document, Node as Element, ParsingOptions, TextPos};

use crate::syntax::{MAX_NODES, ParseError, excerpt};
use crate::vocabulary::CompileError;

/// A node of a tree costs an element, a connector, and the white space around their four tags.
const MAX_XML_NODES: u32 = 8 * MAX_NODES as u32;

pub(crate) fn is(element: Element<'_, '_>, tag: &str) -> bool {
    element.tag_name().name().eq_ignore_ascii_case(tag)
}

pub(crate) fn attribute<'a>(element: Element<'a, '_>, name: &str) -> Option<&'a str> {
    let mut attributes = element.attributes();
    let found = attributes.find(|found| found.name().eq_ignore_ascii_case(name))?;
    Some(found.value().trim()).filter(|value| !value.is_empty())
}

#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    text: &'a str,
    /// Bytes of `text` before the document.
    skipped: usize,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        // XML allows nothing before its declaration, but grammars and editors put blanks there.
        let skipped = text.len() - text.trim_start().len();
        Self { text, skipped }
    }

    pub fn parse(&self) -> Result<Document<'a>, ParseError> {
        let options = ParsingOptions {
            nodes_limit: MAX_XML_NODES,
            ..ParsingOptions::default()
        };
        Document::parse_with_options(&self.text[self.skipped..], options)
            .map_err(|error| self.malformed(&error))
    }

    /// The elements inside `parent`. Blanks and comments are dropped, and text is refused.
    pub fn elements<'d>(
        &self,
        parent: Element<'d, 'd>,
        wanted: &str,
    ) -> Result<Vec<Element<'d, 'd>>, ParseError> {
        for item in parent.children().filter(Element::is_text) {
            if let Some(text) = item.text().map(str::trim).filter(|text| !text.is_empty()) {
                let offset = self.skipped + item.range().start;
                let offset = self.text.len() - self.text[offset..].trim_start().len();
                let cause = format!("expected {wanted}, found the text `{}`", excerpt(text));
                return Err(ParseError::at(self.text, offset, cause));
            }
        }
        Ok(parent.children().filter(Element::is_element).collect())
    }

    pub fn unexpected(&self, element: Element<'_, '_>, wanted: &str) -> ParseError {
        let found = excerpt(element.tag_name().name());
        self.error(element, format!("expected {wanted}, found <{found}>"))
    }

    pub fn error(&self, element: Element<'_, '_>, cause: impl ToString) -> ParseError {
        ParseError::at(self.text, self.skipped + element.range().start, cause)
    }

    fn malformed(&self, error: &roxmltree::Error) -> ParseError {
        use roxmltree::Error::{NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream};
        let offset = match error {
            NodesLimitReached => {
                return ParseError::at(self.text, self.skipped, CompileError::TooLarge);
            }
            UnclosedRootNode | UnexpectedEndOfStream => self.text.trim_end().len(),
            _ => self.offset_of(error.pos()),
        };
        let cause = error
            .to_string()
            .replace(&format!(" at {}", error.pos()), "");
        ParseError::at(self.text, offset, format!("malformed XML: {cause}"))
    }

    fn offset_of(&self, position: TextPos) -> usize {
        let lines = self.text[self.skipped..].split_inclusive('\n');
        let above: usize = lines.take(position.row as usize - 1).map(str::len).sum();
        let line_start = self.skipped + above;
        let columns = self.text[line_start..]
            .chars()
            .take(position.col as usize - 1);
        line_start + columns.map(char::len_utf8).sum::<usize>()
    }
}
