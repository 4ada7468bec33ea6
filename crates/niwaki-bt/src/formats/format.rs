//! The forms in which a tree can be written.

use std::str::FromStr;

use strum::{Display, IntoStaticStr, VariantArray};

use crate::syntax::{excerpt, key};

/// A form in which a tree can be written. It parses from its [name](Self::name), in any letter case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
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
    /// The XML of BehaviorTree.CPP version 4, for a host that ticks until an action runs.
    Btcpp,
    /// The same, for a host that calls `tickOnce` once a cycle.
    #[strum(serialize = "btcpp_tick_once")]
    BtcppTickOnce,
    /// A Python module.
    Python,
    /// A CommonJS module.
    JavaScript,
    /// A header for C and C++.
    C,
    /// A C# class.
    CSharp,
    /// A script for Godot.
    GdScript,
    /// A Python module that builds the tree in py_trees.
    #[strum(serialize = "py_trees")]
    PyTrees,
    /// A Lua module.
    Lua,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name, in lower case.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The usual format of a file with this extension, in any letter case.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "bt" | "txt" => Self::Text,
            "xml" => Self::Xml,
            "dot" | "gv" => Self::Dot,
            "svg" => Self::Svg,
            "py" => Self::Python,
            "js" | "cjs" => Self::JavaScript,
            "h" | "hpp" => Self::C,
            "cs" => Self::CSharp,
            "lua" => Self::Lua,
            "gd" => Self::GdScript,
            _ => return None,
        })
    }

    /// Text near the start of every export in this format, by which a later export knows that it may
    /// replace the file. The formats in which people write trees have none.
    pub fn mark(self) -> Option<&'static str> {
        Some(match self {
            Self::Text | Self::Xml => return None,
            Self::Dot => {
                "digraph tree {\n  graph [rankdir=LR, ordering=out, splines=line, nodesep=0.08"
            }
            Self::Svg => r#"role="img" aria-label="A behaviour tree""#,
            Self::Btcpp | Self::BtcppTickOnce => "Exported by Niwaki for BehaviorTree.CPP",
            _ => "A behaviour tree, exported by Niwaki. This file does not need Niwaki.",
        })
    }

    /// Whether it is made to be looked at, and not to be run.
    pub(crate) fn is_picture(self) -> bool {
        matches!(self, Self::Dot | Self::Svg)
    }
}

/// A name that no [`Format`] has.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown format `{}`: use one of {}", .0, Format::ALL.iter().map(|it| it.name()).collect::<Vec<_>>().join(", "))]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let is_named = |format: &Self| key(format.name()) == key(&name.trim().replace('-', "_"));
        let found = Self::ALL.iter().copied().find(is_named);
        found.ok_or_else(|| UnknownFormat(excerpt(name)))
    }
}
