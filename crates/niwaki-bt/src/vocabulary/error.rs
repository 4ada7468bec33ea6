//! What can go wrong when names are declared or resolved.

use crate::syntax::{MAX_DEPTH, MAX_NODES, ParseError};

/// Why a tree does not fit a vocabulary or the limits.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CompileError {
    /// A name is neither a leaf nor a sub-tree.
    #[error("unknown leaf or sub-tree `{name}`{}", did_you_mean(.suggestion.as_deref()))]
    #[non_exhaustive]
    UnknownName {
        /// The name as written.
        name: String,
        /// The nearest known name, if one is near.
        suggestion: Option<String>,
    },
    /// A name has the wrong number of arguments.
    #[error("`{name}` takes {}, but has {given}", describe(.parameters))]
    #[non_exhaustive]
    Arguments {
        /// The leaf or sub-tree.
        name: String,
        /// The parameters that it declares.
        parameters: Vec<String>,
        /// How many arguments it was given.
        given: usize,
    },
    /// The tree has more than [`MAX_DEPTH`] levels.
    #[error("the tree is nested more than {MAX_DEPTH} deep")]
    TooDeep,
    /// The tree has too many nodes.
    #[error("the tree has more than {MAX_NODES} nodes, counting those inside its sub-trees")]
    TooLarge,
    /// A tree or a user defines a name that the game has.
    #[error("`{name}` is already one of the game's leaves or sub-trees: choose another name")]
    #[non_exhaustive]
    Redefined {
        /// The name as defined.
        name: String,
    },
    /// A definition leads back to itself.
    #[error("`{name}` uses itself, directly or through other sub-trees")]
    #[non_exhaustive]
    Recursive {
        /// The sub-tree.
        name: String,
    },
    /// A sum names something that the game does not measure.
    #[error("unknown measure `{name}`{}", did_you_mean(.suggestion.as_deref()))]
    #[non_exhaustive]
    UnknownMeasure {
        /// The name as written.
        name: String,
        /// The nearest measure, if one is near.
        suggestion: Option<String>,
    },
    /// A tree names a kind of thing that the game does not have.
    #[error("unknown kind `{name}`{}", did_you_mean(.suggestion.as_deref()))]
    #[non_exhaustive]
    UnknownKind {
        /// The name as written.
        name: String,
        /// The nearest kind, if one is near.
        suggestion: Option<String>,
    },
    /// `since` is given something else than a flag or a comparison.
    #[error("`since` needs a flag or a comparison, and `{0}` is neither")]
    NoCondition(String),
    /// A value that the measure does not have.
    #[error("`{value}` is no value of `{measure}`, which is {}", if known.is_empty() { "a whole number".to_owned() } else { format!("one of {}", known.join(", ")) })]
    UnknownCategory {
        /// The measure.
        measure: String,
        /// The value as written.
        value: String,
        /// The measure's values, if it is a category.
        known: Vec<String>,
    },
}

fn did_you_mean(suggestion: Option<&str>) -> String {
    suggestion.map_or_else(String::new, |name| format!("; did you mean `{name}`?"))
}

fn describe(parameters: &[String]) -> String {
    match parameters {
        [] => "no arguments".to_owned(),
        [one] => format!("1 argument ({one})"),
        many => format!("{} arguments ({})", many.len(), many.join(", ")),
    }
}

/// Why declarations do not make a vocabulary.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VocabularyError {
    /// The notation could not spell this name.
    #[error(
        "`{0}` cannot be a name: a name starts with a letter, holds only letters, digits and `_`, \
         and is not a keyword"
    )]
    InvalidName(String),
    /// Two names are the same, apart from letter case and `_`.
    #[error("`{0}` is declared twice (letter case and `_` do not tell names apart)")]
    Duplicate(String),
    /// An alias stands for a name that is not declared.
    #[error("an alias stands for `{0}`, which is not declared")]
    UnknownAliasTarget(String),
    /// A file of sub-trees could not be read.
    #[error("sub-trees, {0}")]
    Subtrees(ParseError),
    /// What is declared fallible is not an action.
    #[error("`{0}` cannot be fallible: it is not a declared action")]
    InvalidFallible(String),
    /// What is declared idle is not an action that needs no arguments and always acts.
    #[error(
        "`{0}` cannot be the idle action: that must be a declared action that has no parameters \
         and is not fallible"
    )]
    InvalidIdle(String),
    /// The ranges of a measure or of a leaf's parameters are impossible.
    #[error("`{0}` needs a range with finite ends, the lower first, for each of its numbers")]
    InvalidSpan(String),
}
