//! The XML of the papers' tree editor, and what reading any XML takes.

mod read;
mod source;
mod write;

use crate::{ParseError, Tree, Vocabulary, btcpp};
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
