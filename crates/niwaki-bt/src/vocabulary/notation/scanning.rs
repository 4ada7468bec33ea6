//! Moves through the text: blanks, comments, signs and words.

use super::{Reader, is_word_char};

impl<'a> Reader<'a> {
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    pub(super) fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !keep(c)).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    /// Moves past white space and comments, and returns the new offset.
    pub(super) fn skip_blanks(&mut self) -> usize {
        let start = self.offset;
        self.take_while(char::is_whitespace);
        while self.rest().starts_with('#') {
            let (offset, comment) = (self.offset, self.take_while(|c| !matches!(c, '\n' | '\r')));
            if let Some(layout) = &mut self.layout {
                layout
                    .comments
                    .insert(offset, comment[1..].trim_end().to_owned());
            }
            self.take_while(char::is_whitespace);
        }
        if self.offset > start {
            self.blanks = start..self.offset;
        }
        self.offset
    }

    pub(super) fn at_end(&mut self) -> bool {
        self.skip_blanks() == self.text.len()
    }

    pub(super) fn eat(&mut self, symbol: char) -> bool {
        self.skip_blanks();
        let found = self.rest().starts_with(symbol);
        if found {
            self.offset += symbol.len_utf8();
        }
        found
    }

    pub(super) fn word(&mut self) -> &'a str {
        self.take_while(is_word_char)
    }

    /// A word, or two with a dot between, as in `Coin.X`.
    pub(super) fn name(&mut self) -> &'a str {
        let start = self.offset;
        if !self.word().is_empty()
            && self
                .rest()
                .strip_prefix('.')
                .is_some_and(|it| it.starts_with(char::is_alphabetic))
        {
            self.offset += 1;
            self.word();
        }
        &self.text[start..self.offset]
    }

    pub(super) fn is_next(&mut self, symbol: char) -> bool {
        self.skip_blanks();
        self.rest().starts_with(symbol)
    }

    pub(super) fn peek_word(&self) -> &'a str {
        Reader::new(self.rest()).word()
    }
}
