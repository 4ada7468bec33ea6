//! The options of an export, and the choice of its writer.

use super::Format;
use super::btcpp::{self, Host};
use super::code::{self, Language};
use super::picture::{Figure, dot, svg};
use crate::syntax::{Expr, Node, Operand, Tree, excerpt};
use crate::vocabulary::Vocabulary;

const MAX_ID: usize = 100;

/// A format, with the choices that it has.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Export {
    format: Format,
    expand: bool,
    id: Option<String>,
    shares_types: bool,
}

/// A choice that does not suit the format.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// Only pictures can be expanded.
    #[error("is for pictures: use it with dot or svg")]
    NoPicture,
    /// The format has no place for an ID.
    #[error("is for BehaviorTree.CPP and for code")]
    NoId,
    /// The ID is not one.
    #[error(
        "cannot be `{0}`: it has up to {MAX_ID} ASCII letters, digits, `_` and `-`, starts with a letter, and is none of BehaviorTree.CPP's own names"
    )]
    InvalidId(String),
    /// Only C# has a file of shared types.
    #[error("is for C#: use it with csharp")]
    NoSharedTypes,
    /// The format cannot express the node with this label.
    #[error(
        "BehaviorTree.CPP has no equal for `{0}`: it has no chance, and its timers count milliseconds, not ticks. Remove the node, or export code"
    )]
    NoEqual(String),
    /// This format cannot express the leaf with this label.
    #[error(
        "{0} has no equal for `{1}`: its leaves take only sums of the game's own measures. Export plain code, such as `python` or `c`"
    )]
    Unsupported(&'static str, String),
}

/// What an [`Export`] wrote.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// The content of the file.
    pub text: String,
    /// Each way in which it may not behave as the tree does in Niwaki.
    pub warnings: Vec<String>,
    /// The name and the content of a file that must stand beside it.
    pub companion: Option<(String, String)>,
}

impl From<Format> for Export {
    fn from(format: Format) -> Self {
        Self {
            format,
            expand: false,
            id: None,
            shares_types: false,
        }
    }
}

impl Export {
    /// A picture shows each sub-tree's definition beside its name.
    pub fn expanded(self) -> Result<Self, ExportError> {
        let expand = true;
        self.format
            .is_picture()
            .then_some(Self { expand, ..self })
            .ok_or(ExportError::NoPicture)
    }

    /// Names the tree in BehaviorTree.CPP, or its class in code.
    pub fn named(self, id: &str) -> Result<Self, ExportError> {
        if matches!(
            self.format,
            Format::Text | Format::Xml | Format::Dot | Format::Svg
        ) {
            return Err(ExportError::NoId);
        }
        let is_plain = id.starts_with(|c: char| c.is_ascii_alphabetic())
            && id
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if !is_plain || id.len() > MAX_ID || btcpp::is_reserved(id) {
            return Err(ExportError::InvalidId(excerpt(id)));
        }
        let id = Some(id.to_owned());
        Ok(Self { id, ..self })
    }

    /// A C# class implements the interface `IPolicy`, so that a game can swap trees. That and the
    /// types of its measures and messages are in a [companion](Exported::companion) file, which is
    /// the same for all trees of the game.
    pub fn with_shared_types(self) -> Result<Self, ExportError> {
        match self.format {
            Format::CSharp => Ok(Self {
                shares_types: true,
                ..self
            }),
            _ => Err(ExportError::NoSharedTypes),
        }
    }

    /// [`Export::write`], unless the format has no equal for one of the tree's nodes.
    pub fn try_write(&self, tree: &Tree, vocabulary: &Vocabulary) -> Result<Exported, ExportError> {
        let known = tree.vocabulary(vocabulary);
        let is_btcpp = matches!(self.format, Format::Btcpp | Format::BtcppTickOnce);
        let mut pending = Vec::from_iter(is_btcpp.then(|| tree.root()));
        while let Some(node) = pending.pop().map(|it| known.expand(it)) {
            if node.is_timer() || node.is_random() {
                return Err(ExportError::NoEqual(node.label()));
            } else if is_beyond_sums(node, &known) {
                return Err(ExportError::Unsupported("BehaviorTree.CPP", node.label()));
            }
            pending.extend(node.children());
        }
        Ok(self.write(tree, vocabulary))
    }

    /// Writes the [completed](Tree::completed) tree. If that [may idle](Tree::may_idle) still, code
    /// takes the idle action, and in other formats a comment or caption names it.
    pub fn write(&self, tree: &Tree, vocabulary: &Vocabulary) -> Exported {
        let vocabulary = &tree.vocabulary(vocabulary);
        let tree = &tree.completed(vocabulary);
        let (note, id) = (tree.note.as_deref(), self.id.as_deref());
        let figure = || Figure::of(tree, vocabulary, self.expand);
        let code = |language| code::write(tree, vocabulary, language, id, self.shares_types);
        let for_host = |host| {
            let written = btcpp::write(tree.root(), vocabulary, host, id);
            Exported {
                text: with_comment(with_comment(written.text, note), self.format.mark()),
                ..written
            }
        };
        let text = match self.format {
            Format::Text => format!("{tree}\n"),
            Format::Xml => tree.to_xml(vocabulary),
            Format::Dot => dot::write(&figure(), note),
            Format::Svg => svg::write(&figure(), note),
            Format::Btcpp => return for_host(Host::Looping),
            Format::BtcppTickOnce => return for_host(Host::TickOnce),
            Format::Python => code(Language::Python),
            Format::JavaScript => code(Language::JavaScript),
            Format::C => code(Language::C),
            Format::CSharp => code(Language::CSharp),
            Format::GdScript => code(Language::GdScript),
            Format::Lua => code(Language::Lua),
            Format::PyTrees => code::write_py_trees(tree, vocabulary, id),
        };
        let warnings = Vec::new();
        let companion = self.shares_types.then(|| {
            (
                "IPolicy.cs".to_owned(),
                code::write_csharp_types(vocabulary),
            )
        });
        Exported {
            text,
            warnings,
            companion,
        }
    }
}

impl Tree {
    /// The tree as the content of a file; see [`Export::write`]. In a picture, a sub-tree is one box
    /// unless it is the root.
    pub fn export(&self, format: Format, vocabulary: &Vocabulary) -> String {
        Export::from(format).write(self, vocabulary).text
    }
}

/// Whether a leaf has words, things, or a function other than `abs`.
fn is_beyond_sums(leaf: &Node, vocabulary: &Vocabulary) -> bool {
    let mut operands = leaf.exprs().iter().flat_map(Expr::operands);
    let label = leaf.label();
    vocabulary
        .leaf_of(leaf)
        .is_some_and(|it| it.command().is_some())
        || operands.any(|it| !matches!(it, Operand::Measure(_) | Operand::Abs(_)))
        || vocabulary
            .world()
            .is_some_and(|it| it.properties().iter().any(|it| label.contains(&it.0)))
}

/// Puts a comment after the first line of a document, which is its XML declaration.
fn with_comment(xml: String, comment: Option<&str>) -> String {
    match comment {
        Some(comment) => xml.replacen('\n', &format!("\n<!-- {comment} -->\n"), 1),
        None => xml,
    }
}
