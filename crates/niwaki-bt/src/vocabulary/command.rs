//! Actions whose arguments are words, such as `Move(North)` or `go_to(Coin, avoiding: Grunt)`.
//!
//! Each combination of words is a leaf of its own, a *variant*, whose name has the words in it. So
//! searches, grammars and recordings treat it as any other action.

use niwaki_sight::Goal;
use serde::{Deserialize, Serialize};

use super::{Leaf, Vocabulary, nearest};
use crate::syntax::{excerpt, key};

/// What a variant stands for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// The name before its arguments.
    pub action: String,
    /// Those of them that are words.
    pub words: Vec<Word>,
    /// If it takes a step along a path: where to, and the kind that it avoids.
    pub path: Option<(Goal, Option<usize>)>,
}

impl Command {
    /// Whether it follows a path or takes a thing.
    pub fn needs_world(&self) -> bool {
        self.path.is_some() || self.words.iter().any(|it| it.kind.is_some())
    }
}

/// An argument that is a word.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Word {
    /// The parameter's name.
    pub parameter: String,
    /// A value of a category, or the name of a kind.
    pub value: String,
    /// Its place among the values that the parameter takes.
    pub index: usize,
    /// The number of that kind, if it is one.
    pub kind: Option<usize>,
}

impl Vocabulary {
    /// Whether trees can already write this word: as a leaf, a sub-tree, a measure or an action with variants.
    pub fn has_word(&self, word: &str) -> bool {
        self.contains(word)
            || self.measure_index(word).is_some()
            || self.variants(word).next().is_some()
    }

    /// The variants of an action.
    pub(crate) fn variants(&self, action: &str) -> impl Iterator<Item = (&Leaf, &Command)> + Clone {
        let all = self.0.variants.get(&key(action)).into_iter().flatten();
        all.filter_map(|&at| Some((&self.leaves()[at], self.leaves()[at].command()?)))
    }

    /// The variant with these words, each after its parameter or else in order.
    pub(crate) fn variant(
        &self,
        action: &str,
        given: &[(Option<String>, &str)],
    ) -> Result<&Leaf, String> {
        let fits =
            |word: &Word, at: usize, (parameter, value): &(Option<String>, &str), place: usize| {
                key(value) == key(&word.value)
                    && parameter
                        .as_ref()
                        .map_or(at == place, |it| key(it) == key(&word.parameter))
            };
        let is_meant = |(_, it): &(&Leaf, &Command)| {
            let is_given = |(word, at)| {
                given
                    .iter()
                    .zip(0..)
                    .any(|(it, place)| fits(word, at, it, place))
            };
            it.words.len() == given.len() && it.words.iter().zip(0..).all(is_given)
        };
        let all = self.variants(action);
        all.clone().find(is_meant).map(|it| it.0).ok_or_else(|| {
            let values = all
                .clone()
                .flat_map(|it| &it.1.words)
                .map(|it| it.value.as_str());
            let unknown = given
                .iter()
                .find(|it| values.clone().all(|value| key(value) != key(it.1)));
            let example = all.clone().next().map_or("", |it| it.0.name());
            match unknown.map(|it| (excerpt(it.1), nearest(it.1, values.clone()))) {
                Some((word, Some(near))) => {
                    format!("`{action}` cannot take `{word}`; did you mean `{near}`?")
                }
                Some((word, None)) => {
                    format!("`{action}` cannot take `{word}`; write it as in `{example}`")
                }
                None => format!("`{action}` has other arguments; write it as in `{example}`"),
            }
        })
    }
}
