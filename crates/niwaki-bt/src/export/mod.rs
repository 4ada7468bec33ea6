//! Writes trees for other tools: as pictures, and for BehaviorTree.CPP.

mod btcpp;
mod dot;
mod picture;
mod svg;

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use crate::error::excerpt;
use crate::{Tree, Vocabulary};
use picture::Figure;

/// A form in which a tree can be written. It parses from its [name](Self::name), in any letter case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// The notation.
    Text,
    /// The papers' XML.
    Xml,
    /// A graph for Graphviz.
    Dot,
    /// A finished picture.
    Svg,
    /// The XML of BehaviorTree.CPP version 4.
    Btcpp,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Text, Self::Xml, Self::Dot, Self::Svg, Self::Btcpp];

    /// The name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Xml => "xml",
            Self::Dot => "dot",
            Self::Svg => "svg",
            Self::Btcpp => "btcpp",
        }
    }

    /// Whether it is made to be looked at, and not to be run.
    pub fn is_picture(self) -> bool {
        matches!(self, Self::Dot | Self::Svg)
    }
}

impl Display for Format {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that no [`Format`] has.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown format `{0}`: use text, xml, dot, svg or btcpp")]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let is_named = |format: &Self| format.name().eq_ignore_ascii_case(name.trim());
        let found = Self::ALL.iter().copied().find(is_named);
        found.ok_or_else(|| UnknownFormat(excerpt(name)))
    }
}

impl Tree {
    /// The tree as the content of a file. In a picture, a sub-tree is one box unless it is the root.
    ///
    /// It writes the [completed](Tree::completed) tree. If that [may idle](Tree::may_idle) still, a
    /// comment or caption names the idle action.
    pub fn export(&self, format: Format, vocabulary: &Vocabulary) -> String {
        write(self, format, vocabulary, false)
    }

    /// Like [`Tree::export`], but a picture shows each sub-tree's definition beside its name.
    pub fn export_expanded(&self, format: Format, vocabulary: &Vocabulary) -> String {
        write(self, format, vocabulary, true)
    }
}

fn write(tree: &Tree, format: Format, vocabulary: &Vocabulary, expand: bool) -> String {
    let vocabulary = &tree.vocabulary(vocabulary);
    let tree = &tree.completed(vocabulary);
    let note = tree.note.as_deref();
    let figure = || Figure::of(tree, vocabulary, expand);
    match format {
        Format::Text => format!("{tree}\n"),
        Format::Xml => tree.to_xml(vocabulary),
        Format::Dot => dot::write(&figure(), note),
        Format::Svg => svg::write(&figure(), note),
        Format::Btcpp => with_comment(btcpp::write(tree.root(), vocabulary), note),
    }
}

/// Puts a comment after the first line of a document, which is its XML declaration.
fn with_comment(xml: String, comment: Option<&str>) -> String {
    match comment {
        Some(comment) => xml.replacen('\n', &format!("\n<!-- {comment} -->\n"), 1),
        None => xml,
    }
}

/// Text for an XML element or attribute. A character that XML cannot hold becomes a space.
fn escape(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        " ",
    )
    .replace('&', "&amp;")
    .replace('<', "&lt;")
    .replace('>', "&gt;")
    .replace('"', "&quot;")
}
