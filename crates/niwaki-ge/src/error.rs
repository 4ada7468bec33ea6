//! What can be wrong with a grammar, or with the depths asked of it.

/// A fault in a grammar, and the line it is on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct GrammarError {
    line: usize,
    message: String,
}

impl GrammarError {
    /// A fault on `line`, counted from 1.
    pub fn new(line: usize, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { line, message }
    }

    /// The line of the grammar, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// A range of derivation depths in which the grammar has no tree.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DepthError {
    /// The whole range lies below the shallowest derivation.
    #[error(
        "the maximum depth is {max}, but the grammar's shallowest derivation is {shallowest} deep"
    )]
    TooShallow {
        /// The upper end of the range.
        max: usize,
        /// The least depth that the grammar has.
        shallowest: usize,
    },
    /// The whole range lies above the deepest derivation.
    #[error("the minimum depth is {min}, but the grammar's deepest derivation is {deepest} deep")]
    TooDeep {
        /// The lower end of the range.
        min: usize,
        /// The greatest depth that the grammar has.
        deepest: usize,
    },
    /// The ends are the wrong way round.
    #[error("the minimum depth, {min}, is above the maximum depth, {max}")]
    Reversed {
        /// The lower end, as given.
        min: usize,
        /// The upper end, as given.
        max: usize,
    },
}

/// The candidate that `word` is most likely a misspelling of, if any is close. Case is ignored.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let tolerance = word.len().div_ceil(3);
    candidates
        .into_iter()
        .filter(|name| name.len().abs_diff(word.len()) <= tolerance)
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}
