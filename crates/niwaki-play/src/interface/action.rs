//! What a game of measures lets a tree do.

use niwaki_bt::Span;

/// Something that a tree can do in a game.
#[derive(Clone, Debug)]
pub struct Action {
    pub(crate) name: String,
    pub(crate) meaning: String,
    pub(crate) alias: Option<String>,
    pub(crate) can_fail: bool,
    pub(crate) is_one_step: bool,
    pub(crate) is_in_grammar: bool,
    pub(crate) parameters: Vec<(String, Span)>,
}

impl Action {
    /// An action that always takes at least one step.
    pub fn new(name: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            meaning: meaning.into(),
            alias: None,
            can_fail: false,
            is_one_step: false,
            is_in_grammar: true,
            parameters: Vec::new(),
        }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it takes any number.
    pub fn has_numbers(&self) -> bool {
        !self.parameters.is_empty()
    }

    /// It takes one more number, up to 64, which a tree can work out from the measures. The game
    /// gets the one of `span` that is nearest.
    #[must_use]
    pub fn with(mut self, parameter: impl Into<String>, span: Span) -> Self {
        self.parameters.push((parameter.into(), span));
        self
    }

    /// It may also end without taking a step.
    #[must_use]
    pub fn fallible(self) -> Self {
        let can_fail = true;
        Self { can_fail, ..self }
    }

    /// It always takes exactly one step. A tree of such actions is exported as `if` statements.
    #[must_use]
    pub fn one_step(self) -> Self {
        let is_one_step = true;
        Self {
            is_one_step,
            ..self
        }
    }

    /// Trees may also call it `alias`, such as a name that it had before.
    #[must_use]
    pub fn also_named(self, alias: impl Into<String>) -> Self {
        let alias = Some(alias.into());
        Self { alias, ..self }
    }

    /// Trees can name it, but the default grammar leaves it out.
    #[must_use]
    pub fn outside_grammar(self) -> Self {
        Self {
            is_in_grammar: false,
            ..self
        }
    }
}
