//! The XML of the papers' tree editor, and what reading any XML takes.

mod read;
mod source;
mod write;

use crate::{ParseError, Tree, Vocabulary, btcpp, notation};
pub(crate) use source::{Source, attribute, is};
pub(crate) use write::write;

/// Reads a tree in the papers' XML, or in BehaviorTree.CPP's.
pub(crate) fn read(text: &str, vocabulary: &Vocabulary) -> Result<Tree, ParseError> {
    let source = Source::new(text);
    let document = source.parse()?;
    let top = document.root_element();
    match is(top, "root") {
        true => btcpp::read(source, top, vocabulary),
        false => Ok(Tree::within(
            read::read(source, top, vocabulary)?,
            vocabulary,
        )),
    }
}

impl Tree {
    /// Reads a tree: the papers' or BehaviorTree.CPP's XML if the text starts with `<`, and the
    /// notation otherwise.
    pub fn parse(text: &str, vocabulary: &Vocabulary) -> Result<Self, ParseError> {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_start().starts_with('<') {
            read(text, vocabulary)
        } else {
            notation::read_tree(text, vocabulary)
        }
    }

    /// The tree in the papers' XML, with each sub-tree written out under its name.
    pub fn to_xml(&self, vocabulary: &Vocabulary) -> String {
        write(
            self.root_node(),
            self.note.as_deref(),
            &self.vocabulary(vocabulary),
        )
    }
}
