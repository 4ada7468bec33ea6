//! Reads and writes trees in the formats of other tools.
//!
//! [`Tree::parse`] picks the reader from the text, and an [`Export`] picks the writer from its
//! [`Format`]. `xml` is the XML of the papers' tree editor, `btcpp` that of BehaviorTree.CPP, `picture`
//! draws SVG and Graphviz, and `code` generates source files. Niwaki's own notation is printed by
//! `syntax` and parsed by `vocabulary`.

mod btcpp;
mod code;
mod export;
mod format;
mod picture;
mod xml;

pub use export::{Export, ExportError, Exported};
pub use format::{Format, UnknownFormat};

use crate::syntax::comments::Layout;
use crate::syntax::{ParseError, Tree};
use crate::vocabulary::{Vocabulary, notation};

impl Tree {
    /// Reads a tree: the papers' or BehaviorTree.CPP's XML if the text starts with `<`, and the
    /// notation otherwise.
    pub fn parse(text: &str, vocabulary: &Vocabulary) -> Result<Self, ParseError> {
        let text = crate::syntax::without_byte_order_mark(text);
        if !text.trim_start().starts_with('<') {
            return notation::read_tree(text, vocabulary);
        }
        let source = xml::Source::new(text);
        let document = source.parse()?;
        let top = document.root_element();
        let mut layout = Layout::default();
        let mut tree = match xml::is(top, "root") {
            true => btcpp::read(source, top, vocabulary)?,
            false => Tree::with_user_definitions(
                xml::read(source, top, vocabulary, &mut layout)?,
                vocabulary,
            ),
        };
        for comment in document.descendants().filter(|it| it.is_comment()) {
            let lines = comment
                .text()
                .unwrap_or_default()
                .trim()
                .split(['\n', '\r']);
            let lines = lines.map(str::trim).filter(|it| !it.is_empty());
            let lines = lines.map(|line| format!(" {line}\n"));
            layout
                .comments
                .insert(comment.range().start, lines.collect());
        }
        tree.comments = layout.into_comments(document.input_text());
        Ok(tree)
    }

    /// The tree in the papers' XML, with each sub-tree written out under its name.
    pub fn to_xml(&self, vocabulary: &Vocabulary) -> String {
        xml::write(self, &self.vocabulary(vocabulary))
    }
}
