//! The declaration of one leaf.

use serde::{Deserialize, Serialize};

use super::{COMPARISON_LEAF, Command, Reading, Span};
use crate::syntax::{Expr, Node, key};

/// What a leaf does when it runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LeafKind {
    /// Answers a question. It takes no time and changes nothing.
    #[default]
    Condition,
    /// Acts in the game, which takes a tick or more.
    Action,
    /// Takes no time, but changes the agent's state.
    Request,
}

/// A leaf that a game provides.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Leaf {
    pub(super) name: String,
    pub(super) kind: LeafKind,
    pub(super) parameters: Vec<String>,
    /// The index of the parameter for each number that is written without a name. It is empty if
    /// those are in the order of the parameters.
    pub(super) positions: Vec<usize>,
    pub(super) spans: Vec<Span>,
    pub(super) meaning: String,
    #[serde(rename = "fallible")]
    pub(super) can_fail: bool,
    #[serde(rename = "one_step")]
    pub(super) is_one_step: bool,
    pub(super) reading: Option<Reading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) command: Option<Command>,
}

impl Leaf {
    /// The name, as declared.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it is a condition, an action or a request.
    pub fn kind(&self) -> LeafKind {
        self.kind
    }

    /// The names of its numeric parameters.
    pub fn parameters(&self) -> &[String] {
        &self.parameters
    }

    /// The range of each parameter, in which a search tunes it; none if they were not declared.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The node that calls it with `args`. An action with several numbers has them by name.
    pub fn node(&self, mut args: Vec<Expr>) -> Node {
        self.name_arguments(&mut args);
        let name = self.name.clone();
        Node::Named { name, args }
    }

    /// Names the numbers of an action that has several, unless two of its parameters share a name.
    pub(crate) fn name_arguments(&self, args: &mut [Expr]) {
        let is_unique = |(index, name)| !self.parameters[..index].contains(name);
        if self.kind == LeafKind::Action
            && (args.len() > 1 || self.command.is_some())
            && self.parameters.iter().enumerate().all(is_unique)
        {
            for (arg, name) in args.iter_mut().zip(&self.parameters) {
                arg.parameter = Some(name.clone());
            }
        }
    }

    /// The index of the parameter that a number without a name is for.
    pub(super) fn parameter_at(&self, position: usize) -> usize {
        self.positions.get(position).copied().unwrap_or(position)
    }

    /// `x` and `X` can be two parameters, so an exact name comes first.
    pub(super) fn parameter_index(&self, name: &str) -> Option<usize> {
        let exact = self.parameters.iter().position(|it| it == name);
        exact.or_else(|| self.parameters.iter().position(|it| key(it) == key(name)))
    }

    /// Whether it is the leaf `>`, which a game with measures gets to run comparisons.
    pub fn is_comparison(&self) -> bool {
        self.name == COMPARISON_LEAF
    }

    /// What it means, in a line.
    pub fn meaning(&self) -> &str {
        &self.meaning
    }

    /// Whether it is an action that was declared [fallible](super::VocabularyBuilder::fallible).
    pub fn can_fail(&self) -> bool {
        self.can_fail
    }

    /// Whether it is an action that was declared to take [one step](super::VocabularyBuilder::one_step).
    pub fn is_one_step(&self) -> bool {
        self.is_one_step
    }

    /// What it stands for, if it has words among its arguments or follows a path.
    pub fn command(&self) -> Option<&Command> {
        self.command.as_ref()
    }

    /// Whether it follows a path that avoids something. Lists of leaves leave these out, as they are so many.
    pub fn is_avoiding(&self) -> bool {
        matches!(
            self.command,
            Some(Command {
                path: Some((_, Some(_))),
                ..
            })
        )
    }

    /// How it follows from a measure, if it does.
    pub fn reading(&self) -> Option<&Reading> {
        self.reading.as_ref()
    }
}
