//! What is known of a game beyond its names, so that a tree can be exported as code for it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How a condition follows from the measure that it names.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reading {
    /// The measure is true or false, and is the answer.
    Holds(String),
    /// It is above the leaf's argument.
    Above(String),
    /// It is below the leaf's argument.
    Below(String),
}

/// How a game shows its measures and takes its actions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Binding {
    /// Through the game's own code, which exported code calls.
    #[default]
    Code,
    /// Through messages to another program, whose answer may say of any action that it has failed
    /// or is running. Only the idle action never fails.
    // Earlier releases take `program` for protocol 1, whose runs now export for protocol 2.
    #[serde(rename = "programv2", alias = "program")]
    Program,
    /// As a Gymnasium environment.
    Gym(Gym),
}

impl Binding {
    /// Whether the game is a program.
    pub fn is_program(&self) -> bool {
        matches!(self, Self::Program)
    }
}

/// The measures and actions of a Gymnasium environment that need none of the user's functions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gym {
    /// For each measure, the keys and indices that lead to it in an observation.
    pub measures: BTreeMap<String, Vec<Literal>>,
    /// For each action, what `env.step` is given.
    pub actions: BTreeMap<String, Literal>,
    /// If the actions fail when an `action_mask` forbids them, the value of the mask's first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mask_start: Option<i64>,
    /// If an `action_mask` limits each number of the action, the first value and the count of each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mask_branches: Vec<(i64, u64)>,
    /// The measures that only repeat the rows of a table of things.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repeats: Vec<String>,
    /// If the observation itself is a grid, with the player in it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) grid: Option<Grid>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grid {
    /// The name of each channel's kind, or of each of `values`.
    pub kinds: Vec<String>,
    /// The classes of a grid without channels.
    pub values: Vec<i64>,
    /// The index of the player among the kinds.
    pub player: usize,
}

/// A Python value. It is data, so that a stored run cannot put code into an export.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Literal {
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i64),
    /// A `float`.
    Float(f64),
    /// A `str`.
    Text(String),
    /// The action's argument with this index.
    Argument(usize),
    /// A `list`.
    List(Vec<Literal>),
    /// A `tuple`.
    Tuple(Vec<Literal>),
    /// A `dict`.
    Dict(Vec<(Literal, Literal)>),
    /// A NumPy array with this `dtype`.
    Array(String, Box<Literal>),
}
